-- Ratings and leaderboards. This follows store.lua in one script, and uses its locals.
--
--   ratings:SUBJECT hash   board -> "MU SIGMA MATCHES NAME"
--   board:BOARD     zset   subject -> its rating in thousandths, times 65536, plus a number that breaks ties

local TIES = 65536

-- The updates come as a subject, a name, a change of mu, a factor of sigma and a tie breaker for each player.
function operations.rate(board, updates)
  for at = 1, #updates, 5 do
    local subject, name, mu_change, sigma_factor, tie_breaker = unpack(updates, at, at + 4)
    local mu, sigma, matches = (call('HGET', prefix .. 'ratings:' .. subject, board) or ''):match('^(%S+) (%S+) (%d+)')
    mu, sigma = (mu or 25) + mu_change, (sigma or 25 / 3) * sigma_factor
    local text = ('%.17g %.17g %d '):format(mu, sigma, (matches or 0) + 1) .. name
    call('HSET', prefix .. 'ratings:' .. subject, board, text)
    local sort_key = math.floor((mu - 3 * sigma) * 1000 + 0.5) * TIES + tie_breaker
    call('ZADD', prefix .. 'board:' .. board, ('%.0f'):format(sort_key), subject)
  end
end

local function describe_ratings(board, subjects)
  local page = {}
  for _, subject in ipairs(subjects) do
    page[#page + 1] = subject
    page[#page + 1] = call('HGET', prefix .. 'ratings:' .. subject, board) or ''
  end
  return page
end

function operations.ratings(board, ...)
  return describe_ratings(board, {...})
end

-- With a subject, the page lies around it.
function operations.board(board, limit, before, subject)
  local key = prefix .. 'board:' .. board
  local total = call('ZCARD', key)
  if subject then
    local position = call('ZREVRANK', key, subject)
    before = position and math.max(position - math.floor(limit / 2), 0) or total
  end
  before = math.min(tonumber(before), total)
  local subjects, better = call('ZREVRANGE', key, before, before + limit - 1), 0
  if subjects[1] then
    local next_rating = (math.floor(call('ZSCORE', key, subjects[1]) / TIES) + 1) * TIES
    better = call('ZCOUNT', key, ('%.0f'):format(next_rating), '+inf')
  end
  return {total, before, better, describe_ratings(board, subjects)}
end

function operations.erase_ratings(subject)
  for _, board in ipairs(call('HKEYS', prefix .. 'ratings:' .. subject)) do
    call('ZREM', prefix .. 'board:' .. board, subject)
  end
  call('DEL', prefix .. 'ratings:' .. subject, prefix .. 'last_match:' .. subject)
end
