-- This begins every script. ARGV[1] names the operation, ARGV[2] is the calling node, and the rest are the operation's
-- own arguments, in which an empty text stands for none. A script touches only the keys in KEYS.
local me, call, operations = ARGV[2], redis.call, {}

local function now()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
