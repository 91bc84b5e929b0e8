-- The order of results, and the ratings that they change.

local TIES = 65536

local function rate(ratings, board_key, board, subject, name, mu_change, sigma_factor, tie_breaker)
  local mu, sigma, matches = (call('HGET', ratings, board) or ''):match('^(%S+) (%S+) (%d+)')
  mu, sigma = (mu or 25) + mu_change, (sigma or 25 / 3) * sigma_factor
  call('HSET', ratings, board, ('%.17g %.17g %d '):format(mu, sigma, (matches or 0) + 1) .. name)
  local sort_key = math.floor((mu - 3 * sigma) * 1000 + 0.5) * TIES + tie_breaker
  call('ZADD', board_key, ('%.0f'):format(sort_key), subject)
end

-- Adds a result and its ratings, unless it is there already. Gives its cursor, for as long as that is kept. Each
-- rated player adds a key and the last five arguments of `rate`.
function operations.record(id, finished_at, format, board)
  local results, finished, journals, publishing, board_key = unpack(KEYS, 1, 5)
  if call('ZADD', finished, 'NX', finished_at, id) == 1 then
    call('ZADD', journals, finished_at, id)
    call('HSET', publishing, id, call('XADD', results, '*', 'id', id, 'format', format))
    for player = 1, #KEYS - 5 do
      rate(KEYS[5 + player], board_key, board, unpack(ARGV, 5 * player + 2, 5 * player + 6))
    end
  end
  return call('HGET', publishing, id)
end

-- With a subject, the page lies around it.
function operations.board(limit, before, subject)
  local board = KEYS[1]
  local total = call('ZCARD', board)
  if subject then
    local position = call('ZREVRANK', board, subject)
    before = position and math.max(position - math.floor(limit / 2), 0) or total
  end
  before = math.min(tonumber(before), total)
  local subjects, better = call('ZREVRANGE', board, before, before + limit - 1), 0
  if subjects[1] then
    local next_rating = (math.floor(call('ZSCORE', board, subjects[1]) / TIES) + 1) * TIES
    better = call('ZCOUNT', board, ('%.0f'):format(next_rating), '+inf')
  end
  return {total, before, better, subjects}
end

function operations.ratings(board)
  local page = {}
  for position, ratings in ipairs(KEYS) do page[position] = call('HGET', ratings, board) or '' end
  return page
end

function operations.erase_rating(subject, board)
  local ratings, board_key = unpack(KEYS)
  call('ZREM', board_key, subject)
  call('HDEL', ratings, board)
end

-- Only a node of an earlier release leaves the format out of an entry.
local function is_from_earlier_release(entry)
  return #entry[2] < 4
end

-- Earlier releases leave their results to be indexed later. Gives the cursor and id of some that still wait.
function operations.unindexed(limit)
  local results, progress = unpack(KEYS)
  local cursor, waiting = call('HGET', progress, 'indexed'), {}
  local entries = call('XRANGE', results, cursor and '(' .. cursor or '-', '+', 'COUNT', limit)
  for _, entry in ipairs(entries) do
    if is_from_earlier_release(entry) then
      waiting[#waiting + 1] = entry[1]
      waiting[#waiting + 1] = entry[2][2]
    end
  end
  return #entries > 0 and {entries[#entries][1], waiting}
end

function operations.note_indexed(cursor)
  call('HSET', KEYS[1], 'indexed', cursor)
end

-- An earlier release cannot read what a chore leaves, so its matches wait for a day, in case the operator goes back.
local WAY_BACK_MS = 24 * 3600 * 1000

function operations.take_chores(chore, age_ms, hold_ms, limit)
  local results, progress, chores = unpack(KEYS)
  local time = now()
  if call('ZCOUNT', chores, '-inf', time) < tonumber(limit) then
    local from, until_time = '(' .. (call('HGET', progress, chore) or '0-0'), ('%.0f'):format(time - age_ms)
    for _, entry in ipairs(call('XRANGE', results, from, until_time, 'COUNT', 16 * limit)) do
      call('ZADD', chores, is_from_earlier_release(entry) and time + WAY_BACK_MS or time, entry[2][2])
      call('HSET', progress, chore, entry[1])
    end
  end
  local due = call('ZRANGEBYSCORE', chores, '-inf', time, 'LIMIT', 0, limit)
  for _, id in ipairs(due) do call('ZADD', chores, time + hold_ms, id) end
  return due
end
