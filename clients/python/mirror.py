"""What a player knows of a match, built from the server's messages. docs/protocol.md describes them."""

from enum import IntEnum
from typing import Any

Message = dict[str, Any]


class State(IntEnum):
    """A cell is team * 8 + state."""

    NEUTRAL = 0
    CONNECTED = 1
    ISOLATED = 2
    LOOSE = 3
    ENCLOSED = 4
    DESTROYED = 5
    WALL = 6
    OBSTACLE = 7


class Mirror:
    def __init__(self, welcome: Message) -> None:
        self.welcome = welcome
        self.width: int = welcome["width"]
        self.height: int = welcome["height"]
        self.team: int = welcome["team"]
        self.tick = 0
        self.phase = "lobby"
        # Row by row.
        self.cells = [0] * (self.width * self.height)
        self.scores: dict[int, int] = {}
        self.players: dict[int, Message] = {}
        self.displays: dict[str, Message] = {}
        # The first tick in which this player can use each skill again.
        self.ready_at: dict[str, int] = {}

    @property
    def me(self) -> Message:
        return self.players[self.welcome["player"]]

    def apply(self, update: Message) -> None:
        """Takes in a snapshot or a tick, or one part of one."""
        if update["type"] == "snapshot" and "part" not in update:
            self.cells = [0] * len(self.cells)
            self.scores, self.players, self.displays, self.ready_at = {}, {}, {}, {}
        self.tick = update["tick"]
        self.phase = update.get("phase", self.phase)
        runs = update.get("tiles", [])
        for at in range(0, len(runs), 3):
            start, length, cell = runs[at : at + 3]
            self.cells[start : start + length] = [cell] * length
        for entry in update.get("scores", []):
            self.scores[entry["team"]] = entry["score"]
        for player in update.get("players", []):
            self.players[player["id"]] = player
        for player_id in update.get("left", []):
            self.players.pop(player_id, None)
        for display_id in update.get("hidden", []):
            self.displays.pop(display_id, None)
        for display in update.get("displays", []):
            self.displays[display["id"]] = display
        for cast in update.get("casts", []) + update.get("cooldowns", []):
            if cast["player"] == self.welcome["player"]:
                self.ready_at[cast["skill"]] = cast["ready_at"]
