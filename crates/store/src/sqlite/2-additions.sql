-- The CRC-32 of `json`. The migration fills it in for the results that are there.
ALTER TABLE results ADD COLUMN crc INTEGER;

-- A large checkpoint is written a piece at a time, before the write that names it here and leaves `bytes` empty.
ALTER TABLE checkpoints ADD COLUMN upload INTEGER;

CREATE TABLE checkpoint_pieces (
    -- The match's id, since a new match has no row yet.
    id TEXT NOT NULL,
    upload INTEGER NOT NULL,
    number INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (id, upload, number)
) STRICT;
