extends "protocol.gd"
## A Paint War client for Godot 4. Call [method poll] every frame: every signal is emitted from there.

var _socket: WebSocketPeer


## [param first] is a join, a watch or a resume.
func _init(url: String, first: Dictionary) -> void:
	_start(url, first)


func poll() -> void:
	_on_time(Time.get_ticks_msec())
	var socket: WebSocketPeer = _socket
	if socket == null:
		return
	socket.poll()
	if socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_on_open()
	while _socket == socket and socket.get_available_packet_count() > 0:
		_on_message(JSON.parse_string(socket.get_packet().get_string_from_utf8()))
	if _socket == socket and socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		_on_close(socket.get_close_code(), socket.get_close_reason())


func _socket_open(address: String) -> void:
	_socket = WebSocketPeer.new()
	_socket.inbound_buffer_size = BUFFER_KB * 1024
	_socket.max_queued_packets = MAX_PACKETS
	_socket.connect_to_url(address)


func _socket_send(message: Dictionary) -> void:
	_socket.send_text(JSON.stringify(message))


func _socket_close() -> void:
	_socket.close()
	_socket.poll()
	_socket = null
