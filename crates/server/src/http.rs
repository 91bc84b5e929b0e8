//! The routes, and those of them that are not about a match.

mod call;
mod describe;
mod matches;

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    extract::{State, WebSocketUpgrade, ws::rejection::WebSocketUpgradeRejection},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::map_response_with_state,
    response::{IntoResponse, Response},
    routing::{delete, get, post},
};
use call::{Call, Caller, Forwarder};
use paintwar_protocol::{
    MAX_MESSAGE_BYTES, MSGPACK_SUBPROTOCOL,
    http::{PresetList, PresetSummary},
};
use tokio::sync::{Semaphore, watch};
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::{
    Asset,
    hub::Hub,
    net::{
        gate::{Gate, Pass},
        session::Session,
    },
    refusal::{Code, Refusal},
    secrets::Key,
};

/// A match whose task has not run for this long is stuck.
const STALL: Duration = Duration::from_secs(10);
/// The library's default of 128 KiB is zeroed on every read, and that would be most of a connection's cost.
const READ_BUFFER_BYTES: usize = 512;
const PAGE_POLICY: &str = "default-src 'self'; connect-src 'self' ws: wss:; img-src 'self' data:; base-uri 'none'";

pub struct App {
    pub hub: Arc<Hub>,
    pub gate: Arc<Gate>,
    /// True once the server stops. Every WebSocket and call holds a receiver, so this also tells when the last has closed.
    pub stopping: watch::Sender<bool>,
    admin_token: String,
    admin_key: Key,
    forwarder: Forwarder,
    /// Anyone may ask for a public replay, so only a few are packed at a time.
    replay_turns: Arc<Semaphore>,
}

impl App {
    pub fn new(hub: Arc<Hub>, admin_token: String) -> Arc<Self> {
        Arc::new(Self {
            gate: Gate::new(hub.clone()),
            hub,
            stopping: watch::Sender::new(false),
            admin_key: Key::of(&admin_token),
            admin_token,
            forwarder: Forwarder::default(),
            replay_turns: Semaphore::new(2).into(),
        })
    }

    fn allows_origin(&self, origin: &HeaderValue) -> bool {
        let allowed = &self.hub.config.allowed_origins;
        allowed.is_empty() || allowed.iter().any(|allowed| allowed.as_bytes().eq_ignore_ascii_case(origin.as_bytes()))
    }
}

pub fn router(app: &Arc<App>, page: &'static [Asset]) -> Router {
    let fixed = |document: serde_json::Value| {
        let text = bytes::Bytes::from(format!("{document:#}\n"));
        get(async move || ([(header::CONTENT_TYPE, "application/json")], text))
    };
    let mut router = Router::new()
        .route("/healthz", get(health))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .route("/v1/ws", get(upgrade))
        .route("/v1/schema.json", fixed(describe::message_schema()))
        .route("/v1/openapi.json", fixed(describe::openapi()))
        .route("/v1/presets", get(presets))
        .route("/v1/matches", get(matches::list).post(matches::create))
        .route("/v1/matches/{id}", get(matches::get).delete(matches::end))
        .route("/v1/matches/{id}/step", post(matches::step))
        .route("/v1/matches/{id}/replay", get(matches::replay))
        .route("/v1/matches/{id}/players/{player}", delete(matches::remove_player))
        .route("/v1/results", get(matches::results));
    for asset in page.iter().filter(|_| app.hub.config.page) {
        let headers = [
            (header::CONTENT_TYPE, asset.content_type),
            (header::CONTENT_SECURITY_POLICY, PAGE_POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::CACHE_CONTROL, "no-cache"),
        ];
        router = router.route(asset.path, get(async move || (headers, asset.text)));
    }
    let for_cors = app.clone();
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, _| for_cors.allows_origin(origin)))
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
        .max_age(Duration::from_secs(3600));
    router
        .fallback(async || Code::NotFound.because("there is no such route"))
        .method_not_allowed_fallback(async || Code::WrongMethod.because("the route does not take that method"))
        .layer(map_response_with_state(app.clone(), count_refusal))
        .layer(cors)
        .with_state(app.clone())
}

fn json(body: &impl serde::Serialize) -> Response {
    let text = serde_json::to_string(body).expect("plain data is written to memory") + "\n";
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.code.facts().1).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (status, advice, Extension(self.code), json(&self.to_wire(None))).into_response()
    }
}

async fn count_refusal(State(app): State<Arc<App>>, mut response: Response) -> Response {
    // axum refuses a path that is not UTF-8 by itself, in plain text.
    let is_plain =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/"));
    if response.status() == StatusCode::BAD_REQUEST && is_plain {
        response = Code::BadRequest.because("the path is not UTF-8").into_response();
    }
    response.extensions().get::<Code>().inspect(|&&code| app.hub.metrics.refused(code));
    response
}

async fn health(State(app): State<Arc<App>>) -> Result<&'static str, Refusal> {
    match app.hub.registry.stalled(STALL) {
        0 => Ok("ok\n"),
        stalled => Err(Code::Stalled.because(format!("{stalled} matches have not run for {} s", STALL.as_secs()))),
    }
}

async fn readiness(State(app): State<Arc<App>>) -> Result<&'static str, Refusal> {
    if app.hub.is_draining() { Err(Refusal::stopping()) } else { Ok("ready\n") }
}

async fn metrics(State(app): State<Arc<App>>) -> impl IntoResponse {
    app.hub.metrics.tasks.set(tokio::runtime::Handle::current().metrics().num_alive_tasks() as i64);
    ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], app.hub.metrics.render())
}

async fn presets(State(app): State<Arc<App>>, _: Call) -> Response {
    let summarise = |preset: &Arc<paintwar_game::Preset>| {
        let ((width, height), rules) = (preset.size(), preset.rules());
        PresetSummary {
            name: preset.name().into(),
            description: preset.description.clone(),
            width,
            height,
            teams: preset.teams(),
            players_per_team: rules.players_per_team,
            tick_rate: rules.tick_rate,
            duration_ticks: rules.duration_ticks,
            winning_score: rules.winning_score,
        }
    };
    json(&PresetList { presets: app.hub.presets.values().map(summarise).collect() })
}

async fn upgrade(
    State(app): State<Arc<App>>,
    Extension(pass): Extension<Arc<Pass>>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Refusal> {
    let upgrade = upgrade.map_err(|rejection| Code::BadRequest.because(rejection.body_text()))?;
    // A client that is not a browser sends no origin, and the server's own page is always welcome.
    if let Some(origin) = headers.get(header::ORIGIN) {
        let host = origin.to_str().ok().and_then(|origin| origin.split_once("://")).map(|(_, host)| host);
        if !app.allows_origin(origin)
            && headers.get(header::HOST).is_none_or(|own| Some(own.as_bytes()) != host.map(str::as_bytes))
        {
            return Err(Code::BadOrigin.because("pages of that origin may not connect"));
        }
    }
    let address = app.gate.client_address(pass.peer, &headers);
    let (slot, limit) = (app.gate.admit_forwarded(&pass, address), app.hub.config.max_frame_bytes as usize);
    let upgrade = (upgrade.protocols([MSGPACK_SUBPROTOCOL]))
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(4 * MAX_MESSAGE_BYTES)
        .max_frame_size(limit)
        .max_message_size(limit);
    Ok(upgrade.on_upgrade(move |socket| {
        // The upgrade's own task is large, and ends here.
        let mut session = Session::new(app, socket, pass.shortcut.clone());
        tokio::spawn(async move {
            session.run(address, slot.as_ref().err().cloned()).await;
            drop(pass);
        });
        std::future::ready(())
    }))
}
