"""The long runs, on a cluster of nodes."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from harness import (
    BINARY,
    SERVER_CORE,
    Figures,
    Process,
    Server,
    free_port,
    loading,
    memory_kib,
    report_of,
    running,
    wait_for_port,
)
from stores import storing

USUAL_MIX = ["--mix", "play=50,party=20,drop=10,watch=10,scores=5,slow=5"]
# The soak's load: for each preset, how many clients and with which flags.
MODES = {
    "classic": (100, ["--mix", "play=50,party=15,drop=10,host=10,watch=10,scores=5"]),
    "teams": (32, USUAL_MIX),
    "enclosure": (16, USUAL_MIX),
    "war": (40, USUAL_MIX),
    "trails": (10, ["--view", "96", "--msgpack"]),
    "arena": (10, ["--view", "64", "--msgpack"]),
}
# The modes that the last release lacks.
NEW_MODES = {name: (16, USUAL_MIX) for name in ("hill", "turf", "royale", "flags", "infection")}
NEW_MODES["duel"] = (16, ["--mix", "play=80,drop=20"])


class Node:
    """A node, which keeps its port through restarts. Its matches of these presets last 30 s."""

    def __init__(self, stack: contextlib.ExitStack, store_port: int | None, presets: list[str], binary: str) -> None:
        self.stack, self.port, folder = stack, free_port(), stack.enter_context(tempfile.TemporaryDirectory())
        for preset in presets:
            (Path(folder) / f"{preset}.toml").write_text(f'extends = "{preset}"\nmatch.duration_seconds = 30')
        self.flags = ["--listen", f"127.0.0.1:{self.port}", "--data-dir", folder, "--presets-dir", folder]
        if store_port:
            self.flags += ["--cluster", f"redis://127.0.0.1:{store_port}"]
            self.flags += ["--public-url", f"ws://127.0.0.1:{self.port}"]
        self.start(binary)

    def start(self, binary: str) -> None:
        self.server = Server(self.stack.enter_context(running(SERVER_CORE, [binary, "serve", *self.flags])), self.port)
        wait_for_port(self.port)


def as_guests(node: Node, clients: int) -> list[str]:
    """The flags that give each client a guest's identity, which a ranked mode needs."""
    file = Path(node.stack.enter_context(tempfile.TemporaryDirectory())) / "jwts"
    file.write_text("\n".join(json.loads(node.server.get("/v1/guests", {}))["jwt"] for _ in range(clients)))
    return ["--jwts", str(file)]


def outcome(loads: list[Process], server: Server) -> Figures:
    """What the clients saw, and whether every result that is stored has a replay that verifies."""
    reports, cursor = [report_of(load) for load in loads], ""
    ids: list[str] = []
    print(*(report["causes"] for report in reports), sep="\n")
    while (page := json.loads(server.get(f"/v1/results{cursor}")))["results"]:
        ids, cursor = ids + [result["id"] for result in page["results"]], f"?after={page['next']}"
    verify = [BINARY, "replay", "verify", "-"]
    replays = (server.fetch_as_admin(f"/v1/matches/{match}/replay") for match in ids)
    bad = sum(subprocess.run(verify, input=it, check=False, capture_output=True).returncode != 0 for it in replays)
    counts = {name: sum(report[name] for report in reports) for name in ("ends", "resumes", "errors", "desyncs")}
    left = len(json.loads(server.get("/v1/matches"))["matches"])
    return counts | {"results": len(ids), "twice": len(ids) - len(set(ids)), "bad replays": bad, "still live": left}


def memory() -> Figures:
    """Three minutes of the soak's load on this binary, and at the same time on the one that EARLIER_PAINTWAR names."""
    figures: Figures = {}
    with contextlib.ExitStack() as stack:
        nodes = {}
        for name, binary in (("now", BINARY), ("earlier", os.environ["EARLIER_PAINTWAR"])):
            _, port = stack.enter_context(storing())
            nodes[name] = Node(stack, port, list(MODES), binary)
            for preset, (clients, flags) in MODES.items():
                stack.enter_context(loading(nodes[name].port, clients // 2, 190, "--preset", preset, *flags))
        time.sleep(180)
        for name, node in nodes.items():
            figures[f"{name}: memory, KiB"] = memory_kib(node.server.process)
            figures[f"{name}: CPU, s"] = node.server.metrics()["cpu_seconds_total"]
    return figures


def soak() -> Figures:
    """Half an hour of every mode on two nodes. One is killed every two minutes, and the other's memory is watched."""
    figures: Figures = {}
    with storing() as (_, port), contextlib.ExitStack() as stack:
        kept, killed = nodes = [Node(stack, port, list(MODES | NEW_MODES), BINARY) for _ in range(2)]
        loads = []
        for preset, (clients, flags) in (MODES | NEW_MODES).items():
            for node in nodes:
                logins = as_guests(node, clients // 2) if preset == "duel" else []
                load = loading(node.port, clients // 2, 1810, "--preset", preset, *flags, *logins)
                loads.append(stack.enter_context(load))
        for minute in range(1, 31):
            time.sleep(60)
            if minute % 4 == 2:
                process = kept.server.process
                figures[f"minute {minute}: memory, KiB"] = memory_kib(process)
                figures[f"minute {minute}: matches"] = kept.server.metrics()["matches"]
                figures[f"minute {minute}: file handles"] = len(list(Path(f"/proc/{process.pid}/fd").iterdir()))
            if minute % 2:
                killed.server.process.kill()
                killed.server.process.wait()
                killed.start(BINARY)
        return figures | outcome(loads, kept.server)


def upgrade_directory() -> Figures:
    """A lone node under load is stopped on the binary that EARLIER_PAINTWAR names, and started on this one."""
    with contextlib.ExitStack() as stack:
        node = Node(stack, None, list(MODES), os.environ["EARLIER_PAINTWAR"])
        loads = [
            stack.enter_context(loading(node.port, clients, 90, "--preset", preset, *flags))
            for preset, (clients, flags) in MODES.items()
        ]
        time.sleep(50)
        node.server.process.send_signal(signal.SIGINT)
        if node.server.process.wait() != 0:
            raise RuntimeError("the node did not stop cleanly")
        node.start(BINARY)
        return {"recovered": node.server.metrics()["matches_recovered_total"]} | outcome(loads, node.server)


def upgrade() -> Figures:
    """Three nodes under load go from the binary that EARLIER_PAINTWAR names to this one, one at a time, and back."""
    earlier = os.environ["EARLIER_PAINTWAR"]
    with storing() as (_, port), contextlib.ExitStack() as stack:
        nodes = [Node(stack, port, ["classic"], earlier) for _ in range(3)]
        loads = [stack.enter_context(loading(node.port, 60, 130, "--mix", "play=8,drop,watch")) for node in nodes]
        for binary in (BINARY, earlier, BINARY):
            for node in nodes:
                time.sleep(12)
                node.server.process.terminate()
                if node.server.process.wait() != 0:
                    raise RuntimeError("a node did not stop cleanly")
                node.start(binary)
        return outcome(loads, nodes[0].server)
