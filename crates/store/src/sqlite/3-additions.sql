-- The results that the webhook has yet to take. The counter `delivered` is the last result that has been put here.
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY REFERENCES matches (id) ON DELETE CASCADE,
    attempts INTEGER NOT NULL DEFAULT 0,
    waited_seconds INTEGER NOT NULL DEFAULT 0,
    cause TEXT NOT NULL DEFAULT '',
    -- Milliseconds since 1970. NULL while it is set aside.
    due_at INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_by_time ON deliveries (due_at, id);

-- The key that each of the last versions of a kind of note changed, so that a reader need not read them all again.
CREATE TABLE note_changes (
    kind TEXT NOT NULL,
    version INTEGER NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (kind, version)
) STRICT, WITHOUT ROWID;

CREATE TABLE ratings (
    subject TEXT NOT NULL,
    board TEXT NOT NULL,
    name TEXT NOT NULL,
    mu REAL NOT NULL,
    sigma REAL NOT NULL,
    matches INTEGER NOT NULL,
    sort_key INTEGER NOT NULL,
    PRIMARY KEY (subject, board)
) STRICT, WITHOUT ROWID;
CREATE INDEX ratings_in_order ON ratings (board, sort_key, subject);

-- How many of a board's ratings have `sort_key >> shift` equal to `prefix`, for each of three shifts.
CREATE TABLE rating_counts (
    board TEXT NOT NULL,
    shift INTEGER NOT NULL,
    prefix INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (board, shift, prefix)
) STRICT, WITHOUT ROWID;

-- What a journal's segments took before they were compressed into one.
ALTER TABLE matches ADD COLUMN unpacked_bytes INTEGER;

-- The chores that have been begun. The counter of a chore's name is the last result that it has come to.
CREATE TABLE chores (
    id TEXT NOT NULL REFERENCES matches (id) ON DELETE CASCADE,
    chore TEXT NOT NULL,
    -- Milliseconds since 1970.
    due_at INTEGER NOT NULL,
    PRIMARY KEY (id, chore)
) STRICT, WITHOUT ROWID;
