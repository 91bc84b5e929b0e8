//! The parts of `war`, one at a time, on maps drawn as text.

mod support;

use paintwar_game::{Attachments, Command, Dice, Direction::*, Game, Preset, PresetFile, Refusal};
use paintwar_territory::{Cell, Engine};
use support::*;

fn file(changes: &str) -> Result<PresetFile, paintwar_game::Error> {
    let mut file = PresetFile::parse(changes)?;
    for parent in
        [include_str!("../../../config/presets/war.toml"), include_str!("../../../config/presets/classic.toml")]
    {
        file.inherit(&PresetFile::parse(parent).unwrap());
    }
    Ok(file)
}

fn war(map: &str, changes: &str) -> Game {
    let file = file(&format!("map.file = 'drawn'\n{changes}")).unwrap();
    begin(&on_map(&file, map))
}

fn skill(game: &Game, name: &str) -> u8 {
    game.rules().skills.iter().position(|skill| skill.name == name).unwrap() as u8
}

fn fire(game: &mut Game, player: u32, name: &str) -> Result<(), Refusal> {
    cast(game, player, skill(game, name), None)
}

fn steer(game: &mut Game, player: u32, stick: (i16, i16)) {
    game.apply(&Command::Steer { player, stick, seq: None }).unwrap();
}

/// Walks one tile at a time, and stops at the centre.
fn go(game: &mut Game, player: u32, way: paintwar_game::Direction, tiles: u32) {
    let goal = way.from(game.player(player).unwrap().tile(), tiles);
    hold(game, player, way);
    let is_there = |game: &Game| {
        game.player(player).is_some_and(|it| it.tile() == goal && it.offset.iter().all(|off| off.abs() < 200))
    };
    assert!((0..100).any(|_| is_there(game) || (game.step(), false).1), "it never came to {goal:?}");
    hold(game, player, None);
    game.step();
}

fn statuses(game: &Game, player: u32) -> Vec<&str> {
    game.parts().statuses.as_ref().unwrap().of(player).map(|(_, status)| &*status.name).collect()
}

fn experience(game: &Game, player: u32) -> u32 {
    game.parts().levels.as_ref().unwrap().experience_of(player)
}

/// Runs until something bursts, and returns the ticks that took and the depth.
fn next_burst(game: &mut Game) -> (u32, u32) {
    let depth = |game: &Game| game.outcome().moments.iter().find(|it| it.kind == "burst").map(|it| it.size);
    (1..200).find_map(|ticks| Some((ticks, (game.step(), depth(game)?).1))).unwrap()
}

/// A match in which player 1 has just picked up the one item.
fn with_item(name: &str, map: &str) -> Game {
    let others =
        ["boots", "lesson", "refill", "shield", "muddle", "seeker", "decoy"].into_iter().filter(|other| *other != name);
    let off: String = others.map(|other| format!("items.kinds.{other}.enabled = false\n")).collect();
    let mut game = war(map, &format!("{off}skills.bloom = {{ pattern = '#', reach = 1, on_user.rooted = 0 }}"));
    hold(&mut game, 1, Right);
    fire(&mut game, 1, "bloom").unwrap();
    assert!(game.things().is_empty());
    run(&mut game, 1);
    assert!(matches!(game.things()[..], [item] if item.position == [1000, 0]));
    go(&mut game, 1, Right, 1);
    game
}

#[test]
fn a_stick_goes_any_way_at_one_speed_and_its_paint_is_joined() {
    let open = format!("{}/", ".".repeat(12)).repeat(12).replacen('.', "1", 1);
    let mut game = war(&open, "movement.own_paint_factor = 1");
    steer(&mut game, 1, (100, 100));
    assert_eq!((run(&mut game, 5), game.players()[0].position()), ((0, 0), [0, 0]), "the dead zone");
    steer(&mut game, 1, (400, 300));
    run(&mut game, 20);
    assert_eq!(game.players()[0].position(), [5600, 4200]);
    assert_eq!(game.territory().score(1), 1 + 6 + 4);
    steer(&mut game, 1, (1000, 190));
    run(&mut game, 4);
    assert_eq!(game.players()[0].position(), [7000, 4000], "drawn to the middle of its lane");
    steer(&mut game, 1, (700, 700));
    run(&mut game, 1);
    steer(&mut game, 1, (0, 0));
    assert_eq!((run(&mut game, 5), game.players()[0].offset), ((7, 4), [247, 247]), "too far out to settle");
    steer(&mut game, 1, (-1000, 0));
    run(&mut game, 1);
    steer(&mut game, 1, (0, 0));
    assert_eq!((run(&mut game, 5), game.players()[0].offset), ((7, 4), [0, 0]));
}

#[test]
fn a_player_slides_along_a_wall_into_a_gap_and_never_through_a_corner() {
    let mut game = war("1......./####.###/........", "");
    steer(&mut game, 1, (700, 700));
    assert_eq!(run(&mut game, 40), (7, 2));
    let (mut game, mut dice) = (war("1.#./..#./##../....", "items.kinds.boots.enabled = false"), Dice::new(1));
    for _ in 0..2000 {
        steer(&mut game, 1, (dice.below(1500) as i16 - 500, dice.below(1500) as i16 - 500));
        let (x, y) = run(&mut game, 1);
        assert!(x < 2 && y < 2);
    }
}

#[test]
fn weapons_stun_each_other_in_one_tick_and_a_second_hit_lengthens_nothing() {
    let mut game = war("1..2..3", "");
    for (player, way) in [(1, Right), (2, Left), (3, Left)] {
        hold(&mut game, player, way);
        hold(&mut game, player, None);
    }
    fire(&mut game, 1, "bloom").unwrap();
    fire(&mut game, 2, "bloom").unwrap();
    run(&mut game, 5);
    assert_eq!([statuses(&game, 1), statuses(&game, 2)], [["rooted", "stunned"]; 2]);
    assert!(matches!(fire(&mut game, 1, "mine"), Err(Refusal::NotReady(_))));
    fire(&mut game, 3, "bloom").unwrap();
    run(&mut game, 15);
    assert_eq!(statuses(&game, 2), ["stunned"]);
    run(&mut game, 1);
    assert!(statuses(&game, 2).is_empty());
}

#[test]
fn a_weapon_is_chosen_until_it_is_used() {
    let mut game = war("1......2", "");
    let choose = |game: &mut Game, name| game.apply(&Command::Choose { player: 1, skill: skill(game, name) });
    assert!(matches!(fire(&mut game, 1, "lance"), Err(Refusal::NotReady(_))));
    assert!(choose(&mut game, "mine").is_err() && choose(&mut game, "lance").is_ok());
    fire(&mut game, 1, "lance").unwrap();
    assert!(choose(&mut game, "cone").is_err());
    for weapon in game.rules().skills.iter().filter(|skill| skill.traits.is_weapon) {
        assert_eq!([0, 1, 2, 3, 4].map(|level| weapon.at_level(level).0.len()), [9, 9, 13, 13, 17], "{}", weapon.name);
    }
}

#[test]
fn a_mine_breaks_the_first_obstacle_stops_at_a_wall_and_hits_its_owner() {
    let mut game = war("..+..../..+..../.#1..../......./......./......2", "items.enabled = false");
    fire(&mut game, 1, "mine").unwrap();
    run(&mut game, 3);
    assert!(fire(&mut game, 1, "mine").is_err(), "one to a tile");
    assert_eq!((game.things()[0].starts_at, next_burst(&mut game)), (76, (98, 1)));
    assert_eq!(draw(&game), "..+..../......./.#111../..1..../..1..../......2");
    assert_eq!(statuses(&game, 1), ["stunned"]);
}

#[test]
fn a_chain_goes_one_deeper_at_each_mine_and_takes_enemy_paint() {
    let mut game = war("1........./........../.......2..", "mines.at_once = [3]");
    go(&mut game, 2, Up, 1);
    go(&mut game, 2, Left, 5);
    for _ in 0..3 {
        fire(&mut game, 1, "mine").unwrap();
        go(&mut game, 1, Right, 2);
        run(&mut game, 15);
    }
    assert!(fire(&mut game, 1, "mine").is_err(), "three at once");
    let before = experience(&game, 1);
    assert_eq!(next_burst(&mut game).1, 1);
    assert_eq!(next_burst(&mut game), (10, 2));
    assert_eq!(
        (draw(&game), statuses(&game, 2)),
        ("1111111.../1.122222../1.1....2..".into(), vec!["anchored", "stunned"])
    );
    assert_eq!(experience(&game, 1) - before, 2 + 3 + 1);
    assert_eq!(next_burst(&mut game), (10, 3));
    assert_eq!(draw(&game), "11111111../11111111../1.1111.2..");
}

#[test]
fn a_teleport_jumps_obstacles_steals_mines_and_keeps_out_of_a_rivals_base() {
    let mut game = war("1+....2#.", "skills.teleport.cooldown_seconds = 0.05");
    hold(&mut game, 1, Right);
    hold(&mut game, 1, None);
    fire(&mut game, 1, "teleport").unwrap();
    assert_eq!(run(&mut game, 1), (2, 0));
    go(&mut game, 2, Left, 3);
    fire(&mut game, 2, "mine").unwrap();
    run(&mut game, 1);
    for landing in [4, 5, 5] {
        fire(&mut game, 1, "teleport").unwrap();
        assert_eq!(run(&mut game, 1), (landing, 0));
    }
    assert_eq!((game.things()[0].owner, game.outcome().casts.len()), (1, 0));
}

#[test]
fn each_plot_hides_as_many_items_and_the_secret_decides_where() {
    let preset = Preset::new("war", &file("match.duration_seconds = 30.1").unwrap(), Attachments::default()).unwrap();
    let found = [1, 2].map(|secret| {
        let mut game = preset.new_game_with_secret(7, secret, Engine::Incremental).unwrap();
        game.apply(&Command::Start).unwrap();
        (0..2).for_each(|_| game.step());
        assert!(!game.territory().cells().contains(&Cell::OBSTACLE));
        game.things().iter().map(|item| (item.area.x, item.area.y)).collect::<Vec<_>>()
    });
    for plot in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        assert_eq!(found[0].iter().filter(|(x, y)| (x / 25, y / 25) == plot).count(), 11);
    }
    assert_ne!(found[0], found[1]);
}

#[test]
fn each_item_does_what_it_says() {
    let map = "1+...2+/......./.......";
    let mut boots = with_item("boots", map);
    hold(&mut boots, 1, Down);
    run(&mut boots, 1);
    assert_eq!(boots.players()[0].velocity[1], 378 * 3 / 2);
    assert_eq!(experience(&with_item("lesson", map), 1), 1 + 5 + 250);
    assert_eq!(fire(&mut with_item("refill", map), 1, "bloom"), Ok(()));

    let used = |name: &str| {
        let mut game = with_item(name, map);
        game.apply(&Command::UseItem { player: 1, slot: 0, seq: None }).unwrap();
        run(&mut game, 1);
        assert!(game.apply(&Command::UseItem { player: 1, slot: 0, seq: None }).is_err());
        game
    };
    let mut shield = used("shield");
    go(&mut shield, 2, Left, 3);
    fire(&mut shield, 2, "bloom").unwrap();
    run(&mut shield, 1);
    assert_eq!((statuses(&shield, 1), shield.outcome().moments[0].kind), (vec!["shielded"], "blocked"));
    let mut muddle = used("muddle");
    hold(&mut muddle, 2, Up);
    run(&mut muddle, 20);
    assert_eq!(muddle.players()[1].tile(), (5, 2));
    let mut seeker = used("seeker");
    run(&mut seeker, 8);
    assert_eq!((statuses(&seeker, 2), seeker.things().len()), (vec!["silenced"], 0));
    let mut decoy = used("decoy");
    run(&mut decoy, 160);
    assert!(decoy.territory().score(1) >= 17 && decoy.things().is_empty(), "{}", draw(&decoy));
}

#[test]
fn meteors_erase_and_stun_after_their_warning() {
    let mut game = war("1../.../..2", "events.meteors = { seconds_left = 147, radius = 3 }");
    go(&mut game, 1, Right, 2);
    while game.things().is_empty() {
        game.step();
    }
    assert_eq!((game.tick(), game.things().len()), (60, 5));
    run(&mut game, 59);
    assert_eq!(game.territory().score(1), 3);
    run(&mut game, 1);
    assert_eq!((draw(&game), statuses(&game, 2)), ("1../.../..2".into(), vec!["stunned"]));
}

#[test]
fn a_wave_pushes_once_with_or_without_free_movement() {
    let row = ".".repeat(11);
    let map = format!("{0}.....1...../{0}", format!("{row}/").repeat(5));
    for (free, distance) in [(true, 2400), (false, 2000)] {
        let mut game = war(
            &map,
            &format!("movement.free = {free}\nevents.wave = {{ seconds_left = 149, count = 1, width = 32 }}"),
        );
        run(&mut game, 20);
        let direction = paintwar_game::Direction::nearest(game.things()[0].velocity).unwrap();
        run(&mut game, 80);
        assert_eq!(game.players()[0].position(), direction.unit().map(|unit| 5000 + unit * distance));
        assert_eq!((statuses(&game, 1), game.things().len()), (vec!["slowed"], 0));
    }
}

#[test]
fn a_level_brings_speed_and_shorter_cooldowns() {
    let mut game = war("1.......", "levels.experience = [0, 1, 2, 99, 100]");
    go(&mut game, 1, Right, 2);
    fire(&mut game, 1, "teleport").unwrap();
    assert_eq!(run(&mut game, 1), (5, 0));
    assert_eq!(game.outcome().casts[0].ready_at - game.tick(), 48);
    hold(&mut game, 1, Left);
    run(&mut game, 1);
    assert_eq!(game.players()[0].velocity, [-(350 * 1071 / 1000), 0]);
}

#[test]
fn a_wrong_key_is_named() {
    for (changes, named) in [
        ("skills.cone.inflicts.stuned = 1", "skills.cone: `inflicts` names \"stuned\""),
        ("skills.cone.level.x.reach = 1", "skills.cone: `level.x`"),
        ("skills.cone.level.3.reach = 99", "skills.cone: level.3: `reach` is 99"),
        ("skills.mine.pattern = '#'", "skills.mine: a mine has no `pattern`"),
        ("statuses.anchored.locks_skills = ['jump']", "statuses.anchored: `locks_skills` names \"jump\""),
        ("levels.experience = [0, 9]", "`levels.tiles_per_second` has 5 entries"),
        ("mines.arms = []", "`mines.arms`"),
        ("mines.fuse_seconds = nan", "mines: `fuse_seconds` is NaN"),
        ("items.kinds.bomb.inflicts.stunned = 1", "items.kinds.bomb: `inflicts` needs a `radius`"),
        ("items.kinds.decoy.runner.sped = 1", "unknown field `sped`"),
        ("events.wave.radius = 2", "events.wave: it needs either"),
        ("events.meteors.effect = 'paint'", "events.meteors: an event belongs to no team"),
    ] {
        let error =
            file(changes).and_then(|file| Preset::new("test", &file, Attachments::default())).unwrap_err().to_string();
        assert!(error.contains(named), "{error}");
    }
}

/// The same random inputs go to the same teams, seated in opposite orders.
#[test]
fn seat_order_decides_nothing() {
    let map = "1.+.+.2/.+...+./..+.+../.+...+./3.+.+.4".replace('/', "\n");
    let changes = "map.file = 'drawn'\nevents.wave.every_seconds = 9\nlevels.experience = [0, 20, 40, 60, 80]";
    let preset = on_map(&file(changes).unwrap(), &map);
    for seed in 0..10 {
        let (mut dice, orders) = (Dice::new(seed), [[1, 2, 3, 4], [4, 3, 2, 1]]);
        let mut games = orders.map(|teams| {
            let mut game = preset.new_game(seed, Engine::Incremental).unwrap();
            teams.iter().for_each(|&team| {
                game.apply(&Command::Join { name: String::new(), team: Some(team), bot: false }).unwrap()
            });
            game.apply(&Command::Start).unwrap();
            game
        });
        for _ in 0..2900 {
            for team in 1..=4 {
                let (choice, stick) = (dice.below(30) as u8, [(); 2].map(|()| dice.below(2001) as i16 - 1000).into());
                let taken = [(0, team), (1, 5 - team)].map(|(game, player)| {
                    games[game].apply(&match choice {
                        0..10 => Command::Cast { player, skill: choice, target: None, seq: None },
                        10..13 => Command::UseItem { player, slot: choice - 10, seq: None },
                        _ => Command::Steer { player, stick, seq: None },
                    })
                });
                assert_eq!(taken[0], taken[1]);
            }
            games.iter_mut().for_each(Game::step);
            let [first, second] = games.each_ref().map(|game| {
                let slots = |id| game.parts().items.as_ref().unwrap().slots_of(id);
                game.players()
                    .iter()
                    .map(move |it| (it.position(), statuses(game, it.id), experience(game, it.id), slots(it.id)))
            });
            assert!(
                first.eq(second.rev()) && draw(&games[0]) == draw(&games[1]),
                "seed {seed}, tick {}",
                games[0].tick()
            );
        }
    }
}
