extends Reference
# A Paint War client for Godot 3. Call poll() every frame: every signal is emitted from there.

# A whole message from the server, which the fields below have already taken in.
signal received(message)
# Nothing follows. The code is 1000 after the end, and the refusal is the last error or empty.
signal closed(code, refusal)

const BROKEN := 1006
const MAX_REDIRECTS := 4
const RECONNECT_FOR_MS := 60000
const PATIENCE_MS := 10000
# Godot drops the connection when more comes between two polls than its buffer holds.
const BUFFER_KB := 1024
const MAX_PACKETS := 4096

var welcome := {}
var tick := 0
var phase := "lobby"
# By team, by player id, and by player id.
var scores := {}
var roster := {}
var players := {}
# What a script or a host is showing this client, by id.
var displays := {}

var _cells := {}
var _checksum := 0
var _url: String
var _first: Dictionary
var _unsent: Dictionary
var _socket: WebSocketClient
var _partial := {}
var _refusal := {}
var _close_code := BROKEN
var _redirects := 0
var _seq := 0
var _is_admitted := false
var _is_synced := false
var _is_over := false
var _is_leaving := false
var _has_reached_a_node := false
# The last move that was asked for.
var _direction := {}
var _has_pinged := false
var _heard_at := 0
var _retry_at := 0
var _lost_at := -1


# `first` is a join, a watch or a resume, without a view.
func _init(url: String, first: Dictionary) -> void:
	_url = url.trim_suffix("/").trim_suffix("/v1/ws") + "/v1/ws"
	_first = first.duplicate()
	# With a key, a join can be sent again without taking a second seat.
	if first.type == "join" and not first.has("key"):
		_first.key = Marshalls.raw_to_base64(Crypto.new().generate_random_bytes(18))


func poll() -> void:
	if _socket == null and not _is_over and OS.get_ticks_msec() >= _retry_at:
		_open(_url, _first, 0)
	var socket := _socket
	if socket == null:
		return
	socket.poll()
	var peer := socket.get_peer(1)
	if peer.is_connected_to_host() and not _unsent.empty():
		peer.set_write_mode(WebSocketPeer.WRITE_MODE_TEXT)
		_write(_unsent)
		_unsent = {}
		_has_reached_a_node = true
		if _is_leaving:
			_write({"type": "leave"})
	while _socket == socket and peer.is_connected_to_host() and peer.get_available_packet_count() > 0:
		_take_part(parse_json(peer.get_packet().get_string_from_utf8()))
	if _socket != socket:
		return
	var is_quiet := OS.get_ticks_msec() - _heard_at > PATIENCE_MS / 2
	if socket.get_connection_status() == WebSocketClient.CONNECTION_DISCONNECTED or is_quiet and _has_pinged:
		_lose()
	elif is_quiet:
		_has_pinged = true
		_heard_at = OS.get_ticks_msec()
		send({"type": "ping", "id": 0})


# Any message of the protocol. Between connections it is dropped.
func send(message: Dictionary) -> void:
	if _is_admitted:
		_write(message)


# Holds up, down, left, right or stop until the next call.
func move(dir: String) -> void:
	_seq += 1
	_direction = {"type": "move", "dir": dir, "seq": _seq}
	send(_direction)


func cast(skill: String) -> void:
	_seq += 1
	send({"type": "cast", "skill": skill, "seq": _seq})


# Asks the mode's script or host for an action of its own, as a button does.
func command(name: String, data := "") -> void:
	send({"type": "command", "name": name, "data": data})


# A cell is team * 8 + state.
func cell(x: int, y: int) -> int:
	return _cells.get(y * int(welcome.width) + x, 0)


# Gives up the seat, and closes. If the connection is down it first goes back, so poll until `closed`.
func leave() -> void:
	if _is_admitted or not _has_reached_a_node or _first.type == "watch":
		send({"type": "leave"})
		_stop(1000)
		return
	_is_leaving = true
	if _socket != null and _unsent.empty():
		_write({"type": "leave"})


func _write(message: Dictionary) -> void:
	_socket.get_peer(1).put_packet(to_json(message).to_utf8())


func _open(url: String, first: Dictionary, redirects: int) -> void:
	_drop()
	_socket = WebSocketClient.new()
	_socket.set_buffers(BUFFER_KB, MAX_PACKETS, 64, 1024)
	_socket.connect("server_close_request", self, "_on_close_request")
	_socket.connect_to_url(url)
	_unsent = first
	_redirects = redirects
	_refusal = {}
	_close_code = BROKEN
	_heard_at = OS.get_ticks_msec()


# The reason repeats the code of a refusal, which Godot may have dropped unread.
func _on_close_request(code: int, reason: String) -> void:
	_close_code = code
	if _refusal.empty() and reason != "":
		_refusal = {"code": reason, "message": reason}


func _drop() -> void:
	if _socket != null:
		_socket.disconnect_from_host()
		_socket.poll()
	_socket = null
	_is_admitted = false
	_is_synced = false
	_has_pinged = false


func _stop(code: int) -> void:
	_drop()
	_is_over = true
	emit_signal("closed", code, _refusal)


func _lose() -> void:
	var now := OS.get_ticks_msec()
	if _lost_at < 0:
		_lost_at = now
	var is_unreachable := not _has_reached_a_node
	if _close_code == 1000 or _close_code >= 4500 or is_unreachable or now - _lost_at > RECONNECT_FOR_MS:
		_stop(_close_code)
	else:
		_drop()
		_retry_at = now + 250 + randi() % 500


func _take_part(part: Dictionary) -> void:
	_heard_at = OS.get_ticks_msec()
	_has_pinged = false
	if not part.has("part"):
		_partial = part
	else:
		for key in part:
			if part[key] is Array:
				_partial[key] = _partial.get(key, []) + part[key]
	if not part.get("more", false) and (not _is_leaving or part.type == "redirect"):
		_take(_partial)


func _take(message: Dictionary) -> void:
	_refusal = message if message.type == "error" else {}
	match message.type:
		"redirect":
			_follow(message)
			return
		"welcome":
			welcome = message
			_is_admitted = true
			_lost_at = -1
			if message.has("token"):
				_first = {"type": "resume", "token": message.token}
		"snapshot", "tick":
			var is_first := not _is_synced
			if not _apply(message):
				return
			if is_first:
				_resend_direction()
		"error":
			if message.get("seq", -1) == _direction.get("seq", 0):
				_direction = {}
	emit_signal("received", message)
	if message.type == "end":
		_stop(1000)


# A direction that the match never took, or lost in a crash, is still the one that the player holds.
func _resend_direction() -> void:
	var own: Dictionary = players.get(int(welcome.get("player", 0)), {})
	if not own.empty() and _direction.get("seq", 0) > own.seq:
		send(_direction)


func _follow(redirect: Dictionary) -> void:
	var first := _first.duplicate()
	if redirect.has("match") and first.type == "join":
		first.erase("preset")
		first["match"] = redirect["match"]
	if _redirects < MAX_REDIRECTS:
		_open(redirect.url, first, _redirects + 1)
	else:
		_lose()


# Returns whether the fields now agree with the server. If they do not, it asks for a snapshot.
func _apply(update: Dictionary) -> bool:
	if update.type == "snapshot":
		for table in [scores, roster, players, displays, _cells]:
			table.clear()
		_checksum = 0
	elif not _is_synced:
		return false
	tick = int(update.tick)
	phase = update.get("phase", phase)
	for entry in update.get("scores", []):
		scores[int(entry.team)] = int(entry.score)
	for entry in update.get("roster", []):
		roster[int(entry.id)] = entry
	for entry in update.get("players", []):
		players[int(entry.id)] = entry
		if entry.id == welcome.get("player", 0):
			_seq = int(max(_seq, entry.seq))
	for id in update.get("left", []):
		roster.erase(int(id))
		players.erase(int(id))
	for id in update.get("hidden", []):
		displays.erase(id)
	for entry in update.get("displays", []):
		displays[entry.id] = entry
	var runs: Array = update.get("tiles", [])
	for at in range(0, runs.size(), 3):
		for index in range(runs[at], runs[at] + runs[at + 1]):
			var change: int = int(runs[at + 2]) - _cells.get(index, 0)
			_checksum = (_checksum + change * (_mix(index + 1) - _mix(index))) & 0xffffffff
			_cells[index] = int(runs[at + 2])
	_is_synced = _checksum == int(update.get("checksum", 0))
	if not _is_synced:
		send({"type": "sync"})
	return _is_synced


func _mix(n: int) -> int:
	n = ((n ^ (n >> 16)) * 0x85ebca6b) & 0xffffffff
	n = ((n ^ (n >> 13)) * 0xc2b2ae35) & 0xffffffff
	return n ^ (n >> 16)
