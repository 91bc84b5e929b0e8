//! Whole matches of bots, which also make rich material for testing checkpoints and replays.

use paintwar_bots::{Bots, fill_seats};
use paintwar_game::{
    BotLevel, BotLevel::*, Command, Error, Game, Map, MapLayers, Phase, Preset, Replay, journal::Recorder,
};
use paintwar_territory::Engine;

fn classic() -> Preset {
    Preset::parse("classic", include_str!("../../../config/presets/classic.toml")).unwrap()
}

/// Plays to the end with a bot on each of the first teams, and shows each tick's commands to `before_step`.
fn play(preset: &Preset, seed: u64, levels: &[BotLevel], mut before_step: impl FnMut(&Game, &[Command])) -> Game {
    let (mut game, mut bots) = (preset.new_game(seed, Engine::Incremental).unwrap(), Bots::new(Easy));
    (1..).zip(levels).for_each(|(team, &level)| bots.set_team_level(team, level));
    for team in levels.len() as u16 + 1..=preset.teams() as u16 {
        game.apply(&Command::Join { name: "idle".into(), team: Some(team), bot: false }).unwrap();
    }
    fill_seats(&mut game, 1, |_| {});
    game.apply(&Command::Start).unwrap();
    while game.phase() != Phase::Finished {
        let commands = bots.commands(&game);
        before_step(&game, commands);
        commands.iter().for_each(|command| game.apply(command).expect("a bot keeps to the limits that players have"));
        game.step();
    }
    game
}

#[test]
fn each_level_beats_three_of_the_one_below() {
    for levels in [[Hard, Normal, Normal, Normal], [Normal, Easy, Easy, Easy]] {
        let wins = (0..40).filter(|&seed| play(&classic(), seed, &levels, |_, _| {}).winner() == Some(1)).count();
        assert!(wins >= 20, "{levels:?}: {wins} of 40");
    }
}

#[test]
fn an_easy_bot_steadily_takes_most_of_its_corner() {
    for seed in 0..5 {
        let mut corner = Vec::new();
        play(&classic(), seed, &[Easy], |game, _| {
            let tiles = (0..625).filter(|n| game.territory().cell(n % 25, n / 25).unwrap().owner() == Some(1));
            corner.extend(game.tick().is_multiple_of(300).then(|| tiles.count()));
        });
        assert!(corner.is_sorted() && corner[corner.len() - 1] > 438 / 2, "seed {seed}: {corner:?}");
    }
}

#[test]
fn bots_find_their_way_through_a_maze() {
    let row = |y: usize| {
        if y.is_multiple_of(2) {
            ".".repeat(15)
        } else {
            (0..15).map(|x| if x == y % 4 * 7 - 7 { '.' } else { '#' }).collect()
        }
    };
    let text = (0..15).map(row).collect::<Vec<String>>().join("\n").replacen('.', "1", 1)
        + "\n###############\n2##############";
    let preset =
        classic().with_map(Map::read(&text, &MapLayers::default(), &paintwar_game::no_files).unwrap().0).unwrap();
    for level in [Easy, Normal, Hard] {
        assert_eq!(play(&preset, 0, &[level], |_, _| {}).territory().score(1), 8 * 15 + 7, "{level}");
    }
}

#[test]
fn saving_and_restoring_at_any_tick_changes_no_later_tick() {
    let text =
        include_str!("../../../config/presets/classic.toml").replace("\"off\"", "\"capture\"").replace("= 500", "= 0");
    let mut copy: Option<Game> = None;
    let last = play(
        &Preset::parse("capture", &text.replace("= 150\nover", "= 60\nover")).unwrap(),
        1,
        &[Hard; 4],
        |game, commands| {
            let saved = game.save();
            assert!(copy.as_ref().is_none_or(|copy| copy.save() == saved), "tick {}", game.tick());
            // This copy has been through a checkpoint before every tick so far, and one in the middle of each.
            let mut restored = Game::restore(&saved, Engine::Incremental).unwrap();
            commands.iter().for_each(|command| restored.apply(command).unwrap());
            restored =
                Game::restore(&restored.save(), [Engine::Incremental, Engine::Reference][game.tick() as usize % 2])
                    .unwrap();
            restored.step();
            copy = Some(restored);
        },
    );
    assert!(copy.unwrap().save() == last.save() && last.standings().iter().any(|team| team.collapsed > 0));
}

#[test]
fn a_seed_repeats_and_a_replay_names_the_first_tick_that_differs() {
    let record = |drops_a_move_after: u32| {
        let (mut recorder, mut dropped_at) = (Recorder::default(), None);
        let last = play(&classic(), 9, &[Hard; 4], |game, commands| {
            if game.tick() == 0 {
                recorder.start(&game.save())
            } else {
                recorder.tick(game)
            }
            let drops =
                game.tick() > drops_a_move_after && dropped_at.is_none() && matches!(commands, [Command::Cast { .. }]);
            dropped_at = dropped_at.or(drops.then_some(game.tick() + 1));
            commands.iter().filter(|_| !drops).for_each(|command| recorder.command(command));
        });
        recorder.tick(&last);
        (Replay::encode(&recorder.take()), dropped_at)
    };
    let verify = |file: &[u8]| {
        let mut playback = Replay::decode(file)?.play(Engine::Incremental)?;
        while playback.advance()? {}
        Ok(playback.game().phase())
    };
    let ((mut whole, _), (broken, dropped_at)) = (record(u32::MAX), record(500));
    assert!(whole == record(u32::MAX).0 && verify(&whole) == Ok(Phase::Finished));
    assert!(matches!(verify(&broken), Err(Error::Diverged { tick, .. }) if Some(tick) == dropped_at));
    whole[10] = 9;
    assert!(matches!(verify(&whole), Err(Error::Newer { what: "rules", found: 9, .. })));
}

#[test]
fn under_trails_each_level_holds_more_land_than_the_one_below() {
    let text = include_str!("../../../config/presets/trails.toml").replace("= 600", "= 200").replace("= 100", "= 12");
    let (preset, mut land) = (Preset::parse("trails", &text).unwrap(), [0; 3]);
    for seed in 0..5 {
        let game = play(&preset, seed, &[Easy, Normal, Hard].repeat(4), |_, _| {});
        (0..12).for_each(|seat| land[seat % 3] += game.territory().score(seat as u16 + 1));
    }
    assert!(3 * land[0] < 2 * land[1] && 3 * land[1] < 2 * land[2], "{land:?}");
}

#[test]
fn a_good_player_of_war_reaches_the_last_level() {
    let mut file = paintwar_game::PresetFile::parse(include_str!("../../../config/presets/war.toml")).unwrap();
    file.inherit(&paintwar_game::PresetFile::parse(include_str!("../../../config/presets/classic.toml")).unwrap());
    let war = Preset::new("war", &file, Default::default()).unwrap();
    let mut best = Vec::new();
    for seed in 0..10 {
        let game = play(&war, seed, &[Hard, Normal, Normal, Normal], |_, _| {});
        let levels = game.parts().levels.as_ref().unwrap();
        best.push(game.players().iter().map(|player| levels.experience_of(player.id)).max().unwrap());
    }
    let needed = war.new_game(0, Engine::Incremental).unwrap().parts().levels.as_ref().unwrap().steps[4].experience;
    let matches = best.iter().filter(|&&experience| experience >= needed).count();
    assert!((3..10).contains(&matches), "{best:?}");
}

#[test]
fn a_hundred_bots_have_a_hundred_names_and_fight() {
    let trails = Preset::parse("trails", include_str!("../../../config/presets/trails.toml")).unwrap();
    let (mut game, mut bots) = (trails.new_game(1, Engine::Incremental).unwrap(), Bots::new(Normal));
    fill_seats(&mut game, 1, |_| {});
    game.apply(&Command::Start).unwrap();
    for _ in 0..2400 {
        for command in bots.commands(&game) {
            game.apply(command).unwrap();
        }
        game.step();
    }
    let names: std::collections::BTreeSet<_> = game.players().iter().map(|player| &player.name).collect();
    let lives = game.parts().trails.as_ref().unwrap();
    let kills: u32 = game.players().iter().map(|player| lives.life_of(player.id).unwrap().kills).sum();
    assert!(names.len() == 100 && kills >= 50, "{} names, {kills} kills in two minutes", names.len());
}
