//! What every match has: a board, seats, a phase, one queue of edits, and credits. The parts act on this, and it knows
//! none of them.

use std::collections::{BTreeMap, VecDeque};

use paintwar_motion::{Avatar, Direction, Tile};
use paintwar_territory::{Batch, Cell, Edit, Op, Rect, Shape, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    EndReason, Outcome, Phase, Player, PlayerId, Ranking, Referee, Refusal, Rules, Rulings, Scored, Standing,
    TimedStatus, credits::Credits, rules::MAX_PLAYERS,
};

pub use crate::outcome::Arrival;

/// A match between two ticks, less its territory and its parts.
// Checkpoints hold it by the names of its fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    pub phase: Phase,
    pub phase_ends_at: Option<Tick>,
    pub end_reason: Option<EndReason>,
    /// The ranking and the data that a host has ended the match with.
    pub verdict: Option<(Ranking, String)>,
    /// In order of id.
    pub players: Vec<Player>,
    pub last_player: PlayerId,
    pub last_thing: u32,
    /// In order of team.
    pub totals: Vec<Standing>,
    pub credits: Credits,
    /// The next tick's edits so far.
    pub edits: Vec<Edit>,
    /// The host's number for the last batch that a tick has taken, or 0.
    pub taken_seq: u64,
    /// The same for one that waits for the next tick.
    pub waiting_seq: u64,
    /// Whether a base has been added or removed since tick 0.
    pub bases_changed: bool,
    #[serde(default)]
    pub rulings: Rulings,
}

/// Something that has just happened in a tick. Every part hears of it, which is how parts speak to each other.
#[derive(Clone, Debug)]
pub enum TickEvent {
    /// A player has come onto a tile by its own doing.
    Arrived(Arrival),
    /// A player who cannot stop has met a tile that it cannot enter.
    Crashed(PlayerId),
    /// A player has used the skill at this position. `tiles` are those of its pattern.
    Cast { player: PlayerId, skill: u8, level_index: u8, tiles: Vec<Tile> },
    /// A teleport has gone over a tile, or landed on it.
    JumpedOver { player: PlayerId, team: Team, tile: Tile },
    /// A player is to be under statuses from a tick on.
    StatusesGiven { player: PlayerId, statuses: Vec<TimedStatus>, since: Tick },
    /// A referee has ended one of a player's statuses.
    Cured { player: PlayerId, status: u8 },
    /// A referee has taken a player off the board.
    Benched(PlayerId),
    /// That player may come back, wherever a part places it.
    Unbenched(PlayerId),
    /// A player has earned experience.
    Earned { player: PlayerId, experience: u32 },
    /// A player has picked something up.
    PickedUp(PlayerId),
    /// A player has picked up or used the kind of item at this position. Clients are told after what it brings about.
    ItemShown { player: PlayerId, kind: u8, moment: &'static str },
}

/// Where a player stood as the tick began. Hits are judged against that, so the order in which players act decides
/// nothing.
#[derive(Clone, Copy)]
pub struct Target {
    pub player: PlayerId,
    pub team: Team,
    pub tile: Tile,
    pub position: [i32; 2],
}

/// What is done to each player who is caught by something.
#[derive(Clone, Default)]
pub struct Hit {
    /// Whose doing it is, or 0.
    pub by: PlayerId,
    /// The name of the skill or the item.
    pub cause: String,
    pub statuses: Vec<TimedStatus>,
    /// In thousandths of a tile, across and down.
    pub push: [i32; 2],
}

/// Who edits a tile, and how.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Nobody,
    Walking(PlayerId),
    WithSkill(PlayerId),
}

/// A player's edit of one tile. Whether it took effect is known only once the territory has run the tick.
#[derive(Clone, Copy)]
pub struct Contribution {
    pub player: PlayerId,
    pub tile: Tile,
    pub op: Op,
    pub before: Cell,
    pub with_skill: bool,
}

pub struct Core {
    pub rules: Rules,
    /// The version of the rules that the match began with.
    pub rules_version: u16,
    pub seed: u64,
    /// During a tick it stays as the last tick left it, until the tick's edits all land together.
    pub territory: Territory,
    pub progress: Progress,
    /// What commands have done since the last tick.
    pub next_outcome: Outcome,
    /// What the last tick did, or the one that is running.
    pub outcome: Outcome,
    /// Players who have been put somewhere else since their last turn, each with the tile that it left.
    pub displaced: BTreeMap<PlayerId, Tile>,
    /// The price of the host's edits for the next tick.
    pub batch: Batch,
    /// What those of the last tick cost, if one has run since the game was made or loaded.
    pub last_edit_cost: Option<u64>,
    /// What the parts have yet to hear of.
    pub events: VecDeque<TickEvent>,
    pub targets: Vec<Target>,
    /// Each with its victim. They land together, once everyone has moved.
    pub hits: Vec<(PlayerId, Hit)>,
    pub contributions: Vec<Contribution>,
}

impl Core {
    pub fn new(rules: Rules, rules_version: u16, seed: u64, territory: Territory, progress: Progress) -> Self {
        Self {
            rules,
            rules_version,
            seed,
            territory,
            progress,
            next_outcome: Outcome::default(),
            outcome: Outcome::default(),
            displaced: BTreeMap::new(),
            batch: Batch::default(),
            last_edit_cost: None,
            events: VecDeque::new(),
            targets: Vec::new(),
            hits: Vec::new(),
            contributions: Vec::new(),
        }
    }

    /// The tick that runs next. During a tick, that is the one that is running, until its edits have landed.
    pub fn next_tick(&self) -> Tick {
        self.territory.tick() + 1
    }

    /// The number of seats.
    pub fn capacity(&self) -> u32 {
        (self.rules.players_per_team * self.seated_teams().len() as u32).min(MAX_PLAYERS)
    }

    /// The teams that have seats.
    pub fn seated_teams(&self) -> &[Team] {
        if self.rules.seated_teams.is_empty() { self.territory.teams() } else { &self.rules.seated_teams }
    }

    /// The teams that no referee has eliminated.
    pub fn teams_still_in(&self) -> impl Iterator<Item = Team> {
        self.territory.teams().iter().copied().filter(|team| !self.progress.rulings.eliminated.contains_key(team))
    }

    pub fn score(&self, team: Team) -> u32 {
        match self.rules.scored {
            Scored::Tiles => self.territory.score(team),
            Scored::Points => self.progress.rulings.points.get(&team).copied().unwrap_or(0),
        }
    }

    pub fn position_of(&self, id: PlayerId) -> Result<usize, Refusal> {
        self.progress.players.binary_search_by_key(&id, |player| player.id).map_err(|_| Refusal::UnknownPlayer(id))
    }

    pub fn player(&self, id: PlayerId) -> Result<&Player, Refusal> {
        Ok(&self.progress.players[self.position_of(id)?])
    }

    pub fn player_mut(&mut self, id: PlayerId) -> Result<&mut Player, Refusal> {
        let position = self.position_of(id)?;
        Ok(&mut self.progress.players[position])
    }

    /// The players who are on the board.
    pub fn players_on_board(&self) -> impl Iterator<Item = &Player> {
        self.progress.players.iter().filter(|player| !player.is_out)
    }

    #[inline]
    pub fn cell(&self, (x, y): Tile) -> Option<Cell> {
        self.territory.cell(x, y)
    }

    /// A tile, if it can be walked on.
    #[inline]
    pub fn floor_at(&self, tile: Tile) -> Option<Cell> {
        self.cell(tile).filter(|cell| !cell.is_blocked())
    }

    /// Adds an edit of one tile to this tick, if the tile is on the board and `choose` has something to do to it.
    #[inline]
    pub fn edit_tile(&mut self, tile: Tile, author: Author, choose: impl Fn(Cell) -> Option<Op>) {
        let Some(before) = self.cell(tile) else { return };
        let Some(op) = choose(before) else { return };
        self.progress.edits.push(Edit::new(op, Shape::Rect(Rect::tile(tile.0, tile.1))));
        if let Author::Walking(player) | Author::WithSkill(player) = author {
            let with_skill = matches!(author, Author::WithSkill(_));
            self.contributions.push(Contribution { player, tile, op, before, with_skill });
        }
    }

    /// Hits every player who is caught, judged by where it stood as the tick began.
    pub fn strike(&mut self, hit: &Hit, mut is_caught: impl FnMut(&Target) -> bool) {
        if hit.statuses.is_empty() && hit.push == [0, 0] && self.rules.referee == Referee::None {
            return;
        }
        for target in &self.targets {
            if is_caught(target) {
                self.hits.push((target.player, hit.clone()));
            }
        }
    }

    /// Takes the player at a position off the board.
    pub fn take_off_board(&mut self, position: usize) {
        let player = &mut self.progress.players[position];
        self.outcome.note_moved(player);
        player.is_out = true;
        player.avatar = Avatar::at(player.tile(), player.facing);
    }

    /// Puts the player at a position on a tile, where it stands still.
    pub fn put_on_board(&mut self, position: usize, tile: Tile, facing: Direction) {
        let player = &mut self.progress.players[position];
        self.outcome.note_moved(player);
        player.is_out = false;
        player.avatar = Avatar::at(tile, facing);
    }

    /// Tells every part of something, once all have had their turn at this point of the tick.
    pub fn announce(&mut self, event: TickEvent) {
        self.events.push_back(event);
    }

    /// The id for a new thing on the board, which clients are then told of.
    pub fn new_thing(&mut self) -> u32 {
        self.progress.last_thing = self.progress.last_thing.wrapping_add(1);
        self.outcome.things.push((self.progress.last_thing, None));
        self.progress.last_thing
    }

    pub fn finish(&mut self, reason: EndReason) {
        self.progress.phase = Phase::Finished;
        self.progress.phase_ends_at = None;
        self.progress.end_reason = Some(reason);
    }

    /// Whether a position lies on the board, between the centres of its first and last tiles.
    pub fn holds_position(&self, [x, y]: [i32; 2]) -> bool {
        let [right, bottom] = paintwar_motion::centre((self.territory.width() - 1, self.territory.height() - 1));
        (0..=right).contains(&x) && (0..=bottom).contains(&y)
    }

    pub fn has_team(&self, team: Team) -> bool {
        self.territory.teams().binary_search(&team).is_ok()
    }
}

pub fn squared_distance(a: [i32; 2], b: [i32; 2]) -> i64 {
    (i64::from(a[0]) - i64::from(b[0])).pow(2) + (i64::from(a[1]) - i64::from(b[1])).pow(2)
}

pub fn is_within(a: [i32; 2], b: [i32; 2], radius: u32) -> bool {
    squared_distance(a, b) <= i64::from(radius).pow(2)
}
