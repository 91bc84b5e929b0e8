//! The protocol's own description, generated from its types.

use paintwar_protocol::{ClientMessage, ErrorMessage, ServerMessage, http::*};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// JSON Schema for the WebSocket's messages.
pub fn message_schema() -> Value {
    let mut types = SchemaSettings::draft2020_12().into_generator();
    let messages = [types.subschema_for::<ClientMessage>(), types.subschema_for::<ServerMessage>()];
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Paint War messages",
        "anyOf": messages,
        "$defs": types.take_definitions(true),
    })
}

/// OpenAPI for the HTTP routes.
pub fn openapi() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut types = settings.into_generator();
    macro_rules! body {
        ($kind:ty) => {
            json!({"application/json": {"schema": types.subschema_for::<$kind>()}})
        };
    }
    let (none, text) = (|| Value::Null, || json!({"text/plain": {"schema": {"type": "string"}}}));
    let (file, object) =
        (json!({"application/octet-stream": {}}), || json!({"application/json": {"schema": {"type": "object"}}}));
    let (open, token, either) = (|| json!([]), || json!([{"token": []}]), || json!([{}, {"token": []}]));
    let routes = [
        ("get", "/healthz", "health", "Whether ticks are running", open(), none(), 200, text()),
        ("get", "/readyz", "readiness", "Whether new matches are taken", open(), none(), 200, text()),
        (
            "get",
            "/metrics",
            "metrics",
            "Prometheus metrics",
            open(),
            none(),
            200,
            json!({"application/openmetrics-text": {}}),
        ),
        ("get", "/v1/openapi.json", "openapi", "This document", open(), none(), 200, object()),
        ("get", "/v1/schema.json", "schema", "JSON Schema for WebSocket messages", open(), none(), 200, object()),
        ("get", "/v1/ws", "connect", "Opens a WebSocket", open(), none(), 101, none()),
        ("get", "/v1/presets", "listPresets", "The game modes", open(), none(), 200, body!(PresetList)),
        (
            "get",
            "/v1/matches",
            "listMatches",
            "Live matches: public ones, or all for the admin",
            either(),
            none(),
            200,
            body!(MatchPage),
        ),
        ("post", "/v1/matches", "createMatch", "Makes a match", token(), body!(CreateMatch), 201, body!(CreatedMatch)),
        ("get", "/v1/matches/{id}", "getMatch", "A live or finished match", either(), none(), 200, body!(MatchInfo)),
        ("delete", "/v1/matches/{id}", "endMatch", "Ends a match", token(), none(), 200, body!(MatchInfo)),
        (
            "post",
            "/v1/matches/{id}/step",
            "step",
            "Runs one tick of a manual clock",
            token(),
            body!(Step),
            200,
            body!(Stepped),
        ),
        ("get", "/v1/matches/{id}/replay", "getReplay", "A finished match's replay file", either(), none(), 200, file),
        (
            "delete",
            "/v1/matches/{id}/players/{player}",
            "removePlayer",
            "Frees a person's seat",
            token(),
            none(),
            204,
            none(),
        ),
        ("get", "/v1/results", "listResults", "Results after a cursor", token(), none(), 200, body!(ResultPage)),
    ];
    let refusal = json!({"description": "A refusal", "content": body!(ErrorMessage)});
    let mut paths = Map::new();
    for (method, path, name, summary, security, request, status, content) in routes {
        let in_path = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let mut parameters: Vec<_> = in_path
            .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))
            .collect();
        if matches!(name, "listMatches" | "listResults") {
            parameters.push(json!({"name": "after", "in": "query", "schema": {"type": "string"}}));
            let limit = json!({"type": "integer", "minimum": 1, "maximum": super::matches::MAX_PAGE});
            parameters.push(json!({"name": "limit", "in": "query", "schema": limit}));
        }
        let mut success = json!({"description": summary});
        if !content.is_null() {
            success["content"] = content;
        }
        let responses = json!({status.to_string(): success, "default": refusal});
        let mut operation = json!({"operationId": name, "summary": summary, "security": security, "parameters": parameters, "responses": responses});
        if !request.is_null() {
            operation["requestBody"] = json!({"required": true, "content": request});
        }
        paths.entry(path).or_insert(json!({}))[method] = operation;
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Paint War", "version": "1"},
        "paths": paths,
        "components": {
            "schemas": types.take_definitions(true),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": "The admin token, or a match's host token"}},
        },
    })
}
