//! Questions for bots and hints: what is cut off, how to mend it, and where to cut.
//!
//! Every answer starts from the states that the engine gave the tiles, and costs no more than its caller allows.

mod necks;

use std::collections::VecDeque;

pub use necks::Neck;
use necks::Survey;

use crate::{Cell, Run, State, Team, Territory, Tick, regions::for_each_neighbour, runs};

/// The most runs of isolated tiles that are followed for a team. The longest-standing are kept.
const MAX_ISOLATED_RUNS: usize = 1024;

/// A way to join an isolated patch to its team's connected paint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    /// The tiles to paint, by index, from the connected side to the patch.
    pub tiles: Vec<u32>,
    /// The size of the patch.
    pub saves: u32,
    /// The patch's earliest deadline.
    pub deadline: Tick,
}

/// Follows one territory from tick to tick.
pub struct Analyser {
    survey: Survey,
    /// By team number. A run is dropped once none of its tiles is isolated, not when the tick that cut it has passed.
    isolated: Vec<Vec<Run>>,
    /// By tile, the search that last saw it. Numbering searches saves clearing this.
    seen: Vec<u32>,
    search: u32,
    queue: VecDeque<(u32, u32)>,
    /// The tiles that a repair search reached, each with the position of the one before it.
    trail: Vec<(u32, u32)>,
}

impl Analyser {
    /// Starts from any tick. This one call reads the whole board.
    pub fn new(territory: &Territory) -> Self {
        let highest = territory.teams().last().copied().unwrap_or(0);
        let mut analyser = Self {
            survey: Survey::new(territory),
            isolated: vec![Vec::new(); usize::from(highest) + 1],
            seen: vec![0; territory.cells().len()],
            search: 0,
            queue: VecDeque::new(),
            trail: Vec::new(),
        };
        runs(territory.cells(), 0).for_each(|run| analyser.note(run));
        analyser
    }

    /// Takes in a tick, and spends up to `budget` tiles on the survey of necks. Call it after every step.
    /// A tick that adds or removes a base starts it afresh.
    pub fn update(&mut self, territory: &Territory, budget: u32) {
        let changes = territory.changes();
        if changes.bases_changed {
            *self = Self::new(territory);
            return self.survey.advance(territory, budget);
        }
        for change in changes.teams.iter().filter(|change| change.restored + change.lost > 0) {
            self.isolated[usize::from(change.team)].retain(|run| territory.cells()[run.range()].contains(&run.cell));
        }
        changes.runs.iter().for_each(|&run| self.note(run));
        self.survey.advance(territory, budget);
    }

    fn note(&mut self, run: Run) {
        let list = &mut self.isolated[usize::from(run.cell.team())];
        if run.cell.state() == State::Isolated && list.len() < MAX_ISOLATED_RUNS {
            list.push(run);
        }
    }

    /// A team's isolated tiles, each with its deadline. A tile that was cut more than once may come more than once.
    pub fn isolated<'a>(&'a self, territory: &'a Territory, team: Team) -> impl Iterator<Item = (u32, Tick)> + 'a {
        let tiles = self.isolated.get(usize::from(team)).into_iter().flatten().flat_map(|run| run.range());
        tiles
            .filter(move |&tile| territory.cells()[tile].team() == team)
            .filter_map(|tile| Some((tile as u32, territory.deadline(tile as u32)?)))
    }

    /// The single tiles whose loss would cut off the most of a team's paint, largest first.
    ///
    /// They are exact for the tick at which the last whole survey began, and there are at most 64.
    pub fn necks(&self, team: Team) -> &[Neck] {
        self.survey.necks(team)
    }

    /// How much connected paint of `team` would be cut off if these tiles were lost, apart from the tiles themselves.
    ///
    /// A side that is larger than `budget` tiles is taken to reach a base.
    pub fn cut_off_by(&mut self, territory: &Territory, team: Team, patch: &[u32], budget: u32) -> u32 {
        let (cells, live) = (territory.cells(), Cell::new(team, State::Connected));
        let lost: Vec<u32> = (patch.iter().copied())
            .filter(|&tile| cells.get(tile as usize) == Some(&live) && !self.survey.is_base(tile))
            .collect();
        let removed = self.begin_search(4 * lost.len() as u32);
        lost.iter().for_each(|&tile| self.seen[tile as usize] = removed);
        let mut cut = 0;
        for &tile in &lost {
            neighbours(territory, tile, |side| {
                if cells[side] == live && self.seen[side] < removed {
                    cut += self.stranded_size(territory, side as u32, removed, budget);
                }
            });
        }
        cut
    }

    /// The size of the paint around `start`, or 0 if it reaches a base, an earlier side that did, or the budget.
    fn stranded_size(&mut self, territory: &Territory, start: u32, removed: u32, budget: u32) -> u32 {
        let (cells, live) = (territory.cells(), territory.cells()[start as usize]);
        self.search += 1;
        self.seen[start as usize] = self.search;
        self.queue.clear();
        self.queue.push_back((start, 0));
        let (mut size, mut is_safe) = (0, false);
        while let Some((tile, _)) = self.queue.pop_front() {
            size += 1;
            neighbours(territory, tile, |next| match self.seen[next] {
                _ if cells[next] != live => {}
                seen if seen < removed => {
                    self.seen[next] = self.search;
                    self.queue.push_back((next as u32, 0));
                }
                seen => is_safe |= seen != removed && seen != self.search,
            });
            if is_safe || size > budget || self.survey.is_base(tile) {
                return 0;
            }
        }
        size
    }

    /// The repair with the fewest tiles to paint for the isolated patch that holds `tile`, if it arrives in time.
    ///
    /// `can_paint` says which cells the repairer is able to take, and `ticks_for` how long the given tiles would take
    /// it, travel included. The search gives up after `budget` tiles.
    pub fn cheapest_repair(
        &mut self,
        territory: &Territory,
        tile: u32,
        budget: u32,
        can_paint: impl Fn(Cell) -> bool,
        ticks_for: impl Fn(&[u32]) -> Tick,
    ) -> Option<Repair> {
        let (mut deadline, cells) = (territory.deadline(tile)?, territory.cells());
        let team = cells[tile as usize].team();
        let search = self.begin_search(0);
        self.seen[tile as usize] = search;
        self.trail.clear();
        self.trail.push((tile, 0));
        self.queue.clear();
        // Here the queue holds a position in the trail, and the tiles to paint on the way there. The team's own
        // paint is free to cross, so it goes to the front.
        self.queue.push_back((0, 0));
        let (mut saves, mut cheapest) = (0, None);
        while let Some((position, cost)) = self.queue.pop_front() {
            let here = self.trail[position as usize].0;
            if cheapest.is_some_and(|least| cost > least) || self.trail.len() > budget as usize {
                break;
            }
            if let Some(due) = territory.deadline(here).filter(|_| cost == 0) {
                (saves, deadline) = (saves + 1, deadline.min(due));
            }
            let mut joins = false;
            neighbours(territory, here, |next| {
                let is_own = cells[next].owner() == Some(team);
                if is_own && cells[next].state() == State::Connected {
                    joins = true;
                } else if self.seen[next] != search
                    && (is_own || can_paint(cells[next]) && !self.survey.is_base(next as u32))
                {
                    self.seen[next] = search;
                    let entry = (self.trail.len() as u32, cost + u32::from(!is_own));
                    self.trail.push((next as u32, position));
                    if is_own { self.queue.push_front(entry) } else { self.queue.push_back(entry) }
                }
            });
            if joins {
                let back = |&position: &u32| Some(self.trail[position as usize].1).filter(|&before| before != 0);
                let path = std::iter::successors(Some(position), back).map(|position| self.trail[position as usize].0);
                let tiles: Vec<u32> = path.filter(|&tile| cells[tile as usize].owner() != Some(team)).collect();
                if territory.tick().saturating_add(ticks_for(&tiles)) <= deadline {
                    return Some(Repair { tiles, saves, deadline });
                }
                // A slightly dearer gap may be nearer to the repairer.
                cheapest.get_or_insert(cost + 2);
            }
        }
        None
    }

    /// A number that no tile has been marked with, and that leaves room for `more` after it.
    fn begin_search(&mut self, more: u32) -> u32 {
        if self.search.checked_add(more + 1).is_none() {
            self.seen.fill(0);
            self.search = 0;
        }
        self.search += 1;
        self.search
    }
}

#[inline(always)]
fn neighbours(territory: &Territory, tile: u32, visit: impl FnMut(usize)) {
    for_each_neighbour(tile as usize, territory.width() as usize, territory.cells().len(), visit);
}
