-- The nodes and their leases.

-- How long nodes look for orphans after they have been told of some.
local ORPHAN_NOTICE_MS = 2000
-- How long a node that owns a match and has no lease is given to get one.
local UNLEASED_MS = 5000

-- Renews the lease. Gives whether the node should check that it still has its matches, whether there are orphans, the
-- version that a node needs, and the nodes whose matches are to be made orphans.
function operations.beat(url, room, tiles, lease_ms, may_reap, is_first, version)
  local layout, leases, node, healing, unleased, orphan_notice, orphans = unpack(KEYS)
  local needs = tonumber(call('HGET', layout, 'needs') or 1)
  if needs > tonumber(version) then return {0, 0, needs, {}} end
  local time, departed = now(), {}
  local is_unknown = call('ZADD', leases, time + lease_ms, me)
  if is_unknown == 1 and is_first ~= '1' then call('SET', healing, 1, 'PX', lease_ms) end
  local recheck = call('HDEL', node, 'recheck')
  call('HSET', node, 'url', url, 'room', room, 'tiles', tiles)
  if may_reap == '1' then
    for _, dead in ipairs(call('ZRANGEBYSCORE', leases, '-inf', time)) do
      call('ZREM', leases, dead)
      call('ZADD', unleased, 0, dead)
    end
    for _, other in ipairs(call('ZRANGEBYSCORE', unleased, '-inf', time)) do
      if call('ZSCORE', leases, other) then call('ZREM', unleased, other) else departed[#departed + 1] = other end
    end
  end
  return {is_unknown + recheck, call('EXISTS', orphan_notice, orphans), needs, departed}
end

function operations.retire()
  local leases, unleased = unpack(KEYS)
  call('ZREM', leases, me)
  call('ZADD', unleased, 0, me)
end

function operations.forget(name)
  local leases, unleased, node = unpack(KEYS)
  if not call('ZSCORE', leases, name) then call('DEL', node) end
  call('ZREM', unleased, name)
end

-- A node that has been forgotten can still write, and die before its next beat.
function operations.note_owners(...)
  local leases, unleased = unpack(KEYS)
  for _, owner in ipairs({...}) do
    if not call('ZSCORE', leases, owner) then call('ZADD', unleased, 'NX', now() + UNLEASED_MS, owner) end
  end
end

function operations.announce_orphans()
  call('SET', KEYS[1], 1, 'PX', ORPHAN_NOTICE_MS)
end

function operations.ask_to_recheck()
  local node = KEYS[1]
  if call('EXISTS', node) == 1 then call('HSET', node, 'recheck', 1) end
end

function operations.may_have_lost_matches()
  local leases, healing = unpack(KEYS)
  return (call('EXISTS', healing) == 1 or not call('ZSCORE', leases, me)) and 1 or 0
end

function operations.url_if_alive(name)
  local leases, node = unpack(KEYS)
  local lease = call('ZSCORE', leases, name)
  return lease and tonumber(lease) > now() and call('HGET', node, 'url')
end

function operations.alive()
  return call('ZRANGEBYSCORE', KEYS[1], now(), '+inf')
end

function operations.post(text, life_ms)
  local posts = KEYS[1]
  call('HSET', posts, me, ('%.0f '):format(now()) .. text)
  call('PEXPIRE', posts, life_ms)
end

function operations.posts(life_ms)
  local posts, page = KEYS[1], {}
  local nodes = call('HKEYS', posts)
  table.sort(nodes)
  for _, node in ipairs(nodes) do
    local post = call('HGET', posts, node)
    local space = post:find(' ', 1, true)
    local age = math.max(now() - post:sub(1, space - 1), 0)
    if age >= tonumber(life_ms) then
      call('HDEL', posts, node)
    else
      for _, field in ipairs({node == me and 1 or 0, age, post:sub(space + 1)}) do page[#page + 1] = field end
    end
  end
  return page
end

-- Notes how far the migration from a version has come. With no cursor, it is done.
function operations.note_migration(version, cursor)
  local layout = KEYS[1]
  if (call('HGET', layout, 'version') or '1') ~= version then return end
  if cursor ~= '' then
    call('HSET', layout, 'cursor', cursor)
  else
    call('HSET', layout, 'version', version + 1)
    call('HDEL', layout, 'cursor')
  end
end
