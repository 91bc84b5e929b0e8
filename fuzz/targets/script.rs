//! Any text as a script: it may fail, but it may not panic, hang, or make a command that a replay would refuse.
#![no_main]

use paintwar_game::{Attachments, Command, Preset};
use paintwar_script::Script;

const PRESET: &str = "
    match.score = 'points'
    map = { width = 16, height = 16, teams = 2, base_size = 2, zones.hill = { x = 6, y = 6, w = 4, h = 4 } }
    statuses.dry.stops_painting = true
    script.settings = { prize = 1, tank = 9, refill = 1, seconds_out = 1, round_seconds = 1, capture_seconds = 1 }
";

fn run(text: &str) -> Option<()> {
    let attachments = Attachments { script: Some(text), ..Attachments::default() };
    let preset = Preset::uploaded("mode", PRESET, attachments, &[]).ok()?;
    let source = preset.script()?;
    let mut games = [(); 2].map(|()| preset.new_game(1, Default::default()).unwrap());
    for game in &mut games {
        for team in [1, 2] {
            game.apply(&Command::Join { name: "Ada".into(), team: Some(team), bot: false }).unwrap();
        }
        game.apply(&Command::Start).unwrap();
    }
    let [mut live, mut replayed] = games;
    let mut script = Script::new(source.clone(), None);
    for tick in 0..6 {
        live.step();
        replayed.step();
        let outcome = script.run(&mut live, |command| replayed.apply(command).unwrap());
        assert_eq!(live.checksum(), replayed.checksum());
        outcome.ok()?;
        if tick == 2 {
            script = Script::resume(source.clone(), script.save().ok()?.clone(), None);
        }
    }
    None
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    run(text);
});
