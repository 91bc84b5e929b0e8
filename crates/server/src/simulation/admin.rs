//! An admin who bans one user and uploads a preset, through any node, and asks again until it is answered.

use axum::{body::Body, extract::Request, response::Response};
use futures_util::FutureExt;
use paintwar_game::Dice;
use serde_json::json;
use tokio::task::JoinHandle;

use super::{ADMIN_TOKEN, cluster::Cluster};

/// It has no bases, so they are placed and stored.
const MAP: &str = "..........\n....##....\n..........\n..........\n";
pub const UPLOADED: &str = "uploaded";

#[derive(Clone, Copy, PartialEq)]
enum Job {
    Ban(u8),
    Upload,
}

#[derive(Default)]
pub struct Admin {
    /// The last is the one under way.
    jobs: Vec<Job>,
    call: Option<JoinHandle<Response>>,
    /// The user whom it means to ban. The ban may be in force before it is answered.
    pub suspect: Option<u8>,
    pub has_banned: bool,
    pub has_uploaded: bool,
}

impl Admin {
    pub fn new(has_logins: bool, dice: &mut Dice) -> Self {
        let mut admin = Self::default();
        if has_logins && dice.below(2) == 0 {
            let user = dice.below(3) as u8;
            admin.suspect = Some(user);
            admin.jobs.push(Job::Ban(user));
        }
        if dice.below(3) == 0 {
            admin.jobs.push(Job::Upload);
        }
        admin
    }

    /// Whether all is answered, and every node offers the upload.
    pub fn is_done(&self, cluster: &Cluster) -> bool {
        let is_offered = cluster.processes.iter().all(|process| process.app.matchmaker.presets.get(UPLOADED).is_ok());
        self.jobs.is_empty() && (is_offered || !self.has_uploaded)
    }

    pub fn act(&mut self, cluster: &Cluster, dice: &mut Dice) {
        let Some(&job) = self.jobs.last() else { return };
        if let Some(call) = self.call.take_if(|call| call.is_finished()) {
            // A call to a node that has died has no answer.
            let Some(Ok(answer)) = call.now_or_never() else { return };
            assert!(!answer.status().is_client_error(), "the admin was refused with {}", answer.status());
            if answer.status().is_success() {
                self.has_uploaded |= job == Job::Upload;
                self.has_banned |= job != Job::Upload;
                self.jobs.pop();
            }
        } else if self.call.is_none() && dice.below(150) == 0 {
            let Some(url) = cluster.network.any_url(dice) else { return };
            let (request, body) = match job {
                Job::Ban(user) => (
                    Request::post(format!("{url}/v1/bans")),
                    json!({"subject": format!("user {user}"), "seconds": 86_400}),
                ),
                Job::Upload => (
                    Request::put(format!("{url}/v1/presets/{UPLOADED}")),
                    json!({"toml": "extends = 'tiny'", "map": MAP}),
                ),
            };
            let request = request.header("authorization", format!("Bearer {ADMIN_TOKEN}"));
            self.call =
                cluster.network.call(request.body(Body::from(body.to_string())).unwrap(), [127, 0, 0, 1].into());
        }
    }
}
