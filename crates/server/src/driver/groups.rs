//! Small matches share a task, of which there is one for each core. It ticks all that are due in one wake-up, and then
//! writes for them all, so that the game's code and the kernel's do not keep pushing each other out of the caches.

use std::{
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    task::{Context, Poll, Wake, Waker},
    time::Duration,
};

use tokio::{sync::oneshot, time::sleep_until};

use super::{handle::Bell, services::Services, task::Task};
use crate::{lock, pace::Appointment};

/// The most matches that tick before their messages are written, so that the first is not kept waiting for long.
const BATCH: usize = 32;
/// From this many matches a core, there is a tick in nearly every 5 ms, and the node counts as busy.
const BUSY: usize = 25;

/// A match, and the way back to its own task.
type Guest = (Box<Task>, oneshot::Sender<Box<Task>>);

#[derive(Default)]
pub struct Groups(OnceLock<Vec<Arc<Group>>>);

#[derive(Default)]
struct Group {
    size: AtomicUsize,
    arrivals: Mutex<Vec<Guest>>,
    /// The places of the matches that have news.
    woken: Mutex<Vec<usize>>,
    bell: Bell,
}

struct Place {
    group: Arc<Group>,
    number: usize,
}

impl Wake for Place {
    fn wake(self: Arc<Self>) {
        lock(&self.group.woken).push(self.number);
        self.group.bell.ring();
    }
}

impl Groups {
    /// Runs a match in the smallest group, until it is over or has outgrown it. `None` is a panic, or the runtime's end.
    pub async fn run(&self, services: &Arc<Services>, task: Box<Task>) -> Option<Box<Task>> {
        let start = |_| {
            let group = Arc::<Group>::default();
            tokio::spawn(serve(group.clone(), services.clone()));
            group
        };
        let workers = tokio::runtime::Handle::current().metrics().num_workers();
        let groups = self.0.get_or_init(|| (0..workers).map(start).collect());
        let size = |group: &Arc<Group>| group.size.load(Ordering::Relaxed);
        let note_size = || services.pace.set_busy(groups.iter().map(size).sum::<usize>() >= BUSY * workers);
        let (group, (way_back, returned)) = (groups.iter().min_by_key(|group| size(group))?, oneshot::channel());
        group.size.fetch_add(1, Ordering::Relaxed);
        note_size();
        lock(&group.arrivals).push((task, way_back));
        group.bell.ring();
        let task = returned.await.ok();
        group.size.fetch_sub(1, Ordering::Relaxed);
        note_size();
        task
    }
}

/// By place. The times lie apart from the matches, so that finding those that are due reads little memory.
#[derive(Default)]
struct Members {
    guests: Vec<Option<(Guest, Waker)>>,
    wake_at: Vec<Duration>,
}

impl Members {
    fn admit(&mut self, group: &Arc<Group>, guest: Guest) {
        let number = self.wake_at.iter().position(|&at| at == Duration::MAX).unwrap_or(self.guests.len());
        if number == self.guests.len() {
            self.guests.push(None);
            self.wake_at.push(Duration::MAX);
        }
        self.guests[number] = Some((guest, Arc::new(Place { group: group.clone(), number }).into()));
        self.visit(number, Task::take_news);
    }

    /// Lets a match act. A panic ends it alone, as it would in a task of its own.
    fn act<T>(&mut self, number: usize, action: impl FnOnce(&mut Task, &mut Context) -> T) {
        let Some(((task, _), waker)) = &mut self.guests[number] else { return };
        if catch_unwind(AssertUnwindSafe(|| action(task, &mut Context::from_waker(waker)))).is_err() {
            self.guests[number] = None;
        }
    }

    /// The same, and then notes when it next wants to, or sends it back.
    fn visit(&mut self, number: usize, action: impl FnOnce(&mut Task, &mut Context) -> bool) {
        self.act(number, action);
        if let Some(((task, way_back), _)) = self.guests[number].take_if(|((task, _), _)| !task.fits_a_group()) {
            let _ = way_back.send(task);
        }
        self.wake_at[number] = self.guests[number].as_ref().map_or(Duration::MAX, |((task, _), _)| task.wake_at());
    }
}

async fn serve(group: Arc<Group>, services: Arc<Services>) {
    let (clock, mut appointment) = (services.clock, Appointment::new(services.pace.clone()));
    let (mut members, mut numbers) = (Members::default(), Vec::new());
    let mut timer = pin!(sleep_until(clock.instant_at(Duration::ZERO)));
    loop {
        let next = members.wake_at.iter().copied().min().filter(|&at| at != Duration::MAX);
        let next = next.map(|at| clock.instant_at(at));
        appointment.set(next);
        if let Some(at) = next.filter(|&at| at != timer.deadline()) {
            timer.as_mut().reset(at);
        }
        let is_due = poll_fn(|cx| match next.is_some() && timer.as_mut().poll(cx).is_ready() {
            true => Poll::Ready(true),
            false => group.bell.poll(cx).map(|()| false),
        });
        let is_due = is_due.await;
        if is_due {
            // The inputs that are in the sockets now belong to this tick.
            tokio::task::yield_now().await;
        }
        let arrivals = std::mem::take(&mut *lock(&group.arrivals));
        arrivals.into_iter().for_each(|guest| members.admit(&group, guest));
        std::mem::swap(&mut numbers, &mut lock(&group.woken));
        numbers.drain(..).for_each(|number| members.visit(number, Task::take_news));
        let now = clock.elapsed();
        numbers.extend((0..members.wake_at.len()).filter(|&number| is_due && members.wake_at[number] <= now));
        for batch in numbers.chunks(BATCH) {
            batch.iter().for_each(|&number| members.act(number, |task, _| task.wake_core()));
            batch.iter().for_each(|&number| members.visit(number, Task::finish_waking));
        }
        numbers.clear();
        tokio::task::coop::consume_budget().await;
    }
}
