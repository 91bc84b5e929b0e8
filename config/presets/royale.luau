--!strict
-- Battle royale. The edge of the board falls away, and takes the bases with it, so each base moves inwards while it can.
-- A rival who stands on a base for a few seconds takes it, and a team with no base is out.

local LAST_SIDE = 12
local CAPTURE_TICKS: number = settings.capture_seconds * game.tick_rate

local rules = {}

local function holds(area: Area, x: number, y: number): boolean
  return x >= area.x and x < area.x + area.w and y >= area.y and y < area.y + area.h
end

-- The board, less this many tiles on each side.
local function ring(inset: number): Area
  return { x = inset, y = inset, w = game.width - 2 * inset, h = game.height - 2 * inset }
end

local function edit(op: string, area: Area, team: number?)
  game.edit({ op = op, team = team, x = area.x, y = area.y, w = area.w, h = area.h })
end

function rules.start()
  state.inset, state.capture = 0, {}
  game.show("help", { kind = "text", text = "Stay in the ring, guard your base, and stand on theirs" })
  game.show("ring", { kind = "zone", text = "Safe", area = ring(1) })
  game.after(settings.calm_seconds, "shrink")
end

function rules.shrink()
  local old, new = ring(state.inset), ring(state.inset + 1)
  state.inset += 1
  edit("destroy", { x = old.x, y = old.y, w = old.w, h = 1 })
  edit("destroy", { x = old.x, y = new.y + new.h, w = old.w, h = 1 })
  edit("destroy", { x = old.x, y = old.y, w = 1, h = old.h })
  edit("destroy", { x = new.x + new.w, y = old.y, w = 1, h = old.h })
  for _, team in game.teams() do
    for _, base in game.bases(team) do
      local x, y = math.clamp(base.x, new.x, new.x + new.w - base.w), math.clamp(base.y, new.y, new.y + new.h - base.h)
      if x ~= base.x or y ~= base.y then
        edit("remove_base", base, team)
        edit("add_base", { x = x, y = y, w = base.w, h = base.h }, team)
      end
    end
  end
  for _, player in game.players() do
    if player.alive and not holds(new, player.x, player.y) then
      player:knock_out(settings.seconds_out)
    end
  end
  local is_last = math.min(new.w, new.h) <= LAST_SIDE
  game.show("ring", { kind = "zone", text = "Safe", area = ring(state.inset + (if is_last then 0 else 1)) })
  if not is_last then
    game.after(settings.shrink_seconds, "shrink")
  end
end

function rules.hit(player: Player, _by: Player, _skill: string)
  player:knock_out(settings.seconds_out)
end

-- A capture gains while rivals stand on the base and no defender does. Otherwise it drains.
local function contest(team: number, base: Area)
  local is_attacked, is_guarded = false, false
  for _, player in game.players() do
    if player.alive and holds(base, player.x, player.y) then
      is_guarded = is_guarded or player.team == team
      is_attacked = is_attacked or player.team ~= team
    end
  end
  local progress = math.max(0, (state.capture[team] or 0) + (if is_attacked and not is_guarded then 1 else -1))
  state.capture[team] = progress
  local id, is_lost = `base {team}`, progress >= CAPTURE_TICKS
  if progress > 0 and not is_lost then
    game.show(id, { kind = "meter", text = "Base under attack", team = team, value = progress, max = CAPTURE_TICKS })
  else
    game.hide(id)
  end
  if is_lost then
    game.edit({ op = "remove_base", team = team })
    game.eliminate(team)
    game.announce("A base has fallen")
  end
end

-- Once the ring closes in, a bot raids the weakest rival. It runs home if its own base is attacked.
local function direct_bots(team: number)
  local target = nil
  for _, other in game.teams() do
    if other ~= team and (target == nil or game.score(other) < game.score(target)) then
      target = other
    end
  end
  local wanted = if state.capture[team] > 0 then team elseif state.inset > 0 then target else nil
  game.goal(`team {team}`, wanted and game.bases(wanted)[1], { team = team })
end

function rules.tick()
  for _, team in game.teams() do
    contest(team, game.bases(team)[1])
  end
  if game.tick % 10 == 0 then
    for _, team in game.teams() do
      direct_bots(team)
    end
  end
end

return rules
