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
