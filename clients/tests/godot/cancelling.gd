extends SceneTree
# For godot.test.js: a cancel that crosses a redirect. It prints what the client sends.

# The add-on lies outside this project, so a script can extend it only by a path that is found at run time.
const NO_SOCKET = """
extends "%s"
func play() -> void:
	_start("ws://door", {"type": "join", "preset": "duel"})
	_on_time(0)
	_on_open()
	_on_message({"type": "waiting", "queued": 2})
	leave()
	_on_message({"type": "redirect", "url": "ws://owner", "match": "m"})
	_on_open()
func _socket_open(_address: String) -> void:
	pass
func _socket_send(message: Dictionary) -> void:
	printerr("> " + message.type)
func _socket_close() -> void:
	pass
"""


func _init():
	var source = GDScript.new()
	source.source_code = NO_SOCKET % (OS.get_environment("CLIENT").get_base_dir() + "/addons/paintwar/protocol.gd")
	source.reload()
	var client = source.new()
	client.connect("closed", self, "_on_closed")
	client.play()
	quit()


func _on_closed(code, _refusal):
	printerr("> closed %d" % code)
