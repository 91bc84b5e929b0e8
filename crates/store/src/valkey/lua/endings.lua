-- What a finished match's own hash holds.

-- A result that is damaged reads as empty. One from a node of the first release has no digest.
local function checked_result(match)
  local result, digest = unpack(call('HMGET', match, 'result', 'digest'))
  return result and (not digest or digest == redis.sha1hex(result)) and result or ''
end

function operations.result()
  local match = KEYS[1]
  local cursor = call('HGET', match, 'cursor')
  return cursor and {cursor, checked_result(match)}
end

function operations.find()
  local match = KEYS[1]
  local epoch, owner, cursor, set_aside = unpack(call('HMGET', match, 'epoch', 'owner', 'cursor', 'set_aside'))
  if not epoch then return {'unknown', '', ''} end
  if cursor then return {'finished', checked_result(match), call('HGET', match, 'meta') or ''} end
  if set_aside then return {'set_aside', '', ''} end
  return {'live', owner or '', ''}
end

function operations.unpublished(id)
  local match, unpublished = unpack(KEYS)
  if call('SISMEMBER', unpublished, id) == 0 then return false end
  return {checked_result(match), call('HGET', match, 'ending') or ''}
end

function operations.mark_published(id, cursor)
  local match, unpublished = unpack(KEYS)
  if call('SREM', unpublished, id) == 0 then return end
  call('HDEL', match, 'ending')
  if cursor ~= '' and call('HEXISTS', match, 'cursor') == 1 then call('HSET', match, 'cursor', cursor) end
end

-- Gives the match's cursor, unless its result is another by now.
function operations.redact(old_result, result, meta)
  local match, journal = unpack(KEYS)
  local stored, cursor, epoch, owner = unpack(call('HMGET', match, 'result', 'cursor', 'epoch', 'owner'))
  if stored ~= old_result then return false end
  -- A hash never goes back to Valkey's compact form, so it is made anew.
  call('UNLINK', match, journal)
  call('HSET', match, 'epoch', epoch, 'owner', owner, 'cursor', cursor)
  call('HSET', match, 'result', result, 'digest', redis.sha1hex(result))
  if meta ~= '' then call('HSET', match, 'meta', meta) end
  return cursor
end

function operations.add_digest()
  local match = KEYS[1]
  local result = call('HGET', match, 'result')
  if result then call('HSETNX', match, 'digest', redis.sha1hex(result)) end
end

function operations.index(entry)
  call('ZADD', KEYS[1], 0, entry)
end
