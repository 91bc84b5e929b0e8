extends SceneTree
# Prints what the client makes of a match, for godot.test.js. It polls at 20 frames a second.

var client


func _init():
	Engine.target_fps = 20
	var source = load(OS.get_environment("CLIENT"))
	client = source.new(OS.get_environment("URL"), parse_json(OS.get_environment("FIRST")))
	client.connect("received", self, "_on_received")
	client.connect("closed", self, "_on_closed")


func _idle(_delta):
	client.poll()


func _on_received(message):
	if message.get("phase") == "playing" and client.welcome.has("player"):
		client.move("down")
	if message.type in ["snapshot", "end"] or message.has("events"):
		printerr("> %s %d %d" % [message.type, client.scores[1], client.cell(150, 0)])
	if message.type == "snapshot" and message.has("view") and message.view.x == 0:
		client.set_view(140, 0, 20, 20)
	if message.type == "waiting":
		printerr("> waiting %d" % message.present)
	if message.type == "view":
		printerr("> view %d %d" % [client.cell(0, 0), client.cell(150, 0)])
	if message.type == "tick" and (message.has("displays") or message.has("hidden")):
		printerr("> displays %s" % to_json(client.displays.keys()))
	for player in message.get("players", []):
		if player.seq == 1 and player.speed > 0 and player.id == client.welcome.get("player"):
			printerr("> moving")
			client.leave()
			return


func _on_closed(code, refusal):
	printerr("> closed %d %s" % [code, refusal.get("code", "-")])
	quit()
