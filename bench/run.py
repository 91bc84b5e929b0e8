#!/usr/bin/env python3
"""Reproduces the figures in docs/performance.md: bench/run.py [--runs N] [NAME...]"""

import argparse
import functools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bystanders import bystanders
from clusters import memory, soak, upgrade, upgrade_directory
from harness import (
    BINARY,
    LOAD_CORE,
    ROOT,
    SERVER_CORE,
    Figures,
    Server,
    certificate,
    cpu_share,
    free_port,
    loading,
    memory_kib,
    quantile_ms,
    report_of,
    running,
    serving,
    steady,
    wait_for_port,
)
from scripts import runaway, scripts
from stores import shards, valkey

# Bots on this never run out of things to do, so every tick has a message.
ENDLESS = "match = { winning_score = 0, duration_seconds = 3600 }\nmovement.takes_enemy_paint = true"


@functools.cache
def bench_binary(name: str) -> str:
    command = ["cargo", "build", "--release", "--bench", name, "--message-format=json"]
    lines = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    built = (line for line in map(json.loads, lines) if line.get("executable"))
    return str(next(line["executable"] for line in built if line["target"]["name"] == name))


def engines() -> Figures:
    """The incremental engine against the reference."""
    with running(SERVER_CORE, [bench_binary("engines"), "--bench"]) as process:
        rows = [line.split() for line in process.communicate()[0].splitlines()[1:]]
    return {f"{row[0]}: {unit}": float(row[at]) for row in rows for at, unit in ((2, "µs"), (3, "times the reference"))}


def bots() -> Figures:
    """Headless matches on one core."""

    def play(preset: str, matches: int) -> dict[str, float]:
        flags = ["--preset", preset, "--bots", "hard", "--matches", matches, "--json"]
        with running(SERVER_CORE, [BINARY, "tournament", *flags]) as process:
            return dict(json.loads(process.communicate()[0]))

    return {
        "classic, times real time": play("classic", 50)["times_real_time"],
        "war, times real time": play("war", 50)["times_real_time"],
        "trails, 100 bots, µs a tick": (trails := play("trails", 1))["tick_mean_us"],
        "trails, p99 µs": trails["tick_p99_us"],
        "arena, 256 bots, µs a tick": play("arena", 1)["bots_us_per_tick"],
    }


def watchers() -> Figures:
    """1,000 watchers of one match, against a bare loop that writes frames of the same size."""
    bare_loop = bench_binary("bare_loop")
    with serving("--demo", classic=ENDLESS) as server:
        with loading(server.port, 1000, 9, "--mix", "watch", "--match", server.demo_match()) as load:
            window = server.window(2, 6)
            desyncs = report_of(load)["desyncs"]
    ours, size = window["cpu"] / window["frames_sent_total"], window["sent_bytes_total"] / window["frames_sent_total"]
    with running(SERVER_CORE, [bare_loop, "--serve", port := free_port(), round(size)]) as process:
        wait_for_port(port)
        with loading(port, 1000, 9, "--mix", "watch", "--match", "any") as load:
            bare = cpu_share(process, 2, 6) / steady(report_of(load), "frames", 2, 8)
    return {
        "frame, bytes": size,
        "ours, µs": ours * 1e6,
        "bare, µs": bare * 1e6,
        "ratio": ours / bare,
        "desyncs": desyncs,
    }


def players() -> Figures:
    """1,000 players in matches of four, against Colyseus. It needs Node.js 22."""
    folder = ROOT / "bench/colyseus"
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=folder, check=True)
    with serving() as server, loading(server.port, 1000, 11) as load:
        window = server.window(2, 8)
        report_of(load)
    with running(SERVER_CORE, ["node", folder / "server.js", port := free_port()], quiet=True) as process:
        wait_for_port(port)
        with running(LOAD_CORE, ["node", folder / "clients.js", port, 1000, 11]) as load:
            assert load.stdout and load.stdout.readline() == "connected\n"
            theirs = cpu_share(process, 2, 8)
            rates = json.loads(load.stdout.readline())
    return {
        "ours, % of a core": 100 * window["cpu"],
        "Colyseus, % of a core": 100 * theirs,
        "ratio": window["cpu"] / theirs,
        "ours, inputs a second": window["frames_received_total"],
        "Colyseus, inputs a second": rates["inputs"],
        "ours, messages a second": window["frames_sent_total"],
        "Colyseus, messages a second": rates["patches"],
    }


def relay(is_tls: bool = False) -> Figures:
    """1,000 players in matches of four, against a relay on Bun with no game. It needs `bun`."""
    with tempfile.TemporaryDirectory() as folder:
        pair = certificate(folder) if is_tls else []
        flags = [
            flag
            for key, path in zip(("certificate", "key"), pair, strict=False)
            for flag in ("--set", f"tls_{key}_file={path}")
        ]
        with serving(*flags, trusting=pair) as server, loading(server.port, 1000, 14, trusting=pair) as load:
            window = server.window(5, 8)
            report_of(load)
        size = window["sent_bytes_total"] / window["frames_sent_total"]
        with running(SERVER_CORE, ["bun", ROOT / "bench/relay.js", port := free_port(), round(size), *pair]) as process:
            wait_for_port(port)
            with loading(port, 1000, 14, trusting=pair) as load:
                cpu, report = cpu_share(process, 5, 8), report_of(load)
    if not 0.9 < steady(report, "inputs", 5, 13) / window["frames_received_total"] < 1.1:
        raise RuntimeError(f"the two servers did not get the same inputs: {report['causes']}")
    ours, theirs = window["cpu"] / window["frames_sent_total"], cpu / steady(report, "frames", 5, 13)
    return {
        "ours, µs a message": ours * 1e6,
        "Bun, µs a message": theirs * 1e6,
        "ratio": ours / theirs,
        "ours, messages a second": window["frames_sent_total"],
        "Bun, messages a second": steady(report, "frames", 5, 13),
        "ours, inputs a second": window["frames_received_total"],
        "Bun, inputs a second": steady(report, "inputs", 5, 13),
        "frame, bytes": size,
    }


def sends() -> Figures:
    """1,000 players who are sent every tick, and then two ticks at a time."""
    figures: Figures = {}
    for ticks in (1, 2):
        with serving(classic=f"match.ticks_per_send = {ticks}") as server, loading(server.port, 1000, 14) as load:
            figures[f"{ticks}: % of a core"] = 100 * server.window(5, 8)["cpu"]
            latency = report_of(load)["latency_ms"]
        figures |= {f"{ticks}: median latency, ms": latency["p50"], f"{ticks}: p99 latency, ms": latency["p99"]}
    return figures | {"ratio": figures["2: % of a core"] / figures["1: % of a core"]}


def instructions() -> Figures:
    """What callgrind counts in the server for each tick of a match of four. It needs `valgrind`."""
    with tempfile.TemporaryDirectory() as folder:
        profile, port = os.environ.get("CALLGRIND_FILE", f"{folder}/profile"), free_port()
        # A full node's matches push each other out of the caches. A small cache does that to the few that can run here.
        tool = ["valgrind", "--quiet", "--tool=callgrind", "--cache-sim=yes", "--LL=65536,8,64", "--instr-atstart=no"]
        command = [*tool, f"--callgrind-out-file={profile}", BINARY, "serve", "--listen", f"127.0.0.1:{port}"]
        with running(SERVER_CORE, [*command, "--data-dir", folder]) as process:
            wait_for_port(port)
            server = Server(process, port)
            with loading(port, 48, 35):
                time.sleep(10)
                before = server.metrics()["tick_seconds_count"]
                subprocess.run(["callgrind_control", "--instr=on", str(process.pid)], check=True, capture_output=True)
                time.sleep(20)
                subprocess.run(["callgrind_control", "--dump", str(process.pid)], check=True, capture_output=True)
                ticks = server.metrics()["tick_seconds_count"] - before
        lines = dict(line.split(": ", 1) for line in Path(f"{profile}.1").read_text().splitlines() if ": " in line)
    counts = dict(zip(lines["events"].split(), map(int, lines["totals"].split()), strict=True))
    return {
        "instructions a tick": counts["Ir"] / ticks,
        "cache misses for code a tick": counts["ILmr"] / ticks,
        "cache misses for data a tick": (counts["DLmr"] + counts["DLmw"]) / ticks,
    }


def tls() -> Figures:
    """The same over TLS. It needs `openssl` too."""
    return relay(is_tls=True)


def crowd() -> Figures:
    """2,000 players in 500 matches: lateness, the journal's cost, and recovery from kill -9."""
    with serving("--in-memory") as server, loading(server.port, 2000, 12) as load:
        without = server.window(3, 8)
    with tempfile.TemporaryDirectory() as data_dir:
        with serving(data_dir=data_dir) as server, loading(server.port, 2000, 30) as load:
            window = server.window(3, 8)
            report = report_of(load)
        # Just short of a checkpoint, so that recovery has the most to do.
        with serving(data_dir=data_dir) as server, loading(server.port, 2000, 60):
            time.sleep(29)
            live = server.metrics()["matches"]
            server.process.kill()
        began = time.monotonic()
        with serving(data_dir=data_dir) as server:
            while (recovered := server.metrics()["matches_recovered_total"]) < live and time.monotonic() < began + 60:
                time.sleep(0.02)
            recovery = time.monotonic() - began
    return {
        "p99 lateness, ms at most": quantile_ms(window, "tick_lateness_seconds", 0.99),
        "p99 input to acknowledgement, ms": report["latency_ms"]["p99"],
        "desyncs and errors": report["desyncs"] + report["errors"],
        "% of a core": 100 * window["cpu"],
        "journal adds, %": 100 * (window["cpu"] / without["cpu"] - 1),
        "matches recovered": recovered,
        "recovery, s": recovery,
    }


def scores() -> Figures:
    """10,000 watchers of the scores at 2 Hz."""
    with serving("--demo", classic=ENDLESS) as server:
        flags = ["--mix", "scores", "--score-rate", "2", "--ramp", "5s", "--match", server.demo_match()]
        before = memory_kib(server.process)
        with loading(server.port, 10_000, 12, *flags) as load:
            cpu = cpu_share(server.process, 7, 4)
            each = (memory_kib(server.process) - before) / 10_000
            return {"KiB each": each, "% of a core": 100 * cpu, "desyncs": report_of(load)["desyncs"]}


def arena() -> Figures:
    """500 players in one arena, with 64×64 viewports and MessagePack."""
    with serving() as server, loading(server.port, 500, 18, "--preset", "arena", "--view", "64", "--msgpack") as load:
        window, matches = server.window(7, 10), server.metrics()["matches"]
        report = report_of(load)
    return {
        "ticks a second": window["tick_seconds_count"] / matches,
        "KB a second each": window["sent_bytes_total"] / 500 / 1000,
        "% of a core": 100 * window["cpu"],
        "desyncs and errors": report["desyncs"] + report["errors"],
    }


def trails() -> Figures:
    """Ten players in the fifth minute of a round, with 96×96 viewports, the overview and MessagePack."""
    with serving() as server, loading(server.port, 10, 270, "--preset", "trails", "--view", "96", "--msgpack") as load:
        window = server.window(235, 30)
        report = report_of(load)
    return {"KB a second each": window["sent_bytes_total"] / 10 / 1000, "desyncs": report["desyncs"]}


def latency() -> Figures:
    """Prediction at a round trip of 150 ms. It needs Chromium, and `npm ci --prefix clients`."""
    command = ["node", "--experimental-websocket", str(ROOT / "clients/tests/latency.bench.js")]
    done = subprocess.run(command, env=os.environ | {"PAINTWAR": BINARY}, check=True, stdout=subprocess.PIPE, text=True)
    rows = (line.split("\t") for line in done.stdout.splitlines() if line.startswith("figure\t"))
    return {name: float(value) for _, name, value in rows}


def abuse() -> Figures:
    """Four healthy players, alone and then with 200 watchers that never read and 50 that flood their match."""
    figures: Figures = {}
    for name, bad_clients in (("quiet", 0), ("abused", 250)):
        with serving(classic=ENDLESS) as server:
            match = json.loads(server.get("/v1/matches", {"preset": "classic"}))["id"]
            mix = ["--mix", f"play=4,stall={bad_clients * 4 // 5},flood={bad_clients // 5}", "--match", match]
            with loading(server.port, 4 + bad_clients, 39, *mix, "--input-rate", "20") as load:
                # By then the stalled watchers' queues have filled once, and at 40 s they are closed.
                time.sleep(22)
                before = memory_kib(server.process)
                time.sleep(16)
                figures[f"{name}: memory growth in 16 s, KiB"] = memory_kib(server.process) - before
                figures[f"{name}: p99, ms"] = report_of(load)["latency_ms"]["p99"]
    return figures | {"ratio": figures["abused: p99, ms"] / figures["quiet: p99, ms"]}


def heavy() -> Figures:
    """200 players, alone and then beside a 4096×4096 match that is painted and erased as fast as it can be."""
    figures: Figures = {}
    whole = {"x": 0, "y": 0, "w": 4096, "h": 4096}
    with serving() as server, loading(server.port, 200, 12):
        figures["alone: p99 lateness, ms at most"] = quantile_ms(server.window(1, 3), "tick_lateness_seconds", 0.99)
        board = {"width": 4096, "height": 4096, "bases": [{"team": 1, "x": 0, "y": 0}]}
        match = json.loads(server.get("/v1/matches", {"board": board, "clock": "manual"}))["id"]
        before, began, steps = server.metrics(), time.monotonic(), 0
        while time.monotonic() < began + 4:
            edit = {"op": "erase"} if steps % 2 else {"op": "paint", "team": 1}
            server.get(f"/v1/matches/{match}/step", {"edits": [edit | whole]})
            steps += 1
        grown = {name: value - before[name] for name, value in server.metrics().items()}
    figures["beside it: p99 lateness, ms at most"] = quantile_ms(grown, "tick_lateness_seconds", 0.99)
    return figures | {"a heavy step, ms": 4000 / steps}


USUAL: list[Callable[[], Figures]] = [
    engines,
    bots,
    watchers,
    players,
    relay,
    sends,
    tls,
    crowd,
    scores,
    arena,
    trails,
    latency,
    abuse,
    heavy,
    bystanders,
    scripts,
    runaway,
]
# These take minutes, so each runs once, and only when it is named.
LONG: list[Callable[[], Figures]] = [valkey, shards, instructions, memory, soak, upgrade, upgrade_directory]


def main() -> None:
    known = {benchmark.__name__: benchmark for benchmark in USUAL + LONG}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="how many runs each median is of")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - known.keys():
        parser.error(f"there is no benchmark {unknown.pop()}")
    if "PAINTWAR" not in os.environ:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    for benchmark in [known[name] for name in arguments.names] or USUAL:
        print(f"\n{benchmark.__name__}: {benchmark.__doc__}", flush=True)
        runs = [benchmark() for _ in range(1 if benchmark in LONG else arguments.runs)]
        for name in runs[0]:
            values = [run[name] for run in runs]
            print(f"  {name:48} {statistics.median(values):10.2f}   {min(values):.2f} to {max(values):.2f}", flush=True)


if __name__ == "__main__":
    main()
