//! Writes `clients/vectors.json` from what the game does, and holds the Rust predictor to it.

use paintwar_client::{Mirror, Predictor};
use paintwar_protocol::ServerMessage;
use serde_json::{Value, from_value, json};

use crate::harness::Harness;

const TICKS: u32 = 120;
const BOARD: &str = "bots.per_team = 0
map = { width = 20, height = 20, teams = 2, base_size = 3, obstacles = 30, walls = 20, open_centre = 2 }
territory.grace_seconds = 60
";
const STATUSES: &str = r#"
statuses = { swift.speed_factor = 1.5, muddled.reverses = true, rooted = { speed_factor = 0, locks_all_skills = true } }
skills.dash = { enabled = true, effect = "dash", reach = 3, cooldown_seconds = 1, on_user = { swift = 0.6 } }
skills.teleport = { effect = "teleport", reach = 3, cooldown_seconds = 1.5, on_user = { rooted = 0.2, muddled = 0.7 } }
"#;
const FAST: &str = "movement = { tiles_per_second = 27, enemy_paint_factor = 0.4, takes_enemy_paint = true }";
const TRAILS: &str = "bots.per_team = 0\nmap = { width = 120, height = 120, teams = 2 }";
const NO_LEVELS: &str = "items.hidden = 0\nlevels = { for_claiming = 0, for_erasing = 0, for_taking = 0 }\n";

/// Inputs at random, as a player would send them.
pub struct Hands {
    pub seed: u64,
    pub skills: &'static [&'static str],
}

impl Hands {
    pub fn roll(&mut self, sides: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) as usize % sides
    }

    pub fn input(&mut self) -> Option<Value> {
        let (x, y) = ((self.roll(21) as f64 - 10.0) / 10.0, (self.roll(21) as f64 - 10.0) / 10.0);
        match self.roll(20) {
            0 | 1 => Some(json!({"type": "move", "dir": (["up", "down", "left", "right", "stop"][self.roll(5)])})),
            2 => Some(json!({"type": "steer", "x": x, "y": y})),
            3 if !self.skills.is_empty() => {
                Some(json!({"type": "cast", "skill": self.skills[self.roll(self.skills.len())]}))
            }
            _ => None,
        }
    }
}

/// Two players paint for a while. Then one goes on alone, from a snapshot in which it holds nothing.
fn record(name: &str, preset: &str, changes: &str, mut hands: Hands) -> Value {
    let mut harness = Harness::manual(preset, changes);
    let players = [harness.join(), harness.join()];
    let warm_up = if preset == "trails" { 0 } else { 300 };
    for tick in 0..warm_up + 12 {
        harness.step(json!([]));
        for player in players {
            let input = if tick < warm_up { hands.input() } else { Some(json!({"type": "move", "dir": "stop"})) };
            input.into_iter().for_each(|input| harness.send(player, input));
        }
    }
    let ada = players[0];
    harness.send(ada, json!({"type": "sync"}));
    harness.wait(1000);
    let received = &harness.clients[&ada].received;
    let snapshot = received.iter().rfind(|it| matches!(it, ServerMessage::Snapshot(_))).unwrap();
    let mut case = json!({"name": name, "welcome": received[0], "snapshot": snapshot});
    let (mut inputs, mut path) = (Vec::new(), Vec::new());
    for tick in (harness.mirror(ada).tick() + 1..).take(TICKS as usize) {
        for mut input in [hands.input(), hands.input()].into_iter().flatten() {
            input["tick"] = tick.into();
            harness.send(ada, input.clone());
            inputs.push(input);
        }
        harness.step(json!([]));
        let mirror = harness.mirror(ada);
        if mirror.life(1).is_some_and(|life| !life.alive) {
            break;
        }
        let (x, y) = mirror.position(1, tick.into()).unwrap();
        path.extend([x, y].map(|tiles| (tiles * 1000.0).round() as i32));
    }
    (case["inputs"], case["path"]) = (inputs.into(), path.into());
    case
}

fn cases(seed: u64) -> Vec<Value> {
    let all: &[&str] = &["dash", "teleport", "cross"];
    let cases = [
        ("grid", "classic", BOARD.to_owned(), &["dash", "swipe", "cross"][..]),
        ("grid, over a tile a tick", "classic", format!("{BOARD}{FAST}"), &["dash"]),
        ("grid, statuses", "classic", format!("{BOARD}{STATUSES}"), all),
        ("free", "war", format!("{BOARD}{NO_LEVELS}"), &["teleport"]),
        ("free, over a tile a tick", "classic", format!("{BOARD}{}", FAST.replace("{ ", "{ free = true, ")), &["dash"]),
        ("free, statuses", "classic", format!("{BOARD}movement.free = true{STATUSES}"), all),
        ("trails", "trails", TRAILS.to_owned(), &[]),
    ];
    cases.map(|(name, preset, changes, skills)| record(name, preset, &changes, Hands { seed, skills })).into()
}

#[test]
fn the_vectors_are_what_the_game_does() {
    let lines: Vec<String> = (1..3).flat_map(cases).map(|case| case.to_string()).collect();
    let (text, path) =
        (format!("[\n{}\n]\n", lines.join(",\n")), concat!(env!("CARGO_MANIFEST_DIR"), "/../../clients/vectors.json"));
    if std::env::var_os("UPDATE_VECTORS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "the vectors are stale: run this with UPDATE_VECTORS=1");
}

#[test]
fn the_predictor_does_the_same_on_those_seeds_and_more() {
    for (seed, case) in (1..12).flat_map(|seed| cases(seed).into_iter().map(move |case| (seed, case))) {
        let mut mirror = Mirror::default();
        ["welcome", "snapshot"].into_iter().for_each(|key| drop(mirror.apply(from_value(case[key].clone()).unwrap())));
        let (inputs, path): (Vec<_>, Vec<i32>) =
            (from_value(case["inputs"].clone()).unwrap(), from_value(case["path"].clone()).unwrap());
        let predicted = Predictor::forecast(&mirror, &inputs, path.len() as u32 / 2);
        let wrong = path.chunks(2).zip(&predicted).enumerate().find(|(_, (real, predicted))| real != predicted);
        assert_eq!((wrong, predicted.len() * 2), (None, path.len()), "{}, seed {seed}", case["name"]);
    }
}
