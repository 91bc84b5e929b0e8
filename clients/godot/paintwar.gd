extends "addons/paintwar/protocol.gd"
# A Paint War client for Godot 3. Call poll() every frame: every signal is emitted from there.

var _socket: WebSocketClient
var _close_code := BROKEN
var _close_reason := ""


# `first` is a join, a watch or a resume.
func _init(url: String, first: Dictionary) -> void:
	_start(url, first)


func poll() -> void:
	_on_time(OS.get_ticks_msec())
	var socket := _socket
	if socket == null:
		return
	socket.poll()
	var peer := socket.get_peer(1)
	if peer.is_connected_to_host():
		peer.set_write_mode(WebSocketPeer.WRITE_MODE_TEXT)
		_on_open()
	while _socket == socket and peer.is_connected_to_host() and peer.get_available_packet_count() > 0:
		_on_message(parse_json(peer.get_packet().get_string_from_utf8()))
	if _socket == socket and socket.get_connection_status() == WebSocketClient.CONNECTION_DISCONNECTED:
		_on_close(_close_code, _close_reason)


func _socket_open(address: String) -> void:
	_on_close_request(BROKEN, "")
	_socket = WebSocketClient.new()
	_socket.set_buffers(BUFFER_KB, MAX_PACKETS, 64, 1024)
	_socket.connect("server_close_request", self, "_on_close_request")
	_socket.connect_to_url(address)


func _socket_send(message: Dictionary) -> void:
	_socket.get_peer(1).put_packet(to_json(message).to_utf8())


func _socket_close() -> void:
	_socket.disconnect_from_host()
	_socket.poll()
	_socket = null


func _on_close_request(code: int, reason: String) -> void:
	_close_code = code
	_close_reason = reason
