"""Runs a server on one core and its load on another, and reads what they used. Linux only."""

import contextlib
import json
import os
import socket
import ssl
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("PAINTWAR", str(ROOT / "target/release/paintwar"))
ADMIN_TOKEN = "benchmark-admin-token"
SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[0], sorted(os.sched_getaffinity(0))[-1]

Figures = dict[str, float]
Process = subprocess.Popen[str]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(core: int, command: Sequence[object], quiet: bool = False, **variables: str) -> Iterator[Process]:
    argv = ["taskset", "-c", str(core), *map(str, command)]
    environment = os.environ | {"PAINTWAR_ADMIN_TOKEN": ADMIN_TOKEN, "PAINTWAR_LOG_LEVEL": "error"} | variables
    output = subprocess.DEVNULL if quiet else subprocess.PIPE
    with subprocess.Popen(argv, stdout=output, text=True, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def certificate(folder: str) -> list[str]:
    """The paths of a new certificate for this machine, and of its key."""
    paths = [f"{folder}/cert.pem", f"{folder}/key.pem"]
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench".split()
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]
    subprocess.run([*command, *extensions, "-out", paths[0], "-keyout", paths[1]], check=True, capture_output=True)
    return paths


def wait_for_port(port: int) -> None:
    for _ in range(3000):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.01)
    raise TimeoutError(f"nothing listens on port {port}")


def cpu_seconds(process: Process) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_kib(process: Process) -> int:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 1024


def cpu_share(process: Process, after: float, seconds: float) -> float:
    """The share of a core that a process uses over a window."""
    time.sleep(after)
    began, used = time.monotonic(), cpu_seconds(process)
    time.sleep(seconds)
    return (cpu_seconds(process) - used) / (time.monotonic() - began)


class Server:
    def __init__(self, process: Process, port: int, trusting: Sequence[str] = ()) -> None:
        self.process, self.port = process, port
        self.url = f"http{'s' if trusting else ''}://127.0.0.1:{port}"
        secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=next(iter(trusting), None)))
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), secure)

    def get(self, path: str, body: object = None, method: str | None = None) -> str:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        with self.opener.open(urllib.request.Request(self.url + path, data, headers, method=method)) as answer:
            return str(answer.read().decode())

    def fetch_as_admin(self, path: str) -> bytes:
        return self.fetch(path, {"Authorization": f"Bearer {ADMIN_TOKEN}"})

    def fetch(self, path: str, headers: dict[str, str]) -> bytes:
        with self.opener.open(urllib.request.Request(self.url + path, None, headers)) as answer:
            return bytes(answer.read())

    def wait_for_end(self, match: str) -> None:
        while json.loads(self.get(f"/v1/matches/{match}"))["phase"] != "finished":
            time.sleep(0.1)

    def metrics(self) -> dict[str, float]:
        lines = (line.rsplit(" ", 1) for line in self.get("/metrics").splitlines() if not line.startswith("#"))
        return {name.removeprefix("paintwar_"): float(value) for name, value in lines}

    def window(self, after: float, seconds: float) -> dict[str, float]:
        """How much each metric grew a second over a window, and the share of a core as `cpu`."""
        time.sleep(after)
        began, before = time.monotonic(), self.metrics()
        cpu = cpu_share(self.process, 0, seconds)
        now, elapsed = self.metrics(), time.monotonic() - began
        return {name: (value - before[name]) / elapsed for name, value in now.items()} | {"cpu": cpu}

    def demo_match(self) -> str:
        while not (matches := json.loads(self.get("/v1/matches"))["matches"]):
            time.sleep(0.05)
        return str(matches[0]["id"])


@contextlib.contextmanager
def serving(
    *flags: str, classic: str = "", data_dir: str = "", trusting: Sequence[str] = (), binary: str = BINARY
) -> Iterator[Server]:
    """`classic` is TOML that changes that preset."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "classic.toml").write_text(f'extends = "classic"\n{classic}')
        port = free_port()
        places = ["--listen", f"127.0.0.1:{port}", "--data-dir", data_dir or scratch, "--presets-dir", scratch]
        with running(SERVER_CORE, [binary, "serve", *places, *(flag.format(port=port) for flag in flags)]) as process:
            wait_for_port(port)
            yield Server(process, port, trusting)


def loading(
    port: int, clients: int, seconds: int, *flags: str, trusting: Sequence[str] = ()
) -> contextlib.AbstractContextManager[Process]:
    target = [
        "--url",
        f"ws{'s' if trusting else ''}://127.0.0.1:{port}",
        "--clients",
        clients,
        "--duration",
        f"{seconds}s",
    ]
    variables = {"SSL_CERT_FILE": trusting[0], "SSL_CERT_DIR": ""} if trusting else {}
    return running(LOAD_CORE, [BINARY, "load", *target, "--json", *flags], False, **variables)


def report_of(load: Process) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(load.communicate()[0])
    if report["connected"] != report["clients"]:
        raise RuntimeError(f"only {report['connected']} of {report['clients']} connected: {report['causes']}")
    return report


def steady(report: dict[str, Any], field: str, first: int, last: int) -> float:
    """A field's mean over these seconds of a run."""
    return float(sum(second[field] for second in report["series"][first:last]) / (last - first))


def quantile_ms(window: dict[str, float], histogram: str, share: float) -> float:
    """The upper bound of the bucket that holds a quantile."""
    prefix = f'{histogram}_bucket{{le="'
    buckets = ((float(name[len(prefix) : -2]), count) for name, count in window.items() if name.startswith(prefix))
    return 1000 * min(bound for bound, count in buckets if count >= share * window[f"{histogram}_count"])
