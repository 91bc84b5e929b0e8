-- A match's fence, journal and checkpoint.

function operations.add_piece(piece)
  local upload = KEYS[1]
  call('RPUSH', upload, piece)
  call('EXPIRE', upload, 30)
end

-- Gives the reason not to carry a write out, if there is one, and the number of segments that it can follow.
local function judge(match, journal, epoch, serial, is_new, has_result)
  local stored_epoch, stored_serial, owner, cursor = unpack(call('HMGET', match, 'epoch', 'serial', 'owner', 'cursor'))
  if not stored_epoch then return nil, 0 end
  local is_mine = stored_epoch == epoch and owner == me
  if is_new then return 'exists' end
  if not is_mine and (cursor or tonumber(stored_epoch) >= tonumber(epoch)) then return 'fenced' end
  if cursor then return has_result and 'repeated' or 'fenced' end
  if is_mine and tonumber(stored_serial) >= tonumber(serial) then return 'repeated' end
  return nil, is_mine and call('LLEN', journal) or 0
end

-- Gives a verdict, the number of segments, the node that the match was taken from, and whether its seats have changed.
function operations.write(id, epoch, serial, is_new, number, segment, checkpoint, piece_count, meta, format, rules,
                          summary, preset, open_seats, full_teams, result, ending)
  local match, journal, pieces, upload, owned, owners, orphans, unpublished = unpack(KEYS)
  local verdict, segments = judge(match, journal, epoch, serial, is_new == '1', result ~= '')
  if verdict then return {verdict, 0, '', 0} end
  number = tonumber(number)
  if number > segments then return {'behind', segments, '', 0} end
  if piece_count ~= '0' and call('LLEN', upload) ~= tonumber(piece_count) then return {'incomplete', 0, '', 0} end
  local owner, seats_before = unpack(call('HMGET', match, 'owner', 'open_seats'))

  if number == 0 then
    call('UNLINK', journal)
    call('HDEL', match, 'bytes')
  elseif number < segments then
    call('LTRIM', journal, 0, number - 1)
  end
  call('RPUSH', journal, segment)
  call('HSET', match, 'epoch', epoch, 'serial', serial, 'format', format, 'rules', rules)
  call('HINCRBY', match, 'bytes', #segment)
  if meta ~= '' then call('HSET', match, 'meta', meta) end
  if checkpoint ~= '' or piece_count ~= '0' then
    call('UNLINK', pieces)
    if piece_count ~= '0' then
      call('PERSIST', upload)
      call('RENAME', upload, pieces)
    end
    call('HSET', match, 'checkpoint', checkpoint, 'tail_from', number + 1, 'owner', me)
    call('SADD', owned, id)
    call('SADD', owners, me)
    call('SREM', orphans, id)
  end
  if summary ~= '' then
    call('HSET', match, 'summary', summary, 'preset', preset, 'open_seats', open_seats, 'full_teams', full_teams)
  end
  if result ~= '' then
    -- Any cursor marks the match as finished. It gets its true one when it is published.
    call('HSET', match, 'owner', me, 'result', result, 'digest', redis.sha1hex(result), 'cursor', '0-1')
    call('HSET', match, 'ending', ending)
    call('HDEL', match, 'checkpoint', 'tail_from', 'summary', 'preset', 'open_seats', 'full_teams')
    call('UNLINK', pieces)
    call('SREM', owned, id)
    call('SREM', orphans, id)
    call('SADD', unpublished, id)
  end
  return {'written', 0, owner ~= me and owner or '', seats_before ~= open_seats and 1 or 0}
end

function operations.segments_from(first, max_bytes, max_segments)
  local journal, page, bytes, batch = KEYS[1], {}, 0, 1
  while bytes < tonumber(max_bytes) and #page < tonumber(max_segments) do
    local more, before = call('LRANGE', journal, first + #page, first + #page + batch - 1), bytes
    for _, segment in ipairs(more) do page[#page + 1], bytes = segment, bytes + #segment end
    if #more < batch then break end
    -- The next ones are taken to be about as large as these.
    batch = math.max(1, math.min(2 * batch, 256, math.floor((max_bytes - bytes) * batch / (bytes - before + 1))))
  end
  return page
end

-- Nodes of the first release do not count bytes, so a segment is taken to have some at least.
function operations.journal_size()
  local match, journal = unpack(KEYS)
  local segments = call('LLEN', journal)
  return segments > 0 and math.max(tonumber(call('HGET', match, 'bytes') or 0), 64 * segments) or 0
end

-- A journal that has expired or been erased meanwhile must not come back.
function operations.pack(packed)
  local match, journal = unpack(KEYS)
  if call('HEXISTS', match, 'cursor') == 1 and call('UNLINK', journal) == 1 then call('RPUSH', journal, packed) end
end
