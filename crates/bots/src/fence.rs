//! Where land can be taken by surrounding it: a bot tries some rectangles on the edge of its own, and walks the best.

use paintwar_game::{BotLevel, Dice, Direction};

use crate::{
    routes::{Point, distance},
    situation::Situation,
};

/// How far a bot looks in a straight line for the edge of its land.
const SIGHT: u32 = 400;

/// The corners to walk, last first.
pub fn plan(now: &Situation, dice: &mut Dice) -> Option<Vec<Point>> {
    let (width, height) = (now.territory.width(), now.territory.height());
    let (tries, longest) = match now.level {
        BotLevel::Easy => (3, 8),
        BotLevel::Normal => (8, 14),
        BotLevel::Hard => (24, 20),
    };
    let longest = longest * (1 + width.min(height) / 512);
    let go = |from: Point, direction: Direction, tiles: u32| match direction {
        Direction::Up => (from.0, from.1.saturating_sub(tiles)),
        Direction::Left => (from.0.saturating_sub(tiles), from.1),
        Direction::Down => (from.0, (from.1 + tiles).min(height - 1)),
        Direction::Right => ((from.0 + tiles).min(width - 1), from.1),
    };
    let rectangle = |_| {
        let side = dice.below(4) as usize;
        let (out, along) = (Direction::ALL[side], Direction::ALL[(side & 2 ^ 2) + dice.below(2) as usize]);
        let is_home = |place: Point| now.is_mine(place) || now.cell(place).is_blocked();
        let line = (1..SIGHT).map(|tiles| out.from(now.from, tiles));
        let inside = line.take_while(|&(x, y)| x < width && y < height && is_home((x, y))).last();
        let start = inside.unwrap_or(now.from);
        if !now.is_mine(start) && !now.touches_mine(start) {
            return None;
        }
        let (depth, length) = (2 + dice.below(longest), 2 + dice.below(longest));
        let (near, back) = (go(start, out, depth), go(start, along, length));
        let far = go(near, along, length);
        let (left, top) = (start.0.min(far.0), start.1.min(far.1));
        let (w, h) = (start.0.abs_diff(far.0) + 1, start.1.abs_diff(far.1) + 1);
        let samples = (0..16).map(|n| now.cell((left + w * (n % 4 * 2 + 1) / 8, top + h * (n / 4 * 2 + 1) / 8)));
        // Enemy land inside has to collapse first, and its owner has time to answer.
        let share: u32 =
            samples.map(|cell| u32::from(now.can_claim(cell)) * (1 + u32::from(cell.is_bare_floor()))).sum();
        let steps = distance(now.from, start) + 2 * (w + h);
        Some((share * w * h / steps, vec![start, back, far, near, start]))
    };
    // Plain walking takes a tile a step, which is 32 in these units.
    (0..tries)
        .filter_map(rectangle)
        .max_by_key(|(gain, _)| *gain)
        .filter(|(gain, _)| *gain >= 20)
        .map(|(_, corners)| corners)
}
