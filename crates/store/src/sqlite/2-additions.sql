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

-- The migration fills it in from the results that are there.
CREATE TABLE results_by_subject (
    subject TEXT NOT NULL,
    cursor INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    PRIMARY KEY (subject, cursor)
) STRICT, WITHOUT ROWID;
CREATE INDEX subjects_by_result ON results_by_subject (cursor);

CREATE TABLE last_matches (
    subject TEXT PRIMARY KEY,
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX subjects_by_match ON last_matches (match);

CREATE TABLE notes (kind TEXT NOT NULL, key TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (kind, key)) STRICT;

-- The version of each kind of note, and as `delivered` the last result that the webhook has taken with all before it.
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT;
