//! Files as other programs save them.

use serde_json::{Value, json};

use crate::support::*;

fn read(command: &str, name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> Result<Value, String> {
    let directory = tempfile::tempdir().unwrap();
    let (status, output, error) = run(&[&[command, &save(directory.path(), name, content), "--json"], flags].concat());
    assert!(status == 0 || status == 2, "{error}");
    if status == 0 { Ok(serde_json::from_str(&output).unwrap()) } else { Err(error) }
}

/// Black has 15 points of the 25, and White 10.
fn record(header: &str, moves: &str) -> String {
    format!("(;GM[1]SZ[5]{header}AB[ca:ce]AW[da:de]{moves})")
}

fn margin(text: impl AsRef<[u8]>, flags: &[&str]) -> f64 {
    read("score", "game", text, flags).unwrap()["margin"].as_f64().unwrap()
}

#[test]
fn a_record_is_scored_by_its_own_komi_handicap_and_marks() {
    for (header, moves, expected) in [
        ("RU[Chinese]HA[3]KM[0.5]", "", 1.5),
        ("RU[AGA]HA[3]KM[0.5]", "", 2.5),
        ("RU[NZ]HA[3]", "", 5.0),
        ("RU[Chinese]HA[1]", "", 5.0),
        ("AP[foxwq]KM[50]", "", 4.5),
        ("AP[GNU Go:3.8]AP[foxwq]KM[375]", "", -2.5),
        ("AP[foxwq]KM[650]", "", -1.5),
        ("RU[Chinese]KM[3.75]", "", -2.5),
        ("", ";W[aa];B[];W[]TB[aa:be]TW[ea:ee]", 5.0),
        ("", ";W[aa]TB[aa];B[bb]", -5.0),
        ("", ";B[da]", 12.0),
    ] {
        assert_eq!(margin(record(header, moves), &[]), expected, "{header} {moves}");
    }
    assert_eq!(margin(record("KM[3.75]", ""), &["--komi", "1"]), 4.0);
    let unmarked = read("score", "game", record("RE[B+5]", ";W[aa]"), &[]).unwrap();
    assert!(unmarked["recorded_result"] == "B+5" && unmarked["difference"].to_string().contains("dead stones"));
    assert_eq!(read("score", "game", record("RE[B+5.0]", ""), &[]).unwrap()["difference"], Value::Null);
}

#[test]
fn a_record_is_decoded_as_it_says_and_a_game_can_be_chosen() {
    // The second byte of this letter is a backslash.
    assert_eq!(margin(b"(;CA[Shift_JIS]SZ[5]C[\x83\x5c]AB[ca:ce]AW[da:de])", &[]), 5.0);
    let games = format!("{}\n{} (a note)", record("", "(;B[aa]C[)(;])(;B[bb])"), record("KM[2]", ""));
    assert_eq!([margin(&games, &["--game", "1"]), margin(&games, &["--game", "2"])], [5.0, 3.0]);
    assert!(read("score", "game", &games, &[]).unwrap_err().contains("2 games"));
    assert!(read("score", "game", &games, &["--game", "3"]).unwrap_err().contains("no game 3"));
}

#[test]
fn what_cannot_be_scored_rightly_is_refused_by_name() {
    for (text, cause) in [
        (record("KM[3.75]", "").as_bytes(), "--komi"),
        (record("KM[50]", "").as_bytes(), "--komi"),
        (record("AP[foxwq]KM[350]", "").as_bytes(), "--komi"),
        (b"(;SZ[9]HA[3];W[cc])", "handicap"),
        (b"(;CA[Klingon]C[\xff])", "character set"),
        (b"\\HS\n\\[GAMEBLACKNAME=a\\]\n\\HE\n\\GS\nSTO 0 2 1 3 3\n\\GE", "GIB"),
        (b"Rated game\n19\nwhite 5D*\nblack 5D*\nPMABBQEEQ\n", "NGF"),
    ] {
        assert!(read("score", "game", text, &[]).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn printed_boards_may_number_their_last_moves_and_mark_star_points() {
    for board in ["   A B C D\n 2 . X1O .\n 1 . X3O2.", ". X O .\n, X O .", ".XO,\n.XO."] {
        assert_eq!(read("score", "board", board, &[]).unwrap()["ownership"], json!(["XXOO", "XXOO"]), "{board}");
    }
}

fn tiled(layers: Value, flags: &[&str]) -> Result<Value, String> {
    let map = json!({"width": 20, "height": 20, "tilewidth": 8, "tileheight": 8, "layers": layers});
    read("check", "level.tmj", map.to_string(), flags).map(|read| read["walls"].clone())
}

#[test]
fn a_group_passes_its_property_on_and_a_capsule_has_round_ends() {
    let objects = |object: Value| json!({"type": "objectgroup", "name": "Walls", "objects": [object]});
    let capsule = objects(json!({"x": 8, "y": 8, "width": 96, "height": 32, "capsule": true}));
    assert_eq!(tiled(json!([capsule]), &["--wall-layer", "Walls"]), Ok(json!(12 * 4 - 4)));

    let (block, solid) = (objects(json!({"x": 0, "y": 0, "width": 24, "height": 8})), ["--wall-property", "solid"]);
    let mut exempt = objects(json!({"x": 80, "y": 80, "width": 8, "height": 8}));
    exempt["properties"] = json!([{"name": "solid", "value": false}]);
    let group = json!({"type": "group", "properties": [{"name": "solid", "value": true}], "layers": [block, exempt]});
    assert_eq!(tiled(json!([group]), &solid), Ok(json!(3)));
    assert!(tiled(json!([block]), &solid).unwrap_err().contains("Resolve object types and properties"));
}

#[test]
fn a_config_may_name_localhost_and_have_a_server_heading() {
    for text in ["listen = 'localhost:7878'", "[server]\nlisten = '0.0.0.0:1'\nmax_matches = 5"] {
        assert!(read("check", "config.toml", text, &[]).unwrap()["presets"].is_array(), "{text}");
    }
    assert!(read("check", "config.toml", "[limits]\nmax_matches = 5", &[]).unwrap_err().contains("heading [limits]"));
}

#[test]
fn placed_bases_are_written_as_a_map_that_reads_back() {
    let directory = tempfile::tempdir().unwrap();
    save(directory.path(), "bare.txt", "......\n..#...\n...+..\n......\n");
    let rules =
        "map = { file = 'bare.txt', teams = 2, base_size = 1 }\nmatch = { duration_seconds = 1, overtime_seconds = 0 }";
    let (status, map, report) = run(&["check", &save(directory.path(), "mode.toml", rules), "--place-bases"]);
    assert!(status == 0 && report.contains("by seat"), "{report}");
    assert_eq!(map.replace(['1', '2'], "."), "......\n..#...\n...+..\n......\n");
    assert_eq!(read("check", "placed.txt", map, &[]).unwrap()["teams"], 2);
}
