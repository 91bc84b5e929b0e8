-- Which node has which of a shard's matches.

function operations.claim(id)
  local match, journal, pieces, owned = unpack(KEYS)
  local owner, cursor, set_aside, meta, checkpoint, tail_from =
    unpack(call('HMGET', match, 'owner', 'cursor', 'set_aside', 'meta', 'checkpoint', 'tail_from'))
  if owner ~= me or cursor or set_aside then
    call('SREM', owned, id)
    return false
  end
  call('HSET', match, 'serial', 0)
  local epoch = call('HINCRBY', match, 'epoch', 1)
  return {epoch, meta or '', checkpoint or '', call('LLEN', pieces), tonumber(tail_from or 0), call('LLEN', journal)}
end

function operations.release(id, epoch)
  local match, owned, orphans = unpack(KEYS)
  local stored_epoch, owner, cursor = unpack(call('HMGET', match, 'epoch', 'owner', 'cursor'))
  if stored_epoch == epoch and owner == me and not cursor then
    call('HDEL', match, 'owner')
    call('SREM', owned, id)
    call('SADD', orphans, id)
  end
end

function operations.set_aside(id, reason)
  local match, owned, orphans = unpack(KEYS)
  if call('HGET', match, 'owner') == me then
    call('HSET', match, 'set_aside', reason)
    call('SREM', owned, id)
    call('SREM', orphans, id)
  end
end

function operations.orphan_all(node)
  local its_matches, owners, orphans = unpack(KEYS)
  call('SUNIONSTORE', orphans, orphans, its_matches)
  call('DEL', its_matches)
  call('SREM', owners, node)
end

-- The keys of the matches follow the first three, as their ids follow the versions. Gives each match that it has taken,
-- with the node that had it.
function operations.take(wanted, format, rules)
  local owned, owners, orphans = unpack(KEYS, 1, 3)
  local taken = {}
  for entry = 1, #KEYS - 3 do
    if #taken >= 2 * wanted then break end
    local match, id = KEYS[3 + entry], ARGV[5 + entry]
    local owner, its_format, its_rules, cursor = unpack(call('HMGET', match, 'owner', 'format', 'rules', 'cursor'))
    if not its_format or cursor then
      call('SREM', orphans, id)
    elseif tonumber(its_format) <= tonumber(format) and tonumber(its_rules) <= tonumber(rules) then
      if call('SMOVE', orphans, owned, id) == 1 then
        call('HSET', match, 'owner', me)
        call('SADD', owners, me)
        taken[#taken + 1] = id
        taken[#taken + 1] = owner ~= me and owner or ''
      end
    end
  end
  return taken
end

function operations.survey(limit)
  local owners, orphans, unpublished = unpack(KEYS)
  return {call('SMEMBERS', owners), call('SCARD', orphans), call('SRANDMEMBER', unpublished, limit)}
end
