--!strict
-- Capture the flag. Each team's flag stands on its base. Carry a rival's to your own base for a point.
-- A carrier who is touched or hit is knocked out, and the flag goes home.

local UNTIL_CURED = 3600

local rules = {}

-- The middle tile of a team's base.
local function stand(team: number): Area
  local base = game.bases(team)[1]
  return { x = base.x + base.w // 2, y = base.y + base.h // 2, w = 1, h = 1 }
end

local function is_at(player: Player, team: number): boolean
  local place = stand(team)
  return player.alive and math.abs(player.x - place.x) <= 1 and math.abs(player.y - place.y) <= 1
end

local function return_flag(team: number)
  local place = stand(team)
  state.carriers[team] = nil
  game.show(`flag {team}`, { kind = "marker", icon = "flag", team = team, x = place.x, y = place.y })
end

local function take_flag(player: Player, team: number)
  state.carriers[team], player.data.flag = player.id, team
  player:inflict("carrying", UNTIL_CURED)
  game.show(`flag {team}`, { kind = "marker", icon = "flag", team = team, player = player.id })
  game.announce(`{player.name} has the flag`)
end

local function drop_flag(player: Player)
  return_flag(player.data.flag)
  player.data.flag = nil
  player:cure("carrying")
end

local function stop(player: Player)
  if player.data.flag then
    drop_flag(player)
    player:knock_out(settings.seconds_out)
    -- It counts as alive until the next tick, and must not pick the flag up again meanwhile.
    player.data.stopped_at = game.tick
    game.announce(`{player.name} has lost the flag`)
  end
end

function rules.start()
  state.carriers = {}
  game.show("help", { kind = "text", text = "Bring their flag to your base" })
  for _, team in game.teams() do
    return_flag(team)
  end
end

function rules.left(player: Player)
  if player.data.flag then
    drop_flag(player)
  end
end

function rules.hit(player: Player, _by: Player, _skill: string)
  stop(player)
end

function rules.touched(player: Player, other: Player)
  stop(player)
  stop(other)
end

-- A carrier runs home. The others chase whoever has their flag, or else go for a rival's.
local function goal_of(player: Player): Area?
  if player.data.flag then
    return stand(player.team)
  end
  local thief = game.player(state.carriers[player.team])
  if thief then
    return { x = thief.x, y = thief.y, w = 1, h = 1 }
  end
  for _, team in game.teams() do
    if team ~= player.team and not state.carriers[team] then
      return stand(team)
    end
  end
  return nil
end

function rules.tick()
  for _, player in game.players() do
    if player.data.flag and is_at(player, player.team) then
      drop_flag(player)
      game.add_points(player.team, 1)
      game.announce(`{player.name} scores`)
    end
    for _, team in game.teams() do
      local has_free_hands = not player.data.flag and player.data.stopped_at ~= game.tick
      if team ~= player.team and has_free_hands and not state.carriers[team] and is_at(player, team) then
        take_flag(player, team)
      end
    end
  end
  if game.tick % 5 == 0 then
    for _, player in game.players() do
      game.goal(`bot {player.id}`, goal_of(player), { player = player.id })
    end
  end
end

return rules
