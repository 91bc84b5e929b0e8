//! The visible result, which both engines write through one door: cells, counts, checksum and a tick's changes.

mod scattered;

use crate::{
    Cell, Credit, Run, Scoring, State, Team,
    credit::{Log, Transition},
    holdings::Holdings,
    runs,
    runs::weight,
};

/// What one tick changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The tiles that changed, with their new cells, in order of index.
    pub runs: Vec<Run>,
    /// The teams that anything happened to, in order of number.
    pub teams: Vec<TeamChange>,
    /// Whether a base was added or removed.
    pub bases_changed: bool,
    /// What the players that edits named did, in order of player.
    pub credits: Vec<Credit>,
}

/// What one tick did to one team, in tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TeamChange {
    /// The team.
    pub team: Team,
    /// Its score after the tick.
    pub score: u32,
    /// The change in its score, which may be 0.
    pub delta: i32,
    /// Tiles that were cut off.
    pub isolated: u32,
    /// Isolated tiles that were joined again.
    pub restored: u32,
    /// Isolated tiles whose time ran out.
    pub collapsed: u32,
    /// Tiles that became its paint.
    pub painted: u32,
    /// Tiles that ceased to be its paint, collapsed ones included.
    pub lost: u32,
}

/// How many tiles a team has in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Paint that is joined to a base.
    pub connected: u32,
    /// Paint whose timer runs.
    pub isolated: u32,
    /// Paint that was never connected.
    pub loose: u32,
    /// Floor that the team surrounds.
    pub enclosed: u32,
}

#[derive(Clone, Copy, Default)]
struct Account {
    /// The count of neutral tiles means nothing, and may wrap.
    tiles_by_state: [u32; 8],
    /// Holds the last tick's score, and this tick's events so far.
    change: TeamChange,
}

impl Account {
    fn score(&self, scoring: Scoring) -> u32 {
        let tiles = |state: State| self.tiles_by_state[state as usize];
        let unconnected = if scoring == Scoring::Painted { tiles(State::Isolated) + tiles(State::Loose) } else { 0 };
        tiles(State::Connected) + tiles(State::Enclosed) + unconnected
    }
}

pub(crate) struct Ledger {
    pub cells: Vec<Cell>,
    pub checksum: u32,
    pub changes: Changes,
    pub holdings: Holdings,
    pub log: Option<Log>,
    scoring: Scoring,
    /// By team number. Team 0 takes the tiles that have no team, which saves a branch.
    accounts: Vec<Account>,
    /// A bit for each team number that this tick has touched.
    touched: Vec<u64>,
    /// By team number, the scattered tiles that went from each state to each other, until the tick ends.
    moves: Vec<[u32; 64]>,
}

impl Ledger {
    pub fn new(cells: Vec<Cell>, highest_team: Team, scoring: Scoring) -> Self {
        let mut accounts = vec![Account::default(); usize::from(highest_team) + 1];
        let mut checksum = 0_u32;
        let mut holdings = Holdings::new(cells.len());
        holdings.make_room(accounts.len());
        for run in runs(&cells, 0) {
            holdings.note(run.cell.team(), run.index, run.len);
            accounts[usize::from(run.cell.team())].tiles_by_state[run.cell.state() as usize] += run.len;
            checksum = checksum.wrapping_add(run.checksum());
        }
        for account in &mut accounts {
            account.change.score = account.score(scoring);
        }
        let touched = vec![0; accounts.len().div_ceil(64)];
        Self {
            cells,
            checksum,
            changes: Changes::default(),
            holdings,
            log: None,
            scoring,
            accounts,
            touched,
            moves: Vec::new(),
        }
    }

    pub fn make_room(&mut self, highest_team: Team) {
        self.accounts.resize(usize::from(highest_team) + 1, Account::default());
        self.touched.resize(self.accounts.len().div_ceil(64), 0);
        self.holdings.make_room(self.accounts.len());
    }

    pub fn score(&self, team: Team) -> u32 {
        self.accounts.get(usize::from(team)).filter(|_| team != 0).map_or(0, |account| account.change.score)
    }

    pub fn counts(&self, team: Team) -> Counts {
        let tiles = self.accounts.get(usize::from(team)).map_or([0; 8], |account| account.tiles_by_state);
        Counts {
            connected: tiles[State::Connected as usize],
            isolated: tiles[State::Isolated as usize],
            loose: tiles[State::Loose as usize],
            enclosed: tiles[State::Enclosed as usize],
        }
    }

    pub fn begin_tick(&mut self) {
        // One tick can have a run for every tile, and that room is not kept for the quiet ones after it.
        if self.changes.runs.len() < self.changes.runs.capacity() / 16 {
            self.changes.runs.shrink_to(1 << 20);
        }
        self.changes.runs.clear();
        self.changes.teams.clear();
        self.changes.credits.clear();
    }

    /// Where an engine counts what the cells alone cannot show: a tile may be isolated and collapse in one tick.
    #[inline]
    pub fn events(&mut self, team: Team) -> &mut TeamChange {
        &mut self.account(team).change
    }

    /// Counts tiles that were cut off: a bit for each, from an index on.
    #[inline]
    pub fn cut(&mut self, team: Team, index: u32, tiles: u64) {
        self.events(team).isolated += tiles.count_ones();
        if let Some(log) = &mut self.log {
            log.cuts.push((team, index, tiles));
        }
    }

    /// Changes tiles that all hold one cell to another. A tick's calls come in order of index, once for a tile.
    #[inline(always)]
    pub fn write(&mut self, index: u32, len: u32, new: Cell) {
        let run = Run { index, len, cell: new };
        let tiles = &mut self.cells[run.range()];
        let old = tiles[0];
        if len <= 3 {
            (tiles[0], tiles[len as usize / 2], tiles[len as usize - 1]) = (new, new, new);
        } else {
            tiles.fill(new);
        }
        let difference = u32::from(new).wrapping_sub(old.into());
        self.checksum = self.checksum.wrapping_add(weight(index, len).wrapping_mul(difference));

        if !self.count(old, new, len) {
            self.holdings.note(new.team(), index, len);
        }
        if let Some(log) = &mut self.log {
            log.transitions.push(Transition { start: index, end: index + len, old, new });
        }
        self.push(run);
    }

    #[inline(always)]
    fn push(&mut self, run: Run) {
        match self.changes.runs.last_mut() {
            Some(last) if last.index + last.len == run.index && last.cell == run.cell => last.len += run.len,
            _ => self.changes.runs.push(run),
        }
    }

    /// Moves tiles from one account to another, and returns whether they kept their owner.
    #[inline(always)]
    fn count(&mut self, old: Cell, new: Cell, len: u32) -> bool {
        let same_owner = old.is_painted() & new.is_painted() & (old.team() == new.team());
        let len_if = |condition: bool| len * u32::from(condition);
        let from = self.account(old.team());
        from.tiles_by_state[old.state() as usize] = from.tiles_by_state[old.state() as usize].wrapping_sub(len);
        from.change.lost += len_if(old.is_painted() & !same_owner);
        let to = self.account(new.team());
        to.tiles_by_state[new.state() as usize] = to.tiles_by_state[new.state() as usize].wrapping_add(len);
        to.change.painted += len_if(new.is_painted() & !same_owner);
        to.change.restored += len_if(same_owner & (old.state() == State::Isolated));
        same_owner
    }

    pub fn end_tick(&mut self) {
        self.count_scattered();
        for (group, bits) in self.touched.iter_mut().enumerate() {
            while *bits != 0 {
                let team = group * 64 + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                let account = &mut self.accounts[team];
                let score = account.score(self.scoring);
                let events = std::mem::replace(&mut account.change, TeamChange { score, ..TeamChange::default() });
                if team != 0 {
                    let delta = score as i32 - events.score as i32;
                    self.changes.teams.push(TeamChange { team: team as Team, score, delta, ..events });
                }
            }
        }
    }

    #[inline]
    fn account(&mut self, team: Team) -> &mut Account {
        self.touched[usize::from(team / 64)] |= 1 << (team % 64);
        &mut self.accounts[usize::from(team)]
    }
}
