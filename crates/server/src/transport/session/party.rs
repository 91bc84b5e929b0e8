//! A session that waits for the rest of its party.

use std::{future::poll_fn, time::Duration};

use paintwar_match::{Closing, Code, Delivery, Event, Frames, Refusal};
use paintwar_protocol::{ClientMessage, ServerMessage};
use tokio::time::{Instant, sleep_until};

use super::{Parting, Session, Socket, refused};
use crate::matchmaker::{Member, Placement};

/// How often a member looks whether nodes have come or gone, so that its party now gathers on another.
const LOOK: Duration = Duration::from_secs(2);

impl<S: Socket> Session<S> {
    pub(super) async fn wait_for_party(&mut self, mut member: Member) -> Result<Placement, Parting> {
        let (app, began) = (self.app.clone(), Instant::now());
        let (mut stopping, seconds) = (app.stopping.subscribe(), app.settings.party_seconds);
        let (deadline, mut next_look) = (began + Duration::from_secs(seconds.into()), began + LOOK);
        let settle = |outcome: Result<Placement, Refusal>| outcome.map_err(|refusal| Some(Closing::Refused(refusal)));
        let mut early = None;
        let mut has_gone = false;
        let otherwise = loop {
            tokio::select! {
                biased;
                Ok(outcome) = &mut member.outcome, if !member.outcome.is_terminated() => return settle(outcome),
                message = poll_fn(|cx| self.poll_message(cx)) => match (message, member.status()) {
                    (Err(parting), _) => {
                        has_gone = true;
                        break Err(parting);
                    }
                    // The welcome has gone out, and this is the client's answer to it.
                    (Ok(message), None) => {
                        early = message.ok();
                        break Err(Some(Closing::Refused(Refusal::moving())));
                    }
                    (Ok(Ok(ClientMessage::Leave)), _) => {
                        (self.has_left, early) = (true, Some(ClientMessage::Leave));
                        break Err(Some(Closing::Done));
                    }
                    (Ok(_), Some(status)) => {
                        let frames = Frames::of(self.outbox.format, ServerMessage::Waiting(status));
                        self.outbox.push(&frames, Delivery::Answer, None);
                    }
                },
                () = sleep_until(deadline) => {
                    let (present, size) = (member.status().map_or(0, |it| it.present), member.party.size);
                    break Err(refused(Code::PartyIncomplete, format!("only {present} of {size} came within {seconds} s")));
                }
                () = sleep_until(next_look) => match app.matchmaker.meeting_place(&member.party).await {
                    Ok(Some(elsewhere)) => break Ok(elsewhere),
                    Ok(None) | Err(_) => next_look = Instant::now() + LOOK,
                },
                () = async { drop(stopping.wait_for(|it| *it).await) } => break Err(Some(Closing::Refused(Refusal::stopping()))),
            }
        };
        member.withdraw();
        if member.outcome.is_terminated() {
            return otherwise;
        }
        // The party may have been complete a moment before.
        let Ok(outcome) = (&mut member.outcome).await else { return otherwise };
        if let Ok(Placement::Here(handle)) = &outcome {
            if has_gone {
                handle.tell(Event::Closed(self.id)).await;
                return otherwise;
            }
            if let Some(message) = early {
                handle.pass_on(self.id, message).await;
            }
        }
        settle(outcome)
    }
}
