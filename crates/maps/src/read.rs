//! Tells the kinds of map file apart.

use paintwar_territory::plain_lines;

use crate::{Error, Map, MapFiles, MapLayers, error::invalid, text, tiled};

impl Map {
    /// Reads a plain text map, a CSV grid, a Moving AI `.map` or a Tiled map, telling them apart by their content.
    /// `files` has those that a Tiled map names. It also gives warnings of what may not be as it was meant.
    pub fn read(text: &str, layers: &MapLayers, files: MapFiles) -> Result<(Self, Vec<String>), Error> {
        let (text, mut warnings) = (plain_lines(text), Vec::new());
        let map = match text.trim_start() {
            start if is_image(start) => {
                return invalid(
                    "this is an image, which is not read: trace it in Tiled, or write it as text with # for a wall",
                );
            }
            start if start.starts_with('{') && start.contains("\"jsonVersion\"") || start.contains("\"LDtk") => {
                return invalid(
                    "this is an LDtk project, which is not read: use LDtk's export to Tiled, or the CSV of an IntGrid layer",
                );
            }
            start if start.starts_with(['{', '<']) => tiled::read(&text, layers, files, &mut warnings)?,
            _ => text::parse(&text)?,
        };
        if !map.bases.is_empty() {
            map.board()?;
        }
        Ok((map, warnings))
    }
}

/// By how PNG, JPEG, GIF, BMP, WebP, TIFF, Netpbm and SVG begin. Bytes that are not UTF-8 have been replaced.
fn is_image(start: &str) -> bool {
    let head: String = start.chars().take(400).collect();
    let is_binary = head.contains(['\0', '\u{fffd}']);
    let begins = |marks: &[&str]| marks.iter().any(|mark| head.starts_with(mark));
    is_binary && begins(&["\u{fffd}PNG", "\u{fffd}\u{fffd}\u{fffd}", "GIF8", "BM", "RIFF", "II*", "MM\0"])
        || begins(&["P1\n", "P2\n", "P3\n", "P4\n", "P5\n", "P6\n"])
        || head.contains("<svg")
}
