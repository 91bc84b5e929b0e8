-- The lists of live matches, and who has a seat or is on the way to one.

function operations.list(id, is_public, open_seats)
  local live, public, lobbies, holds = unpack(KEYS)
  call('ZADD', live, 0, id)
  if is_public == '1' then call('ZADD', public, 0, id) end
  -- Each seat that has been taken since the last listing ends the oldest hold.
  local taken, time = (call('ZSCORE', lobbies, id) or 0) - open_seats, now()
  if taken > 0 then
    for _, holder in ipairs(call('ZRANGEBYSCORE', holds, '(' .. time, '+inf', 'LIMIT', 0, taken)) do
      call('ZADD', holds, time, holder)
    end
  end
  if open_seats == '0' then call('ZREM', lobbies, id) else call('ZADD', lobbies, open_seats, id) end
end

function operations.unlist(id)
  for _, list in ipairs(KEYS) do call('ZREM', list, id) end
end

function operations.hold_seat(id, holder, hold_ms, memory_ms)
  local lobbies, holds = unpack(KEYS)
  local open_seats, time = tonumber(call('ZSCORE', lobbies, id) or 0), now()
  call('ZREMRANGEBYSCORE', holds, '-inf', time - memory_ms)
  local own = tonumber(call('ZSCORE', holds, holder) or 0) > time and 1 or 0
  if open_seats <= call('ZCOUNT', holds, '(' .. time, '+inf') - own then return 0 end
  call('ZADD', holds, 'NX', time + hold_ms, holder)
  call('PEXPIRE', holds, hold_ms + memory_ms)
  return 1
end

function operations.move_seat(from, to, seconds)
  local last_match = KEYS[1]
  if (call('GET', last_match) or '') ~= from then return 0 end
  if to == '' then call('DEL', last_match) else call('SET', last_match, to, 'EX', seconds) end
  return 1
end
