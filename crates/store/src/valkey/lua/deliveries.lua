-- The results that the webhook has yet to take. Every operation has the same keys.
local deliveries, waiting, set_aside, due, deliverer, results, progress = unpack(KEYS)
local lists = {waiting = waiting, set_aside = set_aside}

-- With no list, the delivery is done.
function operations.settle(id, list, text, wait_ms)
  call('HDEL', deliveries, id)
  for _, other in ipairs({waiting, set_aside, due}) do call('ZREM', other, id) end
  if list == '' then return end
  call('ZADD', lists[list], 0, id)
  if text then call('HSET', deliveries, id, text) end
  if list == 'waiting' then call('ZADD', due, now() + wait_ms, id) end
end

local function describe(ids)
  local page = {}
  for _, id in ipairs(ids) do
    page[#page + 1] = id
    page[#page + 1] = call('HGET', deliveries, id) or ''
  end
  return page
end

function operations.take_turn(skips_history, lease_ms, batch, limit)
  local last = skips_history == '1' and call('XREVRANGE', results, '+', '-', 'COUNT', 1)[1]
  call('HSETNX', progress, 'delivered', last and last[1] or '0-0')
  if (call('GET', deliverer) or me) ~= me then return false end
  call('SET', deliverer, me, 'PX', lease_ms)
  for _, entry in ipairs(call('XRANGE', results, '(' .. call('HGET', progress, 'delivered'), '+', 'COUNT', batch)) do
    operations.settle(entry[2][2], 'waiting', nil, 0)
    call('HSET', progress, 'delivered', entry[1])
  end
  return describe(call('ZRANGEBYSCORE', due, '-inf', now(), 'LIMIT', 0, limit))
end

function operations.page(list, after, limit)
  return describe(call('ZRANGEBYLEX', lists[list], '(' .. after, '+', 'LIMIT', 0, limit))
end

function operations.count(list)
  return call('ZCARD', lists[list])
end
