use paintwar_motion::{Direction, Tile};
use paintwar_territory::{Cell, Op, Team, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, invalid, within},
    settings::{MAX_KINDS, MAX_TICKS, TimedStatus, check_name},
};

/// The longest side of a pattern. It keeps a tick in which every player uses a skill within the limit on edits.
const MAX_PATTERN_SIDE: usize = 15;
const MAX_REACH: u32 = 32;

/// What a skill does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Turns enemy paint neutral, claims unpainted floor and breaks obstacles.
    #[default]
    Hit,
    /// Paints floor, whoever has it.
    Paint,
    /// Makes holes.
    Destroy,
    /// Turns holes back into floor.
    Mend,
    /// Carries the player `reach` tiles ahead at once, painting as walking does.
    Dash,
    /// Turns floor into obstacles.
    Block,
    /// Turns enemy paint neutral.
    Erase,
    /// Carries the player up to `reach` tiles ahead, over obstacles and holes, and paints only where it lands.
    Teleport,
    /// Does nothing by itself. With [mines](crate::parts::mines), it lays one underfoot.
    Mine,
}

impl Effect {
    /// The name that presets and messages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hit => "hit",
            Self::Paint => "paint",
            Self::Destroy => "destroy",
            Self::Mend => "mend",
            Self::Dash => "dash",
            Self::Block => "block",
            Self::Erase => "erase",
            Self::Teleport => "teleport",
            Self::Mine => "mine",
        }
    }

    /// Whether it acts on the tiles of a pattern.
    pub fn has_pattern(self) -> bool {
        !matches!(self, Self::Dash | Self::Teleport | Self::Mine)
    }

    /// What the effect does to one tile of its pattern, for a player of `team`.
    pub fn on(self, cell: Cell, team: Team) -> Option<Op> {
        let is_enemy = cell.owner().is_some_and(|owner| owner != team);
        match self {
            Self::Hit | Self::Erase if is_enemy => Some(Op::Erase),
            Self::Hit if cell == Cell::OBSTACLE => Some(Op::Clear),
            Self::Hit | Self::Paint if is_enemy || cell.is_bare_floor() => Some(Op::Paint(team)),
            Self::Destroy if !cell.is_blocked() => Some(Op::Destroy),
            Self::Block if !cell.is_blocked() => Some(Op::Block),
            Self::Mend if cell == Cell::DESTROYED => Some(Op::Clear),
            Self::Hit | Self::Paint | Self::Destroy | Self::Mend | Self::Block | Self::Erase => None,
            Self::Dash | Self::Teleport | Self::Mine => None,
        }
    }
}

/// Something that a player can do besides walk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skill {
    /// What players call it.
    pub name: String,
    /// What it does.
    pub effect: Effect,
    /// The tiles that it acts on, as steps right and down from the target, for a player who faces up.
    pub pattern: Vec<(i8, i8)>,
    /// How far the target may be from the player, in steps along rows and columns.
    pub reach: u32,
    /// The time from one use to the next.
    pub cooldown_ticks: Tick,
    /// What it does to players and mines, and how it grows.
    #[serde(default)]
    pub traits: Traits,
}

/// What a skill has beyond its effect on tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Traits {
    /// Whether it is one of those of which each player chooses one.
    pub is_weapon: bool,
    /// On the rivals in its pattern.
    pub inflicts: Vec<TimedStatus>,
    /// On its user.
    pub on_user: Vec<TimedStatus>,
    /// Whether it sets off the mines in its pattern.
    pub sets_off_mines: bool,
    /// In order of level.
    pub upgrades: Vec<Upgrade>,
}

/// A skill's pattern and reach from some level on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upgrade {
    /// That level, counted from 0.
    #[serde(alias = "rank")]
    pub level_index: u8,
    /// As [`Skill::pattern`].
    pub pattern: Vec<(i8, i8)>,
    /// As [`Skill::reach`].
    pub reach: u32,
}

impl Skill {
    /// The places that its pattern covers when it is turned to `facing`. Some may be off the board.
    pub fn tiles(&self, level_index: u8, target: Tile, facing: Direction) -> impl Iterator<Item = Tile> {
        let pattern = self.at_level(level_index).0;
        pattern.iter().map(move |&(right, down)| facing.turn_pattern(target, right.into(), down.into()))
    }

    /// Its pattern and its reach at a level.
    pub fn at_level(&self, level_index: u8) -> (&[(i8, i8)], u32) {
        match self.traits.upgrades.iter().rfind(|upgrade| upgrade.level_index <= level_index) {
            Some(upgrade) => (&upgrade.pattern, upgrade.reach),
            None => (&self.pattern, self.reach),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let Traits { inflicts, sets_off_mines, upgrades, .. } = &self.traits;
        check_name(&self.name)?;
        within("cooldown, in ticks", self.cooldown_ticks, 1, MAX_TICKS)?;
        self.check_shape(&self.pattern, self.reach)?;
        if !self.effect.has_pattern() && (*sets_off_mines || !inflicts.is_empty()) {
            return invalid("`inflicts` and `sets_off_mines` need an effect that has a pattern");
        }
        within("the number of its levels", upgrades.len(), 0, MAX_KINDS)?;
        for upgrade in upgrades {
            let place = format!("level.{}", u32::from(upgrade.level_index) + 1);
            self.check_shape(&upgrade.pattern, upgrade.reach).map_err(|error| error.at(place))?;
        }
        Ok(())
    }

    fn check_shape(&self, pattern: &[(i8, i8)], reach: u32) -> Result<(), Error> {
        within("reach", reach, matches!(self.effect, Effect::Dash | Effect::Teleport).into(), MAX_REACH)?;
        match (pattern.len(), self.effect.has_pattern()) {
            (0, true) => invalid("it needs a `pattern` with at least one `#`"),
            (1.., false) if self.effect == Effect::Mine => invalid("a mine has no `pattern`: see `mines.arms`"),
            (1.., false) => invalid(format!("a {} has no `pattern`: its `reach` is its length", self.effect.name())),
            (tiles, _) => within("the pattern's size", tiles, 0, MAX_PATTERN_SIDE * MAX_PATTERN_SIDE).map(drop),
        }
    }
}

/// Reads a pattern: `#` is a tile that is hit and `.` one that is not. The target is the middle tile, unless `@`
/// (hit) or `+` (not hit) marks it.
pub(crate) fn parse_pattern(text: &str) -> Result<Vec<(i8, i8)>, Error> {
    let symbols = |line: &str| line.chars().filter(|symbol| !symbol.is_whitespace()).collect::<Vec<_>>();
    let rows: Vec<_> = text.lines().map(symbols).filter(|row| !row.is_empty()).collect();
    let Some(width) = rows.first().map(Vec::len) else { return Ok(Vec::new()) };
    if width.max(rows.len()) > MAX_PATTERN_SIDE {
        return invalid(format!("a pattern is at most {MAX_PATTERN_SIDE}×{MAX_PATTERN_SIDE}"));
    }
    let (mut tiles, mut target) = (Vec::new(), None);
    for (y, row) in (0i8..).zip(&rows) {
        if row.len() != width {
            return invalid(format!("pattern row {} has {} tiles, but the first has {width}", y + 1, row.len()));
        }
        for (x, &symbol) in (0i8..).zip(row) {
            let place = format!("pattern row {}, column {}", y + 1, x + 1);
            if !"#.@+".contains(symbol) {
                return invalid(format!("{place}: {symbol:?} is not one of # . @ +"));
            }
            if "@+".contains(symbol) && target.replace((x, y)).is_some() {
                return invalid(format!("{place}: there is already a target"));
            }
            if "#@".contains(symbol) {
                tiles.push((x, y));
            }
        }
    }
    let middle = (width % 2 == 1 && rows.len() % 2 == 1).then_some((width as i8 / 2, rows.len() as i8 / 2));
    let Some((x0, y0)) = target.or(middle) else {
        return invalid("a pattern with an even side has no middle: mark its target with @ or +");
    };
    Ok(tiles.into_iter().map(|(x, y)| (x - x0, y - y0)).collect())
}
