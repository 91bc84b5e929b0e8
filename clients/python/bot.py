#!/usr/bin/env python3
"""A bot that paints the nearest bare floor, and uses each skill as soon as it is ready.

In a tournament:  paintwar tournament --bots easy,exec:clients/python/bot.py
On a server:      clients/python/bot.py ws://127.0.0.1:7878 [PRESET]     (it needs `pip install websockets`)
"""

import json
import sys
from collections import deque

from mirror import Message, Mirror, State

STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
BLOCKING = (State.DESTROYED, State.WALL, State.OBSTACLE)


def neighbours(mirror: Mirror, x: int, y: int) -> list[tuple[str, int, int]]:
    """The tiles that one can walk to from this one, each with its direction."""
    found = []
    for direction, (dx, dy) in STEPS.items():
        if 0 <= x + dx < mirror.width and 0 <= y + dy < mirror.height:
            if mirror.cells[(y + dy) * mirror.width + x + dx] % 8 not in BLOCKING:
                found.append((direction, x + dx, y + dy))
    return found


def worth(mirror: Mirror, x: int, y: int) -> int:
    """A bare tile is worth more for each side that touches our connected paint. Solid paint is hard to cut."""
    if mirror.cells[y * mirror.width + x] != State.NEUTRAL:
        return 0
    connected = mirror.team * 8 + State.CONNECTED
    return sum(mirror.cells[row * mirror.width + column] == connected for _, column, row in neighbours(mirror, x, y))


def choose_direction(mirror: Mirror) -> str:
    """The first step of the shortest way to a tile that is worth painting."""
    start = (mirror.me["x"], mirror.me["y"])
    queue = deque(sorted(neighbours(mirror, *start), key=lambda step: -worth(mirror, step[1], step[2])))
    seen = {start} | {(x, y) for _, x, y in queue}
    while queue:
        first_step, x, y = queue.popleft()
        if worth(mirror, x, y) > 0:
            return first_step
        for _, column, row in neighbours(mirror, x, y):
            if (column, row) not in seen:
                seen.add((column, row))
                queue.append((first_step, column, row))
    return "stop"


class Bot:
    mirror: Mirror
    # The tile on which it last chose a direction, and when.
    decided: tuple[int, int, int]

    def hear(self, message: Message) -> list[Message] | None:
        """Returns what to send after a whole tick, and otherwise None."""
        if message["type"] == "welcome":
            self.mirror, self.decided = Mirror(message), (-1, -1, 0)
        if message["type"] in ("snapshot", "tick"):
            self.mirror.apply(message)
        if message["type"] != "tick" or message.get("more"):
            return None
        return self.decide() if self.mirror.phase in ("playing", "overtime") else []

    def decide(self) -> list[Message]:
        mirror, (x, y, tick) = self.mirror, self.decided
        if (x, y) == (mirror.me["x"], mirror.me["y"]) and mirror.tick < tick + 5:
            return []
        self.decided = (mirror.me["x"], mirror.me["y"], mirror.tick)
        messages = [{"type": "move", "dir": choose_direction(mirror)}]
        for skill in mirror.welcome.get("skills", []):
            if skill["effect"] in ("hit", "paint") and mirror.ready_at.get(skill["name"], 0) <= mirror.tick:
                messages.append({"type": "cast", "skill": skill["name"]})
        return messages


def play_tournament() -> None:
    bot = Bot()
    for line in sys.stdin:
        answer = bot.hear(json.loads(line))
        if answer is not None:
            print(json.dumps(answer), flush=True)


def play_on_server(url: str, preset: str = "classic") -> None:
    from websockets.sync.client import connect

    bot = Bot()
    with connect(f"{url}/v1/ws") as socket:
        socket.send(json.dumps({"type": "join", "preset": preset, "name": "Python"}))
        for text in socket:
            message = json.loads(text)
            if message["type"] == "end":
                print(f"scored {bot.mirror.scores[bot.mirror.team]}")
                return
            if message["type"] == "error":
                print(message["message"], file=sys.stderr)
            for answer in bot.hear(message) or []:
                socket.send(json.dumps(answer))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        play_on_server(*sys.argv[1:3])
    else:
        play_tournament()
