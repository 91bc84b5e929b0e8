-- A batch of ordinary writes. Each has two keys and eight arguments. The answer has a 1 for each that was added to the
-- end of its journal. Any other is left untouched, for `write` to judge.
local me, call, answers = ARGV[2], redis.call, {}

for entry = 1, #KEYS / 2 do
  local match, journal = KEYS[2 * entry - 1], KEYS[2 * entry]
  local epoch, serial, number, segment, meta, summary, open_seats, full_teams =
    unpack(ARGV, 8 * entry - 5, 8 * entry + 2)
  local stored = call('HMGET', match, 'epoch', 'owner', 'cursor', 'serial', 'bytes', 'open_seats')
  local is_mine = stored[1] == epoch and stored[2] == me and not stored[3]
  answers[entry] = 0
  if is_mine and tonumber(stored[4]) < tonumber(serial) and (meta == '' or stored[6] == open_seats) then
    -- Adding first and undoing it if need be saves a command in the usual case.
    if call('RPUSH', journal, segment) == number + 1 then
      call('HSET', match, 'serial', serial, 'bytes', (stored[5] or 0) + #segment)
      if meta ~= '' then call('HSET', match, 'meta', meta, 'summary', summary, 'full_teams', full_teams) end
      answers[entry] = 1
    else
      call('RPOP', journal)
    end
  end
end
return answers
