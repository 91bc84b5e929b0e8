//! A store that takes its time and, while it is failing, may lose a write, keep it unannounced, or keep it late.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use paintwar_game::Dice;
use paintwar_store::{Answer, Claimed, Error, Found, Memory, Store, Write};
use tokio::time::sleep;

pub struct FaultyStore {
    pub kept: Arc<Memory>,
    state: Mutex<(Dice, bool)>,
}

impl FaultyStore {
    pub fn new(seed: u64) -> Arc<Self> {
        Arc::new(Self { kept: Memory::with_journals().into(), state: Mutex::new((Dice::new(!seed), false)) })
    }

    pub fn is_failing(&self) -> bool {
        self.state.lock().unwrap().1
    }

    pub fn set_failing(&self, is_failing: bool) {
        self.state.lock().unwrap().1 = is_failing;
    }
}

impl Store for FaultyStore {
    fn write(&self, write: Write) -> Answer<'static, ()> {
        let (kept, (dice, is_failing)) = (self.kept.clone(), &mut *self.state.lock().unwrap());
        let [before, after] = [(); 2].map(|()| Duration::from_millis(dice.below(100).into()));
        let fault = is_failing.then(|| dice.below(3));
        Box::pin(async move {
            sleep(before).await;
            match fault {
                None => {
                    let outcome = kept.write(write).await;
                    sleep(after).await;
                    return outcome;
                }
                Some(0) => drop(kept.write(write).await),
                // A match that was never made here cannot turn up later, since nothing would find it before a restart.
                Some(1) if !write.is_new => drop(tokio::spawn(async move {
                    sleep(after * 30).await;
                    kept.write(write).await
                })),
                Some(_) => {}
            }
            Err(Error::Unavailable("a planned fault".into()))
        })
    }

    fn owned(&self) -> Answer<'_, Vec<String>> {
        self.kept.owned()
    }

    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>> {
        self.kept.claim(id)
    }

    fn set_aside(&self, id: &str, reason: &str) -> Answer<'_, ()> {
        panic!("{id} was set aside: {reason}")
    }

    fn find(&self, id: &str) -> Answer<'_, Option<Found>> {
        self.kept.find(id)
    }

    fn segments(&self, id: &str) -> Answer<'_, Vec<Vec<u8>>> {
        self.kept.segments(id)
    }

    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        self.kept.results(after, limit)
    }

    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool> {
        self.kept.expire(journals_before, results_before)
    }
}
