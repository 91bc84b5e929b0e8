//! Where a match runs. A small one shares a task with others, and a larger one has a task to itself. One whose ticks
//! are slow moves to a thread of its own, which the system interrupts for everyone else, and moves back when they are
//! quick again.

use tokio::{runtime::Handle, sync::oneshot};
use tracing::{info, warn};

use super::{groups::Groups, task::Task};

/// Runs a match to its end. `groups` is there if it is small enough for one.
pub async fn run(mut task: Box<Task>, groups: Option<&Groups>) {
    task.on_timer();
    let mut can_move = true;
    while !task.is_over() {
        if task.is_heavy() && can_move {
            let Some(returned) = run_apart(task).await else { return };
            can_move = returned.is_over() || !returned.is_heavy();
            task = returned;
        } else if let Some(groups) = groups
            && task.fits_a_group()
        {
            let Some(returned) = groups.run(&task.services.clone(), task).await else { return };
            task = returned;
        } else {
            task.serve_until(|task| task.is_heavy() && can_move).await;
        }
    }
    task.finish().await;
}

/// Gives the task back when it is over or no longer heavy, or at once if no thread can be had. `None` is a panic.
async fn run_apart(task: Box<Task>) -> Option<Box<Task>> {
    let (way_there, arrival) = oneshot::channel::<Box<Task>>();
    let (way_back, returned) = oneshot::channel();
    let runtime = Handle::current();
    let serve = async move {
        let Ok(mut task) = arrival.await else { return };
        lower_priority();
        task.services.metrics.heavy_matches.inc();
        task.serve_until(|task| !task.is_heavy()).await;
        task.services.metrics.heavy_matches.dec();
        let _ = way_back.send(task);
    };
    if let Err(cause) = std::thread::Builder::new().name("heavy match".into()).spawn(move || runtime.block_on(serve)) {
        warn!(id = task.name(), %cause, "a slow match cannot be given a thread of its own");
        return Some(task);
    }
    info!(id = task.name(), "a match's ticks are slow, so it moves to a thread of its own");
    way_there.send(task).ok()?;
    returned.await.ok()
}

/// So that any number of heavy matches leave the cores to the rest. Only Linux has a priority for each thread.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(cause) = rustix::process::nice(10) {
        warn!(%cause, "a slow match's priority cannot be lowered");
    }
}
