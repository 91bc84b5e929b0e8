"""What scripts and outside bots cost."""

import json
import sys
import tempfile
import time
from pathlib import Path

from harness import BINARY, SERVER_CORE, Figures, loading, memory_kib, report_of, running, serving

RUNAWAY = "return { tick = function() while true do end end }"
IDLE_BOT = """
import sys
for line in sys.stdin:
    if line.startswith('{"type":"tick"') and '"more":true' not in line:
        print("[]", flush=True)
"""


def times_real_time(preset: str, bots: str) -> float:
    flags = ["--preset", preset, "--bots", bots, "--matches", 30, "--json"]
    with running(SERVER_CORE, [BINARY, "tournament", *flags]) as process:
        return float(json.loads(process.communicate()[0])["times_real_time"])


def scripts() -> Figures:
    """1,000 players in `hill` against the same in `classic`, and headless matches on one core."""
    cpu, memory = {}, {}
    for preset in ("classic", "hill"):
        with serving() as server, loading(server.port, 1000, 14, "--preset", preset) as load:
            cpu[preset] = server.window(5, 8)["cpu"]
            memory[preset] = memory_kib(server.process) / server.metrics()["matches"]
            report_of(load)
    with tempfile.TemporaryDirectory() as folder:
        (program := Path(folder) / "idle.py").write_text(IDLE_BOT)
        outside = times_real_time("classic", f"exec:{sys.executable} {program},hard,hard,hard")
    return {
        "hill over classic, CPU": cpu["hill"] / cpu["classic"],
        "a scripted match adds, KiB": memory["hill"] - memory["classic"],
        "hill, hard bots, times real time": times_real_time("hill", "hard"),
        "an outside bot, times real time": outside,
    }


def runaway() -> Figures:
    """200 players, alone and then beside ten new matches a second whose script never returns."""
    p99 = {}
    for name, rate in (("quiet", 0), ("beside runaways", 10)):
        with serving() as server, loading(server.port, 200, 12) as load:
            server.get("/v1/presets/runaway", {"toml": "extends = 'classic'", "script": RUNAWAY}, "PUT")
            for _ in range(11 * rate):
                match = json.loads(server.get("/v1/matches", {"preset": "runaway", "clock": "manual"}))["id"]
                server.get(f"/v1/matches/{match}/step", {})
                time.sleep(1 / rate)
            p99[name] = report_of(load)["latency_ms"]["p99"]
            if server.metrics()["script_failures_total"] != 11 * rate:
                raise RuntimeError("the scripts did not run away")
    return {f"{name}: p99, ms": value for name, value in p99.items()} | {"ratio": p99["beside runaways"] / p99["quiet"]}
