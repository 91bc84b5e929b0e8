//! Lives: under trails a player appears on a patch of its own, dies, and comes back.

use paintwar_territory::{Op, Rect, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use super::trails::Trails;
use crate::{Dice, Direction, Player, PlayerId, TILE_PROGRESS, fold, turn::Turn};

/// How many places are tried for a new life in one tick.
const CANDIDATES: usize = 16;
/// Further from others than this is no better.
const FAR_ENOUGH: u32 = 40;
/// If none of those has room, so many places are looked at in turn. The next tick goes on from there.
const SEARCHED_A_TICK: u64 = 1 << 16;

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
    /// Whether it has just appeared with no clear way ahead, and stands still until its first move.
    pub waits: bool,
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
    /// Rules 4 added `starts_safely`: a life begins wherever one fits, and not in front of a wall.
    pub(crate) fn bring_in(&self, players: &mut [Player], seed: u64, starts_safely: bool, turn: &mut Turn) {
        let mut may_search = starts_safely;
        // Its last land, or that of the seat's last player, has to be gone first.
        let is_ready = |player: &Player| player.life.is_coming && turn.territory.score(player.team) == 0;
        let mut coming: Vec<usize> = (0..players.len()).filter(|&at| is_ready(&players[at])).collect();
        coming.sort_by_key(|&at| players[at].team);
        for at in coming {
            let dice = Dice::new(seed ^ (u64::from(turn.tick) << 16 | u64::from(players[at].team)).rotate_left(8));
            let mut home = self.find_home(players, dice, turn);
            if home.is_none() && may_search {
                home = self.search_for_home(players, turn);
                may_search = home.is_some();
            }
            let Some(home) = home else { continue };
            let player = &mut players[at];
            turn.outcome.note_moved(player);
            (player.x, player.y) = (home.x + home.w / 2, home.y + home.h / 2);
            let to_middle = |at: u32, side: u32| side as i32 - 2 * at as i32;
            let (width, height) = (turn.territory.width(), turn.territory.height());
            let inwards = Direction::nearest([to_middle(player.x, width), to_middle(player.y, height)]);
            (player.facing, player.held, player.tapped) = (inwards.unwrap_or(Direction::Up), None, None);
            if starts_safely {
                let (inwards, tile) = (player.facing, player.tile());
                let clear = [inwards].into_iter().chain(Direction::ALL).find(|&way| is_clear(tile, way, turn));
                (player.facing, player.life.waits) = (clear.unwrap_or(inwards), clear.is_none());
            }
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
        let rated = places.filter_map(|home| Some((self.rate(home, players, turn)?, home)));
        rated.max_by_key(|(rating, _)| *rating).map(|(_, home)| home)
    }

    /// The first place with room, in this tick's stretch of the board.
    fn search_for_home(&self, players: &[Player], turn: &Turn) -> Option<Rect> {
        let (width, tiles) = (turn.territory.width(), turn.territory.cells().len() as u64);
        // The stretches overlap a little, so that a small board is not always searched from one corner.
        let start = u64::from(turn.tick) * (SEARCHED_A_TICK - 101);
        for step in 0..SEARCHED_A_TICK.min(tiles) {
            let index = ((start + step) % tiles) as u32;
            let home = Rect::new(index % width, index / width, self.home_size, self.home_size);
            if self.rate(home, players, turn).is_some() {
                return Some(home);
            }
        }
        None
    }

    /// How good a home is, if there is room for it: the further from others and the less painted, the better.
    fn rate(&self, home: Rect, players: &[Player], turn: &Turn) -> Option<u32> {
        let (side, mut painted) = (self.home_size, 0);
        for tile in tiles_of(home) {
            let floor = turn.floor_at(tile)?;
            if turn.trails.owner(tile).is_some() {
                return None;
            }
            painted += u32::from(floor.is_painted());
        }
        let (x, y) = (home.x + side / 2, home.y + side / 2);
        let gaps = players.iter().filter(|it| !it.life.is_out).map(|it| it.x.abs_diff(x).max(it.y.abs_diff(y)));
        let gap = gaps.fold(FAR_ENOUGH, u32::min);
        (gap >= side).then_some(gap * side * side + FAR_ENOUGH * (side * side - painted))
    }
}

/// Whether a player can go this way for over a second, at its fastest.
fn is_clear(from: (u32, u32), way: Direction, turn: &Turn) -> bool {
    let rules = turn.rules;
    let mut fastest = rules.speed.max(rules.own_paint_speed).max(rules.enemy_paint_speed);
    if let Some(levels) = &rules.parts.levels {
        fastest = fastest * levels.steps.iter().map(|level| level.speed_factor).fold(1000, u32::max) / 1000;
    }
    let tiles = fastest * rules.tick_rate / TILE_PROGRESS + 1;
    (1..=tiles).all(|step| turn.floor_at(way.from(from, step)).is_some())
}

fn tiles_of(rect: Rect) -> impl Iterator<Item = (u32, u32)> {
    (rect.y..rect.y + rect.h).flat_map(move |y| (rect.x..rect.x + rect.w).map(move |x| (x, y)))
}
