//! A game's backend that steps a hosted match over HTTP, through any node. Some of its answers are lost. It sends
//! again whatever was not answered, and keeps its own copy.

use std::collections::BTreeMap;

use axum::{body::to_bytes, extract::Request, response::Response};
use futures_util::FutureExt;
use paintwar_game::{Dice, Game};
use paintwar_protocol::{Board, Edit};
use paintwar_territory::{Engine, Territory};
use serde_json::{Value, from_value, json};
use tokio::task::JoinHandle;

use super::{ADMIN_TOKEN, network::Network};

pub struct Host {
    board: Value,
    /// The match's id and its token.
    created: Option<(String, String)>,
    result: Option<Value>,
    /// The match as its answered steps have left it.
    model: Territory,
    /// The edits of a step that has not been answered.
    unanswered: Option<Value>,
    call: Option<JoinHandle<Response>>,
    pub lost_answers: u64,
}

impl Host {
    pub fn new(dice: &mut Dice) -> Self {
        let enclosure = ["off", "score", "capture"][dice.below(3) as usize];
        let board = json!({
            "width": 70, "height": 40, "grace_ticks": dice.below(6), "enclosure": enclosure,
            "paint": [{"team": 1, "x": 0, "y": 0, "w": 35, "h": 40}, {"team": 2, "x": 35, "y": 0, "w": 35, "h": 40}],
            "bases": [{"team": 1, "x": 17, "y": 20}, {"team": 2, "x": 52, "y": 20}],
        });
        let model = Territory::new(&from_value::<Board>(board.clone()).unwrap().build().unwrap(), Engine::Reference);
        Self {
            board,
            created: None,
            result: None,
            model: model.unwrap(),
            unanswered: None,
            call: None,
            lost_answers: 0,
        }
    }

    pub fn id(&self) -> Option<&str> {
        self.created.as_ref().filter(|_| self.result.is_none()).map(|(id, _)| id.as_str())
    }

    pub fn is_done(&self) -> bool {
        self.result.is_some()
    }

    pub fn act(&mut self, network: &Network, dice: &mut Dice, goes_on: bool) {
        // It gives up on a call now and then, which goes on without it.
        if self.call.take_if(|_| dice.below(40) == 0).is_some() {
            self.lost_answers += 1;
        }
        if let Some(answer) = self.call.take_if(|call| call.is_finished()) {
            answer.now_or_never().unwrap().into_iter().for_each(|response| self.take_answer(response));
        }
        if self.call.is_some() || self.is_done() {
            return;
        }
        if goes_on && self.created.is_some() && self.unanswered.is_none() {
            self.unanswered = Some((0..dice.below(12)).map(|_| random_edit(dice)).collect());
        }
        let (method, path, token, body) = match (&self.created, &self.unanswered) {
            (None, _) => {
                ("POST", String::new(), ADMIN_TOKEN, json!({"board": self.board, "clock": "manual", "key": "k"}))
            }
            (Some((id, token)), Some(edits)) => {
                ("POST", format!("/{id}/step"), &**token, json!({"edits": edits, "tick": self.model.tick() + 1}))
            }
            (Some((id, token)), None) => ("DELETE", format!("/{id}"), &**token, Value::Null),
        };
        let Some(url) = network.any_url(dice) else { return };
        let request = Request::builder().method(method).uri(format!("{url}/v1/matches{path}"));
        let request = request.header("authorization", format!("Bearer {token}")).body(body.to_string().into());
        self.call = network.call(request.unwrap(), [192, 0, 2, 100].into());
    }

    fn take_answer(&mut self, response: Response) {
        let status = response.status().as_u16();
        let body = to_bytes(response.into_body(), usize::MAX).now_or_never().unwrap().unwrap();
        let body: Value = serde_json::from_slice(&body).unwrap();
        let text = |key: &str| body[key].as_str().unwrap().to_owned();
        match (status, &self.created, &self.unanswered) {
            (503, ..) => {}
            // An owner that has been replaced, and does not know it yet, is at an earlier tick.
            (409, _, Some(_)) if body["code"] == "wrong_tick" => {}
            (201, None, _) => self.created = Some((text("id"), text("host_token"))),
            (200, _, Some(edits)) => {
                self.model.step(&Edit::convert(&from_value::<Vec<_>>(edits.clone()).unwrap()).unwrap()).unwrap();
                assert_eq!(body["tick"], self.model.tick());
                self.unanswered = None;
            }
            (200, _, None) => self.result = Some(body),
            _ => panic!("the host was answered {status}: {body}"),
        }
    }

    pub fn check(&self, games: &BTreeMap<String, Game>) {
        let territory = games[&self.created.as_ref().unwrap().0].territory();
        let state = |it: &Territory| (it.outline(), it.cells().to_vec(), it.all_deadlines());
        assert!(state(territory) == state(&self.model), "the hosted match is not what was answered");
        assert_eq!(self.result.as_ref().unwrap()["checksum"], self.model.checksum());
    }
}

fn random_edit(dice: &mut Dice) -> Value {
    let (w, h) = [(1, 1), (3, 3), (30, 1), (1, 30)][dice.below(4) as usize];
    let kinds = [
        ("paint", 1),
        ("paint", 2),
        ("erase", 0),
        ("destroy", 0),
        ("clear", 0),
        ("block", 0),
        ("fill", 1),
        ("erase", 2),
    ];
    let (op, team) = kinds[dice.below(8) as usize];
    if dice.below(8) == 0 {
        return json!({"op": (["add_base", "remove_base"][dice.below(2) as usize]), "team": 1, "x": dice.below(3), "y": 0, "player": 7});
    }
    json!({"op": op, "team": team, "x": dice.below(71 - w), "y": dice.below(41 - h), "w": w, "h": h})
}
