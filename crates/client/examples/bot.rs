//! A small bot: `cargo run -p paintwar-client --example bot [URL] [PRESET]`.
#![expect(clippy::wildcard_enum_match_arm, reason = "a client passes over the events that it has no use for")]

use std::collections::{HashSet, VecDeque};

use paintwar_client::{
    Client, Error, Event, Mirror, Options,
    protocol::{ClientMessage, Dir, Join, Phase},
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let mut arguments = std::env::args().skip(1);
    let url = arguments.next().unwrap_or_else(|| "ws://127.0.0.1:7878".into());
    let join = Join::preset(arguments.next().unwrap_or_else(|| "classic".into())).named("Rusty");
    let mut client = Client::connect(&url, ClientMessage::Join(join), Options::default()).await?;
    println!("in match {}", client.mirror().welcome().match_id);
    let mut held = Dir::Stop;
    loop {
        match client.next().await? {
            Event::Welcome => held = Dir::Stop,
            Event::Tick(_) if client.mirror().phase() != Phase::Lobby => {
                let dir = towards_bare_floor(client.mirror()).unwrap_or(Dir::Stop);
                if std::mem::replace(&mut held, dir) != dir {
                    client.walk(dir).await;
                }
            }
            Event::End(end) => {
                end.standings.iter().for_each(|team| println!("{}. team {}: {}", team.rank, team.team, team.score));
                return Ok(());
            }
            _ => {}
        }
    }
}

fn step((x, y): (u32, u32), dir: Dir) -> (u32, u32) {
    match dir {
        Dir::Up => (x, y.wrapping_sub(1)),
        Dir::Down => (x, y + 1),
        Dir::Left => (x.wrapping_sub(1), y),
        Dir::Right => (x + 1, y),
        Dir::Stop => (x, y),
    }
}

/// The first step of the shortest way over the team's own paint to a tile that it can claim.
fn towards_bare_floor(mirror: &Mirror) -> Option<Dir> {
    let me = mirror.me()?;
    // A turn takes effect on the tile that the player is already walking to.
    let start = step((me.x, me.y), if me.speed > 0 { me.facing } else { Dir::Stop });
    let (mut queue, mut seen) = (VecDeque::from([(start, None)]), HashSet::from([start, (me.x, me.y)]));
    while let Some((tile, first)) = queue.pop_front() {
        for dir in [Dir::Up, Dir::Right, Dir::Down, Dir::Left] {
            let next = step(tile, dir);
            match mirror.cell(next.0, next.1) {
                Some(cell) if cell.is_bare_floor() => return first.or(Some(dir)),
                Some(cell) if cell.owner() == Some(me.team) && seen.insert(next) => {
                    queue.push_back((next, first.or(Some(dir))))
                }
                _ => {}
            }
        }
    }
    None
}
