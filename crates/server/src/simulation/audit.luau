--!strict
-- Fails its match if a crash or a takeover ever loses state or a timer, or makes anything happen twice.

local rules = {}

function rules.start()
  assert(state.last_tick == nil and game.score(1) == 0, "`start` ran twice")
  state.last_tick, state.points, state.due = game.tick - 1, 0, game.tick + game.tick_rate / 2
  game.after(0.5, "ring", 1)
end

function rules.joined(player: Player)
  assert(not player.data.has_joined, "a player joined twice")
  player.data.has_joined = true
end

function rules.ring(turn: number)
  assert(game.tick == state.due, "a timer came at the wrong tick")
  state.due += game.tick_rate / 2
  game.after(0.5, "ring", turn + 1)
  local players = game.players()
  if #players == 0 then
    return
  end
  local player = players[game.random(1, #players)]
  if turn % 2 == 0 then
    player:knock_out(0.3)
  else
    player:teleport(game.random(0, game.width - 1), game.random(0, game.height - 1))
  end
  game.show("turn", { kind = "meter", value = turn, max = 30, to = { team = player.team } })
end

function rules.tick()
  assert(game.tick == state.last_tick + 1, "the state is from another tick")
  assert(game.tick < state.due, "a timer was lost")
  assert(game.score(1) == state.points, "points were lost or added twice")
  for _, player in game.players() do
    assert(player.data.has_joined, "a player's data was lost")
  end
  state.last_tick = game.tick
  state.points += 1
  game.add_points(1, 1)
end

return rules
