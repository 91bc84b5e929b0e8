use serde_json::{Value, json};

use crate::support::{run, save};

fn json_of(arguments: &[&str]) -> Value {
    let (status, output, errors) = run(arguments);
    assert_eq!(status, 0, "{errors}");
    serde_json::from_str(output.lines().last().unwrap()).unwrap()
}

#[test]
fn simulate_prints_each_tick_or_draws_it() {
    let scenario = "config/scenarios/cut-and-repair.json";
    let last = json_of(&["simulate", scenario]);
    assert_eq!(
        (&last["events"], &last["tiles"]),
        (&json!([{"kind": "collapsed", "team": 1, "tiles": 1}]), &json!([3, 1, 0]))
    );
    assert_eq!(run(&["simulate", scenario]), run(&["simulate", scenario, "--engine", "reference"]));
    assert_eq!(json_of(&["simulate", scenario, "--stats"])["ticks"], 5);
    assert!(run(&["simulate", scenario, "--show"]).1.contains("(A): 1, isolated 2   team 2 (B): 1\nA b?a a . B\n"));
}

#[test]
fn bad_input_exits_with_2_and_names_its_place() {
    let directory = tempfile::tempdir().unwrap();
    save(directory.path(), "a.toml", "extends = 'b'");
    save(directory.path(), "short.map", "type octile\r\nheight 3\r\nwidth 2\r\nmap\r\n..\r\n");
    let board = r#""width": 3, "height": 3, "bases": [{"team": 1, "x": 0, "y": 0}]"#;
    for (name, content, cause) in [
        (
            "s.json",
            format!(r#"{{{board}, "ticks": [[], [{{"op": "melt"}}]]}}"#),
            "ticks[1][0].op: unknown variant `melt`",
        ),
        ("s.json", format!(r#"{{{board}, "walls": [{{"x": 2, "y": 0, "w": 2}}]}}"#), "walls[0]: the rectangle"),
        ("s.json", format!(r#"{{{board}, "walls": [{{"x": 2, "Y": 0}}]}}"#), "unknown field `walls[0].Y`"),
        ("s.json", format!(r#"{{{board}, "ticks": [[{{"op": "erase", "z": 0}}]]}}"#), "unknown field `ticks[0][0].z`"),
        ("s.json", r#"{"map": "short.map", "bases": []}"#.into(), "short.map: the header says 3 rows, but there are 1"),
        ("b.toml", "extends = 'a'".into(), "goes in a circle: b → a → b"),
        ("p.toml", "extends = 'classic'\n[match]\nwining_score = 3".into(), "line 3"),
        ("p.toml", "extends = 'classic'\nmatch.winning_score = 25".into(), "won at tick 0"),
        ("p.toml", "extends = 'classic'\nskills.swpie.enabled = false".into(), "skills.swpie: there is no such skill"),
        ("p.toml", "map.file = 'absent.txt'".into(), "p.toml: `map.file`: "),
        ("server.toml", "max_matches = -1".into(), "line 1: `max_matches`"),
        ("p.toml", "extends = 'classic.toml'".into(), "`extends` is a preset's name, such as \"classic\""),
        ("level.tmx", "<?xml version=\"1.0\"?>\n<map/>".into(), "it has no `width`"),
        ("map.txt", "1..\n.?.\n".into(), "line 2, column 2: '?' is not a tile"),
    ] {
        let (status, _, error) = run(&["check", &save(directory.path(), name, content)]);
        assert!(status == 2 && error.contains(cause), "{status} {error}");
    }
}

#[test]
fn every_shipped_file_is_valid_and_can_be_drawn() {
    let directory = tempfile::tempdir().unwrap();
    let picture = directory.path().join("board.png");
    for file in
        ["presets", "maps", "scenarios"].iter().flat_map(|kind| std::fs::read_dir(format!("config/{kind}")).unwrap())
    {
        let path = file.unwrap().path();
        // A script is checked with the preset that names it.
        if path.extension().unwrap() == "luau" {
            assert!(path.with_extension("toml").exists(), "{path:?}");
            continue;
        }
        assert_eq!(run(&["check", path.to_str().unwrap(), "--png", picture.to_str().unwrap()]).0, 0);
        assert!(std::fs::read(&picture).unwrap().starts_with(b"\x89PNG"));
    }
    assert_eq!(run(&["check", "config/server.toml"]).0, 0);
    assert!(run(&["check", "teams"]).1.starts_with("teams is a valid preset"));
}

#[test]
fn check_warns_of_a_base_that_is_walled_off() {
    let directory = tempfile::tempdir().unwrap();
    let warnings = |map: &str| run(&["check", &save(directory.path(), "map.txt", map)]).2;
    assert!(warnings("1.#..\n..#.2\n3.#..").contains("walls part team 2's base from team 1's"));
    assert!(!warnings("1.#..\n..#.2\n3....").contains("walls part"));
}

#[test]
fn score_reads_a_board_saved_as_utf16() {
    let directory = tempfile::tempdir().unwrap();
    let text: Vec<u8> =
        "\u{feff}.....\r\nXXXXX\r\n.....\r\nOOOOO\r\n.....\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let result = json_of(&["score", &save(directory.path(), "go.txt", text), "--komi", "6.5", "--json"]);
    let found = [
        &result["black"]["territory"],
        &result["white"]["territory"],
        &result["neutral"],
        &result["margin"],
        &result["winner"],
    ];
    assert_eq!(json!(found), json!([5, 5, 5, -6.5, "white"]));
    let close = run(&["score", &save(directory.path(), "go.txt", "X...."), "--komi", "4.9"]).1;
    assert!(close.ends_with("Black wins by 0.1.\n"), "{close}");
}

#[test]
fn every_preset_is_played_to_its_end_and_is_a_contest() {
    for preset in ["classic", "teams", "enclosure", "arena"] {
        let summary = json_of(&[
            "tournament",
            "--preset",
            preset,
            "--matches",
            if preset == "arena" { "1" } else { "9" },
            "--json",
        ]);
        let lengths = &summary["length_seconds"];
        assert!(lengths["median"].as_f64() > lengths["clock"].as_f64().map(|clock| clock / 2.0), "{summary}");
        assert_eq!(summary["contested"], summary["matches"]);
    }
}

#[test]
fn a_classic_replay_is_small_and_is_verified_summed_up_and_drawn() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name).display().to_string();
    let summary = json_of(&["tournament", "--bots", "hard", "--matches", "1", "--replays", &path(""), "--json"]);
    let (replay, bytes) = (path("classic-0.replay"), std::fs::read(path("classic-0.replay")).unwrap());
    assert!(bytes.len() < 50_000);
    let winner = json_of(&["replay", "info", &replay, "--json"])["winner"].as_u64().unwrap();
    assert_eq!(summary["seats"][winner as usize - 1]["wins"], 1);
    for (name, magic) in [("a.png", &b"\x89PNG"[..]), ("a.gif", b"GIF89a")] {
        assert_eq!(run(&["replay", "render", &replay, "--out", &path(name), "--tick", "300", "--size", "100"]).0, 0);
        assert!(std::fs::read(path(name)).unwrap().starts_with(magic));
    }
    assert_eq!(run(&["replay", "verify", &replay]).0, 0);
    assert_eq!(run(&["replay", "verify", &save(directory.path(), "half", &bytes[..bytes.len() / 2])]).0, 2);
}
