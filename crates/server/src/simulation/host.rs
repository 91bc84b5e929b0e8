//! A game's backend that steps a hosted match, retries whatever was not answered, and keeps its own copy.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::{FutureExt, future::LocalBoxFuture};
use paintwar_game::{Dice, Game};
use paintwar_protocol::http::Clock;
use paintwar_territory::{Board, Edit, Enclosure, Engine, Rect, Territory};

use crate::{
    hub::{Hub, Naming, Place},
    refusal::{Code, Refusal},
    room::Request,
    secrets::Key,
};

pub struct Host {
    board: Board,
    id: String,
    is_created: bool,
    is_ended: bool,
    /// The match as its answered steps have left it.
    model: Territory,
    /// The edits of a step that has not been answered.
    unanswered: Option<Vec<Edit>>,
    call: Option<LocalBoxFuture<'static, Result<(), Refusal>>>,
}

impl Host {
    pub fn new(dice: &mut Dice) -> Self {
        let mut board = Board::new(70, 40).unwrap();
        board.set_grace_ticks(dice.below(6)).unwrap();
        board.set_enclosure([Enclosure::Off, Enclosure::Score, Enclosure::Capture][dice.below(3) as usize]);
        for (team, x) in [(1, 0), (2, 35)] {
            board.paint(team, Rect::new(x, 0, 35, 40)).unwrap();
            board.add_base(team, Rect::tile(x + 17, 20)).unwrap();
        }
        let (model, id) = (Territory::new(&board, Engine::Reference).unwrap(), Key::of("host").id_and_code(false).0);
        Self { board, id, is_created: false, is_ended: false, model, unanswered: None, call: None }
    }

    pub fn id(&self) -> Option<&str> {
        (self.is_created && !self.is_ended).then_some(&self.id)
    }

    pub fn is_done(&self) -> bool {
        self.is_ended
    }

    pub fn lose_server(&mut self) {
        self.call = None;
    }

    pub fn act(&mut self, hub: &Arc<Hub>, dice: &mut Dice, goes_on: bool) {
        if let Some(call) = &mut self.call {
            let Some(answer) = call.now_or_never() else { return };
            self.call = None;
            match answer {
                Err(refusal) => assert!(matches!(refusal.code, Code::StoreUnavailable | Code::Moving), "{refusal:?}"),
                Ok(()) if !self.is_created => self.is_created = true,
                Ok(()) => match self.unanswered.take() {
                    Some(edits) => drop(self.model.step(&edits).unwrap()),
                    None => self.is_ended = true,
                },
            }
        }
        if self.is_ended {
            return;
        }
        if goes_on && self.is_created && self.unanswered.is_none() {
            self.unanswered = Some((0..dice.below(12)).map(|_| random_edit(dice)).collect());
        }
        let (hub, id, is_created) = (hub.clone(), self.id.clone(), self.is_created);
        let (board, edits, tick) = (self.board.clone(), self.unanswered.clone(), Some(self.model.tick() + 1));
        let call = async move {
            match (hub.locate(&id).await, edits) {
                (Err(Refusal { code: Code::NotFound, .. }), _) if !is_created => {
                    let naming = Naming { source: Key::of("host"), is_private: false, request: None };
                    let game = Game::hosted(&board, 20, Engine::Incremental).unwrap();
                    hub.open_hosted(game, Clock::Manual, naming)?.ask(Request::Created).await
                }
                (Ok(Place::Here(handle)), _) if !is_created => handle.ask(Request::Created).await,
                (Ok(Place::Here(handle)), Some(edits)) => handle
                    .ask(|reply| Request::Step { edits, tick, reply })
                    .await
                    .map(|ran| assert_eq!(Some(ran), tick)),
                (Ok(Place::Here(handle)), None) => handle.ask(Request::End).await.map(drop),
                (place, _) => place.map(drop),
            }
        };
        self.call = Some(call.boxed_local());
    }

    pub fn check(&self, games: &BTreeMap<String, Game>) {
        assert!(games[&self.id].territory().save() == self.model.save(), "the hosted match is not what was answered");
    }
}

fn random_edit(dice: &mut Dice) -> Edit {
    let (w, h) = [(1, 1), (3, 3), (30, 1), (1, 30)][dice.below(4) as usize];
    let rect = Rect::new(dice.below(71 - w), dice.below(41 - h), w, h);
    [Edit::paint(1, rect), Edit::paint(2, rect), Edit::erase(rect), Edit::destroy(rect), Edit::clear(rect)]
        [dice.below(5) as usize]
}
