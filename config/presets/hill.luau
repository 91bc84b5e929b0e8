--!strict
-- King of the hill. Once a second, the team that has the most joined paint on the hill earns a point.

local HILL: Area = game.zones("hill")[1] or error("the map needs a zone named `hill`")

local rules = {}

-- The team that has more of the hill than any other, if one has.
local function king(): number?
  local best: number?, most = nil, 0
  for _, team in game.teams() do
    local tiles = game.count(HILL, team)
    if tiles > most then
      best, most = team, tiles
    elseif tiles == most then
      best = nil
    end
  end
  return best
end

function rules.start()
  game.show("help", { kind = "text", text = "Paint the hill, and keep it joined to your base" })
  game.show("hill", { kind = "zone", text = "Hill", area = HILL })
  game.goal("hill", HILL)
  game.after(1, "award")
end

-- A timer costs less than a `tick` hook that mostly has nothing to do.
function rules.award()
  game.after(1, "award")
  local team = king()
  if team then
    game.add_points(team, settings.prize)
  end
  if team ~= state.king then
    state.king = team
    game.show("hill", { kind = "zone", text = "Hill", area = HILL, team = team })
  end
end

return rules
