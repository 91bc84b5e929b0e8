//! Bots play the built-in scripts, and the modes' own rules must hold.

use paintwar_bots::Bots;
use paintwar_game::{Command, DisplayKind, EndReason, Game, Phase};
use paintwar_match::Runner;

/// A match that has just begun, with a bot in every seat.
fn start(name: &str, seed: u64) -> (Runner, Bots) {
    let preset = super::one(name).unwrap();
    let mut runner = Runner::of_preset(&preset, seed, None).unwrap();
    runner.seat_bots(preset.rules().players_per_team);
    runner.apply(&Command::Start).unwrap();
    (runner, Bots::new(preset.bot_level))
}

/// Plays a whole match, and shows the game to `watch` after every tick.
fn play(name: &str, seed: u64, mut watch: impl FnMut(&Game)) {
    let (mut runner, mut bots) = start(name, seed);
    while runner.game().phase() != Phase::Finished {
        runner.tick(Some(&mut bots)).unwrap();
        watch(runner.game());
    }
    assert_ne!(runner.game().end_reason(), Some(EndReason::Failed), "{:?}", runner.script_failure());
}

#[test]
fn in_flags_a_player_who_is_knocked_out_has_no_flag() {
    let mut ticks_out = 0;
    play("flags", 1, |game| {
        ticks_out += game.players().iter().filter(|player| player.is_out).count();
        for display in game.rulings().displays.values() {
            if let DisplayKind::CarriedMarker { player, .. } = display.kind {
                assert!(!game.player(player).unwrap().is_out, "in tick {}", game.tick());
            }
        }
    });
    assert!(ticks_out > 0);
}

#[test]
fn in_infection_a_newcomer_takes_the_team_of_the_player_who_left() {
    let (mut runner, mut bots) = start("infection", 1);
    let size_of = |game: &Game, team| game.players().iter().filter(|player| player.team == team).count();
    let leaver = runner.game().players().iter().find(|player| player.team == 4).unwrap().id;
    while (1..=3).all(|team| size_of(runner.game(), team) >= 2) {
        runner.tick(Some(&mut bots)).unwrap();
    }
    runner.apply(&Command::Leave { player: leaver }).unwrap();
    runner.seat_bots(2);
    while runner.game().phase() != Phase::Finished {
        runner.tick(Some(&mut bots)).unwrap();
    }
    assert_eq!([1, 2, 3, 4].map(|team| size_of(runner.game(), team)), [2; 4]);
}

#[test]
fn infection_ends_with_everyone_on_their_own_team() {
    let mut line_ups: Vec<Vec<_>> = Vec::new();
    play("infection", 1, |game| line_ups.push(game.players().iter().map(|player| player.team).collect()));
    assert!(line_ups.iter().any(|line_up| *line_up != line_ups[0]), "nobody was infected");
    assert_eq!(line_ups.last(), line_ups.first());
}
