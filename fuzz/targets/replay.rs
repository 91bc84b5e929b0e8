#![no_main]

use paintwar_game::Replay;
use paintwar_territory::Engine;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Bare records too, since few changes to a file get past its CRC.
    let replay = Replay::decode(bytes).or_else(|_| Replay::from_records(bytes.to_vec()));
    if let Ok(mut playback) = replay.and_then(|replay| replay.play(Engine::Incremental)) {
        let _ = (0..2000).take_while(|_| playback.advance() == Ok(true)).count();
        playback.game().standings();
    }
});
