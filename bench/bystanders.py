"""Four players beside each kind of abuse. The abuser is one address behind a proxy, and stops with the players."""

import contextlib
import functools
import json
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from harness import ADMIN_TOKEN, Server, loading, report_of, serving
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

SECONDS = 6
ENDLESS = "match = { winning_score = 0, duration_seconds = 3600, lobby_seconds = 0 }"
FLAGS = ("--set", "trusted_proxies=127.0.0.1")
CORNER = {"x": 0, "y": 0}
SIDE = 4096
# Two thousand bots, each with mines that reach as far as they may.
HEAVY_RULES = """
extends = "war"
match = { players_per_team = 125, winning_score = 0 }
map = { width = 240, height = 240, teams = 16, base_size = 10 }
mines = { fuse_seconds = 0.6, warning_seconds = 0.1, at_once = [1], arms = [15], diagonals = [15] }
"""


class Abuser:
    """Each method is one round of one kind. Its address is only text in a header."""

    def __init__(self, server: Server, live: str, finished: str, crowded: str, number: int) -> None:
        self.server, self.live, self.finished, self.crowded = server, live, finished, crowded
        self.headers = {"X-Forwarded-For": f"198.51.100.{number}"}
        self.held = contextlib.ExitStack()
        self.end = time.monotonic() + SECONDS

    def socket(self, **first: object) -> ClientConnection:
        url = f"ws://127.0.0.1:{self.server.port}/v1/ws"
        link = connect(url, additional_headers=self.headers, proxy=None, close_timeout=0.01, max_queue=None)
        self.held.enter_context(link).send(json.dumps(first))
        if json.loads(link.recv(SECONDS))["type"] != "welcome":
            link.close()
        return link

    def private_arenas(self) -> None:
        self.socket(type="join", preset="arena", private=True, view=CORNER).send('{"type": "start"}')

    def heavy_rules(self) -> None:
        self.socket(type="join", preset="heavy", private=True, view=CORNER).send('{"type": "start"}')

    def large_results(self) -> None:
        self.server.fetch(f"/v1/matches/{self.crowded}", self.headers)

    def dropped_joins(self) -> None:
        self.socket(type="join", preset="arena", view=CORNER).close()
        self.socket(type="join", preset="arena", view=CORNER, team=999)

    def junk_tokens(self) -> None:
        self.server.fetch("/v1/matches/0000000000000000", self.headers | {"Authorization": "Bearer 0000000000000000.x"})

    def downloads(self) -> None:
        self.server.fetch(f"/v1/matches/{self.finished}/replay", self.headers)

    def seeks(self) -> None:
        link = self.socket(type="watch", match=self.finished, view=CORNER)
        while time.monotonic() < self.end:
            for tick in (350, 190):
                link.send(json.dumps({"type": "playback", "speed": 0, "tick": tick}))
                time.sleep(0.02)

    def snapshots(self) -> None:
        link = self.socket(type="watch", match=self.live)
        while time.monotonic() < self.end:
            link.send('{"type": "sync"}')
            time.sleep(0.02)

    def repeat(self, kind: Callable[["Abuser"], None]) -> None:
        while time.monotonic() < self.end:
            with contextlib.suppress(OSError, WebSocketException):
                kind(self)
            time.sleep(0.01)


def create(server: Server, **body: object) -> str:
    return str(json.loads(server.get("/v1/matches", body))["id"])


def upload(server: Server, name: str, toml: str) -> None:
    url, body = f"http://127.0.0.1:{server.port}/v1/presets/{name}", json.dumps({"toml": toml}).encode()
    request = urllib.request.Request(url, body, {"Authorization": f"Bearer {ADMIN_TOKEN}"}, method="PUT")
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


def crowded_result(server: Server) -> str:
    """A finished round of trails that 2,000 people have passed through."""
    match = create(server, preset="trails", lobby_seconds=0)

    def visit(_: int) -> None:
        with connect(f"ws://127.0.0.1:{server.port}/v1/ws", proxy=None, max_queue=None) as link:
            link.send(json.dumps({"type": "join", "match": match, "view": CORNER, "name": "N" * 32}))
            link.recv(SECONDS)
            time.sleep(0.1)
            link.send('{"type": "leave"}')

    with connect(f"ws://127.0.0.1:{server.port}/v1/ws", proxy=None, max_queue=None) as last:
        last.send(json.dumps({"type": "join", "match": match, "view": CORNER}))
        with ThreadPoolExecutor(40) as pool:
            list(pool.map(visit, range(2000)))
        last.send('{"type": "leave"}')
    server.wait_for_end(match)
    return match


def many_bans(server: Server) -> None:
    end = time.monotonic() + SECONDS
    for number in range(10_000):
        if time.monotonic() < end:
            server.get("/v1/bans", {"subject": f"pest {number}", "seconds": 600})


def p99_beside(server: Server, work: Callable[[], None], threads: int) -> float:
    match = create(server, preset="classic", lobby_seconds=60)
    workers = [threading.Thread(target=work) for _ in range(threads)]
    with loading(server.port, 4, SECONDS, "--match", match, "--input-rate", "30") as load:
        for worker in workers:
            worker.start()
        p99 = float(report_of(load)["latency_ms"]["p99"])
    for worker in workers:
        worker.join()
    return p99


@contextlib.contextmanager
def watching(server: Server, match: str) -> Iterator[ClientConnection]:
    with connect(f"ws://127.0.0.1:{server.port}/v1/ws", proxy=None, max_queue=None) as link:
        link.send(json.dumps({"type": "watch", "match": match}))
        yield link


def heavy_match(server: Server) -> Callable[[], None]:
    """Lays stripes of one tile, cuts them all off, and returns what brings the match to its next checkpoint."""
    bases = [{"team": 1, "x": 0, "y": 0, "w": SIDE}, {"team": 2, "x": 0, "y": SIDE - 1, "w": SIDE}]
    board = {"width": SIDE, "height": SIDE, "grace_ticks": 100_000, "bases": bases}
    step = f"/v1/matches/{create(server, board=board, clock='manual')}/step"
    stripes = [{"op": "paint", "team": 1 + x % 2, "x": x, "y": 1, "h": SIDE - 2} for x in range(SIDE)]
    cuts = [{"op": "erase", "x": 0, "y": y, "w": SIDE} for y in (1, SIDE - 2)]

    def run() -> None:
        for edits in [stripes, cuts, *[[]] * 598]:
            server.get(step, {"edits": edits})

    return run


def rewind_seconds() -> float:
    with tempfile.TemporaryDirectory() as data_dir:
        with serving(classic=ENDLESS, data_dir=data_dir) as server:
            match, ticks = create(server, preset="classic"), [0]
            with loading(server.port, 4, 120, "--match", match), watching(server, match) as link:
                heavy_match(server)()
                time.sleep(0.1)
                server.process.kill()
                with contextlib.suppress(WebSocketException):
                    ticks.extend(json.loads(message).get("tick", 0) for message in link)
        with serving(classic=ENDLESS, data_dir=data_dir) as server, watching(server, match) as link:
            return float(max(ticks) - json.loads(link.recv())["epoch_tick"]) / 20


def bystanders() -> dict[str, float]:
    """Four players' p99 under each abuse, over a quiet server's, and their loss in a kill beside a checkpoint."""
    kinds = [Abuser.junk_tokens, Abuser.downloads, Abuser.seeks, Abuser.snapshots]
    kinds += [Abuser.large_results, Abuser.dropped_joins, Abuser.private_arenas, Abuser.heavy_rules]
    with serving(*FLAGS, classic=ENDLESS) as server:
        quiet = p99_beside(server, lambda: None, 0)
        finished, live = create(server, preset="arena"), create(server, preset="arena")
        with loading(server.port, 50, 20, "--match", finished, "--view", "64") as load:
            report_of(load)
        server.wait_for_end(finished)
        crowded = crowded_result(server)
        upload(server, "heavy", HEAVY_RULES)
        figures = {"quiet: p99, ms": quiet}
        figures["many_bans"] = p99_beside(server, functools.partial(many_bans, server), 1) / quiet
        for number, kind in enumerate(kinds, 1):
            abuser = Abuser(server, live, finished, crowded, number)
            with abuser.held:
                figures[kind.__name__] = p99_beside(server, functools.partial(abuser.repeat, kind), 8) / quiet
    with serving(classic=ENDLESS) as server:
        figures["heavy_checkpoint"] = p99_beside(server, heavy_match(server), 1) / quiet
    return figures | {"rewind by a kill, s": rewind_seconds()}
