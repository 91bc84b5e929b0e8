# What a client knows of a match. Godot 3 and Godot 4 both accept this file, so it uses only what they share.

var welcome: Dictionary = {}
var tick: int = 0
var phase: String = "lobby"
# By team.
var scores: Dictionary = {}
# By player id. `players` has those in view, and always one's own.
var roster: Dictionary = {}
var players: Dictionary = {}
# What a script or a host is showing this client, by id.
var displays: Dictionary = {}
# The tiles that it holds.
var view: Rect2 = Rect2()

var _cells: Dictionary = {}
var _checksum: int = 0


# A cell is team * 8 + state. One that is out of view is 0.
func cell(x: int, y: int) -> int:
	return _cells.get(y * int(welcome["width"]) + x, 0)


# Takes a snapshot, a tick or a view, and returns whether the tiles now agree with the server's.
func _apply(update: Dictionary) -> bool:
	if update["type"] == "snapshot":
		for table in [scores, roster, players, displays, _cells]:
			table.clear()
		_checksum = 0
	if update["type"] != "tick":
		_move_view(update.get("view", {"x": 0, "y": 0, "w": welcome["width"], "h": welcome["height"]}))
	tick = int(update["tick"])
	phase = update.get("phase", phase)
	for entry in update.get("scores", []):
		scores[int(entry["team"])] = int(entry["score"])
	for entry in update.get("roster", []):
		roster[int(entry["id"])] = entry
	for entry in update.get("players", []):
		players[int(entry["id"])] = entry
	for id in update.get("left", []):
		roster.erase(int(id))
		players.erase(int(id))
	for id in players.keys():
		if id != _own_id() and not view.has_point(Vector2(players[id]["x"], players[id]["y"])):
			players.erase(id)
	for id in update.get("hidden", []):
		displays.erase(id)
	for entry in update.get("displays", []):
		displays[entry["id"]] = entry
	var runs: Array = update.get("tiles", [])
	for at in range(0, runs.size(), 3):
		for index in range(int(runs[at]), int(runs[at] + runs[at + 1])):
			_set_cell(index, int(runs[at + 2]))
	return _checksum == int(update.get("checksum", 0))


func _own_id() -> int:
	return int(welcome.get("player", 0))


func _move_view(area: Dictionary) -> void:
	view = Rect2(area["x"], area["y"], area.get("w", 1), area.get("h", 1))
	var width: int = int(welcome["width"])
	for index in _cells.keys():
		if not view.has_point(Vector2(index % width, floor(float(index) / width))):
			_set_cell(index, 0)


func _set_cell(index: int, value: int) -> void:
	var change: int = value - _cells.get(index, 0)
	_checksum = (_checksum + change * (_mix(index + 1) - _mix(index))) & 0xffffffff
	if value == 0:
		_cells.erase(index)
	else:
		_cells[index] = value


func _mix(n: int) -> int:
	n = ((n ^ (n >> 16)) * 0x85ebca6b) & 0xffffffff
	n = ((n ^ (n >> 13)) * 0xc2b2ae35) & 0xffffffff
	return n ^ (n >> 16)
