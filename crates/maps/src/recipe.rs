//! What both generators work from.

/// Tiles around a base that stay clear.
pub const BASE_CLEARANCE: u32 = 3;
/// The depth of the band along a plot's inner edges where obstacles gather, and how much likelier they are there.
pub const BAND_DEPTH: u32 = 4;
pub const BAND_WEIGHT: u32 = 12;

/// What a map is generated from. The fields are a preset's `[map]` keys, which docs/designing.md describes.
#[expect(missing_docs, reason = "the fields are documented as a preset's keys")]
#[derive(Clone, Debug)]
pub struct Recipe {
    pub width: u32,
    pub height: u32,
    pub teams: u32,
    pub base_size: u32,
    pub bases_per_team: u32,
    /// From 0, the middle of its plot, towards the corner where four plots meet.
    pub base_shift: f64,
    pub obstacles: u32,
    pub walls: u32,
    pub open_centre: u32,
}
