//! Trails on boards drawn as text, where a digit is a team's land and a letter its trail. A step takes one tick.

use paintwar_territory::{Board, Engine, Rect, Scoring};

use super::{Cause, Life, Tally, Trails};
use crate::{Attachments, Avatar, Command, Dice, Direction, Game, Preset};

type Tile = (u32, u32);

fn trails(game: &Game) -> &Trails {
    game.parts().trails.as_ref().unwrap()
}

fn life(game: &Game, player: u32) -> &Life {
    trails(game).life_of(player).unwrap()
}

fn tallies(game: &Game) -> Vec<Tally> {
    trails(game).tallies(game.players(), game.territory())
}

fn way(letter: u8) -> Direction {
    Direction::ALL[b"udlr".iter().position(|&known| known == letter).unwrap()]
}

/// Each player has its place and its first step.
fn start(rows: &str, players: &[(Tile, Direction)]) -> Game {
    let rows: Vec<&str> = rows.split('/').collect();
    let text =
        "territory.scoring = 'painted'\nmovement.tiles_per_second = 20\nmatch.drop_in = true\ntrails.home_size = 1";
    let mut board = Board::new(rows[0].len() as u32, rows.len() as u32).unwrap();
    board.set_scoring(Scoring::Painted);
    (1..=players.len() as u16).for_each(|team| board.add_team(team).unwrap());
    let tiles = (0..).zip(&rows).flat_map(|(y, row)| (0..).zip(row.chars()).map(move |(x, symbol)| ((x, y), symbol)));
    let land: Vec<_> = tiles.filter_map(|(tile, symbol)| Some((tile, symbol.to_digit(10)? as u16))).collect();
    land.iter().for_each(|&((x, y), team)| board.paint(team, Rect::tile(x, y)).unwrap());
    let preset = Preset::parse("test", text).unwrap();
    let mut game = Game::new(preset.rules().clone(), preset.parts().clone(), &board, 0, Engine::Incremental).unwrap();
    for &(tile, facing) in players {
        game.apply(&Command::Join { name: String::new(), team: None, bot: false }).unwrap();
        let player = game.core.progress.players.last_mut().unwrap();
        (player.avatar, player.is_out) = (Avatar { speed: 1000, ..Avatar::at(tile, facing) }, false);
        let life = game.parts.trails.as_mut().unwrap().life_mut(player.id);
        *life = Life { home: tile, extent: [tile; 2], most_land: 1, ..Life::default() };
        land.iter().filter(|(_, team)| *team == player.team).for_each(|&(tile, _)| life.extend_to(tile));
    }
    game.apply(&Command::Start).unwrap();
    game
}

fn turn(game: &mut Game, player: u32, direction: Direction) {
    game.apply(&Command::Move { player, direction: Some(direction), seq: None }).unwrap();
}

/// Each player's last letter is only the way that it faces at the end.
fn play(rows: &str, players: &[(Tile, &str)]) -> Game {
    let mut game =
        start(rows, &players.iter().map(|&(tile, steps)| (tile, way(steps.as_bytes()[0]))).collect::<Vec<_>>());
    for next in 1..players[0].1.len() {
        (1..).zip(players).for_each(|(player, (_, steps))| turn(&mut game, player, way(steps.as_bytes()[next])));
        game.step();
    }
    game
}

fn draw(game: &Game) -> String {
    let (territory, trails) = (game.territory(), trails(game).layer());
    let symbol = |x, y| match (trails.owner((x, y)), territory.cell(x, y).unwrap().owner()) {
        (Some(team), _) => char::from(b'a' - 1 + team as u8),
        (None, owner) => owner.map_or('.', |team| char::from(b'0' + team as u8)),
    };
    let rows = (0..territory.height()).map(|y| (0..territory.width()).map(|x| symbol(x, y)).collect());
    rows.collect::<Vec<String>>().join("/")
}

fn fates(game: &Game) -> Vec<Option<(Cause, u32)>> {
    game.players().iter().map(|player| life(game, player.id).death.map(|death| (death.cause, death.killer))).collect()
}

#[test]
fn a_loop_around_a_rival_takes_its_land_and_its_life() {
    let game = play("1.../.22./.22./....", &[((0, 0), "rrrdddllluuur"), ((1, 1), "rdlurdlurdlur")]);
    assert_eq!((draw(&game), fates(&game)), ("1111/1111/1111/1111".into(), vec![None, Some((Cause::NoLand, 1))]));
    assert_eq!((tallies(&game)[0].kills, tallies(&game)[1].most_land), (1, 4));
}

#[test]
fn two_loops_that_close_in_one_tick_cancel_where_they_overlap() {
    let inner = format!("u{}rrddlluu", "rdlu".repeat(2));
    let game = play("1..../.22../.22../...../.....", &[((0, 0), "rrrrddddlllluuuur"), ((1, 2), &inner)]);
    assert_eq!(draw(&game), "11111/111.1/111.1/1...1/11111");
}

#[test]
fn a_loop_that_closes_as_its_owner_dies_takes_nothing() {
    let game = play("1.......2/........./.........", &[((0, 0), "rrddlluur"), ((8, 0), "ddlllllll")]);
    assert_eq!(
        (draw(&game), fates(&game)),
        ("........2/........b/..bbbbbbb".into(), vec![Some((Cause::Trail, 2)), None])
    );
}

#[test]
fn a_player_whose_home_was_taken_comes_back_to_its_other_land() {
    let game =
        play("......./.22..../.221.../......./......./...1...", &[((3, 2), "rrrdddlllu"), ((2, 1), "ldrruldrul")]);
    assert_eq!(
        (draw(&game), fates(&game)),
        ("......./.222.../.222111/......1/......1/...1111".into(), vec![None, None])
    );
}

#[test]
fn thin_sprawling_land_takes_only_what_it_surrounds() {
    let game = play("1111111/1....../1.22.../1.22.../1....../1111111", &[((5, 0), "drul"), ((2, 2), "rdlu")]);
    assert_eq!(draw(&game), "1111111/1....11/1.22.../1.22.../1....../1111111");
}

#[test]
fn the_last_row_and_column_can_be_walked_and_the_edge_surrounds_nothing() {
    assert_eq!(draw(&play("..../.1../..../....", &[((1, 1), "rrddlluur")])), "..../.111/.111/.111");
    assert_eq!(draw(&play("..1./..../1.../....", &[((2, 0), "ddllu")])), "..1./..1./111./....");
    assert_eq!(fates(&play("1..", &[((0, 0), "rrr")])), [Some((Cause::Wall, 0))]);
}

#[test]
fn a_player_cannot_stop_or_turn_back_and_dies_in_its_own_trail() {
    assert_eq!(draw(&play("1....", &[((0, 0), "rlll")])), "1aaa.");
    assert_eq!(fates(&play("..../1.../....", &[((0, 1), "rrdluu")])), [Some((Cause::Trail, 1))]);
    let mut game = start("1.../..../....", &[((0, 0), Direction::Right)]);
    turn(&mut game, 1, Direction::Down);
    turn(&mut game, 1, Direction::Left);
    (0..2).for_each(|_| game.step());
    assert_eq!(game.players()[0].next_tile(), (0, 1), "both halves of a quick U-turn count");
}

#[test]
fn two_who_meet_head_on_both_die_unless_one_is_on_its_own_land() {
    let (both, second) =
        (vec![Some((Cause::HeadOn, 2)), Some((Cause::HeadOn, 1))], vec![None, Some((Cause::HeadOn, 1))]);
    for (row, expected) in [("1...2", &both), ("1..2", &both), ("111.2", &second), ("11.2", &second)] {
        assert_eq!(&fates(&play(row, &[((0, 0), "rrr"), ((row.len() as u32 - 1, 0), "lll")])), expected, "{row}");
    }
}

#[test]
fn the_dead_come_back_by_a_move_after_their_wait_and_a_freed_seat_keeps_nothing() {
    let mut game = play("1..../...../.....", &[((0, 0), "rrrrr")]);
    for _ in 0..39 {
        turn(&mut game, 1, Direction::Up);
        game.step();
    }
    game.step();
    assert!(game.players()[0].is_out && game.territory().score(1) == 0);
    turn(&mut game, 1, Direction::Up);
    game.step();
    assert_eq!((life(&game, 1).death, game.territory().score(1)), (None, 1));

    let mut game = play("11.../...../.....", &[((0, 0), "rrrd")]);
    game.apply(&Command::Leave { player: 1 }).unwrap();
    game.apply(&Command::Join { name: "next".into(), team: None, bot: false }).unwrap();
    let mut game = Game::restore(&game.save(), Engine::Reference).unwrap();
    game.step();
    assert_eq!(draw(&game), "...../...../.....");
    game.step();
    let standing = game.standings()[0];
    assert_eq!((standing.score, standing.painted, standing.lost), (1, 1, 0));
    assert_eq!(
        tallies(&game).iter().map(|it| (it.player, it.land, it.most_land)).collect::<Vec<_>>(),
        [(2, 1, 1), (1, 0, 2)]
    );
}

#[test]
fn fills_agree_with_a_plain_flood_on_random_walks() {
    let mut surrounded = 0;
    for seed in 0..300 {
        // Wider than a word of the engine's, for some.
        let (width, height, mut dice) = ([9, 70][seed as usize % 2], 8, Dice::new(seed));
        let (mut rows, home) = (vec![vec![b'.'; width]; height], (width as u32 - 5, 4));
        (0..width * height / 6)
            .for_each(|_| rows[dice.below(height as u32) as usize][dice.below(width as u32) as usize] = b'1');
        rows[4][width - 5] = b'1';
        let mut game = start(&String::from_utf8(rows.join(&b'/')).unwrap(), &[(home, Direction::Left)]);
        for _ in 0..400 {
            let (player, before) = (&game.players()[0], draw(&game).replace('/', "").into_bytes());
            let (next, mut ways) = (player.next_tile(), Direction::ALL);
            let is_open =
                |(x, y): Tile| game.territory().cell(x, y).is_some() && trails(&game).layer().owner((x, y)).is_none();
            dice.shuffle(&mut ways);
            let mut ways = [player.facing].into_iter().filter(|_| dice.below(3) > 0).chain(ways);
            let Some(way) = ways.find(|&way| way != player.facing.opposite() && is_open(way.from(next, 1))) else {
                break;
            };
            let closes =
                before[next.1 as usize * width + next.0 as usize] == b'1' && !life(&game, player.id).trail.is_empty();
            turn(&mut game, 1, way);
            game.step();
            if closes {
                let mut expected: Vec<u8> =
                    before.iter().map(|&symbol| if symbol == b'.' { b'?' } else { b'1' }).collect();
                let is_rim =
                    |at: &usize| [0, width - 1].contains(&(at % width)) || [0, height - 1].contains(&(at / width));
                let mut stack: Vec<usize> = (0..width * height).filter(is_rim).collect();
                while let Some(at) = stack.pop() {
                    if expected.get(at) == Some(&b'?') {
                        expected[at] = b'.';
                        stack.extend([at.wrapping_sub(1), at + 1, at.wrapping_sub(width), at + width]);
                    }
                }
                surrounded += expected.iter().filter(|&&symbol| symbol == b'?').count();
                assert_eq!(
                    draw(&game).replace('/', ""),
                    String::from_utf8(expected).unwrap().replace('?', "1"),
                    "seed {seed}"
                );
            }
        }
    }
    assert!(surrounded > 500, "{surrounded}");
}

#[test]
fn fills_that_one_tick_cannot_take_come_in_the_next() {
    let rows = vec![".".repeat(400); 400].join("/");
    let mut game = start(&rows, &(0..20).map(|n| ((20 * n + 1, 1), Direction::Down)).collect::<Vec<_>>());
    for player in &game.core.progress.players {
        let life = game.parts.trails.as_mut().unwrap().life_mut(player.id);
        (life.extent, life.is_owed_a_fill) = ([(0, 0), (399, 399)], true);
        game.core.progress.edits.push(paintwar_territory::Edit::paint(player.team, Rect::new(player.x, 0, 1, 9)));
    }
    // They all close another loop in the second tick.
    let owed =
        [(); 4].map(|()| (game.step(), game.players().iter().filter(|it| life(&game, it.id).is_owed_a_fill).count()).1);
    assert_eq!((owed, game.end_reason()), ([13, 13, 6, 0], None));
}

fn on_map(map: &str, more: &str) -> Result<Preset, crate::Error> {
    let text = format!("territory.scoring = 'painted'\nmap.teams = 2\ntrails.home_size = 5\n{more}");
    Preset::uploaded("test", &text, Attachments { map: Some(map), ..Attachments::default() }, &[])
}

fn alone_in(preset: &Preset, seed: u64) -> Game {
    let mut game = preset.new_game(seed, Engine::Incremental).unwrap();
    game.apply(&Command::Join { name: String::new(), team: None, bot: false }).unwrap();
    game.apply(&Command::Start).unwrap();
    game.step();
    game
}

#[test]
fn a_life_begins_in_the_only_room_and_waits_there_for_its_first_move() {
    let room = |side: usize| format!("{}{}\n", ".".repeat(side), "#".repeat(60 - side)).repeat(side);
    let map = |side: usize| room(side) + &format!("{}\n", "#".repeat(60)).repeat(55);
    assert!(on_map(&map(4), "").unwrap_err().to_string().contains("no 5×5 of open floor"));
    let mut game = alone_in(&on_map(&map(5), "").unwrap(), 0);
    (0..100).for_each(|_| game.step());
    assert_eq!((game.players()[0].tile(), life(&game, 1).waits, fates(&game)), ((2, 2), true, vec![None]));
    let back = game.players()[0].facing.opposite();
    turn(&mut game, 1, back);
    (0..3).for_each(|_| game.step());
    assert_eq!(game.players()[0].tile(), back.from((2, 2), 1));
}

#[test]
fn no_life_ends_within_its_first_second() {
    let text =
        "territory.scoring = 'painted'\ntrails.home_size = 5\nmap = { width = 60, height = 60, obstacles = 200 }";
    let preset = Preset::parse("test", text).unwrap();
    for seed in 0..100 {
        let mut game = alone_in(&preset, seed);
        (0..20).for_each(|_| game.step());
        assert!(!game.players()[0].is_out, "seed {seed}");
    }
}

#[test]
fn a_teleport_leaves_an_unbroken_trail() {
    let open = format!("{}\n", ".".repeat(60)).repeat(60);
    let preset = on_map(&open, "skills.jump = { effect = 'teleport', reach = 8, cooldown_seconds = 1 }").unwrap();
    let mut game = alone_in(&preset, 0);
    game.apply(&Command::Cast { player: 1, skill: 0, target: None, seq: None }).unwrap();
    game.step();
    assert_eq!((life(&game, 1).trail.len(), preset.warnings().len()), (6, 1));
}
