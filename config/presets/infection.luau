--!strict
-- Infection. In each round one team is contagious, and anyone whom it touches joins it for the rest of that round.
-- Each second, every team earns a point for each of its members. Then all go back to their own teams.
local rules = {}

local function mark(player: Player)
  player.data.is_infected = true
  player:inflict("contagious", settings.round_seconds)
  game.show(`mark {player.id}`, { kind = "marker", icon = "skull", player = player.id })
end

-- The teams take turns, from one that the seed picks.
function rules.begin_round()
  local teams = game.teams()
  state.turn = (state.turn or game.random(1, #teams)) % #teams + 1
  state.contagious = teams[state.turn]
  for _, player in game.players() do
    player.data.own_team = player.data.own_team or player.team -- At the start, `joined` has yet to be called.
    -- It breaks ties between players who are equally near, which would otherwise go against the lowest id.
    player.data.luck = game.random(0, 99) / 100
    if player.data.own_team == state.contagious then
      mark(player)
    end
    game.announce(if player.data.is_infected then "You are contagious: touch them!" else "Run!", { player = player.id })
  end
  game.show("help", { kind = "text", text = "This team is contagious", team = state.contagious })
  game.after(settings.round_seconds - settings.break_seconds, "end_round")
end

function rules.end_round()
  state.contagious = nil
  for _, player in game.players() do
    local base = game.bases(player.data.own_team)[1]
    player.data.is_infected = nil
    player:set_team(player.data.own_team)
    player:teleport(base.x + base.w // 2, base.y + base.h // 2)
    player:cure("contagious")
    game.hide(`mark {player.id}`)
  end
  game.show("help", { kind = "text", text = "Back to your own teams" })
  game.after(settings.break_seconds, "begin_round")
end

rules.start = rules.begin_round

-- In mid-round the game may seat a newcomer on a team that only seems short, because its members are infected.
local function shortest_team(): number
  local sizes, shortest = {}, game.teams()[1]
  for _, player in game.players() do
    local team = player.data.own_team or 0
    sizes[team] = (sizes[team] or 0) + 1
  end
  for _, team in game.teams() do
    shortest = if (sizes[team] or 0) < (sizes[shortest] or 0) then team else shortest
  end
  return shortest
end

function rules.joined(player: Player)
  player.data.own_team = player.data.own_team or shortest_team()
  player:set_team(player.data.own_team)
  if player.data.own_team == state.contagious then
    mark(player)
  end
end

local function infect(player: Player, by: Player)
  if by.team == state.contagious and not player.data.is_infected then
    player:set_team(state.contagious)
    mark(player)
    game.announce(`{by.name} infected {player.name}`)
  end
end

function rules.touched(player: Player, other: Player)
  infect(player, other)
  infect(other, player)
end

-- The infected chase the nearest of the healthy. The healthy make for the corner that is safest from the nearest hunter.
local function goal_of(player: Player, everyone: { Player }): Area?
  local nearest: Player?, gap = nil, math.huge
  for _, other in everyone do
    local steps = math.abs(other.x - player.x) + math.abs(other.y - player.y) + (other.data.luck or 0)
    if other.data.is_infected ~= player.data.is_infected and steps < gap then
      nearest, gap = other, steps
    end
  end
  if nearest == nil or player.data.is_infected then
    return nearest and { x = nearest.x, y = nearest.y, w = 1, h = 1 }
  end
  local best, best_lead = nil, -math.huge
  for _, x in { 0, game.width - 4 } do
    for _, y in { 0, game.height - 4 } do
      local theirs = math.abs(nearest.x - x - 1.5) + math.abs(nearest.y - y - 1.5)
      local own = math.abs(player.x - x - 1.5) + math.abs(player.y - y - 1.5)
      -- One that it can reach first, and the further from the hunter the better.
      local lead = (if own < theirs then 1000 else 0) + theirs
      if lead > best_lead then
        best, best_lead = { x = x, y = y, w = 4, h = 4 }, lead
      end
    end
  end
  return best
end

function rules.tick()
  local everyone = game.players()
  for _, player in everyone do
    if game.tick % 4 == 0 then
      game.goal(`bot {player.id}`, goal_of(player, everyone), { player = player.id })
    end
    if game.tick % game.tick_rate == 0 then
      game.add_points(player.team, 1)
    end
  end
end

return rules
