//! Property tests: on seeded random boards, the engines agree with each other and with what can be recomputed.

use paintwar_territory::{
    Batch, Board, Edit, Enclosure, Engine, Op, Rect, Scoring, Shape, State, Stroke, Team, Territory, checksum,
};
use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

struct Dice {
    rng: Pcg32,
    size: (u32, u32),
    teams: Vec<Team>,
    places: Vec<Rect>,
}

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.rng.next_u32() % bound
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.below(from.len() as u32) as usize]
    }

    fn team(&mut self) -> Team {
        self.pick(&self.teams.clone())
    }

    fn rect(&mut self) -> Rect {
        let (x, y) = (self.below(self.size.0), self.below(self.size.1));
        let (w, h) = self.pick(&[(1, 1), (1, 1), (3, 3), (9, 9), (200, 1), (1, 200), (70, 2)]);
        Rect::new(x, y, 1 + self.below(w.min(self.size.0 - x)), 1 + self.below(h.min(self.size.1 - y)))
    }

    fn edit(&mut self) -> Edit {
        if !self.places.is_empty() && self.below(3) == 0 {
            let recent = self.places[self.places.len().saturating_sub(5)..].to_vec();
            return Edit::paint(self.teams[0], self.pick(&recent));
        }
        let rect = self.rect();
        self.places.push(rect);
        match self.below(20) {
            0 => Edit::destroy(rect),
            1..=2 => Edit::clear(rect),
            3..=9 => Edit::erase(rect),
            _ => Edit::paint(self.team(), rect),
        }
    }

    /// Edits that go together, such as a loop and its fill. Some may be refused.
    fn shaped(&mut self, territory: &Territory) -> Vec<Edit> {
        let (team, rect, player) = (self.pick(territory.teams()), self.rect(), self.below(3) as u16);
        let area = self.pick(&[Shape::Rect(rect), Shape::Board]);
        let on = |op, rect| Edit::new(op, Shape::Rect(rect));
        let edits = match self.below(9) {
            0 => vec![on(Op::AddBase(team), rect)],
            1 => vec![on(Op::AddBase(1 + self.below(40) as Team), Rect::tile(rect.x, rect.y))],
            2 => vec![Edit::new(Op::RemoveBase(team), area)],
            3 => {
                let home = territory.bases().iter().find(|base| base.team == team).map_or(rect, |base| base.rect);
                let next = Rect { x: (home.x + self.below(3)).saturating_sub(1), ..home };
                vec![on(Op::RemoveBase(team), home), on(Op::AddBase(team), next)]
            }
            4 => vec![Edit::new(Op::EraseTeam(team), area)],
            5 | 6 => {
                let mut end = || (self.below(self.size.0 + 6) as i32 - 3, self.below(self.size.1 + 6) as i32 - 3);
                let stroke = Stroke::new(end(), end(), self.below(4));
                let op = self.pick(&[Op::Paint(team), Op::Paint(team), Op::EraseTeam(team), Op::Block, Op::Clear]);
                vec![Edit::new(op, Shape::Stroke(stroke))]
            }
            _ => {
                let Rect { x, y, w, h } = rect;
                let sides = [(x, y, w, 1), (x, y + h - 1, w, 1), (x, y, 1, h), (x + w - 1, y, 1, h)];
                let ring = sides.map(|(x, y, w, h)| on(Op::Paint(team), Rect::new(x, y, w, h)));
                ring.into_iter().chain([Edit::new(Op::Fill(team), area)]).collect()
            }
        };
        edits.into_iter().map(|edit| edit.by(player)).collect()
    }
}

fn random_board(seed: u64, sizes: &[(u32, u32)]) -> (Board, Dice) {
    let mut dice = Dice { rng: Pcg32::seed_from_u64(seed), size: (1, 1), teams: Vec::new(), places: Vec::new() };
    dice.size = dice.pick(sizes);
    let (width, height) = dice.size;
    let mut board = Board::new(width, height).unwrap();
    board.set_grace_ticks(dice.pick(&[0, 1, 2, 5, 12])).unwrap();
    board.set_enclosure(dice.pick(&[Enclosure::Off, Enclosure::Score, Enclosure::Capture]));
    board.set_scoring(dice.pick(&[Scoring::Connected, Scoring::Connected, Scoring::Painted]));
    for n in 0..dice.pick(&[1, 1, 2, 3, 5, 15, 40]) {
        let (team, home) = (1024 - n % 30 * 7, Rect::tile(dice.below(width), dice.below(height)));
        if board.add_base(team, home).is_ok() {
            dice.teams.push(team);
        }
    }
    if dice.below(3) != 0 {
        board.paint(dice.teams[0], Rect::new(0, 0, width, height)).unwrap();
    }
    // Long walls with gaps make the way round long.
    let spacing = dice.pick(&[2, 3, 1000, 1000]);
    for x in (1..width).step_by(spacing).filter(|_| height > 2 && spacing < 10) {
        board.add_wall(Rect::new(x, dice.below(2), 1, height - 1 - dice.below(2))).unwrap();
    }
    for _ in 0..dice.below(8) {
        board.paint(dice.team(), dice.rect()).unwrap();
        board.add_wall(dice.rect()).unwrap();
        board.add_obstacle(dice.rect()).unwrap();
    }
    (board, dice)
}

fn hold_equal(seed: u64, sizes: &[(u32, u32)]) -> [u32; 3] {
    let (board, mut dice) = random_board(seed, sizes);
    let mut reference = Territory::new(&board, Engine::Reference).unwrap();
    let mut incremental = Territory::new(&board, Engine::Incremental).unwrap();
    let mut events = [0; 3];
    for tick in 1..=60 {
        let place = format!("seed {seed}, tick {tick}");
        let mut edits: Vec<Edit> = (0..dice.pick(&[0, 1, 2, 6, 20])).map(|_| dice.edit()).collect();
        for _ in 0..dice.pick(&[0, 1, 3]) * (seed % 2) {
            let more = [edits.clone(), dice.shaped(&reference)].concat();
            if reference.add_to_batch(Batch::default(), &more).is_ok() {
                edits = more;
            }
        }
        // Order and repetition must not matter.
        let shuffled: Vec<_> = edits.iter().rev().chain(edits.iter().step_by(2)).copied().collect();
        assert_eq!(reference.step(&edits).unwrap(), incremental.step(&shuffled).unwrap(), "{place}");
        let save = |it: &Territory| (it.outline(), it.cells().to_vec(), it.all_deadlines());
        let saved = save(&incremental);
        assert_eq!(save(&reference), saved, "{place}");
        assert_eq!(incremental.checksum(), checksum(incremental.cells(), 0), "{place}");
        for change in &incremental.changes().teams {
            let tiles = incremental.cells().iter().filter(|cell| cell.team() == change.team);
            assert_eq!(
                change.score as usize,
                tiles.clone().filter(|cell| cell.scores() || board.scoring() == Scoring::Painted).count(),
                "{place}"
            );
            let isolated = tiles.filter(|cell| cell.state() == State::Isolated).count();
            assert_eq!(incremental.counts(change.team).isolated as usize, isolated, "{place}");
            events = [events[0] + change.isolated, events[1] + change.restored, events[2] + change.collapsed];
        }
        match dice.below(40) {
            0 => incremental = Territory::restore(&saved.0, saved.1, &saved.2, Engine::Incremental).expect(&place),
            1 => reference = Territory::restore(&saved.0, saved.1, &saved.2, Engine::Reference).expect(&place),
            _ => {}
        }
    }
    events
}

fn check(seeds: u64, sizes: &[(u32, u32)]) {
    let seeds = seeds * std::env::var("TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let events: Vec<_> = (0..seeds).map(|seed| hold_equal(seed, sizes)).collect();
    assert!((0..3).all(|kind| events.iter().any(|counts| counts[kind] > 0)), "the boards were too quiet to test");
}

#[test]
fn engines_agree_on_small_boards() {
    check(600, &[(1, 9), (9, 1), (5, 5), (13, 7), (17, 17), (63, 4), (64, 9), (65, 9), (5, 70), (128, 12), (131, 10)]);
}

#[test]
fn engines_agree_across_chunks() {
    check(40, &[(130, 130), (200, 70), (64, 260), (256, 128)]);
}
