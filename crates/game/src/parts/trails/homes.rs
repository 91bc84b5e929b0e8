//! Where a new life begins.

use paintwar_motion::{Direction, TILE_PROGRESS, Tile};
use paintwar_territory::{Dice, Op, Rect, Team};

use super::Trails;
use crate::core::{Author, Core};

/// How many random places are tried for a new life in one tick.
const CANDIDATES: usize = 16;
/// Further from others than this is no better.
const FAR_ENOUGH: u32 = 40;
/// If none of the random places has room, so many are looked at in turn. The next tick goes on from there.
const SEARCHED_A_TICK: u64 = 1 << 16;
/// From this version of the rules on, a life begins wherever one fits, and never heads straight into a wall.
const SAFE_STARTS_SINCE: u16 = 4;

impl Trails {
    /// Puts those who are coming on the board, in order of team, each on the emptiest of a few places.
    pub(super) fn bring_in(&mut self, core: &mut Core) {
        let mut coming = Vec::new();
        for (position, (player, life)) in core.progress.players.iter().zip(self.lives.values()).enumerate() {
            // Its last land, or that of the seat's last player, has to be gone first.
            if life.is_coming && core.territory.score(player.team) == 0 {
                coming.push((player.team, position));
            }
        }
        coming.sort_unstable();
        let mut may_search = core.rules_version >= SAFE_STARTS_SINCE;
        for (team, position) in coming {
            let mut home = self.best_random_home(team, core);
            if home.is_none() && may_search {
                home = self.search_for_home(core);
                may_search = home.is_some();
            }
            if let Some(home) = home {
                self.begin_life(position, home, core);
            }
        }
    }

    fn begin_life(&mut self, position: usize, home: Rect, core: &mut Core) {
        let (id, team) = (core.progress.players[position].id, core.progress.players[position].team);
        let tile = (home.x + home.w / 2, home.y + home.h / 2);
        let to_middle = |place: u32, side: u32| side as i32 - 2 * place as i32;
        let inwards = [to_middle(tile.0, core.territory.width()), to_middle(tile.1, core.territory.height())];
        let inwards = Direction::nearest(inwards).unwrap_or(Direction::Up);
        let mut clear_way = Some(inwards);
        if core.rules_version >= SAFE_STARTS_SINCE {
            let speed = self.top_speeds.get(&id).copied().unwrap_or(core.rules.speeds.fastest());
            clear_way = [inwards].into_iter().chain(Direction::ALL).find(|&way| is_clear(tile, way, speed, core));
        }
        core.put_on_board(position, tile, clear_way.unwrap_or(inwards));

        let life = self.life_mut(id);
        life.waits = clear_way.is_none();
        life.is_coming = false;
        life.death = None;
        life.home = tile;
        life.extent = [(home.x, home.y), (home.x + home.w - 1, home.y + home.h - 1)];
        for tile in tiles_of(home) {
            core.edit_tile(tile, Author::Nobody, |_| Some(Op::Paint(team)));
        }
        self.changed_lives.push(id);
    }

    fn best_random_home(&self, team: Team, core: &Core) -> Option<Rect> {
        let mut dice = Dice::new(core.seed ^ (u64::from(core.next_tick()) << 16 | u64::from(team)).rotate_left(8));
        let side = self.home_size;
        let mut random_start = |length: u32| {
            let room = length.saturating_sub(side);
            let margin = (room / 4).min(2 * side);
            margin + dice.below(room - 2 * margin + 1)
        };
        let mut best: Option<(u32, Rect)> = None;
        for _ in 0..CANDIDATES {
            let home =
                Rect::new(random_start(core.territory.width()), random_start(core.territory.height()), side, side);
            if let Some(rating) = self.rate(home, core)
                && best.is_none_or(|(best_rating, _)| rating >= best_rating)
            {
                best = Some((rating, home));
            }
        }
        best.map(|(_, home)| home)
    }

    /// The first place with room, in this tick's stretch of the board.
    fn search_for_home(&self, core: &Core) -> Option<Rect> {
        let (width, tiles) = (core.territory.width(), core.territory.cells().len() as u64);
        // The stretches overlap a little, so that a small board is not always searched from one corner.
        let start = u64::from(core.next_tick()) * (SEARCHED_A_TICK - 101);
        for step in 0..SEARCHED_A_TICK.min(tiles) {
            let index = ((start + step) % tiles) as u32;
            let home = Rect::new(index % width, index / width, self.home_size, self.home_size);
            if self.rate(home, core).is_some() {
                return Some(home);
            }
        }
        None
    }

    /// How good a home is, if there is room for it: the further from others and the less painted, the better.
    fn rate(&self, home: Rect, core: &Core) -> Option<u32> {
        let (side, mut painted) = (self.home_size, 0);
        for tile in tiles_of(home) {
            let floor = core.floor_at(tile)?;
            if self.layer.owner(tile).is_some() {
                return None;
            }
            painted += u32::from(floor.is_painted());
        }
        let (x, y) = (home.x + side / 2, home.y + side / 2);
        let mut gap = FAR_ENOUGH;
        for other in core.players_on_board() {
            gap = gap.min(other.x.abs_diff(x).max(other.y.abs_diff(y)));
        }
        (gap >= side).then_some(gap * side * side + FAR_ENOUGH * (side * side - painted))
    }
}

/// Whether a player can go this way for over a second.
fn is_clear(from: Tile, way: Direction, speed: u32, core: &Core) -> bool {
    let tiles = speed * core.rules.tick_rate / TILE_PROGRESS + 1;
    (1..=tiles).all(|step| core.floor_at(way.from(from, step)).is_some())
}

fn tiles_of(rect: Rect) -> impl Iterator<Item = Tile> {
    (rect.y..rect.y + rect.h).flat_map(move |y| (rect.x..rect.x + rect.w).map(move |x| (x, y)))
}
