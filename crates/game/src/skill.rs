use paintwar_territory::{Cell, Op, Team, Tick};
use serde::{Deserialize, Serialize};

use crate::{Direction, Error, invalid, within};

/// The longest side of a pattern. It keeps a tick in which every player uses a skill within the limit on edits.
const MAX_PATTERN_SIDE: usize = 15;
const MAX_REACH: u32 = 32;

/// What a skill does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
        }
    }

    /// What the effect does to one tile of its pattern, for a player of `team`.
    pub fn on(self, cell: Cell, team: Team) -> Option<Op> {
        let is_enemy = cell.owner().is_some_and(|owner| owner != team);
        match self {
            Self::Hit if is_enemy => Some(Op::Erase),
            Self::Hit if cell == Cell::OBSTACLE => Some(Op::Clear),
            Self::Hit | Self::Paint if is_enemy || cell.is_bare_floor() => Some(Op::Paint(team)),
            Self::Destroy if !cell.is_blocked() => Some(Op::Destroy),
            Self::Block if !cell.is_blocked() => Some(Op::Block),
            Self::Mend if cell == Cell::DESTROYED => Some(Op::Clear),
            Self::Hit | Self::Paint | Self::Destroy | Self::Mend | Self::Dash | Self::Block => None,
        }
    }
}

/// Something that a player can do besides walk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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
}

impl Skill {
    /// The places that the pattern covers when it is turned to `facing`. Some may be off the board.
    pub fn tiles(&self, (x, y): (u32, u32), facing: Direction) -> impl Iterator<Item = (u32, u32)> {
        self.pattern.iter().map(move |&(right, down)| {
            let (right, down) = (i32::from(right), i32::from(down));
            let (dx, dy) = match facing {
                Direction::Up => (right, down),
                Direction::Right => (-down, right),
                Direction::Down => (-right, -down),
                Direction::Left => (down, -right),
            };
            (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy))
        })
    }

    pub(crate) fn check(&self, max_ticks: Tick) -> Result<(), Error> {
        let is_plain = |symbol: char| symbol.is_ascii_alphanumeric() || matches!(symbol, '_' | '-');
        if !(1..=32).contains(&self.name.len()) || !self.name.chars().all(is_plain) {
            return invalid("a skill's name is 1 to 32 letters, digits, `_` or `-`");
        }
        let is_dash = self.effect == Effect::Dash;
        within("reach", self.reach, is_dash.into(), MAX_REACH)?;
        within("cooldown, in ticks", self.cooldown_ticks, 1, max_ticks)?;
        match self.pattern.len() {
            0 if !is_dash => invalid("it needs a `pattern` with at least one `#`"),
            1.. if is_dash => invalid("a dash has no `pattern`: its `reach` is its length"),
            tiles => within("the pattern's size", tiles, 0, MAX_PATTERN_SIDE * MAX_PATTERN_SIDE).map(drop),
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
            tiles.extend("#@".contains(symbol).then_some((x, y)));
        }
    }
    let middle = (width % 2 == 1 && rows.len() % 2 == 1).then_some((width as i8 / 2, rows.len() as i8 / 2));
    let Some((x0, y0)) = target.or(middle) else {
        return invalid("a pattern with an even side has no middle: mark its target with @ or +");
    };
    Ok(tiles.into_iter().map(|(x, y)| (x - x0, y - y0)).collect())
}
