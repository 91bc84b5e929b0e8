"""Writes a starting corpus for each target, from the project's own samples and a few tiny matches."""

import base64
import gzip
import json
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TINY = """extends = "teams"
match = { players_per_team = 1, duration_seconds = 8, winning_score = 0 }
territory = { enclosure = "capture", grace_seconds = 0.5 }
map = { width = 12, height = 6, base_size = 1, obstacles = 4, walls = 2, open_centre = 0 }
"""
PRESETS = {
    "plain": TINY,
    "packed": TINY.replace("enclosure =", 'scoring = "painted", enclosure ='),
    "war": """extends = "war"
match = { duration_seconds = 30, winning_score = 0 }
map = { width = 20, height = 12, teams = 2, base_size = 1, obstacles = 40, walls = 4, open_centre = 0 }
items.hidden = 20
events = { wave.seconds_left = 27, meteors.seconds_left = 20 }
""",
    "trails": """extends = "trails"
match.duration_seconds = 15
map = { width = 24, height = 24, teams = 3 }
trails.home_size = 3
""",
}
MESSAGES = [
    {"type": "join", "preset": "classic", "name": "Ada", "team": 1, "view": {"x": 1, "y": 2, "w": 3, "h": 4}},
    {"type": "watch", "match": "m", "feed": "scores", "rate": 2},
    {"type": "move", "dir": "up", "seq": 1.0},
    {"type": "cast", "skill": "cross", "x": 1, "y": 2},
    {"type": "edit", "edits": [{"op": "paint", "team": 1, "x": 0, "y": 0, "w": 2}]},
    {"type": "edit", "seq": 2, "more": True, "edits": [{"op": "block", "x": -1, "y": 0, "x2": 3, "y2": 1, "r": 2}]},
    {"type": "say", "data": "hello", "to": "team", "team": 1},
    {"type": "finish", "winner": 1, "data": "won"},
    {"type": "join", "preset": "teams", "party": "secret", "party_size": 2},
    {"type": "steer", "x": 0.6, "y": -0.8, "seq": 3, "tick": 9},
    {"type": "choose", "weapon": "lance"},
    {"type": "use", "slot": 0, "seq": 4},
    {"type": "overview", "off": True},
    {"type": "playback", "speed": 4, "tick": 600},
]


def add(target: str, *samples: bytes | str) -> None:
    folder = ROOT / "fuzz" / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for sample in samples:
        content = sample.encode() if isinstance(sample, str) else sample
        (folder / f"seed-{zlib.crc32(content)}").write_bytes(content)


def tiled(**layer: object) -> str:
    base = {"name": "base 2", "x": 0, "y": 0, "width": 8, "height": 8, "properties": [{"name": "team", "value": 1}]}
    layers = [{"type": "tilelayer", "name": "walls", **layer}, {"type": "objectgroup", "objects": [base]}]
    size = {"width": 2, "height": 2, "tilewidth": 8, "tileheight": 8}
    return json.dumps({**size, "layers": [{"type": "group", "layers": layers}]})


add("message", *map(json.dumps, MESSAGES), b"\x82\xa4type\xa4move\xa3dir\xa2up")
for scenario in (json.loads(path.read_text()) for path in (ROOT / "config/scenarios").iterdir()):
    wider = scenario | {"width": 70, "height": 9, "enclosure": "capture", "scoring": "painted"}
    add("scenario", json.dumps(scenario), json.dumps(wider))
add("go_board", "X.O\n.XO\n", "  A B\n2 x . 2\n1 . o 1\n", "[[0,1],[2,0]]", '["XO",".."]', "+--+\n|X.|\n+--+")
add("go_board", "(;SZ[3:2]KM[.5]AB[aa:ab];W[ba](;W[bb])(;B[]))", "$$W t\n$$ ---\n$$ | 1 X |\n$$ ---")
add("go_board", "Title\n```\n1.0,-1\n0,0\n```", "MoveNum: 1\n  A B\n2 X1.\n1 (O).")
add("map", "0,1;\n-1,2", "###\n# 1\n#")
add(
    "map",
    """<map width="2" height="1" tilewidth="8" tileheight="8" infinite="1"><tileset firstgid="1" source="t"/>
<group offsetx="8"><layer name="walls"><data encoding="csv"><chunk width="2" height="1">1,0</chunk></data></layer>
</group><objectgroup name="walls"><object name="Red Base" rotation="9"><polygon points="0,0 9,0 9,9"/></object>
<object gid="1"/><object template="t" width="9"><ellipse/></object></objectgroup></map>\f<tileset><tile id="0">
<properties><property name="collides" value="1"/></properties></tile></tileset>""",
)
packed = base64.b64encode(zlib.compress(bytes(12) + b"\1\0\0\x80")).decode()
add("map", "1.#\n+.2\n", "type octile\nheight 2\nwidth 4\nmap\n..@.\n....\n", TINY.split("\n", 1)[1])
add("map", tiled(data=[0, 1, 0, 0]), tiled(data=packed, compression="zlib"))
add("map", *(path.read_text() for path in (ROOT / "config/presets").glob("*.toml")), *PRESETS.values())
add("script", *(path.read_text() for path in (ROOT / "config/presets").glob("*.luau")))
with tempfile.TemporaryDirectory() as scratch:
    for name, text in PRESETS.items():
        (preset := Path(scratch) / f"{name}.toml").write_text(text)
        flags = ["--preset", str(preset), "--matches", "3", "--replays", f"{scratch}/{name}"]
        subprocess.run([sys.argv[1], "tournament", *flags], check=True)
    replays = [*Path(scratch).glob("*/*.replay"), ROOT / "tests/fixtures/0.1.1/hosted.replay"]
    for replay in replays:
        add("replay", replay.read_bytes(), gzip.decompress(replay.read_bytes()[12:]))
    example = ["cargo", "run", "--quiet", "--example", "checkpoints", "corpus/checkpoint", *map(str, replays)]
    subprocess.run(example, cwd=ROOT / "fuzz", check=True)
