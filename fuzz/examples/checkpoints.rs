//! `checkpoints FOLDER REPLAY...` writes checkpoints from the midst of each replay, where mines, items and trails are.

use std::{env, fs, path::PathBuf};

use paintwar_game::Replay;
use paintwar_territory::Engine;

fn main() {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let folder = paths.next().expect("the first argument is a folder");
    fs::create_dir_all(&folder).unwrap();
    for (number, path) in paths.enumerate() {
        let mut playback = Replay::decode(&fs::read(path).unwrap()).unwrap().play(Engine::Incremental).unwrap();
        loop {
            let tick = playback.game().tick();
            if tick.is_multiple_of(50) {
                fs::write(folder.join(format!("seed-{number}-{tick}")), playback.game().save()).unwrap();
            }
            if !playback.advance().unwrap() {
                break;
            }
        }
    }
}
