extends "mirror.gd"
# The whole protocol, with no socket. Godot 3 and Godot 4 both accept this file, so it uses only what they share.
# A script that extends it gives `_socket_open`, `_socket_send` and `_socket_close`, and passes on what happens.

# A whole message from the server, which the mirror's fields have already taken in.
signal received(message)
# Nothing follows. The code is 1000 after the end, and the refusal is the last error or empty.
signal closed(code, refusal)

const BROKEN: int = 1006
const MAX_REDIRECTS: int = 4
const RECONNECT_FOR_MS: int = 60000
# A server that is quiet for this long is pinged, and after as long again it counts as lost.
const QUIET_MS: int = 5000
# A member of a party asks this often how the party stands, which also shows that the server is there.
const PARTY_MS: int = 1000
# Godot drops the connection when more comes between two polls than its buffer holds.
const BUFFER_KB: int = 1024
const MAX_PACKETS: int = 4096

var _url: String = ""
var _first: Dictionary = {}
var _jwt: String = ""
var _unsent: Dictionary = {}
var _partial: Dictionary = {}
var _refusal: Dictionary = {}
# The last move that was asked for.
var _direction: Dictionary = {}
var _redirects: int = 0
var _seq: int = 0
var _has_socket: bool = false
var _is_admitted: bool = false
var _is_synced: bool = false
var _is_over: bool = false
var _is_leaving: bool = false
# Whether it waits in a ranked queue, or is on its way from there to its match.
var _is_queued: bool = false
var _has_reached_a_node: bool = false
var _has_pinged: bool = false
var _now: int = 0
var _heard_at: int = 0
var _retry_at: int = 0
var _ask_party_at: int = 0
var _lost_at: int = -1


# Any message of the protocol. Between connections it is dropped.
func send(message: Dictionary) -> void:
	if _is_admitted:
		_socket_send(message)


# Holds up, down, left, right or stop until the next call.
func move(dir: String) -> void:
	_seq += 1
	_direction = {"type": "move", "dir": dir, "seq": _seq}
	send(_direction)


func cast(skill: String) -> void:
	_seq += 1
	send({"type": "cast", "skill": skill, "seq": _seq})


# Asks the mode's script or host for an action of its own, as a button does.
func command(name: String, data: String = "") -> void:
	send({"type": "command", "name": name, "data": data})


# Asks for only this part of the board from now on, on later connections too.
func set_view(x: int, y: int, w: int, h: int) -> void:
	_first["view"] = {"x": x, "y": y, "w": w, "h": h}
	send({"type": "view", "x": x, "y": y, "w": w, "h": h})


# Gives up the seat, and closes. If the connection is down it first goes back, so poll until `closed`.
func leave() -> void:
	if _is_admitted or not _has_reached_a_node or _first["type"] == "watch":
		send({"type": "leave"})
		_stop(1000)
		return
	_is_leaving = true
	if _has_socket and _unsent.size() == 0:
		_socket_send({"type": "leave"})


func _socket_open(_address: String) -> void:
	push_error("protocol.gd has no socket: use client.gd")


func _socket_send(_message: Dictionary) -> void:
	push_error("protocol.gd has no socket: use client.gd")


func _socket_close() -> void:
	push_error("protocol.gd has no socket: use client.gd")


func _start(url: String, first: Dictionary) -> void:
	_url = url.trim_suffix("/").trim_suffix("/v1/ws") + "/v1/ws"
	_first = first.duplicate()
	if first.get("jwt") is String:
		_jwt = first["jwt"]
	# With a key, a join can be sent again without taking a second seat.
	if first["type"] == "join" and not first.has("key"):
		_first["key"] = Marshalls.raw_to_base64(Crypto.new().generate_random_bytes(18))


# The first thing in each poll.
func _on_time(milliseconds: int) -> void:
	_now = milliseconds
	if not _has_socket:
		if not _is_over and _now >= _retry_at:
			_open(_url, _first, 0)
	elif _now - _heard_at > QUIET_MS:
		if _has_pinged:
			_on_close(BROKEN, "")
		else:
			_has_pinged = true
			_heard_at = _now
			send({"type": "ping", "id": 0})
	elif _first.has("party") and _unsent.size() == 0 and _now >= _ask_party_at:
		_ask_party_at = _now + PARTY_MS
		_socket_send({"type": "ping", "id": 0})


# In each poll that finds the socket open.
func _on_open() -> void:
	if _unsent.size() == 0:
		return
	# To take the seat only to leave it would be a rated loss.
	if _is_leaving and _is_queued:
		_stop(1000)
		return
	_socket_send(_unsent)
	_unsent = {}
	_has_reached_a_node = true
	if _is_leaving:
		_socket_send({"type": "leave"})


func _on_message(part: Dictionary) -> void:
	_heard_at = _now
	_has_pinged = false
	if not part.has("part"):
		_partial = part
	else:
		for key in part:
			if part[key] is Array:
				_partial[key] = _partial.get(key, []) + part[key]
	if not part.get("more", false) and (not _is_leaving or part["type"] == "redirect"):
		_take(_partial)


# The reason repeats the code of a refusal, which Godot may have dropped unread.
func _on_close(code: int, reason: String) -> void:
	if _refusal.size() == 0 and reason != "":
		_refusal = {"code": reason, "message": reason}
	if _lost_at < 0:
		_lost_at = _now
	if _refusal.get("code") == "wrong_phase" and _first["type"] == "resume" and welcome.size() > 0 and not _is_leaving:
		_watch_the_end()
	elif code == 1000 or code >= 4500 or not _has_reached_a_node or _now - _lost_at > RECONNECT_FOR_MS:
		_stop(code if code > 0 else BROKEN)
	else:
		_drop()
		_retry_at = _now + 250 + randi() % 500


# A player whose match ended while it was away fetches the result as a watcher.
func _watch_the_end() -> void:
	var watch: Dictionary = {"type": "watch", "match": welcome["match"], "code": welcome.get("code", ""), "jwt": _jwt}
	if _first.has("view"):
		watch["view"] = _first["view"]
	_first = watch
	_open(_url, _first, 0)


func _open(url: String, first: Dictionary, redirects: int) -> void:
	_drop()
	_unsent = first
	_redirects = redirects
	_refusal = {}
	_heard_at = _now
	_has_socket = true
	_socket_open(url)


func _drop() -> void:
	if _has_socket:
		_socket_close()
	_has_socket = false
	_is_admitted = false
	_is_synced = false
	_has_pinged = false


func _stop(code: int) -> void:
	_drop()
	_is_over = true
	emit_signal("closed", code, _refusal)


func _take(message: Dictionary) -> void:
	_refusal = message if message["type"] == "error" else {}
	match message["type"]:
		"redirect":
			_follow(message)
			return
		"waiting":
			_lost_at = -1
			_is_queued = message.has("queued")
		"welcome":
			_take_welcome(message)
		"snapshot", "tick", "view":
			if not _take_update(message):
				return
		"error":
			if int(message.get("seq", -1)) == _direction.get("seq", 0):
				_direction = {}
	emit_signal("received", message)
	if message["type"] == "end":
		_stop(1000)


func _take_welcome(message: Dictionary) -> void:
	var before: Dictionary = welcome
	welcome = message
	_is_admitted = true
	_is_queued = false
	_lost_at = -1
	# The match has ended meanwhile, so it skips to the result.
	if message.get("playback", false) and before.size() > 0 and not before.get("playback", false):
		send({"type": "playback", "tick": message.get("last_tick", 0)})
		for key in ["player", "team"]:
			if before.has(key):
				welcome[key] = before[key]
	if message.has("token"):
		var resume: Dictionary = {"type": "resume", "token": message["token"]}
		if _first.has("view"):
			resume["view"] = _first["view"]
		_first = resume


# Returns whether the mirror now agrees with the server. If it does not, it asks for a snapshot.
func _take_update(update: Dictionary) -> bool:
	var was_synced: bool = _is_synced
	if update["type"] != "snapshot" and not was_synced:
		return false
	_is_synced = _apply(update)
	if not _is_synced:
		send({"type": "sync"})
	elif players.has(_own_id()):
		var taken: int = int(players[_own_id()]["seq"])
		_seq = int(max(_seq, taken))
		# A direction that the match never took, or lost in a crash, is still the one that the player holds.
		if not was_synced and _direction.get("seq", 0) > taken:
			send(_direction)
	return _is_synced


func _follow(redirect: Dictionary) -> void:
	var first: Dictionary = _first.duplicate()
	if redirect.has("match") and first["type"] == "join":
		first.erase("preset")
		first["match"] = redirect["match"]
	if _redirects < MAX_REDIRECTS:
		_open(redirect["url"], first, _redirects + 1)
	else:
		_on_close(BROKEN, "")
