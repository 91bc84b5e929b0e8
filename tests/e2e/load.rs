//! `paintwar load`.

use serde_json::{Value, json};

use crate::support::*;

/// The exit status and the report of a run.
fn load(server: &Server, flags: &str) -> (Option<i32>, Value) {
    let mut command = paintwar();
    command.env("PAINTWAR_ADMIN_TOKEN", ADMIN).current_dir(server.directory.path());
    let output = command.args(["load", "--url", &server.url(), "--json"]).args(flags.split(' ')).output().unwrap();
    let report = serde_json::from_slice(&output.stdout);
    (output.status.code(), report.unwrap_or_else(|_| String::from_utf8_lossy(&output.stderr).into()))
}

#[tokio::test]
async fn the_load_tool_runs_every_kind_of_client_and_holds_to_its_thresholds() {
    let server = Server::start(&["demo=true"]);
    let load =
        |extra: &[&str]| run(&[&["load", "--url", &server.url(), "--preset", "instant", "--json"], extra].concat());
    let mix = "play=4,drop,watch,scores,slow,stall,flood";
    let (status, report, errors) =
        load(&["--clients", "10", "--duration", "4s", "--mix", mix, "--max-errors", "0", "--view", "20"]);
    assert_eq!(status, 0, "{errors} {report}");
    let report: Value = serde_json::from_str(&report).unwrap();
    assert!(report["connected"] == 10 && report["latency_ms"]["samples"].as_u64() > Some(0), "{report}");
    assert_eq!(load(&["--clients", "1", "--duration", "1s", "--max-p99-ms", "0"]).0, 1);
    let listed = server.call_as(None, "GET /v1/matches", Value::Null).1;
    assert!(
        listed["matches"]
            .as_array()
            .unwrap()
            .iter()
            .any(|demo| demo["preset"] == "classic" && demo["phase"] == "playing")
    );
}

#[test]
fn the_load_tool_counts_clients_that_are_never_let_in() {
    let server = Server::start(&["max_matches=1"]);
    let flags = ["--clients", "6", "--duration", "3s", "--ramp", "0s", "--max-errors", "0", "--json"];
    let (status, report, _) = run(&[&["load", "--url", &server.url()], &flags[..]].concat());
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!((status, &report["connected"], &report["errors"]), (1, &json!(4), &json!(2)));
    assert!(report["causes"].to_string().contains("too_many_matches"), "{report}");
}

#[tokio::test]
async fn the_load_tool_times_inputs_that_a_lost_server_never_took() {
    let mut server = Server::start(&[]);
    let url = server.url();
    let flags = ["--preset", "instant", "--clients", "1", "--duration", "5s", "--json"];
    let load = std::thread::spawn(move || run(&[&["load", "--url", &url], &flags[..]].concat()).1);
    eventually("it plays", || (server.metric("frames_received_total") > 2).then_some(())).await;
    server.process.kill();
    let report: Value = serde_json::from_str(&load.join().unwrap()).unwrap();
    let sent = report["series"].as_array().unwrap().iter().filter_map(|second| second["inputs"].as_u64()).sum();
    assert!(report["latency_ms"]["samples"].as_u64() > Some(sent), "{report}");
}

#[test]
fn hosts_and_parties_play_through_a_delay() {
    let server = Server::start(&[]);
    let flags = "--preset instant --clients 6 --duration 4s --mix host=2,party=3,watch --party-size 2";
    let (status, report) = load(&server, &format!("{flags} --delay 80ms --jitter 20ms --max-errors 0"));
    assert_eq!((status, &report["connected"]), (Some(0), &json!(6)), "{report}");
    assert!(report["histograms"]["latency_us"][0].as_u64() >= Some(120_000), "{report}");
    let results = server.ok("GET /v1/results", Value::Null)["results"].clone();
    let painted =
        |result: &&Value| result["preset"].is_null() && result["credits"].as_array().is_some_and(|it| it.len() == 4);
    assert_eq!(results.as_array().unwrap().iter().filter(painted).count(), 2, "{results}");
}

#[test]
fn a_search_finds_the_limit_and_names_it() {
    let server = Server::start(&["max_matches=1"]);
    let (status, report) =
        load(&server, "--find-capacity --clients 5 --duration 2s --ramp 0s --max-p99-ms 9000 --mix host");
    assert_eq!(
        (status, &report["capacity"], &report["limited_by"]["kind"]),
        (Some(0), &json!(1), &json!("limit")),
        "{report}"
    );
    assert!(report["limited_by"]["message"].as_str().unwrap().contains("max_matches"));
}

#[test]
fn a_search_repeats_a_run_that_was_only_too_slow() {
    let server = Server::start(&[]);
    let (_, report) = load(&server, "--find-capacity --clients 1 --duration 1s --max-p99-ms 0.001 --mix host");
    let tried: Vec<_> = report["probes"].as_array().unwrap().iter().map(|probe| &probe["clients"]).collect();
    assert_eq!((tried, &report["capacity"]), (vec![&json!(1); 2], &json!(0)), "{report}");
}

#[test]
fn runs_merge_by_their_histograms_and_make_a_page() {
    let server = Server::start(&[]);
    let (_, run) = load(&server, "--clients 1 --duration 1s --mix host");
    let with = |name: &str, latency: Value| {
        let mut run = run.clone();
        run["histograms"]["latency_us"] = latency;
        run["causes"] = json!({"<script>": 2});
        save(server.directory.path(), name, run.to_string());
    };
    with("fast.json", json!([1000, 995]));
    with("slow.json", json!([2000, 5]));
    let mut old = run.clone();
    old.as_object_mut().unwrap().retain(|key, _| !["histograms", "server", "started_at"].contains(&key.as_str()));
    save(server.directory.path(), "old.json", old.to_string());

    let (status, sum) = load(&server, "--merge fast.json slow.json --compare old.json --report page.html");
    assert_eq!((status, &sum["clients"], &sum["causes"]["<script>"]), (Some(0), &json!(2), &json!(4)), "{sum}");
    assert_eq!(sum["latency_ms"], json!({"samples": 1000, "p50": 1.0, "p90": 1.0, "p99": 1.0, "max": 2.0}));
    let page = std::fs::read_to_string(server.directory.path().join("page.html")).unwrap();
    assert!(
        page.contains("<td>Clients<td>2<td>1<td>+100%") && page.contains("Server: memory") && !page.contains("<script")
    );
    let (status, error) = load(&server, "--merge fast.json old.json");
    assert!(status == Some(2) && error.as_str().unwrap().contains("old.json: it has no histograms"), "{error}");
}
