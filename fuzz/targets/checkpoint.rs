#![no_main]

use paintwar_game::{Command, Direction, Game};
use paintwar_territory::{Edit, Engine, Op, Shape};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let restored = [Engine::Reference, Engine::Incremental].map(|engine| Game::restore(bytes, engine));
    let [Ok(mut reference), Ok(mut incremental)] = restored else { return };
    for tick in 0..12 {
        for game in [&mut reference, &mut incremental] {
            let commands = [
                Command::Join { name: String::new(), team: None, bot: tick % 2 == 0 },
                Command::Start,
                Command::Edit {
                    edits: vec![Edit::new([Op::Fill, Op::EraseTeam, Op::RemoveBase][tick % 3](1), Shape::Board).by(1)],
                    actions: Vec::new(),
                    seq: 1,
                },
                Command::Move { player: 1, direction: Some(Direction::ALL[tick / 3]), seq: None },
                Command::Cast { player: 1, skill: tick as u8 % 3, target: None, seq: None },
                Command::Steer { player: 2, stick: (600, 200 * tick as i16 - 1000), seq: None },
                Command::Choose { player: 2, skill: tick as u8 },
                Command::UseItem { player: 1 + tick as u32 % 2, slot: tick as u8 % 3, seq: None },
            ];
            commands.iter().for_each(|command| drop(game.apply(command)));
            game.step();
        }
        assert_eq!(reference.checksum(), incremental.checksum());
    }
});
