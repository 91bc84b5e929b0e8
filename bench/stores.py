"""What matches cost a Valkey, with and without a bucket, and how evenly they load a Valkey Cluster."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator

from harness import (
    BINARY,
    LOAD_CORE,
    Figures,
    Process,
    Server,
    free_port,
    loading,
    report_of,
    running,
    serving,
    wait_for_port,
)

PROGRAM, CLI = (shutil.which(f"valkey-{tool}") or f"redis-{tool}" for tool in ("server", "cli"))
PLAYERS = 1000
# About how long a `classic` match lasts, with its lobby.
MATCH_SECONDS = 100
DELETE_EXPIRING_KEYS = """
for _, key in ipairs(redis.call('KEYS', '*')) do
  if redis.call('TTL', key) > 0 then redis.call('DEL', key) end
end
"""


@contextlib.contextmanager
def storing(*flags: object) -> Iterator[tuple[Process, int]]:
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        usual = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--appendonly", "yes", "--dir", folder]
        # Its histograms take 24 KB for each kind of command that it has seen, which would count as the matches' memory.
        usual += ["--latency-tracking", "no"]
        with running(LOAD_CORE, [PROGRAM, *usual, *flags], quiet=True) as store:
            wait_for_port(port)
            yield store, port


@contextlib.contextmanager
def bucket() -> Iterator[list[str]]:
    """Runs SeaweedFS, and gives the flags that lead a server to it."""
    ports = {part: free_port() for part in ("master", "volume", "filer", "s3")}
    flags = [f"-{part}.port={port}" for part, port in ports.items()]
    flags += [f"-{part}.port.grpc={free_port()}" for part in ports]
    flags += ["-ip=127.0.0.1", "-s3", "-s3.port.iceberg=0", "-master.telemetry=false"]
    flags += ["-master.peers=none", "-master.volumeSizeLimitMB=64"]
    keys = {"AWS_ACCESS_KEY_ID": "bench", "AWS_SECRET_ACCESS_KEY": "bench-secret"}
    with tempfile.TemporaryDirectory() as folder:
        command = ["weed", f"-logdir={folder}", "-alsologtostderr=false", "server", f"-dir={folder}", *flags]
        with running(LOAD_CORE, command, True, **keys):
            wait_for_port(ports["s3"])
            make = urllib.request.Request(f"http://127.0.0.1:{ports['filer']}/buckets/bench/", method="POST")
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(make).close()
            settings = [f"url=http://127.0.0.1:{ports['s3']}/bench", "after_seconds=0"]
            settings += ["access_key=bench", "secret_key=bench-secret"]
            yield [f"--set=archive_{setting}" for setting in settings]


def ask(port: int, *words: object) -> str:
    return subprocess.run([CLI, "-p", str(port), *map(str, words)], capture_output=True, text=True, check=True).stdout


def counters(port: int) -> Figures:
    fields = dict(line.split(":", 1) for line in ask(port, "info", "everything").splitlines() if ":" in line)
    return {
        "CPU": float(fields["used_cpu_sys"]) + float(fields["used_cpu_user"]),
        "scripts": float(fields["cmdstat_evalsha"].split(",")[0].removeprefix("calls=")),
        "bytes": float(fields["total_net_input_bytes"]),
        "memory": float(fields["used_memory"]) - float(fields["mem_clients_normal"]) - float(fields["mem_aof_buffer"]),
    }


def growth(ports: list[int], after: float, seconds: float) -> list[Figures]:
    """How much each Valkey's counters grow a second over a window."""
    time.sleep(after)
    before = [counters(port) for port in ports]
    time.sleep(seconds)
    now = [counters(port) for port in ports]
    return [{name: (b[name] - a[name]) / seconds for name in a} for a, b in zip(before, now, strict=True)]


def node_on(port: int, *flags: str, binary: str = BINARY) -> contextlib.AbstractContextManager[Server]:
    return serving(
        "--cluster", f"redis://127.0.0.1:{port}", "--public-url", "ws://127.0.0.1:{port}", *flags, binary=binary
    )


def valkey() -> Figures:
    """1,000 players in `classic` on the binary that EARLIER_PAINTWAR names, and then on this. It needs `weed`."""
    figures: Figures = {}
    for name, binary in (("earlier", os.environ["EARLIER_PAINTWAR"]), ("now", BINARY)):
        with storing() as (_, port):
            with node_on(port, binary=binary) as server:
                with loading(server.port, PLAYERS, MATCH_SECONDS) as load:
                    [rates] = growth([port], 10, 60)
                    report_of(load)
                for match in json.loads(server.get("/v1/matches"))["matches"]:
                    server.wait_for_end(match["id"])
                time.sleep(10)
                matches = server.metrics()["matches_finished_total"]
            memory = {"a finished match": counters(port)["memory"]}
            if binary == BINARY:
                with bucket() as flags, node_on(port, *flags) as server:
                    while server.metrics()["matches_archived_total"] < matches:
                        time.sleep(1)
                memory["an archived match"] = counters(port)["memory"]
                ask(port, "eval", DELETE_EXPIRING_KEYS, 0)
                memory["that, once its seats have expired"] = counters(port)["memory"]
            # What is left after this is Valkey's own.
            ask(port, "flushall")
            for what, used in memory.items():
                figures[f"{name}: KB for {what}"] = (used - counters(port)["memory"]) / matches / 1000
            figures[f"{name}: Valkey's CPU for a live match, µs a second"] = rates["CPU"] * 1e6 / (PLAYERS / 4)
            figures[f"{name}: scripts a second for a live match"] = rates["scripts"] / (PLAYERS / 4)
            figures[f"{name}: bytes a second for a live match"] = rates["bytes"] / (PLAYERS / 4)
    cpu = "Valkey's CPU for a live match, µs a second"
    return figures | {"CPU, now over earlier": figures[f"now: {cpu}"] / figures[f"earlier: {cpu}"]}


def shards() -> Figures:
    """1,000 players in `classic`, on two nodes and a Valkey Cluster of three primaries."""
    with contextlib.ExitStack() as stack:
        ports = [
            stack.enter_context(storing("--cluster-enabled", "yes", "--cluster-port", free_port()))[1] for _ in range(3)
        ]
        ask(ports[0], "--cluster", "create", *(f"127.0.0.1:{port}" for port in ports), "--cluster-yes")
        while any("cluster_state:ok" not in ask(port, "cluster", "info") for port in ports):
            time.sleep(0.2)
        nodes = [stack.enter_context(node_on(ports[0])) for _ in range(2)]
        loads = [stack.enter_context(loading(node.port, PLAYERS // 2, 45)) for node in nodes]
        cpu = [rates["CPU"] for rates in growth(ports, 10, 30)]
        desyncs = sum(report_of(load)["desyncs"] for load in loads)
    return {
        "the busiest primary, % of all their CPU": 100 * max(cpu) / sum(cpu),
        "their CPU for a live match, µs a second": sum(cpu) * 1e6 / (PLAYERS / 4),
        "desyncs": desyncs,
    }
