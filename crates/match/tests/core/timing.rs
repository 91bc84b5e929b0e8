//! Inputs that name their tick, and a preset on a manual clock.

use paintwar_client::Event as Heard;
use paintwar_protocol::{Dir, Phase};
use paintwar_territory::Engine;
use serde_json::json;

use crate::harness::Harness;

fn started() -> (Harness, u64) {
    let mut harness = Harness::manual("classic", "bots.per_team = 0");
    let ada = harness.join();
    harness.step(json!([]));
    (harness, ada)
}

/// The `seq` that each of the next ticks has taken.
fn taken(harness: &mut Harness, player: u64, ticks: usize) -> Vec<u64> {
    let step = |_| {
        harness.step(json!([]));
        harness.mirror(player).me().unwrap().seq
    };
    (0..ticks).map(step).collect()
}

#[test]
fn inputs_wait_for_their_ticks_and_keep_their_order() {
    let (mut harness, ada) = started();
    for (seq, tick) in [(1, json!(3)), (2, json!(5)), (3, json!(2)), (4, json!(null)), (5, json!(6))] {
        harness.send(ada, json!({"type": "move", "dir": "down", "seq": seq, "tick": tick}));
    }
    assert_eq!(taken(&mut harness, ada, 5), [0, 1, 1, 4, 5]);
}

#[test]
fn a_late_input_is_taken_next_and_its_sender_is_told() {
    let (mut harness, ada) = started();
    taken(&mut harness, ada, 9);
    harness.send(ada, json!({"type": "move", "dir": "down", "seq": 1, "tick": 4}));
    assert_eq!(taken(&mut harness, ada, 5), [1; 5]);
    harness.send(ada, json!({"type": "move", "dir": "up", "seq": 2, "tick": 18}));
    let heard = harness.clients[&ada].heard.iter();
    let told: Vec<_> =
        heard.filter_map(|it| if let Heard::Timing(it) = it { Some((it.seq, it.early)) } else { None }).collect();
    assert_eq!(told, [(1, -7), (2, 2)]);
}

#[test]
fn what_is_held_is_bounded() {
    let (mut harness, ada) = started();
    (0..257).for_each(|_| harness.send(ada, json!({"type": "move", "dir": "down", "tick": 22})));
    assert_eq!(harness.errors(ada), ["too_fast"]);
}

#[test]
fn an_input_from_a_clock_that_is_far_ahead_is_taken_at_once_with_those_before_it() {
    for tick in [23, u32::MAX] {
        let (mut harness, ada) = started();
        harness.send(ada, json!({"type": "move", "dir": "down", "seq": 1, "tick": 22}));
        harness.send(ada, json!({"type": "move", "dir": "right", "seq": 2, "tick": tick}));
        assert_eq!((taken(&mut harness, ada, 1), harness.errors(ada).len()), (vec![2], 0));
    }
}

#[test]
fn lying_about_time_gains_neither_speed_nor_casts() {
    let [honest, liar] = [1, 9].map(|repeats| {
        let (mut harness, ada) = started();
        for tick in 2..30_u32 {
            for back in 0..repeats {
                harness.send(ada, json!({"type": "move", "dir": "right", "tick": tick.saturating_sub(back)}));
                harness.send(ada, json!({"type": "cast", "skill": "dash", "tick": tick.saturating_sub(back)}));
            }
            harness.step(json!([]));
        }
        *harness.mirror(ada).me().unwrap()
    });
    assert_eq!((honest, honest.facing), (liar, Dir::Right));
}

#[test]
fn a_manual_preset_waits_for_its_first_step_and_its_journal_replays() {
    let mut harness = Harness::manual("war", "");
    let ada = harness.join();
    harness.wait(100_000);
    assert_eq!((harness.mirror(ada).phase(), harness.mirror(ada).tick()), (Phase::Lobby, 0));
    harness.step(json!([]));
    harness.send(ada, json!({"type": "steer", "x": 0.6, "y": 0.8, "seq": 1, "tick": 9}));
    taken(&mut harness, ada, 59);
    let mut playback = harness.replay().play(Engine::Reference).unwrap();
    while playback.advance().unwrap() {}
    assert_eq!((playback.game().tick(), playback.game().checksum()), (60, harness.load().game().checksum()));
    let levels = playback.game().parts().levels.as_ref().unwrap();
    assert!(playback.game().players().iter().all(|player| levels.experience_of(player.id) > 0), "bots play too");

    let edited = harness.step(json!([{"op": "erase", "x": 0, "y": 0}]));
    assert_eq!(harness.replies[&edited].as_ref().err().unwrap().code.name(), "not_allowed");
}
