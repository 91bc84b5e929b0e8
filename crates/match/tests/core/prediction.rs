//! The predictor and a core, with a slow network between them, on virtual time.

use std::{collections::VecDeque, time::Duration};

use paintwar_client::{Drawn, Mirror, Predictor};
use paintwar_match::Origin;
use paintwar_protocol::{ClientMessage, ServerMessage};
use serde_json::{from_value, json, to_value};

use crate::{harness::Harness, vectors::Hands};

const FRAME_MS: u64 = 10;

/// Each way takes from 65 to 85 ms, and keeps its order.
struct Remote {
    harness: Harness,
    hands: Hands,
    mirror: Mirror,
    predictor: Predictor,
    up: VecDeque<(Duration, ClientMessage)>,
    down: VecDeque<(Duration, ServerMessage)>,
    stalled_until: Duration,
    seq: u64,
}

impl Remote {
    fn new(preset: &str, changes: &str, skills: &'static [&'static str]) -> Self {
        let changes = format!("match = {{ lobby_seconds = 0, winning_score = 0 }}\n{changes}");
        let mut harness = Harness::built_in(preset, &changes, Origin::Backend);
        harness.join();
        let (mirror, predictor, up, down, stalled_until, seq) = Default::default();
        Self { harness, hands: Hands { seed: 1, skills }, mirror, predictor, up, down, stalled_until, seq }
    }

    fn frame(&mut self) -> Vec<Drawn> {
        self.harness.wait(FRAME_MS);
        let (now, arrival) =
            (self.harness.now, self.harness.now + Duration::from_millis(60 + self.hands.roll(21) as u64));
        self.down.extend(self.harness.clients.get_mut(&1).unwrap().received.drain(..).map(|it| (arrival, it)));
        let has_come = |at: Duration| at.max(self.stalled_until) <= now;
        while self.up.front().is_some_and(|(at, _)| has_come(*at)) {
            self.harness.send(1, to_value(self.up.pop_front().unwrap().1).unwrap());
        }
        while self.down.front().is_some_and(|(at, _)| has_come(*at)) {
            if let Some(event) = self.mirror.apply(self.down.pop_front().unwrap().1) {
                self.predictor.observe(&event, &self.mirror, now);
            }
        }
        self.up.extend(self.predictor.ping(now).map(|ping| (arrival, ping)));
        if let Some(mut input) = self.hands.input().filter(|_| self.hands.roll(5) == 0 && now.as_secs() > 1) {
            self.seq += 1;
            input["seq"] = json!(self.seq);
            let mut input = from_value(input).unwrap();
            self.predictor.stamp(&mut input, &self.mirror, now);
            self.up.push_back((arrival, input));
        }
        self.predictor.positions(&self.mirror, now)
    }

    /// Returns how many ticks needed a correction.
    fn play(&mut self, millis: u64) -> u64 {
        let before = self.predictor.corrections();
        for _ in 0..millis / FRAME_MS {
            for Drawn { x, y, .. } in self.frame().into_iter().filter(|drawn| drawn.id == 1) {
                assert_ne!(self.mirror.cell(x.round() as u32, y.round() as u32), Some(paintwar_client::Cell::WALL));
            }
        }
        self.predictor.corrections() - before
    }
}

#[test]
fn a_lone_player_is_hardly_ever_corrected() {
    for (preset, skills) in [("classic", &["dash", "cross"][..]), ("war", &["teleport"]), ("trails", &[])] {
        let mut remote = Remote::new(preset, "bots.per_team = 0", skills);
        let corrections = remote.play(35_000);
        assert!(corrections < 7 && remote.mirror.me().unwrap().seq > 50, "{preset}: {corrections} in 700 ticks");
    }
}

#[test]
fn it_is_back_in_step_within_a_second_of_a_stall() {
    let mut remote = Remote::new("classic", "bots.per_team = 0", &["dash"]);
    remote.play(5000);
    let mut corrections = 0;
    for _ in 0..8 {
        remote.stalled_until = remote.harness.now + Duration::from_secs(2);
        corrections += remote.play(3000);
        assert_eq!(remote.play(4000), 0);
    }
    assert!(corrections > 0, "no stall held an input up");
}

#[test]
fn others_glide_though_their_news_comes_unevenly() {
    let mut remote = Remote::new("classic", "skills.dash.enabled = false", &[]);
    remote.play(3000);
    let rival: Vec<Drawn> = (0..1000).map(|_| remote.frame()[1]).collect();
    let longest = rival.windows(2).map(|it| (it[1].x - it[0].x).hypot(it[1].y - it[0].y)).fold(0.0, f64::max);
    assert!((0.06..0.09).contains(&longest), "{longest} of a tile in a frame, at 7.56 a second");
}
