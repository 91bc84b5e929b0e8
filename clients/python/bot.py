#!/usr/bin/env python3
"""A bot that paints the nearest bare floor, and uses a skill when that would paint more.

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


def is_bare(mirror: Mirror, x: int, y: int) -> bool:
    return 0 <= x < mirror.width and 0 <= y < mirror.height and mirror.cells[y * mirror.width + x] == State.NEUTRAL


def bare_sides(mirror: Mirror, x: int, y: int) -> int:
    return sum(is_bare(mirror, x + dx, y + dy) for dx, dy in STEPS.values())


def is_joined(mirror: Mirror, x: int, y: int, coming: tuple[int, int]) -> bool:
    """Whether paint here would touch our connected paint, or the tile that we are about to add to it."""
    for _, column, row in neighbours(mirror, x, y):
        if mirror.cells[row * mirror.width + column] == mirror.team * 8 + State.CONNECTED:
            return True
        if (column, row) == coming and is_bare(mirror, column, row) and is_joined(mirror, column, row, (-1, -1)):
            return True
    return False


def next_tile(mirror: Mirror) -> tuple[int, int]:
    """A player finishes the step that it has begun, so a new direction counts from the end of that step."""
    me = mirror.me
    dx, dy = STEPS[me["facing"]] if me["speed"] > 0 else (0, 0)
    return me["x"] + dx, me["y"] + dy


def choose_direction(mirror: Mirror) -> str:
    """The first step of the shortest way to bare floor that would score."""
    start = next_tile(mirror)
    # It paints nooks before open floor, or it would have to come back for them.
    queue = deque(sorted(neighbours(mirror, *start), key=lambda step: bare_sides(mirror, step[1], step[2])))
    seen = {start} | {(x, y) for _, x, y in queue}
    while queue:
        first_step, x, y = queue.popleft()
        if is_bare(mirror, x, y) and is_joined(mirror, x, y, start):
            return first_step
        for _, column, row in neighbours(mirror, x, y):
            if (column, row) not in seen:
                seen.add((column, row))
                queue.append((first_step, column, row))
    return "stop"


def gain(mirror: Mirror, x: int, y: int) -> int:
    """What hitting a tile is worth: it paints bare floor, breaks a crate, and wipes a rival's paint."""
    if not (0 <= x < mirror.width and 0 <= y < mirror.height):
        return 0
    team, state = divmod(mirror.cells[y * mirror.width + x], 8)
    return int(state in (State.NEUTRAL, State.OBSTACLE) or team not in (0, mirror.team))


def aim(mirror: Mirror, skill: Message) -> Message | None:
    """A cast of this skill, if it would gain at least half of its tiles."""
    x, y = mirror.me["x"], mirror.me["y"]
    dx, dy = STEPS[mirror.me["facing"]]
    reach = skill["reach"]
    if skill["effect"] == "dash" and is_bare(mirror, x + dx * reach, y + dy * reach):
        return {"type": "cast", "skill": skill["name"]}
    if skill["effect"] not in ("hit", "paint"):
        return None
    # A pattern is pairs of steps to the right and down, for a player who faces up.
    pairs = zip(skill["pattern"][::2], skill["pattern"][1::2], strict=True)
    pattern = [(-right * dy - down * dx, right * dx - down * dy) for right, down in pairs]
    targets = [(x + across * reach, y + down * reach) for across, down in STEPS.values()]
    tiles, column, row = max((sum(gain(mirror, i + a, j + b) for a, b in pattern), i, j) for i, j in targets)
    if 2 * tiles < len(pattern) or not (0 <= column < mirror.width and 0 <= row < mirror.height):
        return None
    return {"type": "cast", "skill": skill["name"], "x": column, "y": row}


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
        if (x, y) == next_tile(mirror) and mirror.tick < tick + 5:
            return []
        self.decided = (*next_tile(mirror), mirror.tick)
        messages = [{"type": "move", "dir": choose_direction(mirror)}]
        for skill in mirror.welcome.get("skills", []):
            if mirror.ready_at.get(skill["name"], 0) <= mirror.tick and (cast := aim(mirror, skill)):
                return [*messages, cast]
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
