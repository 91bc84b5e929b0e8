-- The row that every write updates is kept small, and apart from the large values that few writes touch.
CREATE TABLE matches (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    epoch INTEGER NOT NULL,
    serial INTEGER NOT NULL,
    segments INTEGER NOT NULL,
    -- Seconds since 1970. NULL while the match runs.
    finished_at INTEGER,
    has_journal INTEGER NOT NULL DEFAULT 1,
    -- Why the match could not be loaded. Set it to NULL to have the next start try again.
    set_aside TEXT
) STRICT;
CREATE INDEX matches_by_end ON matches (has_journal, finished_at);

CREATE TABLE metadata (
    match INTEGER PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE checkpoints (
    match INTEGER PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    -- The number of the first segment that follows it.
    tail_from INTEGER NOT NULL,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE segments (
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    number INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (match, number)
) STRICT;

-- AUTOINCREMENT, so that a cursor is never given out twice.
CREATE TABLE results (
    cursor INTEGER PRIMARY KEY AUTOINCREMENT,
    match INTEGER NOT NULL UNIQUE REFERENCES matches ON DELETE CASCADE,
    json TEXT NOT NULL
) STRICT;
