//! Matches on maps drawn as text.
#![allow(dead_code, reason = "not every test file uses every helper")]

use paintwar_game::{Attachments, Command, Direction, Game, Preset, PresetFile, Refusal};
use paintwar_territory::{Cell, Engine};

/// A match in play with one player on each team. Rows are parted by `/`.
pub fn start(map: &str, rules: &str) -> Game {
    let file = PresetFile::parse(&format!("map.file = 'drawn'\n{rules}")).unwrap();
    begin(&on_map(&file, map))
}

pub fn on_map(file: &PresetFile, map: &str) -> Preset {
    Preset::new("test", file, Attachments { map: Some(&map.replace('/', "\n")), ..Attachments::default() }).unwrap()
}

pub fn begin(preset: &Preset) -> Game {
    let mut game = preset.new_game(0, Engine::Incremental).unwrap();
    while game.apply(&Command::Join { name: String::new(), team: None, bot: false }).is_ok() {}
    game.apply(&Command::Start).unwrap();
    game
}

pub fn hold(game: &mut Game, player: u32, direction: impl Into<Option<Direction>>) {
    game.apply(&Command::Move { player, direction: direction.into(), seq: None }).unwrap();
}

pub fn cast(game: &mut Game, player: u32, skill: u8, target: impl Into<Option<(u32, u32)>>) -> Result<(), Refusal> {
    game.apply(&Command::Cast { player, skill, target: target.into(), seq: None })
}

/// Runs some ticks, and returns player 1's tile.
pub fn run(game: &mut Game, ticks: u32) -> (u32, u32) {
    (0..ticks).for_each(|_| game.step());
    game.players()[0].tile()
}

/// Each tile's team or, if it has none, its state.
pub fn draw(game: &Game) -> String {
    let symbol = |cell: &Cell| {
        char::from(if cell.team() > 0 { b'0' + cell.team() as u8 } else { b"....._#+"[cell.state() as usize] })
    };
    game.territory()
        .cells()
        .chunks(game.territory().width() as usize)
        .map(|row| row.iter().map(symbol).collect())
        .collect::<Vec<String>>()
        .join("/")
}
