//! Lives: under trails a player appears on a patch of its own, dies, and comes back.

use paintwar_territory::{Op, Rect, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use super::trails::Trails;
use crate::{Dice, Direction, Player, PlayerId, fold, turn::Turn};

/// How many places are tried for a new life in one tick.
const CANDIDATES: usize = 16;
/// Further from others than this is no better.
const FAR_ENOUGH: u32 = 40;

/// A player's life under trails. Without them it stays as its default, alive.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Life {
    /// Whether it is off the board: dead, or yet to appear.
    pub is_out: bool,
    /// How it last died, until it is back.
    pub death: Option<Death>,
    /// The tiles of its trail, oldest first.
    pub trail: Vec<(u32, u32)>,
    /// The last tile of its own land that it was on.
    pub home: (u32, u32),
    /// Rivals whose deaths it caused.
    pub kills: u32,
    /// Its own deaths.
    pub deaths: u32,
    /// The most land that it has had at once.
    pub most_land: u32,
    /// Whether it appears as soon as there is a place.
    pub(crate) is_coming: bool,
    /// The least and the greatest column and row that it has had land on in this life.
    pub(crate) extent: [(u32, u32); 2],
    /// Whether it has closed a loop that has yet to be filled.
    pub(crate) is_owed_a_fill: bool,
}

/// How a player died.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Death {
    /// Of what.
    pub cause: Cause,
    /// Who caused it, which may be the player itself, or 0.
    pub killer: PlayerId,
    /// The first tick in which a move brings it back.
    pub back_at: Tick,
}

/// What a player died of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// It met another head on.
    HeadOn,
    /// Someone entered its trail.
    Trail,
    /// It met the edge, or a tile that is not floor.
    Wall,
    /// It had no land left.
    NoLand,
}

impl Cause {
    /// The name that messages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::HeadOn => "head_on",
            Self::Trail => "trail",
            Self::Wall => "wall",
            Self::NoLand => "no_land",
        }
    }
}

/// What one player did in a round of trails.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The player.
    pub player: PlayerId,
    /// The team that it was.
    pub team: Team,
    /// What others saw.
    pub name: String,
    /// Whether no person was behind it.
    pub bot: bool,
    /// The land that it has now, which is 0 once it has left.
    pub land: u32,
    /// As in [`Life`].
    pub kills: u32,
    /// As in [`Life`].
    pub deaths: u32,
    /// As in [`Life`].
    pub most_land: u32,
}

impl Record {
    pub(crate) fn of(player: &Player, land: u32) -> Self {
        let (Player { id, team, bot, .. }, Life { kills, deaths, most_land, .. }) = (player, &player.life);
        let (player, name) = (*id, player.name.clone());
        Self { player, team: *team, name, bot: *bot, land, kills: *kills, deaths: *deaths, most_land: *most_land }
    }
}

impl Life {
    pub(crate) fn yet_to_appear() -> Self {
        Self { is_out: true, is_coming: true, ..Self::default() }
    }

    pub(crate) fn extend_to(&mut self, (x, y): (u32, u32)) {
        let [least, most] = &mut self.extent;
        (*least, *most) = ((least.0.min(x), least.1.min(y)), (most.0.max(x), most.1.max(y)));
    }

    pub(crate) fn bounds(&self) -> Rect {
        let [(left, top), (right, bottom)] = self.extent;
        Rect::new(left, top, right - left + 1, bottom - top + 1)
    }

    pub(crate) fn fits(&self, territory: &Territory) -> bool {
        let [least, most] = self.extent;
        let mut tiles = self.trail.iter().chain([&self.home, &least, &most]);
        least.0 <= most.0 && least.1 <= most.1 && tiles.all(|&(x, y)| territory.cell(x, y).is_some())
    }

    pub(crate) fn digest(&self) -> u32 {
        [self.is_out.into(), self.kills, self.deaths, self.most_land].into_iter().fold(self.trail.len() as u32, fold)
    }
}

impl Trails {
    /// Puts those who are coming on the board, in order of team, each on the emptiest of a few places.
    pub(crate) fn bring_in(&self, players: &mut [Player], seed: u64, turn: &mut Turn) {
        // Its last land, or that of the seat's last player, has to be gone first.
        let is_ready = |player: &Player| player.life.is_coming && turn.territory.score(player.team) == 0;
        let mut coming: Vec<usize> = (0..players.len()).filter(|&at| is_ready(&players[at])).collect();
        coming.sort_by_key(|&at| players[at].team);
        for at in coming {
            let dice = Dice::new(seed ^ (u64::from(turn.tick) << 16 | u64::from(players[at].team)).rotate_left(8));
            let Some(home) = self.find_home(players, dice, turn) else { continue };
            let player = &mut players[at];
            turn.outcome.note_moved(player);
            (player.x, player.y) = (home.x + home.w / 2, home.y + home.h / 2);
            let to_middle = |at: u32, side: u32| side as i32 - 2 * at as i32;
            let (width, height) = (turn.territory.width(), turn.territory.height());
            let inwards = Direction::nearest([to_middle(player.x, width), to_middle(player.y, height)]);
            (player.facing, player.held, player.tapped) = (inwards.unwrap_or(Direction::Up), None, None);
            let (life, last) = (&mut player.life, (home.x + home.w - 1, home.y + home.h - 1));
            (life.is_out, life.is_coming, life.death) = (false, false, None);
            (life.home, life.extent) = ((player.x, player.y), [(home.x, home.y), last]);
            tiles_of(home).for_each(|tile| turn.edit(tile, 0, false, |_| Some(Op::Paint(player.team))));
            turn.outcome.lives.push(player.id);
        }
    }

    fn find_home(&self, players: &[Player], mut dice: Dice, turn: &Turn) -> Option<Rect> {
        let side = self.home_size;
        let mut start = |length: u32| {
            let room = length.saturating_sub(side);
            let margin = (room / 4).min(2 * side);
            margin + dice.below(room - 2 * margin + 1)
        };
        let places = (0..CANDIDATES)
            .map(|_| Rect::new(start(turn.territory.width()), start(turn.territory.height()), side, side));
        let rated = places.filter_map(|home| {
            let mut painted = 0;
            for tile in tiles_of(home) {
                painted += u32::from(turn.floor_at(tile).filter(|_| turn.trails.owner(tile).is_none())?.is_painted());
            }
            let (x, y) = (home.x + side / 2, home.y + side / 2);
            let gaps = players.iter().filter(|it| !it.life.is_out).map(|it| it.x.abs_diff(x).max(it.y.abs_diff(y)));
            let gap = gaps.fold(FAR_ENOUGH, u32::min);
            (gap >= side).then_some((gap * side * side + FAR_ENOUGH * (side * side - painted), home))
        });
        rated.max_by_key(|(rating, _)| *rating).map(|(_, home)| home)
    }
}

fn tiles_of(rect: Rect) -> impl Iterator<Item = (u32, u32)> {
    (rect.y..rect.y + rect.h).flat_map(move |y| (rect.x..rect.x + rect.w).map(move |x| (x, y)))
}
