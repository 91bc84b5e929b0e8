//! A session that waits in a ranked queue.

use std::{future::poll_fn, time::Duration};

use paintwar_match::{Closing, Code, Delivery, Frames, Refusal};
use paintwar_protocol::{ClientMessage, ServerMessage};
use tokio::time::{MissedTickBehavior, interval};

use super::{Parting, Session, Socket};
use crate::matchmaker::{Placement, Visit, Waiter};

impl<S: Socket> Session<S> {
    pub(super) async fn wait_in_queue(&mut self, mut waiter: Waiter, visit: Visit) -> Result<Placement, Parting> {
        let (app, refused) = (self.app.clone(), |refusal| Some(Closing::Refused(refusal)));
        let (mut stopping, mut seconds) = (app.stopping.subscribe(), interval(Duration::from_secs(1)));
        seconds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let called = loop {
            tokio::select! {
                biased;
                called = &mut waiter.called => break called.unwrap_or_else(|_| Err(Refusal::moving())),
                message = poll_fn(|cx| self.poll_message(cx)) => {
                    if let Ok(ClientMessage::Leave) = message? {
                        self.has_left = true;
                        waiter.give_up_place();
                        return Err(Some(Closing::Done));
                    }
                }
                _ = seconds.tick() => {
                    let frames = Frames::of(self.outbox.format, ServerMessage::Waiting(waiter.status()));
                    self.outbox.push(&frames, Delivery::Answer, None);
                }
                () = async { drop(stopping.wait_for(|it| *it).await) } => return Err(refused(Refusal::stopping())),
            }
        };
        let (group, position) = called.map_err(refused)?;
        let placement = app.matchmaker.enter_group(&group, position, &visit).await;
        // After a failure that a client tries again, it keeps the time that it has waited.
        if !placement.as_ref().is_err_and(|refusal| refusal.code == Code::Moving) {
            waiter.give_up_place();
        }
        placement.map_err(refused)
    }
}
