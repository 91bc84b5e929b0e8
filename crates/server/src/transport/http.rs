//! The routes, and the documents that describe them.

mod answers;
mod bans;
mod billing;
mod call;
mod create;
mod deliveries;
mod lists;
mod matches;
mod open;
mod operating;
mod presets;
mod ranked;
mod reading;
mod roster;

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use aide::{
    axum::{
        ApiRouter,
        routing::{delete_with, get_with, post_with, put_with},
    },
    openapi::{OpenApi, SecurityRequirement, SecurityScheme},
    transform::TransformOperation,
};
use answers::{Answer, Refused, Reply};
use axum::{
    Json, Router,
    extract::State,
    http::{Method, StatusCode, header},
    middleware::{from_fn, map_response_with_state},
    response::{IntoResponse, Response},
    routing::get,
};
use bytes::Bytes;
use call::OpenCall;
use paintwar_match::Code;
use paintwar_protocol::{ClientMessage, ServerMessage};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::app::App;
use crate::Asset;

const PAGE_POLICY: &str = "default-src 'self'; connect-src 'self' ws: wss:; img-src 'self' data:; base-uri 'none'";
/// The console holds the admin token, so no other page may frame it, and nothing in it can become markup or be posted away.
const CONSOLE_POLICY: &str = "default-src 'self'; connect-src 'self' ws: wss:; img-src 'self' data:; base-uri 'none'; \
    object-src 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

#[derive(Clone, Copy)]
enum Token {
    None,
    Optional,
    Needed,
}

fn about(id: &str, summary: &str, token: Token) -> impl FnOnce(TransformOperation) -> TransformOperation {
    move |mut operation| {
        let (open, with_token) =
            (SecurityRequirement::new(), SecurityRequirement::from([("token".into(), Vec::new())]));
        operation.inner_mut().security = match token {
            Token::None => Vec::new(),
            Token::Optional => vec![open, with_token],
            Token::Needed => vec![with_token],
        };
        operation.id(id).summary(summary)
    }
}

fn api() -> ApiRouter<Arc<App>> {
    ApiRouter::new()
        .api_route("/healthz", get_with(open::health, about("health", "Whether ticks are running", Token::None)))
        .api_route(
            "/readyz",
            get_with(open::readiness, about("readiness", "Whether new matches are taken", Token::None)),
        )
        .api_route("/metrics", get_with(open::metrics, about("metrics", "Prometheus metrics", Token::Optional)))
        .api_route("/v1/ws", get_with(open::upgrade, about("connect", "Opens a WebSocket", Token::None)))
        .api_route("/v1/openapi.json", get_with(openapi, about("openapi", "This document", Token::None)))
        .api_route(
            "/v1/schema.json",
            get_with(schema, about("schema", "JSON Schema for WebSocket messages", Token::None)),
        )
        .api_route("/v1/presets", get_with(presets::list, about("listPresets", "The game modes", Token::None)))
        .api_route(
            "/v1/presets/{name}",
            get_with(presets::get, about("getPreset", "An uploaded preset's source", Token::Needed))
                .put_with(presets::put, about("putPreset", "Adds or replaces a preset", Token::Needed))
                .delete_with(presets::delete, about("deletePreset", "Deletes an uploaded preset", Token::Needed)),
        )
        .api_route(
            "/v1/bans",
            get_with(bans::list, about("listBans", "The bans in force", Token::Needed))
                .post_with(bans::create, about("createBan", "Bans a subject or an address", Token::Needed)),
        )
        .api_route(
            "/v1/presets/{name}/detail",
            get_with(presets::detail, about("getPresetDetail", "Any preset, for an editor", Token::Needed)),
        )
        .api_route(
            "/v1/presets/{name}/check",
            post_with(presets::check, about("checkPreset", "Checks an upload, and stores nothing", Token::Needed)),
        )
        .api_route("/v1/guests", post_with(ranked::make_guest, about("makeGuest", "Gives a guest's JWT", Token::None)))
        .api_route(
            "/v1/ratings/{preset}/{subject}",
            get_with(ranked::rating, about("getRating", "One subject's rating", Token::Needed)),
        )
        .api_route(
            "/v1/leaderboards/{preset}",
            get_with(ranked::leaderboard, about("getLeaderboard", "A page of a leaderboard", Token::Optional)),
        )
        .api_route(
            "/v1/leaderboards/{preset}/seasons/{season}",
            put_with(ranked::start_season, about("startSeason", "Starts a new season", Token::Needed)),
        )
        .api_route(
            "/v1/subjects/{subject}",
            delete_with(ranked::erase, about("eraseSubject", "Erases a subject", Token::Needed)),
        )
        .api_route(
            "/v1/nodes",
            get_with(operating::nodes, about("listNodes", "The nodes and their store", Token::Needed)),
        )
        .api_route(
            "/v1/nodes/{name}/drain",
            post_with(operating::drain, about("drainNode", "Stops a node as SIGTERM does", Token::Needed)),
        )
        .api_route(
            "/v1/notices",
            post_with(operating::tell_all, about("tellAll", "Sends a line to every match", Token::Needed)),
        )
        .api_route(
            "/v1/matches/{id}/notices",
            post_with(operating::tell_match, about("tellMatch", "Sends a line to one match", Token::Needed)),
        )
        .api_route(
            "/v1/actions",
            get_with(operating::actions, about("listActions", "What the admin has done", Token::Needed)),
        )
        .api_route("/v1/bans/{id}", delete_with(bans::lift, about("liftBan", "Ends a ban", Token::Needed)))
        .api_route(
            "/v1/matches",
            get_with(
                lists::matches,
                about("listMatches", "Live matches: public ones, or all for the admin", Token::Optional),
            )
            .post_with(create::create, about("createMatch", "Makes a match", Token::Needed)),
        )
        .api_route(
            "/v1/matches/{id}",
            get_with(matches::get, about("getMatch", "A live or finished match", Token::Optional))
                .delete_with(matches::end, about("endMatch", "Ends a match", Token::Needed)),
        )
        .api_route(
            "/v1/matches/{id}/rematch",
            get_with(matches::rematch, about("getRematch", "Who waits in a match's rematch", Token::Needed)),
        )
        .api_route(
            "/v1/matches/{id}/step",
            post_with(matches::step, about("step", "Runs one tick of a manual clock", Token::Needed)),
        )
        .api_route(
            "/v1/matches/{id}/finish",
            post_with(
                matches::finish,
                about("finishMatch", "Ends a hosted or refereed match with the host's result", Token::Needed),
            ),
        )
        .api_route(
            "/v1/matches/{id}/host",
            get_with(matches::host, about("getHostToken", "A hosted or refereed match's token", Token::Needed)),
        )
        .api_route(
            "/v1/matches/{id}/tiles",
            get_with(reading::tiles, about("getTiles", "The tiles of a rectangle", Token::Optional)),
        )
        .api_route(
            "/v1/matches/{id}/analysis",
            get_with(reading::analysis, about("getAnalysis", "A team's necks and repairs", Token::Needed)),
        )
        .api_route(
            "/v1/matches/{id}/replay",
            get_with(matches::replay, about("getReplay", "A finished match's replay file", Token::Optional)),
        )
        .api_route(
            "/v1/matches/{id}/players/{player}",
            delete_with(matches::remove_player, about("removePlayer", "Frees a person's seat", Token::Needed)),
        )
        .api_route(
            "/v1/results",
            get_with(lists::results, about("listResults", "Results after a cursor", Token::Needed)),
        )
        .api_route(
            "/v1/matches/{id}/release",
            post_with(
                matches::release,
                about("releaseSeat", "Frees the seat of a person who joins another match", Token::Needed),
            ),
        )
        .api_route(
            "/v1/deliveries/{list}",
            get_with(
                deliveries::list,
                about("listDeliveries", "Results that the webhook has yet to take", Token::Needed),
            ),
        )
        .api_route(
            "/v1/deliveries",
            post_with(
                deliveries::resend_all,
                about("resendAll", "Posts every result that is waiting or was set aside", Token::Needed),
            ),
        )
        .api_route(
            "/v1/matches/{id}/deliver",
            post_with(deliveries::resend, about("resend", "Posts one result to the webhook again", Token::Needed)),
        )
}

/// Made on first use, and the same for every node of the process.
fn api_router() -> &'static (Router<Arc<App>>, Bytes) {
    static MADE: OnceLock<(Router<Arc<App>>, Bytes)> = OnceLock::new();
    MADE.get_or_init(|| {
        let description = Some("The admin token, a match's host token, a player's JWT or the metrics token".into());
        let token = SecurityScheme::Http {
            scheme: "bearer".into(),
            bearer_format: None,
            description,
            extensions: Default::default(),
        };
        let mut document = OpenApi::default();
        let router = api()
            .finish_api_with(&mut document, |it| it.title("Paint War").version("1").security_scheme("token", token));
        let mut document = json!(document);
        // The generator takes any text for plain text.
        document["paths"]["/metrics"]["get"]["responses"]["200"]["content"] = json!({open::METRICS_TYPE: {}});
        (router, pretty(&document))
    })
}

fn pretty(document: &Value) -> Bytes {
    format!("{document:#}\n").into()
}

fn document(text: &Bytes) -> Answer<Json<serde_json::Map<String, Value>>> {
    Ok(Reply::of(([(header::CONTENT_TYPE, "application/json")], text.clone())))
}

async fn openapi(_: OpenCall) -> Answer<Json<serde_json::Map<String, Value>>> {
    document(&api_router().1)
}

async fn schema(_: OpenCall) -> Answer<Json<serde_json::Map<String, Value>>> {
    static MADE: OnceLock<Bytes> = OnceLock::new();
    document(MADE.get_or_init(|| {
        let mut types = SchemaSettings::draft2020_12().into_generator();
        let messages = [types.subschema_for::<ClientMessage>(), types.subschema_for::<ServerMessage>()];
        pretty(&json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": "Paint War messages",
            "anyOf": messages,
            "$defs": types.take_definitions(true),
        }))
    }))
}

pub fn router(app: &Arc<App>, page: &'static [Asset]) -> Router {
    let mut router = api_router().0.clone();
    for asset in page {
        let is_console = asset.path.starts_with("/admin");
        // The console draws its boards with the page's code.
        let is_served = match asset.path {
            "/" => app.settings.page,
            _ if is_console => app.settings.console,
            _ => app.settings.page || app.settings.console,
        };
        if !is_served {
            continue;
        }
        let headers = [
            (header::CONTENT_TYPE, asset.content_type),
            (header::CONTENT_SECURITY_POLICY, if is_console { CONSOLE_POLICY } else { PAGE_POLICY }),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::CACHE_CONTROL, "no-cache"),
        ];
        router = router.route(asset.path, get(async move |_: OpenCall| (headers, asset.text)));
    }
    let for_cors = app.clone();
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, _| for_cors.admission.origins.allows(origin.as_bytes())))
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::DELETE])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
        .max_age(Duration::from_secs(3600));
    router
        .fallback(async |_: OpenCall| Refused(Code::NotFound.because("there is no such route")))
        .method_not_allowed_fallback(async |_: OpenCall| {
            Refused(Code::WrongMethod.because("the route does not take that method"))
        })
        .layer(map_response_with_state(app.clone(), count_refusal))
        .layer(from_fn(billing::charge_for_answer))
        .layer(cors)
        .with_state(app.clone())
}

async fn count_refusal(State(app): State<Arc<App>>, mut response: Response) -> Response {
    // axum refuses a path that is not UTF-8 by itself, in plain text.
    let is_plain =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/"));
    if response.status() == StatusCode::BAD_REQUEST && is_plain {
        response = Refused(Code::BadRequest.because("the path is not UTF-8")).into_response();
    }
    response.extensions().get::<Code>().inspect(|&&code| app.metrics.refused(code));
    response
}
