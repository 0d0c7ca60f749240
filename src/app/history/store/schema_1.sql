-- Times are milliseconds since the Unix epoch. Hashes are 64-bit XXH3.

CREATE TABLE state (
    revision INTEGER NOT NULL,     -- counts writes
    forgotten_at INTEGER NOT NULL  -- the revision that last deleted something
);
INSERT INTO state VALUES (0, 0);

CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE
);

CREATE TABLE cursors (
    folder INTEGER NOT NULL REFERENCES folders,
    path BLOB NOT NULL,            -- under projects/
    stamp INTEGER NOT NULL,        -- a hash of size, mtime and inode when it was read to its end
    offset INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    skipped_lines INTEGER NOT NULL,
    PRIMARY KEY (folder, path)
) WITHOUT ROWID;

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    folder INTEGER NOT NULL REFERENCES folders,
    session_id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    cwd TEXT,
    title TEXT,
    started_at INTEGER,
    last_at INTEGER,
    outline TEXT NOT NULL DEFAULT '{}',
    UNIQUE (folder, session_id)
);
CREATE INDEX sessions_by_revision ON sessions (folder, revision, session_id, last_at);

CREATE TABLE threads (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions,
    agent_id TEXT NOT NULL,        -- empty for the main thread
    parent_id TEXT,
    type TEXT,
    description TEXT,
    UNIQUE (session, agent_id)
);

CREATE TABLE requests (
    key INTEGER NOT NULL,
    folder INTEGER NOT NULL REFERENCES folders,
    thread INTEGER NOT NULL REFERENCES threads,
    time INTEGER NOT NULL,
    model TEXT NOT NULL,
    price_class INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cache_write_5m_tokens INTEGER NOT NULL,
    cache_write_1h_tokens INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    web_searches INTEGER NOT NULL,
    confirmed INTEGER NOT NULL,
    other_calls TEXT,              -- advisors and further iterations, as JSON: [[model, price_class, [five counts]]]
    claim_distance INTEGER NOT NULL,
    claim_delay INTEGER NOT NULL,
    claim_background INTEGER NOT NULL,
    claim_file_born INTEGER NOT NULL,
    PRIMARY KEY (key, folder)
) WITHOUT ROWID;

CREATE TABLE sums (
    thread INTEGER NOT NULL REFERENCES threads,
    time INTEGER NOT NULL,         -- the start of five minutes
    model TEXT NOT NULL,
    price_class INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cache_write_5m_tokens INTEGER NOT NULL,
    cache_write_1h_tokens INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    web_searches INTEGER NOT NULL,
    requests INTEGER NOT NULL,
    unconfirmed INTEGER NOT NULL,
    PRIMARY KEY (thread, time, model, price_class)
) WITHOUT ROWID;

CREATE TABLE five_hour_resets (
    folder INTEGER NOT NULL REFERENCES folders,
    time INTEGER NOT NULL,
    PRIMARY KEY (folder, time)
) WITHOUT ROWID;

CREATE TABLE hook_runs (
    key INTEGER NOT NULL,
    folder INTEGER NOT NULL REFERENCES folders,
    thread INTEGER NOT NULL REFERENCES threads,
    time INTEGER NOT NULL,
    name TEXT NOT NULL,
    handler_hash INTEGER NOT NULL,
    outcome INTEGER NOT NULL,
    duration INTEGER,
    offset INTEGER NOT NULL,
    PRIMARY KEY (key, folder)
) WITHOUT ROWID;
CREATE INDEX hook_runs_by_thread ON hook_runs (thread);

CREATE TABLE forgotten (
    folder INTEGER NOT NULL REFERENCES folders,
    session_id TEXT NOT NULL,
    until INTEGER NOT NULL,        -- what the session did before this is not stored again
    PRIMARY KEY (folder, session_id)
) WITHOUT ROWID;
