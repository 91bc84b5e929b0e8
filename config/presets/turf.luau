--!strict
-- Turf war. Each tile costs a drop of ink, and ink comes back while a player is on its own team's paint.
-- A splat sends a rival home. The most paint at the end wins.

local TANK: number = settings.tank
-- The meter moves in steps, so that it is not sent again for every drop.
local METER_STEP = 5
local UNTIL_CURED = 3600
local SHIELD_SECONDS = 2

local rules = {}

local function show_ink(player: Player)
  local shown = math.ceil(player.data.ink / METER_STEP) * METER_STEP
  if shown ~= player.data.shown then
    player.data.shown = shown
    local text = if player.data.is_dry then "Dry! Refill on your own paint" else "Ink"
    game.show(`ink {player.id}`, { kind = "meter", text = text, value = shown, max = TANK, team = player.team, to = { player = player.id } })
  end
end

local function refill(player: Player, drops: number)
  player.data.ink = math.min(TANK, player.data.ink + drops)
  if player.data.is_dry and player.data.ink >= TANK / 2 then
    player.data.is_dry = false
    player:cure("dry")
    game.goal(`refill {player.id}`)
  end
  show_ink(player)
end

function rules.start()
  game.show("help", { kind = "text", text = "Cover the most ground, and splat your rivals" })
end

function rules.joined(player: Player)
  player.data.ink = TANK
  show_ink(player)
end

function rules.painted(player: Player, tiles: number)
  player.data.ink = math.max(0, player.data.ink - tiles)
  player.data.painted_at = game.tick
  if player.data.ink == 0 and not player.data.is_dry then
    player.data.is_dry = true
    player:inflict("dry", UNTIL_CURED)
    -- A bot heads for its base, and has usually refilled on the way.
    game.goal(`refill {player.id}`, game.bases(player.team)[1], { player = player.id })
  end
  show_ink(player)
end

function rules.hit(player: Player, by: Player, _skill: string)
  player:knock_out(settings.seconds_out)
  player:inflict("fresh", settings.seconds_out + SHIELD_SECONDS)
  refill(player, TANK)
  game.announce(`{by.name} splatted {player.name}`)
end

function rules.tick()
  for _, player in game.players() do
    -- A tile that has just been painted is the player's own too, and must not pay for itself.
    local has_rested = game.tick - (player.data.painted_at or 0) > game.tick_rate / 4
    if player.data.ink < TANK and has_rested and game.tile(player.x, player.y) == player.team then
      refill(player, settings.refill)
    end
  end
end

return rules
