-- Every operation of the cluster store, each of which runs atomically.
-- Arguments: the operation, the key prefix, the calling node, and then the operation's own.
--
--   layout         hash    version, cursor (of a migration under way), needs (the lowest version that may use it)
--   match:ID       hash    epoch, serial, owner, format, rules, meta, checkpoint, tail_from, bytes, summary, preset,
--                          full_teams, and later result, digest and cursor, or set_aside
--   journal:ID     list    the segments
--   pieces:ID      list    a large checkpoint, in place of the one in the hash
--   upload:ID:EPOCH:SERIAL list  the same, while it is being written
--   leases         zset    node -> when its lease ends, in milliseconds of this server's clock
--   unleased       zset    the same, for a node that has taken a match with no lease
--   node:NODE      hash    url, room, tiles, recheck
--   owned:NODE     set     the matches that a node runs
--   orphans        set     unfinished matches with no owner
--   healing        string  there for a while after the store has forgotten a node, as owners register again
--   live, public   zset    ids, for listing
--   lobbies:PRESET zset    id -> open seats
--   holds:ID       zset    who has been sent to a seat -> until when that counts
--   results        stream  results in order
--   journals, finished     zset  id -> when it finished, for expiry
--   subject:SUBJECT zset   "CURSOR ID" of each result that has the subject, with the cursor padded to sort
--   last_match:HOLDER string  the only match in which that holder may have a seat
--   notes:KIND     hash    key -> text
--   changes:KIND   zset    "VERSION KEY" of the last changes to those notes -> that version
--   progress       hash    indexed and delivered (how far results are in the index and among the deliveries), and
--                          each kind of note's version
--   deliveries     hash    id -> "ATTEMPTS SECONDS-WAITED CAUSE" of a result that the webhook has refused
--   deliveries:waiting, deliveries:set_aside  zset  ids, for listing
--   deliveries:due zset    id -> when it is next to be posted
--   deliverer      string  the node whose turn it is to deliver results
--   posts:TOPIC    hash    node -> "TIME TEXT", which it last posted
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

-- A result that is damaged reads as empty. One from a node of the first release has no digest.
local function checked_result(id)
  local result, digest = unpack(call('HMGET', prefix .. 'match:' .. id, 'result', 'digest'))
  return result and (not digest or digest == redis.sha1hex(result)) and result or ''
end

-- Each seat that has been taken since the last listing ends the oldest hold.
local function list_seats(id, preset, open_seats)
  local lobbies, holds, time = prefix .. 'lobbies:' .. preset, prefix .. 'holds:' .. id, now()
  local taken = (call('ZSCORE', lobbies, id) or 0) - open_seats
  if taken > 0 then
    for _, holder in ipairs(call('ZRANGEBYSCORE', holds, '(' .. time, '+inf', 'LIMIT', 0, taken)) do
      call('ZADD', holds, time, holder)
    end
  end
  if open_seats == '0' then call('ZREM', lobbies, id) else call('ZADD', lobbies, open_seats, id) end
end

local function upload_key(id, epoch, serial)
  return prefix .. 'upload:' .. id .. ':' .. epoch .. ':' .. serial
end

function operations.add_piece(id, epoch, serial, piece)
  call('RPUSH', upload_key(id, epoch, serial), piece)
  call('EXPIRE', upload_key(id, epoch, serial), 30)
end

function operations.piece(id, number)
  return call('LINDEX', prefix .. 'pieces:' .. id, number) or ''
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
  -- A node that has been forgotten can still write, and die before its next beat.
  if not call('ZSCORE', prefix .. 'leases', me) then call('ZADD', prefix .. 'unleased', 'NX', now() + 5000, me) end
end

-- An empty argument stands for one that is not given.
function operations.write(id, epoch, serial, is_new, number, segment, checkpoint, pieces, meta, format, rules,
                          summary, is_public, preset, open_seats, full_teams, result, finished_at, board, ...)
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
  local upload = upload_key(id, epoch, serial)
  if pieces ~= '0' and call('LLEN', upload) ~= tonumber(pieces) then return {'incomplete', 0} end

  if number == 0 then
    call('UNLINK', journal)
    call('HDEL', key, 'bytes')
  elseif number < segments then
    call('LTRIM', journal, 0, number - 1)
  end
  call('RPUSH', journal, segment)
  call('HSET', key, 'epoch', epoch, 'serial', serial, 'format', format, 'rules', rules)
  call('HINCRBY', key, 'bytes', #segment)
  if meta ~= '' then call('HSET', key, 'meta', meta) end
  if checkpoint ~= '' or pieces ~= '0' then
    call('UNLINK', prefix .. 'pieces:' .. id)
    if pieces ~= '0' then
      call('PERSIST', upload)
      call('RENAME', upload, prefix .. 'pieces:' .. id)
    end
    call('HSET', key, 'checkpoint', checkpoint, 'tail_from', number + 1)
    take(id, owner)
  end
  if summary ~= '' then
    call('HSET', key, 'summary', summary, 'preset', preset, 'full_teams', full_teams)
    call('ZADD', prefix .. 'live', 0, id)
    if is_public == '1' then call('ZADD', prefix .. 'public', 0, id) end
    list_seats(id, preset, open_seats)
  end
  if result ~= '' then
    call('HSET', key, 'owner', me, 'result', result, 'cursor', call('XADD', prefix .. 'results', '*', 'id', id))
    call('HSET', key, 'digest', redis.sha1hex(result))
    call('HDEL', key, 'checkpoint', 'summary')
    call('UNLINK', prefix .. 'pieces:' .. id)
    call('ZADD', prefix .. 'journals', finished_at, id)
    call('ZADD', prefix .. 'finished', finished_at, id)
    unlist(id, owner, stored_preset)
    unlist(id, me, preset)
    operations.rate(board, {...})
  end
  return {'ok', 0}
end

local function forget(node)
  call('SUNIONSTORE', prefix .. 'orphans', prefix .. 'orphans', prefix .. 'owned:' .. node)
  call('DEL', prefix .. 'owned:' .. node, prefix .. 'node:' .. node)
  call('ZREM', prefix .. 'leases', node)
end

-- Renews the lease. Returns whether the node should check that it still has its matches, the number of orphans, and
-- the version that a node needs.
function operations.beat(url, room, tiles, lease_ms, may_reap, is_first, version)
  local needs = tonumber(call('HGET', prefix .. 'layout', 'needs') or 1)
  if needs > tonumber(version) then return {0, 0, needs} end
  local time, node = now(), prefix .. 'node:' .. me
  local is_unknown = call('ZADD', prefix .. 'leases', time + lease_ms, me)
  if is_unknown == 1 and is_first ~= '1' then call('SET', prefix .. 'healing', 1, 'PX', lease_ms) end
  local recheck = call('HDEL', node, 'recheck')
  call('HSET', node, 'url', url, 'room', room, 'tiles', tiles)
  if may_reap == '1' then
    for _, dead in ipairs(call('ZRANGEBYSCORE', prefix .. 'leases', '-inf', time)) do forget(dead) end
    for _, dead in ipairs(call('ZRANGEBYSCORE', prefix .. 'unleased', '-inf', time)) do
      if not call('ZSCORE', prefix .. 'leases', dead) then forget(dead) end
      call('ZREM', prefix .. 'unleased', dead)
    end
  end
  return {is_unknown + recheck, call('SCARD', prefix .. 'orphans'), needs}
end

function operations.retire()
  forget(me)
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
  local epoch, pieces = call('HINCRBY', key, 'epoch', 1), call('LLEN', prefix .. 'pieces:' .. id)
  return {epoch, meta or '', checkpoint or '', pieces, tail_from, call('LLEN', journal)}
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
  local epoch, owner, cursor, set_aside =
    unpack(call('HMGET', prefix .. 'match:' .. id, 'epoch', 'owner', 'cursor', 'set_aside'))
  if not epoch then
    local may_be_lost = call('EXISTS', prefix .. 'healing') == 1 or not call('ZSCORE', prefix .. 'leases', me)
    return may_be_lost and {'moving', '', ''}
  end
  if cursor then return {'finished', checked_result(id), call('HGET', prefix .. 'match:' .. id, 'meta') or ''} end
  if set_aside then return {'set_aside', '', ''} end
  if owner == me then return {'here', '', ''} end
  local url = url_if_alive(owner)
  return {url and 'elsewhere' or 'moving', url or '', ''}
end

function operations.segments_from(id, first, max_bytes, max_segments)
  local page, bytes, batch = {}, 0, 1
  while bytes < tonumber(max_bytes) and #page < tonumber(max_segments) do
    local more, before = call('LRANGE', prefix .. 'journal:' .. id, first + #page, first + #page + batch - 1), bytes
    for _, segment in ipairs(more) do page[#page + 1], bytes = segment, bytes + #segment end
    if #more < batch then break end
    -- The next ones are taken to be about as large as these.
    batch = math.max(1, math.min(2 * batch, 256, math.floor((max_bytes - bytes) * batch / (bytes - before + 1))))
  end
  return page
end

-- Nodes of the first release do not count bytes, so a segment is taken to have some at least.
function operations.journal_size(id)
  local segments = call('LLEN', prefix .. 'journal:' .. id)
  return segments > 0 and math.max(tonumber(call('HGET', prefix .. 'match:' .. id, 'bytes') or 0), 64 * segments) or 0
end

local function describe_results(entries)
  local page = {}
  for _, entry in ipairs(entries) do
    page[#page + 1] = entry[1]
    page[#page + 1] = checked_result(entry[2][2])
  end
  return page
end

function operations.results(from, limit)
  return describe_results(call('XRANGE', prefix .. 'results', from, '+', 'COUNT', limit))
end

function operations.latest_results(from, limit)
  return describe_results(call('XREVRANGE', prefix .. 'results', from, '-', 'COUNT', limit))
end

local function padded(cursor)
  return (cursor:gsub('%d+', function(digits) return ('0'):rep(20 - #digits) .. digits end))
end

local function each_subject(id, visit)
  local is_sound, result = pcall(cjson.decode, call('HGET', prefix .. 'match:' .. id, 'result') or '')
  local players = is_sound and type(result) == 'table' and result.players
  for _, player in ipairs(type(players) == 'table' and players or {}) do
    if type(player) == 'table' and type(player.subject) == 'string' then
      visit(prefix .. 'subject:' .. player.subject)
    end
  end
  for _, subject in ipairs(players and type(result.absent) == 'table' and result.absent or {}) do
    if type(subject) == 'string' then visit(prefix .. 'subject:' .. subject) end
  end
end

-- The index follows the stream, so it also has what nodes of the first release write. Returns whether it is behind.
local function index_results()
  local cursor = call('HGET', prefix .. 'progress', 'indexed')
  local entries = call('XRANGE', prefix .. 'results', cursor and '(' .. cursor or '-', '+', 'COUNT', 32)
  for _, entry in ipairs(entries) do
    each_subject(entry[2][2], function(key) call('ZADD', key, 0, padded(entry[1]) .. ' ' .. entry[2][2]) end)
    call('HSET', prefix .. 'progress', 'indexed', entry[1])
  end
  return #entries == 32
end

-- Gives nothing while the index is behind.
function operations.results_of(subject, is_newest_first, from, limit)
  if index_results() then return false end
  local key, page = prefix .. 'subject:' .. subject, {}
  local entries
  if is_newest_first == '1' then
    entries = call('ZREVRANGEBYLEX', key, from == '' and '+' or '(' .. padded(from), '-', 'LIMIT', 0, limit)
  else
    entries = call('ZRANGEBYLEX', key, from == '' and '-' or '(' .. padded(from) .. '~', '+', 'LIMIT', 0, limit)
  end
  for _, entry in ipairs(entries) do
    local id = entry:match(' (.*)')
    local cursor = call('HGET', prefix .. 'match:' .. id, 'cursor')
    if not cursor then
      call('ZREM', key, entry)
      return false
    end
    page[#page + 1] = cursor
    page[#page + 1] = checked_result(id)
  end
  return page
end

function operations.redact(id, subject, old_result, result, meta)
  local key = prefix .. 'match:' .. id
  local stored, cursor = unpack(call('HMGET', key, 'result', 'cursor'))
  if stored ~= old_result then return end
  call('HSET', key, 'result', result, 'digest', redis.sha1hex(result), 'meta', meta)
  call('ZREM', prefix .. 'subject:' .. subject, padded(cursor) .. ' ' .. id)
  call('UNLINK', prefix .. 'journal:' .. id)
end

-- With no list, the delivery is done.
function operations.settle_delivery(id, list, text, wait_ms)
  local deliveries = prefix .. 'deliveries'
  call('HDEL', deliveries, id)
  for _, other in ipairs({'waiting', 'set_aside', 'due'}) do call('ZREM', deliveries .. ':' .. other, id) end
  if list == '' then return end
  call('ZADD', deliveries .. ':' .. list, 0, id)
  if text then call('HSET', deliveries, id, text) end
  if list == 'waiting' then call('ZADD', deliveries .. ':due', now() + wait_ms, id) end
end

local function describe_deliveries(ids)
  local page = {}
  for _, id in ipairs(ids) do
    page[#page + 1] = id
    page[#page + 1] = call('HGET', prefix .. 'deliveries', id) or ''
  end
  return page
end

function operations.take_delivery_turn(skips_history, lease_ms, batch, limit)
  local progress, deliverer = prefix .. 'progress', call('GET', prefix .. 'deliverer')
  local last = skips_history == '1' and call('XREVRANGE', prefix .. 'results', '+', '-', 'COUNT', 1)[1]
  call('HSETNX', progress, 'delivered', last and last[1] or '0-0')
  if deliverer and deliverer ~= me then return false end
  call('SET', prefix .. 'deliverer', me, 'PX', lease_ms)
  local queued = call('HGET', progress, 'delivered')
  for _, entry in ipairs(call('XRANGE', prefix .. 'results', '(' .. queued, '+', 'COUNT', batch)) do
    operations.settle_delivery(entry[2][2], 'waiting', nil, 0)
    call('HSET', progress, 'delivered', entry[1])
  end
  return describe_deliveries(call('ZRANGEBYSCORE', prefix .. 'deliveries:due', '-inf', now(), 'LIMIT', 0, limit))
end

function operations.deliveries(list, after, limit)
  return describe_deliveries(call('ZRANGEBYLEX', prefix .. 'deliveries:' .. list, '(' .. after, '+', 'LIMIT', 0, limit))
end

function operations.count_deliveries(list)
  return call('ZCARD', prefix .. 'deliveries:' .. list)
end

function operations.seat_of(holder)
  return call('GET', prefix .. 'last_match:' .. holder)
end

function operations.move_seat(holder, from, to, seconds)
  local key = prefix .. 'last_match:' .. holder
  if (call('GET', key) or '') ~= from then return 0 end
  if to == '' then call('DEL', key) else call('SET', key, to, 'EX', seconds) end
  return 1
end

function operations.notes(kind, known)
  local version = call('HGET', prefix .. 'progress', kind) or '0'
  if version == known then return false end
  local notes = prefix .. 'notes:' .. kind
  local changes = call('ZRANGEBYSCORE', prefix .. 'changes:' .. kind, '(' .. known, '+inf')
  -- The log is short, and nodes of earlier releases do not write to it.
  if #changes ~= tonumber(version) - tonumber(known) then return {version, 1, call('HGETALL', notes)} end
  local page = {}
  for _, change in ipairs(changes) do
    local key = change:match(' (.*)')
    page[#page + 1] = key
    page[#page + 1] = call('HGET', notes, key) or ''
  end
  return {version, 0, page}
end

-- A version starts from the time, so that none comes again after the store has been emptied.
function operations.set_note(kind, logged, key, text)
  local notes = prefix .. 'notes:' .. kind
  if text then call('HSET', notes, key, text) else call('HDEL', notes, key) end
  call('HSETNX', prefix .. 'progress', kind, call('TIME')[1] .. '000000')
  call('HINCRBY', prefix .. 'progress', kind, 1)
  local version = call('HGET', prefix .. 'progress', kind)
  call('ZADD', prefix .. 'changes:' .. kind, version, version .. ' ' .. key)
  call('ZREMRANGEBYRANK', prefix .. 'changes:' .. kind, 0, -logged - 1)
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
    local cursor = call('HGET', prefix .. 'match:' .. id, 'cursor') or '0-1'
    each_subject(id, function(key) call('ZREM', key, padded(cursor) .. ' ' .. id) end)
    call('XDEL', prefix .. 'results', cursor)
    operations.settle_delivery(id, '')
    call('DEL', prefix .. 'match:' .. id)
    call('ZREM', prefix .. 'finished', id)
  end
  return math.max(#journals, #results)
end

function operations.lobbies(preset, limit)
  local lobbies, page = prefix .. 'lobbies:' .. preset, {}
  for _, id in ipairs(call('ZRANGEBYSCORE', lobbies, 1, '+inf', 'LIMIT', 0, limit)) do
    local owner, full_teams = unpack(call('HMGET', prefix .. 'match:' .. id, 'owner', 'full_teams'))
    local url = url_if_alive(owner)
    if not url then
      call('ZREM', lobbies, id)
    elseif owner ~= me then
      for _, field in ipairs({id, url, full_teams or '', call('ZSCORE', lobbies, id)}) do page[#page + 1] = field end
    end
  end
  return page
end

function operations.hold_seat(id, holder, hold_ms, memory_ms)
  local holds, time = prefix .. 'holds:' .. id, now()
  local preset = call('HGET', prefix .. 'match:' .. id, 'preset') or ''
  local open_seats = tonumber(call('ZSCORE', prefix .. 'lobbies:' .. preset, id) or 0)
  call('ZREMRANGEBYSCORE', holds, '-inf', time - memory_ms)
  local own = tonumber(call('ZSCORE', holds, holder) or 0) > time and 1 or 0
  if open_seats <= call('ZCOUNT', holds, '(' .. time, '+inf') - own then return 0 end
  call('ZADD', holds, 'NX', time + hold_ms, holder)
  call('PEXPIRE', holds, hold_ms + memory_ms)
  return 1
end

function operations.peers()
  local page = {}
  for _, node in ipairs(call('ZRANGEBYSCORE', prefix .. 'leases', now(), '+inf')) do
    local url, room, tiles = unpack(call('HMGET', prefix .. 'node:' .. node, 'url', 'room', 'tiles'))
    if node ~= me and url then
      for _, field in ipairs({url, room or '0', tiles or '0'}) do page[#page + 1] = field end
    end
  end
  return page
end

function operations.post(topic, text, life_ms)
  call('HSET', prefix .. 'posts:' .. topic, me, ('%.0f '):format(now()) .. text)
  call('PEXPIRE', prefix .. 'posts:' .. topic, life_ms)
end

function operations.posts(topic, life_ms)
  local key, page = prefix .. 'posts:' .. topic, {}
  local nodes = call('HKEYS', key)
  table.sort(nodes)
  for _, node in ipairs(nodes) do
    local post = call('HGET', key, node)
    local space = post:find(' ', 1, true)
    local age = math.max(now() - post:sub(1, space - 1), 0)
    if age >= tonumber(life_ms) then
      call('HDEL', key, node)
    else
      for _, field in ipairs({node == me and 1 or 0, age, post:sub(space + 1)}) do page[#page + 1] = field end
    end
  end
  return page
end

function operations.list(index, after, limit)
  local page = {}
  for _, id in ipairs(call('ZRANGEBYLEX', prefix .. index, '(' .. after, '+', 'LIMIT', 0, limit)) do
    page[#page + 1] = call('HGET', prefix .. 'match:' .. id, 'summary') or nil
  end
  return page
end

-- The migration to version N + 1 is migrations[N]. It does a batch from a cursor, and returns the next, or nil when it
-- is done. The cursor is stored with the batch, so any node can go on after a kill. Nodes of the last release may be
-- running beside it, so it only adds; one that cannot must raise `needs`.
local migrations = {}

migrations[1] = function(cursor)
  local entries = call('XRANGE', prefix .. 'results', cursor and '(' .. cursor or '-', '+', 'COUNT', 64)
  for _, entry in ipairs(entries) do
    local key = prefix .. 'match:' .. entry[2][2]
    local result = call('HGET', key, 'result')
    if result then call('HSETNX', key, 'digest', redis.sha1hex(result)) end
  end
  return #entries > 0 and entries[#entries][1] or nil
end

-- Version 3 only has keys that version 2 lacks.
migrations[2] = function() return nil end

function operations.migrate(latest)
  local layout = prefix .. 'layout'
  local version, cursor = unpack(call('HMGET', layout, 'version', 'cursor'))
  version = tonumber(version or 1)
  if version >= tonumber(latest) then return index_results() and 1 or 0 end
  cursor = migrations[version](cursor)
  if cursor then
    call('HSET', layout, 'cursor', cursor)
  else
    call('HSET', layout, 'version', version + 1)
    call('HDEL', layout, 'cursor')
  end
  return 1
end

