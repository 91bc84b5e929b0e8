//! What a tick did, for those who show it.

use paintwar_motion::{Direction, Tile};
use paintwar_territory::{Rect, Team, Tick};

use crate::{Player, PlayerId, RulingNews};

/// A player has come onto a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// Who has.
    pub player: PlayerId,
    /// The tile that it came from, or the same tile if a referee put it there.
    pub from: Tile,
    /// The tile.
    pub to: Tile,
    /// The way that it faced.
    pub facing: Direction,
}

/// A rival's skill, mine or item has reached a player who had no shield.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strike {
    /// Who was hit.
    pub player: PlayerId,
    /// The rival. It may have left.
    pub by: PlayerId,
    /// The name of the skill or the item.
    pub cause: String,
}

/// One use of a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cast {
    /// Who used it.
    pub player: PlayerId,
    /// Its position in the rules.
    pub skill: u8,
    /// Where it was aimed, or where a dash began.
    pub target: Tile,
    /// The way that the pattern was turned.
    pub facing: Direction,
    /// When the player can use it again.
    pub ready_at: Tick,
    /// The player's level, counted from 0, which chose the pattern.
    pub level_index: u8,
}

/// Something that a part has on the board, such as a mine, as clients are shown it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thing<'a> {
    /// Its number in the match, from 1.
    pub id: u32,
    /// What it is, such as `mine`.
    pub kind: &'static str,
    /// The preset's name for it, if it has one.
    pub name: &'a str,
    /// Whose it is, or 0. That player may have left.
    pub owner: PlayerId,
    /// Its owner's team, or 0.
    pub team: Team,
    /// Across and down, in thousandths of a tile from the centre of the first tile.
    pub position: [i32; 2],
    /// What its position gains in the next tick, unless it turns.
    pub velocity: [i32; 2],
    /// The tick from which it warns or acts.
    pub starts_at: Tick,
    /// The tick in which it ends, or 0 if it stays.
    pub ends_at: Tick,
    /// A number whose meaning depends on its kind.
    pub size: u32,
    /// The smallest rectangle that holds all that it covers or threatens.
    pub area: Rect,
    /// The tiles that it threatens, if its area does not tell.
    pub tiles: &'a [Tile],
}

impl Thing<'_> {
    /// One that lies on a tile, and belongs to nobody.
    pub(crate) fn on_tile(id: u32, kind: &'static str, tile: Tile) -> Self {
        Self {
            id,
            kind,
            name: "",
            owner: 0,
            team: 0,
            position: paintwar_motion::centre(tile),
            velocity: [0, 0],
            starts_at: 0,
            ends_at: 0,
            size: 0,
            area: Rect::tile(tile.0, tile.1),
            tiles: &[],
        }
    }
}

/// Something that happened in a tick and leaves no state of its own. Clients mark it with a flash or a sound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    /// What it was, such as `hit`.
    pub kind: &'static str,
    /// The preset's name for what caused it, if it has one.
    pub name: String,
    /// Whom it happened to, or 0.
    pub player: PlayerId,
    /// Who caused it, or 0.
    pub by: PlayerId,
    /// Where.
    pub tile: Tile,
    /// A number whose meaning depends on its kind.
    pub size: u32,
    /// The tiles that it reached.
    pub tiles: Vec<Tile>,
}

impl Moment {
    pub(crate) fn of(kind: &'static str, player: &Player) -> Self {
        Self { kind, player: player.id, tile: player.tile(), ..Self::default() }
    }
}

/// What a tick did to the players, with the commands before it. The territory's changes have the tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// Players who are new, or whose tile, facing, speed or `seq` changed, each with the tile that it had before.
    pub moved: Vec<(PlayerId, Tile)>,
    /// Players who joined, changed team, dropped or came back.
    pub roster: Vec<PlayerId>,
    /// Players who gave up their seats.
    pub left: Vec<PlayerId>,
    /// The skills that were used.
    pub casts: Vec<Cast>,
    /// Whether it took edits that the host had numbered.
    pub took_seq: bool,
    /// Players who are new, or of whom a part has changed what it shows, such as a level or an item.
    pub geared: Vec<PlayerId>,
    /// Players whose cooldowns were ended.
    pub refilled: Vec<PlayerId>,
    /// The ids of the things that changed, each with the area that it had before unless it is new.
    pub things: Vec<(u32, Option<Rect>)>,
    /// The ids of the things that are no more, each with its last area.
    pub gone: Vec<(u32, Rect)>,
    /// What else happened.
    pub moments: Vec<Moment>,
    /// What a referee changed.
    pub rulings: RulingNews,
    /// In a match with a referee, every step onto a tile.
    pub arrivals: Vec<Arrival>,
    /// In a match with a referee, every hit by a rival, in order of victim.
    pub strikes: Vec<Strike>,
}

impl Outcome {
    /// To be called before a player is moved by something other than its own turn.
    pub(crate) fn note_moved(&mut self, player: &Player) {
        if let Err(at) = self.moved.binary_search_by_key(&player.id, |(id, _)| *id) {
            self.moved.insert(at, (player.id, player.tile()));
        }
    }

    /// Lists everything once, in order of id.
    pub(crate) fn tidy(&mut self) {
        self.geared.sort_unstable();
        self.geared.dedup();
        self.things.sort_by_key(|(id, _)| *id);
        self.things.dedup_by_key(|(id, _)| *id);
        self.gone.sort_by_key(|(id, _)| *id);
    }

    /// Empties it, and keeps its memory for the next tick.
    pub(crate) fn clear(&mut self) {
        self.moved.clear();
        self.roster.clear();
        self.left.clear();
        self.casts.clear();
        self.geared.clear();
        self.refilled.clear();
        self.things.clear();
        self.gone.clear();
        self.moments.clear();
        self.rulings = RulingNews::default();
        self.arrivals.clear();
        self.strikes.clear();
    }
}

/// Adds a player to a list of news, once. Under a manual clock, such a list may wait days for its tick.
pub fn note_once(players: &mut Vec<PlayerId>, player: PlayerId) {
    if !players.contains(&player) {
        players.push(player);
    }
}
