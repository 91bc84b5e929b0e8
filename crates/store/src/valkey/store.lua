-- Every operation of the cluster store, each of which runs atomically.
-- Arguments: the operation, the key prefix, the calling node, and then the operation's own.
--
--   match:ID       hash    epoch, serial, owner, format, rules, meta, checkpoint, tail_from, summary, preset,
--                          full_teams, and later result and cursor, or set_aside
--   journal:ID     list    the segments
--   leases         zset    node -> when its lease ends, in milliseconds of this server's clock
--   node:NODE      hash    url, room, tiles, recheck
--   owned:NODE     set     the matches that a node runs
--   orphans        set     unfinished matches with no owner
--   healing        string  there for a while after the store has forgotten a node, as owners register again
--   live, public   zset    ids, for listing
--   lobbies:PRESET zset    id -> open seats
--   results        stream  results in order
--   journals, finished     zset  id -> when it finished, for expiry
local prefix, me = ARGV[2], ARGV[3]
local call = redis.call
local operations = {}

local function now()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function url_if_alive(node)
  local lease = node and call('ZSCORE', prefix .. 'leases', node)
  return lease and tonumber(lease) > now() and call('HGET', prefix .. 'node:' .. node, 'url')
end

local function unlist(id, owner, preset)
  call('SREM', prefix .. 'owned:' .. (owner or ''), id)
  call('SREM', prefix .. 'orphans', id)
  call('ZREM', prefix .. 'live', id)
  call('ZREM', prefix .. 'public', id)
  call('ZREM', prefix .. 'lobbies:' .. (preset or ''), id)
end

local function take(id, previous_owner)
  if previous_owner and previous_owner ~= me then
    call('SREM', prefix .. 'owned:' .. previous_owner, id)
    -- It may still be running the match, and be too idle to find out by a write.
    if call('EXISTS', prefix .. 'node:' .. previous_owner) == 1 then
      call('HSET', prefix .. 'node:' .. previous_owner, 'recheck', 1)
    end
  end
  call('HSET', prefix .. 'match:' .. id, 'owner', me)
  call('SADD', prefix .. 'owned:' .. me, id)
  call('SREM', prefix .. 'orphans', id)
end

-- An empty argument stands for one that is not given.
function operations.write(id, epoch, serial, is_new, number, segment, checkpoint, meta, format, rules,
                          summary, is_public, preset, open_seats, full_teams, result, finished_at)
  local key, journal = prefix .. 'match:' .. id, prefix .. 'journal:' .. id
  local stored_epoch, stored_serial, owner, cursor, stored_preset =
    unpack(call('HMGET', key, 'epoch', 'serial', 'owner', 'cursor', 'preset'))
  local segments = 0
  if stored_epoch then
    local is_mine = stored_epoch == epoch and owner == me
    if is_new == '1' then return {'exists', 0} end
    if not is_mine and (cursor or tonumber(stored_epoch) >= tonumber(epoch)) then return {'fenced', 0} end
    if cursor then return {result ~= '' and 'ok' or 'fenced', 0} end
    if is_mine and tonumber(stored_serial) >= tonumber(serial) then return {'ok', 0} end
    if is_mine then segments = call('LLEN', journal) end
  end
  number = tonumber(number)
  if number > segments then return {'behind', segments} end

  if number == 0 then
    call('DEL', journal)
  elseif number < segments then
    call('LTRIM', journal, 0, number - 1)
  end
  call('RPUSH', journal, segment)
  call('HSET', key, 'epoch', epoch, 'serial', serial)
  if meta ~= '' then call('HSET', key, 'meta', meta) end
  if checkpoint ~= '' then
    call('HSET', key, 'checkpoint', checkpoint, 'tail_from', number + 1, 'format', format, 'rules', rules)
    take(id, owner)
  end
  if summary ~= '' then
    call('HSET', key, 'summary', summary, 'preset', preset, 'full_teams', full_teams)
    call('ZADD', prefix .. 'live', 0, id)
    if is_public == '1' then call('ZADD', prefix .. 'public', 0, id) end
    if open_seats == '0' then
      call('ZREM', prefix .. 'lobbies:' .. preset, id)
    else
      call('ZADD', prefix .. 'lobbies:' .. preset, open_seats, id)
    end
  end
  if result ~= '' then
    call('HSET', key, 'owner', me, 'result', result, 'cursor', call('XADD', prefix .. 'results', '*', 'id', id))
    call('HDEL', key, 'checkpoint', 'summary')
    call('ZADD', prefix .. 'journals', finished_at, id)
    call('ZADD', prefix .. 'finished', finished_at, id)
    unlist(id, owner, stored_preset)
    unlist(id, me, preset)
  end
  return {'ok', 0}
end

-- Renews the lease. Returns whether the node should check that it still has its matches, and the number of orphans.
function operations.beat(url, room, tiles, lease_ms, may_reap, is_first)
  local time, node = now(), prefix .. 'node:' .. me
  local is_unknown = call('ZADD', prefix .. 'leases', time + lease_ms, me)
  if is_unknown == 1 and is_first ~= '1' then call('SET', prefix .. 'healing', 1, 'PX', lease_ms) end
  local recheck = call('HDEL', node, 'recheck')
  call('HSET', node, 'url', url, 'room', room, 'tiles', tiles)
  if may_reap == '1' then
    for _, dead in ipairs(call('ZRANGEBYSCORE', prefix .. 'leases', '-inf', time)) do
      call('SUNIONSTORE', prefix .. 'orphans', prefix .. 'orphans', prefix .. 'owned:' .. dead)
      call('DEL', prefix .. 'owned:' .. dead, prefix .. 'node:' .. dead)
      call('ZREM', prefix .. 'leases', dead)
    end
  end
  return {is_unknown + recheck, call('SCARD', prefix .. 'orphans')}
end

function operations.retire()
  call('SUNIONSTORE', prefix .. 'orphans', prefix .. 'orphans', prefix .. 'owned:' .. me)
  call('DEL', prefix .. 'owned:' .. me, prefix .. 'node:' .. me)
  call('ZREM', prefix .. 'leases', me)
end

-- Takes enough orphans to bring this node up to the average, and a few even if it is above it, since others may be
-- full or unable to read them.
function operations.take_orphans(limit, format, rules)
  local orphans = call('SMEMBERS', prefix .. 'orphans')
  local total, nodes = #orphans, 0
  for _, node in ipairs(call('ZRANGEBYSCORE', prefix .. 'leases', now(), '+inf')) do
    if call('HGET', prefix .. 'node:' .. node, 'room') ~= '0' then
      total, nodes = total + call('SCARD', prefix .. 'owned:' .. node), nodes + 1
    end
  end
  local share = math.ceil(total / math.max(nodes, 1)) - call('SCARD', prefix .. 'owned:' .. me)
  local wanted, taken = math.min(tonumber(limit), math.max(share, 4)), {}
  for _, id in ipairs(orphans) do
    if #taken >= wanted then break end
    local owner, its_format, its_rules = unpack(call('HMGET', prefix .. 'match:' .. id, 'owner', 'format', 'rules'))
    if not its_format then
      call('SREM', prefix .. 'orphans', id)
    elseif tonumber(its_format) <= tonumber(format) and tonumber(its_rules) <= tonumber(rules) then
      take(id, owner)
      taken[#taken + 1] = id
    end
  end
  return taken
end

function operations.owned()
  return call('SMEMBERS', prefix .. 'owned:' .. me)
end

function operations.claim(id)
  local key, journal = prefix .. 'match:' .. id, prefix .. 'journal:' .. id
  local owner, cursor, set_aside, meta, checkpoint, tail_from =
    unpack(call('HMGET', key, 'owner', 'cursor', 'set_aside', 'meta', 'checkpoint', 'tail_from'))
  if owner ~= me or cursor or set_aside then return false end
  call('HSET', key, 'serial', 0)
  tail_from = tonumber(tail_from or 0)
  local epoch = call('HINCRBY', key, 'epoch', 1)
  return {epoch, meta or '', checkpoint or '', call('LRANGE', journal, tail_from, -1), tail_from, call('LLEN', journal)}
end

function operations.release(id, epoch)
  local stored_epoch, owner, cursor = unpack(call('HMGET', prefix .. 'match:' .. id, 'epoch', 'owner', 'cursor'))
  if stored_epoch == epoch and owner == me and not cursor then
    call('HDEL', prefix .. 'match:' .. id, 'owner')
    call('SREM', prefix .. 'owned:' .. me, id)
    call('SADD', prefix .. 'orphans', id)
  end
end

function operations.set_aside(id, reason)
  local owner, preset = unpack(call('HMGET', prefix .. 'match:' .. id, 'owner', 'preset'))
  if owner == me then
    call('HSET', prefix .. 'match:' .. id, 'set_aside', reason)
    unlist(id, me, preset)
  end
end

function operations.find(id)
  local epoch, owner, result, set_aside =
    unpack(call('HMGET', prefix .. 'match:' .. id, 'epoch', 'owner', 'result', 'set_aside'))
  if not epoch then
    local may_be_lost = call('EXISTS', prefix .. 'healing') == 1 or not call('ZSCORE', prefix .. 'leases', me)
    return may_be_lost and {'moving', '', ''}
  end
  if result then return {'finished', result, call('HGET', prefix .. 'match:' .. id, 'meta') or ''} end
  if set_aside then return {'set_aside', '', ''} end
  if owner == me then return {'here', '', ''} end
  local url = url_if_alive(owner)
  return {url and 'elsewhere' or 'moving', url or '', ''}
end

function operations.segments(id)
  return call('LRANGE', prefix .. 'journal:' .. id, 0, -1)
end

function operations.results(from, limit)
  local page = {}
  for _, entry in ipairs(call('XRANGE', prefix .. 'results', from, '+', 'COUNT', limit)) do
    local result = call('HGET', prefix .. 'match:' .. entry[2][2], 'result')
    if result then page[#page + 1] = {entry[1], result} end
  end
  return page
end

function operations.expire(journals_before, results_before, limit)
  local function older(index, time)
    local ids = call('ZRANGEBYSCORE', prefix .. index, '-inf', '(' .. time, 'LIMIT', 0, limit)
    for _, id in ipairs(ids) do
      call('UNLINK', prefix .. 'journal:' .. id)
      call('ZREM', prefix .. 'journals', id)
    end
    return ids
  end
  local journals, results = older('journals', journals_before), older('finished', results_before)
  for _, id in ipairs(results) do
    call('XDEL', prefix .. 'results', call('HGET', prefix .. 'match:' .. id, 'cursor') or '0-1')
    call('DEL', prefix .. 'match:' .. id)
    call('ZREM', prefix .. 'finished', id)
  end
  return math.max(#journals, #results)
end

-- Holds a seat of the fullest open lobby on another node, until its owner next says how many there are.
function operations.take_seat(preset, team)
  local lobbies = prefix .. 'lobbies:' .. preset
  for _, id in ipairs(call('ZRANGEBYSCORE', lobbies, 1, '+inf', 'LIMIT', 0, 16)) do
    local owner, full_teams = unpack(call('HMGET', prefix .. 'match:' .. id, 'owner', 'full_teams'))
    local url = url_if_alive(owner)
    if not url then
      call('ZREM', lobbies, id)
    elseif owner ~= me and not (full_teams or ''):find('(' .. team .. ')', 1, true) then
      call('ZINCRBY', lobbies, -1, id)
      return {id, url}
    end
  end
  return false
end

function operations.roomiest_node(needed_tiles)
  local most, best = 0, false
  for _, node in ipairs(call('ZRANGEBYSCORE', prefix .. 'leases', now(), '+inf')) do
    local url, room, tiles = unpack(call('HMGET', prefix .. 'node:' .. node, 'url', 'room', 'tiles'))
    local fits = tonumber(tiles or 0) >= tonumber(needed_tiles)
    if node ~= me and fits and tonumber(room or 0) > most then most, best = tonumber(room), url end
  end
  return best
end

function operations.list(index, after, limit)
  local page = {}
  for _, id in ipairs(call('ZRANGEBYLEX', prefix .. index, '(' .. after, '+', 'LIMIT', 0, limit)) do
    page[#page + 1] = call('HGET', prefix .. 'match:' .. id, 'summary') or nil
  end
  return page
end

return operations[ARGV[1]](unpack(ARGV, 4))
