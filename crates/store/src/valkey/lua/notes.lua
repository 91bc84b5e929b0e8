-- One kind of note. Both operations have the same keys.
local progress, notes, changes = unpack(KEYS)

function operations.read(kind, known)
  local version = call('HGET', progress, kind) or '0'
  if version == known then return false end
  local changed = call('ZRANGEBYSCORE', changes, '(' .. known, '+inf')
  -- The log is short, and nodes of earlier releases do not write to it.
  if #changed ~= tonumber(version) - tonumber(known) then return {version, 1, call('HGETALL', notes)} end
  local page = {}
  for _, change in ipairs(changed) do
    local key = change:match(' (.*)')
    page[#page + 1] = key
    page[#page + 1] = call('HGET', notes, key) or ''
  end
  return {version, 0, page}
end

-- A version starts from the time, so that none comes again after the store has been emptied.
function operations.write(kind, logged, key, text)
  if text then call('HSET', notes, key, text) else call('HDEL', notes, key) end
  call('HSETNX', progress, kind, call('TIME')[1] .. '000000')
  call('HINCRBY', progress, kind, 1)
  local version = call('HGET', progress, kind)
  call('ZADD', changes, version, version .. ' ' .. key)
  call('ZREMRANGEBYRANK', changes, 0, -logged - 1)
end
