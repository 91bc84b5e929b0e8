//! What a tick did, for those who show it.

use paintwar_territory::{Rect, Tick};

use crate::{Direction, Moment, Player, PlayerId};

/// One use of a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cast {
    /// Who used it.
    pub player: PlayerId,
    /// Its position in the rules.
    pub skill: u8,
    /// Where it was aimed, or where a dash began.
    pub target: (u32, u32),
    /// The way that the pattern was turned.
    pub facing: Direction,
    /// When the player can use it again.
    pub ready_at: Tick,
    /// The player's level less one, which chose the pattern.
    pub rank: u8,
}

/// What a tick did to the players, with the commands before it. [`Territory::changes`](paintwar_territory::Territory::changes) has the tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Players who are new, or whose tile, facing, speed or `seq` changed, each with the tile that it had before.
    pub moved: Vec<(PlayerId, (u32, u32))>,
    /// Players who joined, dropped or came back.
    pub roster: Vec<PlayerId>,
    /// Players who gave up their seats.
    pub left: Vec<PlayerId>,
    /// The skills that were used.
    pub casts: Vec<Cast>,
    /// Whether it took edits that the host had numbered.
    pub took_seq: bool,
    /// Players who are new or whose [`Gear`](crate::Gear) changed, other than by a status running out.
    pub geared: Vec<PlayerId>,
    /// Players whose cooldowns were ended.
    pub refilled: Vec<PlayerId>,
    /// The ids of the things that changed, each with the area that it had before unless it is new.
    pub things: Vec<(u32, Option<Rect>)>,
    /// The ids of the things that are no more, each with its last area.
    pub gone: Vec<(u32, Rect)>,
    /// What else happened.
    pub moments: Vec<Moment>,
    /// Under trails, the players who are new, appeared, died or killed.
    pub lives: Vec<PlayerId>,
    /// The indexes of the tiles where a trail was laid or taken up, in order.
    pub trail_tiles: Vec<u32>,
    /// Players who changed team before the tick, each with the tile that it left.
    pub(crate) reseated: Vec<(PlayerId, (u32, u32))>,
}

impl Outcome {
    /// To be called before a player is moved by something other than its own turn.
    pub(crate) fn note_moved(&mut self, player: &Player) {
        if let Err(at) = self.moved.binary_search_by_key(&player.id, |(id, _)| *id) {
            self.moved.insert(at, (player.id, player.tile()));
        }
    }

    /// Lists everything once.
    pub(super) fn tidy(&mut self) {
        for list in [&mut self.geared, &mut self.lives, &mut self.trail_tiles] {
            list.sort_unstable();
            list.dedup();
        }
        self.things.sort_by_key(|(id, _)| *id);
        self.things.dedup_by_key(|(id, _)| *id);
    }

    pub(super) fn clear(&mut self) {
        self.lives.clear();
        self.trail_tiles.clear();
        self.moved.clear();
        self.roster.clear();
        self.left.clear();
        self.casts.clear();
        self.geared.clear();
        self.refilled.clear();
        self.things.clear();
        self.gone.clear();
        self.moments.clear();
    }
}
