//! A session that waits in a ranked queue.

use std::{future::poll_fn, time::Duration};

use futures_util::FutureExt;
use paintwar_match::{Closing, Code, Delivery, Frames, Refusal};
use paintwar_protocol::{ClientMessage, ServerMessage};
use tokio::time::{MissedTickBehavior, interval};

use super::{Parting, Session, Socket};
use crate::matchmaker::{Placement, Visit, Waiter};

impl<S: Socket> Session<S> {
    pub(super) async fn wait_in_queue(&mut self, mut waiter: Waiter, visit: Visit) -> Result<Placement, Parting> {
        let outcome = self.wait_to_be_seated(&mut waiter, &visit).await;
        // Any other way out keeps the time that it has waited, for a return.
        if self.has_left {
            waiter.give_up_place();
        }
        outcome
    }

    async fn wait_to_be_seated(&mut self, waiter: &mut Waiter, visit: &Visit) -> Result<Placement, Parting> {
        let (app, refused) = (self.app.clone(), |refusal| Some(Closing::Refused(refusal)));
        let (mut stopping, mut seconds) = (app.stopping.subscribe(), interval(Duration::from_secs(1)));
        seconds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let called = loop {
            tokio::select! {
                biased;
                called = &mut waiter.called => break called.unwrap_or_else(|_| Err(Refusal::moving())),
                parting = self.until_gone() => return Err(parting),
                _ = seconds.tick() => {
                    if let Some(own_seat) = app.matchmaker.seat_taken_meanwhile(waiter, visit).await {
                        return Ok(own_seat);
                    }
                    let frames = Frames::of(self.outbox.format, ServerMessage::Waiting(waiter.status()));
                    self.outbox.push(&frames, Delivery::Answer, None);
                }
                () = async { drop(stopping.wait_for(|it| *it).await) } => return Err(refused(Refusal::stopping())),
            }
        };
        let (group, position) = called.map_err(refused)?;
        // A second seat would forfeit the first.
        if let Some(own_seat) = app.matchmaker.seat_taken_meanwhile(waiter, visit).await {
            return Ok(own_seat);
        }

        let mut parting = None;
        let has_gone = || {
            parting = self.until_gone().now_or_never();
            parting.is_some()
        };
        let placement = app.matchmaker.enter_group(&group, position, visit, has_gone).await;
        if let Some(parting) = parting {
            return Err(parting);
        }
        // After a failure that a client tries again, it keeps the time that it has waited.
        if !placement.as_ref().is_err_and(|refusal| refusal.code == Code::Moving) {
            waiter.give_up_place();
        }
        placement.map_err(refused)
    }

    /// Passes over all that the client sends, until it cancels or its connection ends.
    async fn until_gone(&mut self) -> Parting {
        loop {
            match poll_fn(|cx| self.poll_message(cx)).await {
                Ok(Ok(ClientMessage::Leave)) => {
                    self.has_left = true;
                    return Some(Closing::Done);
                }
                Ok(_) => {}
                Err(parting) => return parting,
            }
        }
    }
}
