use std::{
    io::Write,
    path::{Path, PathBuf},
};

use paintwar_game::{Error, Game, Playback, Player, Replay};
use paintwar_territory::{Engine, Tick};
use serde_json::json;

use crate::{
    failure::{Failure, Outcome, in_file},
    files::{self, print_json, read_bytes},
    picture::{Picture, palette},
};

/// A GIF shows about this many moments of a match unless told otherwise, each for this many hundredths of a second.
const GIF_FRAMES: Tick = 200;
const GIF_DELAY: u16 = 8;

/// Verify, sum up or draw a replay
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  paintwar replay verify match.replay")]
pub enum Command {
    /// Play it again, and name the first tick that differs from the record
    #[command(after_help = "Example:\n  paintwar replay verify match.replay")]
    Verify {
        /// The replay
        file: PathBuf,
    },
    /// Print its rules, players and result
    #[command(after_help = "Example:\n  paintwar replay info match.replay --json")]
    Info {
        /// The replay
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Draw one tick as a PNG, or the match as an animated GIF
    #[command(
        after_help = "Examples:\n  paintwar replay render match.replay --out end.png\n  paintwar replay render match.replay --out match.gif"
    )]
    Render {
        /// The replay
        file: PathBuf,
        /// The picture; its name ends in .png or .gif
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
        /// The tick to draw, or to end the GIF at [default: the last]
        #[arg(long)]
        tick: Option<Tick>,
        /// Ticks from one frame of a GIF to the next [default: enough for 200 frames]
        #[arg(long, value_name = "TICKS", value_parser = clap::value_parser!(u32).range(1..))]
        every: Option<Tick>,
        /// The longer side in pixels, rounded down to whole pixels a tile
        #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..=8192))]
        size: u32,
    },
}

struct Reel<'a> {
    path: &'a Path,
    replay: Replay,
    playback: Playback,
    /// The people who have left the match so far, or were removed from it.
    leavers: Vec<Player>,
}

impl<'a> Reel<'a> {
    fn open(path: &'a Path) -> Outcome<Self> {
        let replay = Replay::decode(&read_bytes(path)?).map_err(in_file(path))?;
        let playback = replay.play(Engine::default()).map_err(in_file(path))?;
        Ok(Self { path, replay, playback, leavers: Vec::new() })
    }

    /// Plays up to a tick, or to the end if that comes first.
    fn wind_to(&mut self, tick: Tick) -> Outcome<&Game> {
        while self.playback.game().tick() < tick {
            match self.playback.advance_noting_leavers(|player| self.leavers.push(player.clone())) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error @ Error::Diverged { .. }) => {
                    return Err(Failure::Runtime(format!("{}: {error}", self.path.display())));
                }
                Err(error) => return Err(in_file(self.path)(error)),
            }
        }
        Ok(self.playback.game())
    }
}

pub fn run(command: Command, out: &mut impl Write) -> Outcome {
    match command {
        Command::Verify { file } => {
            let mut reel = Reel::open(&file)?;
            let (gaps, game) = (reel.replay.gaps(), reel.wind_to(Tick::MAX)?);
            if game.end_reason().is_none() {
                return Err(Failure::Runtime(format!(
                    "{}: it stops at tick {}, before the end",
                    file.display(),
                    game.tick()
                )));
            }
            let caveat = if gaps > 0 {
                format!(", apart from {gaps} gaps where the journal was full or the store was down")
            } else {
                String::new()
            };
            Ok(writeln!(out, "ok: all {} ticks match the record{caveat}", game.tick())?)
        }
        Command::Info { file, json } => info(Reel::open(&file)?, json, out),
        Command::Render { file, out: picture, tick, every, size } => {
            let mut reel = Reel::open(&file)?;
            let last = reel.replay.last_tick();
            let tick = Some(tick.unwrap_or(last)).filter(|&tick| tick <= last);
            let tick =
                tick.ok_or_else(|| Failure::Input(format!("--tick is past the replay's last, which is {last}")))?;
            let mut draw =
                |tick: Tick| reel.wind_to(tick).map(|game| Picture::of(game.territory(), game.players(), size));
            let bytes = match picture.extension().map(|extension| extension.to_ascii_lowercase()) {
                Some(kind) if kind == "png" => draw(tick)?.png(),
                Some(kind) if kind == "gif" => animate(tick, every.unwrap_or(tick / GIF_FRAMES + 1), draw)?,
                _ => return Err(Failure::Input("--out must end in .png or .gif".into())),
            };
            files::write(&picture, &bytes)
        }
    }
}

fn animate(last: Tick, every: Tick, mut draw: impl FnMut(Tick) -> Outcome<Picture>) -> Outcome<Vec<u8>> {
    let failed = |error: gif::EncodingError| Failure::Runtime(error.to_string());
    let first = draw(0)?;
    let mut encoder =
        gif::Encoder::new(Vec::new(), first.width as u16, first.height as u16, &palette()).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    for tick in (0..last).step_by(every as usize).chain([last]) {
        let Picture { width, height, pixels } = draw(tick)?;
        let frame = gif::Frame::from_indexed_pixels(width as u16, height as u16, pixels, None);
        encoder
            .write_frame(&gif::Frame { delay: if tick == last { 300 } else { GIF_DELAY }, ..frame })
            .map_err(failed)?;
    }
    encoder.into_inner().map_err(failed)
}

fn info(mut reel: Reel, as_json: bool, out: &mut impl Write) -> Outcome {
    let (rules_version, gaps) = (reel.replay.rules_version(), reel.replay.gaps());
    reel.wind_to(Tick::MAX)?;
    let game = reel.playback.game();
    let mut players: Vec<&Player> = game.players().iter().chain(&reel.leavers).collect();
    players.sort_by_key(|player| player.id);
    let has_left = |player: &Player| game.player(player.id).is_none();
    let (rules, width, height) = (game.rules(), game.territory().width(), game.territory().height());
    let (reason, seconds) =
        (game.end_reason().map(|reason| reason.name()), f64::from(game.tick()) / f64::from(rules.tick_rate));
    if as_json {
        let player =
            |p: &&Player| json!({"id": p.id, "team": p.team, "name": p.name, "bot": p.bot, "left": has_left(p)});
        let standing = |s: paintwar_game::Standing| {
            json!({"team": s.team, "rank": s.rank, "score": s.score, "painted": s.painted, "isolated": s.isolated,
                "restored": s.restored, "collapsed": s.collapsed, "lost": s.lost})
        };
        let summary = json!({
            "preset": rules.mode.preset(), "seed": game.seed().to_string(), "width": width, "height": height,
            "rules_version": rules_version, "tick_rate": rules.tick_rate, "tick": game.tick(), "gaps": gaps,
            "checksum": game.territory().checksum(), "reason": reason, "winner": game.winner(),
            "players": players.iter().map(player).collect::<Vec<_>>(),
            "standings": game.standings().into_iter().map(standing).collect::<Vec<_>>(),
        });
        return print_json(out, &summary);
    }
    let preset = rules.mode.preset().unwrap_or("hosted").escape_debug();
    writeln!(out, "{preset} match on {width}×{height}, seed {}, rules version {rules_version}", game.seed())?;
    writeln!(
        out,
        "{} ticks ({seconds:.1} s), {gaps} gaps, ended by: {}\n",
        game.tick(),
        reason.unwrap_or("nothing yet")
    )?;
    writeln!(out, "rank  team   score  painted  cut off  restored    lost  players")?;
    for s in game.standings() {
        let name = |p: &&Player| format!("{}{}", p.name.escape_debug(), if has_left(p) { " (left)" } else { "" });
        let names: Vec<_> = players.iter().filter(|p| p.team == s.team).map(name).collect();
        let (rank, team, score, painted, isolated, restored, lost) =
            (s.rank, s.team, s.score, s.painted, s.isolated, s.restored, s.lost);
        writeln!(
            out,
            "{rank:4} {team:5} {score:7} {painted:8} {isolated:8} {restored:9} {lost:7}  {}",
            names.join(", ")
        )?;
    }
    Ok(())
}
