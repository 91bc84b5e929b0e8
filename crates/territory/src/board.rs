use serde::{Deserialize, Serialize};

use crate::{Cell, Error, MAX_BASES, MAX_GRACE_TICKS, MAX_SIDE, MAX_TEAM, Rect, State, Team, Tick};

/// What surrounding unpainted floor does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Enclosure {
    /// Nothing.
    #[default]
    Off,
    /// It scores for as long as it is surrounded.
    Score,
    /// It scores, and is painted for its encloser in the next tick.
    Capture,
}

/// Which paint scores. Enclosed floor always does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    /// Only paint that is joined to a base.
    #[default]
    Connected,
    /// Isolated and loose paint too.
    Painted,
}

/// A rectangle of protected tiles, from which a team's paint is connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base {
    /// Whose base it is.
    pub team: Team,
    /// Where it is.
    pub rect: Rect,
}

/// A starting board and its rules. What is laid later covers what was laid earlier, and bases cover everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    width: u32,
    height: u32,
    grace_ticks: Tick,
    enclosure: Enclosure,
    scoring: Scoring,
    bases: Vec<Base>,
    pub(crate) cells: Vec<Cell>,
    /// Paint that is covered up later still needs a base.
    pub(crate) painters: std::collections::BTreeSet<Team>,
    pub(crate) named_teams: std::collections::BTreeSet<Team>,
    area_laid: u64,
}

impl Board {
    /// An empty floor, with 60 ticks of grace and no enclosure.
    pub fn new(width: u32, height: u32) -> Result<Self, Error> {
        if !(1..=MAX_SIDE).contains(&width) || !(1..=MAX_SIDE).contains(&height) {
            return Err(Error::Size { width, height });
        }
        Ok(Self {
            width,
            height,
            grace_ticks: 60,
            enclosure: Enclosure::Off,
            scoring: Scoring::Connected,
            bases: Vec::new(),
            cells: vec![Cell::NEUTRAL; (width * height) as usize],
            painters: Default::default(),
            named_teams: Default::default(),
            area_laid: 0,
        })
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// How long isolated paint lasts.
    pub fn grace_ticks(&self) -> Tick {
        self.grace_ticks
    }

    /// What surrounding floor does.
    pub fn enclosure(&self) -> Enclosure {
        self.enclosure
    }

    /// Which paint scores.
    pub fn scoring(&self) -> Scoring {
        self.scoring
    }

    /// The bases, in the order they were added.
    pub fn bases(&self) -> &[Base] {
        &self.bases
    }

    /// What has been laid, by tile index. Base tiles are connected, and all other paint is loose.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Has a team exist though it has no base. All of its paint is then loose.
    pub fn add_team(&mut self, team: Team) -> Result<(), Error> {
        check_team(team).map(|_| _ = self.named_teams.insert(team))
    }

    /// Sets how long isolated paint lasts.
    pub fn set_grace_ticks(&mut self, ticks: Tick) -> Result<(), Error> {
        if ticks > MAX_GRACE_TICKS {
            return Err(Error::Grace);
        }
        self.grace_ticks = ticks;
        Ok(())
    }

    /// Sets what surrounding floor does.
    pub fn set_enclosure(&mut self, enclosure: Enclosure) {
        self.enclosure = enclosure;
    }

    /// Sets which paint scores.
    pub fn set_scoring(&mut self, scoring: Scoring) {
        self.scoring = scoring;
    }

    /// Lays a team's paint.
    pub fn paint(&mut self, team: Team, rect: Rect) -> Result<(), Error> {
        check_team(team)?;
        self.lay(rect, Cell::new(team, State::Loose))?;
        self.painters.insert(team);
        Ok(())
    }

    /// Lays an obstacle.
    pub fn add_obstacle(&mut self, rect: Rect) -> Result<(), Error> {
        self.lay(rect, Cell::OBSTACLE)
    }

    /// Lays a wall.
    pub fn add_wall(&mut self, rect: Rect) -> Result<(), Error> {
        self.lay(rect, Cell::WALL)
    }

    /// Lays a base. It may overlap other bases of its own team only.
    pub fn add_base(&mut self, team: Team, rect: Rect) -> Result<(), Error> {
        check_team(team)?;
        if self.bases.len() == MAX_BASES {
            return Err(Error::BaseCount);
        }
        self.admit(rect)?;
        let is_rival_base = |&index: &usize| {
            let cell = self.cells[index];
            cell.state() == State::Connected && cell.team() != team
        };
        if let Some(index) = rect.rows(self.width).flatten().find(is_rival_base) {
            let (x, y) = (index as u32 % self.width, index as u32 / self.width);
            return Err(Error::BasesOverlap { team, other: self.cells[index].team(), x, y });
        }
        for row in rect.rows(self.width) {
            self.cells[row].fill(Cell::new(team, State::Connected));
        }
        self.bases.push(Base { team, rect });
        Ok(())
    }

    fn lay(&mut self, rect: Rect, cell: Cell) -> Result<(), Error> {
        self.admit(rect)?;
        for row in rect.rows(self.width) {
            for old in &mut self.cells[row] {
                *old = if old.state() == State::Connected { *old } else { cell };
            }
        }
        Ok(())
    }

    fn admit(&mut self, rect: Rect) -> Result<(), Error> {
        rect.check(self.width, self.height)?;
        let limit = area_limit(self.cells.len());
        if self.area_laid + rect.area() > limit {
            return Err(Error::Area { limit });
        }
        self.area_laid += rect.area();
        Ok(())
    }
}

/// The most tiles that a starting board's rectangles, or one tick's edits, may cover in all.
pub(crate) fn area_limit(tiles: usize) -> u64 {
    (8 * tiles as u64).max(1 << 20)
}

pub(crate) fn check_team(team: Team) -> Result<(), Error> {
    if (1..=MAX_TEAM).contains(&team) { Ok(()) } else { Err(Error::TeamNumber(team)) }
}
