//! Each side reads what a later release of the other may send.
#![expect(clippy::wildcard_enum_match_arm, reason = "only lists and objects can grow")]

use paintwar_protocol::{ClientMessage, Dir, Format, Phase, ServerMessage};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn read<T: DeserializeOwned>(format: Format, message: &Value) -> T {
    let bytes = match format {
        Format::Json => message.to_string().into_bytes(),
        Format::MessagePack => rmp_serde::to_vec(message).unwrap(),
    };
    format.decode(&bytes).unwrap_or_else(|error| panic!("{error}: {message}"))
}

/// Gives every object one more field, and every entry that is written as an array one more element.
fn grown(value: &Value) -> Value {
    let grown_entry = |entry: &Value| match entry {
        Value::Array(fields) => fields.iter().cloned().chain([json!(["new"])]).collect(),
        _ => grown(entry),
    };
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.as_str(), grown(field))).chain([("new", json!([1]))]).collect()
        }
        Value::Array(entries) => entries.iter().map(grown_entry).collect(),
        _ => value.clone(),
    }
}

#[test]
fn a_server_ignores_new_fields_at_any_depth() {
    let view = json!({"x": 1, "y": 2, "w": 3, "h": 4});
    for message in [
        json!({"type": "join", "preset": "classic", "view": view}),
        json!({"type": "watch", "match": "m", "view": view}),
        json!({"type": "resume", "token": "t", "view": view}),
        json!({"type": "host", "token": "t", "view": view}),
        json!({"type": "view", "x": 1, "y": 2}),
        json!({"type": "edit", "edits": [{"op": "paint", "team": 1, "x": 1, "y": 2}]}),
        json!({"type": "move", "dir": "up"}),
        json!({"type": "cast", "skill": "cross"}),
        json!({"type": "playback", "tick": 3}),
        json!({"type": "ping"}),
        json!({"type": "sync"}),
    ] {
        for format in [Format::Json, Format::MessagePack] {
            assert_eq!(read::<ClientMessage>(format, &grown(&message)), read(format, &message));
        }
    }
}

#[test]
fn a_client_ignores_new_fields_at_any_depth() {
    let rules = paintwar_protocol::Rules::default();
    for message in [
        json!({
            "type": "welcome", "match": "m", "width": 6, "height": 1, "tick_rate": 20, "grace_ticks": 2, "epoch": 1,
            "epoch_tick": 0, "rules": rules,
            "bases": [[1, 0, 0, 1, 1], {"team": 2, "x": 5, "y": 0}], "skills": [["dash", "dash", 2, 60, [0, 0], true]],
        }),
        json!({
            "type": "snapshot", "tick": 1, "view": {"x": 0, "y": 0, "w": 32, "h": 32},
            "scores": [[1, 4, -3], {"team": 2, "score": 1}], "events": [["isolated", 1, 2]],
            "roster": [[1, 1, "Ada", false, true]], "players": [[1, 1, 0, 0, 0, "up", 0, 0, [0, 0, 0, 0]]],
            "casts": [[1, "dash", 0, 0, "up", 61, 2]], "cooldowns": [[1, "dash", 61]],
        }),
        json!({
            "type": "end", "tick": 3, "reason": "time", "durable": true,
            "scores": [[1, 4, 0]], "standings": [[1, 1, 4, 3, 0, 0, 0, 0]],
        }),
    ] {
        for format in [Format::Json, Format::MessagePack] {
            assert_eq!(read::<ServerMessage>(format, &grown(&message)), read(format, &message));
        }
    }
}

#[test]
fn a_client_passes_over_new_types_and_kinds() {
    assert_eq!(read::<ServerMessage>(Format::Json, &json!({"type": "chat", "text": "hi"})), ServerMessage::Unknown);
    let tick = json!({"type": "tick", "tick": 1, "events": [{"kind": "burnt", "team": 1, "tiles": 2}]});
    assert!(matches!(read(Format::Json, &tick), ServerMessage::Tick(_)));
    assert_eq!(ServerMessage::Unknown.encode(Format::Json), [r#"{"type":"unknown"}"#]);
}

#[test]
fn a_client_survives_new_values() {
    let player =
        json!({"id": 1, "team": 1, "x": 0, "y": 0, "seq": 0, "facing": "north_east", "speed": 0, "progress": 0});
    let cast = json!({"player": 1, "skill": "s", "x": 0, "y": 0, "facing": "north_east", "ready_at": 1});
    let tick = json!({"type": "tick", "tick": 1, "phase": "half_time", "players": [player], "casts": [cast]});
    let mut rules = json!(paintwar_protocol::Rules::default());
    rules["enclosure"] = "flood".into();
    let welcome = json!({
        "type": "welcome", "match": "m", "width": 6, "height": 1, "tick_rate": 20, "grace_ticks": 2, "epoch": 1,
        "epoch_tick": 0, "rules": rules,
    });
    for format in [Format::Json, Format::MessagePack] {
        let ServerMessage::Tick(update) = read(format, &tick) else { panic!() };
        assert_eq!((update.phase, update.players[0].facing), (Some(Phase::Unknown), Dir::Stop));
        assert!(matches!(read(format, &welcome), ServerMessage::Welcome(_)));
    }
}
