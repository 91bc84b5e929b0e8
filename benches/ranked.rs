//! One round of matching for 10,000 who wait, and pages of a leaderboard of a million. Each is timed beside a job a
//! hundred or a thousand times smaller. `cargo bench --bench ranked [-- redis://127.0.0.1:PORT]`

use std::time::{Duration, Instant};

use paintwar_game::Dice;
use paintwar_server::matching::{Entrant, Shape, make_matches};
use paintwar_store::{BoardPlace, RatingUpdate, Sqlite, Store, Valkey, Write};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// From -15 to 15, and most often near 0.
fn spread(dice: &mut Dice) -> f64 {
    f64::from(dice.below(15_000) + dice.below(15_000)) / 1000.0 - 15.0
}

fn time_matching(dice: &mut Dice) {
    for (teams, team_size) in [(2, 1), (2, 5), (8, 1)] {
        for waiting in [100, 10_000] {
            let mut entrants = Vec::new();
            for _ in 0..waiting {
                let size = 1 + dice.below(team_size.min(3));
                entrants.push(Entrant {
                    mu: 25.0 + spread(dice),
                    size,
                    waited: Duration::from_secs(dice.below(10).into()),
                });
            }
            let start = Instant::now();
            let matches = make_matches(&entrants, Shape { teams, team_size }).len();
            println!("{teams} teams of {team_size}, {waiting} waiting: {matches} matches in {:.2?}", start.elapsed());
        }
    }
}

async fn time_board(name: &str, store: &dyn Store, dice: &mut Dice) -> Outcome {
    for subjects in [1000, 1_000_000] {
        let board = format!("board of {subjects}");
        for first in (0..subjects).step_by(500) {
            let mut updates = Vec::new();
            for number in first..first + 500 {
                // A third have played once, and so share one of two ratings.
                let mu_change = if number % 3 == 0 { spread(dice).signum() * 2.635 } else { spread(dice) };
                updates.push(RatingUpdate {
                    subject: format!("s{number}"),
                    name: "Name".into(),
                    mu_change,
                    sigma_factor: 1.0,
                });
            }
            let (id, ratings) = (format!("m{subjects}-{first}"), Some((board.clone(), updates)));
            let new = Write { id, epoch: 1, serial: 1, is_new: true, is_urgent: true, ratings, ..Write::default() };
            let (meta, checkpoint) = (Some(vec![0]), Some(vec![0]));
            store.write(Write { meta, checkpoint, result: Some(("{}".into(), 1)), ..new }).await?;
        }
        for kind in ["top", "page", "around"] {
            let mut times = Vec::new();
            for _ in 0..500 {
                let place = match kind {
                    "top" => BoardPlace::After(0),
                    "page" => BoardPlace::After(dice.below(subjects - 50).into()),
                    _ => BoardPlace::Around(format!("s{}", dice.below(subjects))),
                };
                let start = Instant::now();
                let page = store.board(&board, place, 50).await?;
                times.push(start.elapsed());
                assert!(page.total == u64::from(subjects) && !page.ratings.is_empty());
            }
            times.sort();
            println!("{name}, {subjects} subjects, {kind}: median {:.2?}, p99 {:.2?}", times[250], times[495]);
        }
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome {
    let dice = &mut Dice::new(1);
    time_matching(dice);
    let directory = tempfile::tempdir()?;
    time_board("SQLite", &Sqlite::open(directory.path())?, dice).await?;
    match std::env::args().find(|argument| argument.starts_with("redis://")) {
        Some(url) => time_board("Valkey", &Valkey::connect(&url, None, "bench", "bench", 1).await?, dice).await?,
        None => println!("Valkey was not measured: give the URL of an empty one"),
    }
    Ok(())
}
