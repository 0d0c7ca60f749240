-- The changes from format 1 to format 2.

-- The rules that requests were last counted by. See `COUNTING_VERSION`.
ALTER TABLE state ADD COLUMN counting_version INTEGER NOT NULL DEFAULT 1;
-- The time of the latest request that earlier rules counted.
ALTER TABLE state ADD COLUMN outdated_until INTEGER;
-- The rules that all stored text has been masked by, or 0. See `MASKING_VERSION`.
ALTER TABLE state ADD COLUMN masking_version INTEGER NOT NULL DEFAULT 0;
-- The name of the damaged file that this one replaced, if some spend could not be read from it.
ALTER TABLE state ADD COLUMN damaged_file TEXT;

-- The path as it was given, before links were resolved, and with `~` for the home.
ALTER TABLE folders ADD COLUMN name TEXT;

-- Every run asks which folders the sessions started in, and their rows are large.
CREATE INDEX sessions_by_cwd ON sessions (cwd);

-- Keys are hashes, so each save touches pages all over whatever is ordered by them. New rows are therefore appended,
-- and only a narrow index is in the order of the keys.
ALTER TABLE requests RENAME TO requests_1;
CREATE TABLE requests (
    serial INTEGER PRIMARY KEY,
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
    requested_model TEXT NOT NULL DEFAULT '',  -- empty if it is the same as `model`
    counting_version INTEGER NOT NULL DEFAULT 1,
    UNIQUE (key, folder)
);
INSERT INTO requests SELECT NULL, *, '', 1 FROM requests_1;
DROP TABLE requests_1;

ALTER TABLE hook_runs RENAME TO hook_runs_1;
CREATE TABLE hook_runs (
    serial INTEGER PRIMARY KEY,
    key INTEGER NOT NULL,
    folder INTEGER NOT NULL REFERENCES folders,
    thread INTEGER NOT NULL REFERENCES threads,
    time INTEGER NOT NULL,
    name TEXT NOT NULL,
    handler_hash INTEGER NOT NULL,
    outcome INTEGER NOT NULL,
    duration INTEGER,
    offset INTEGER NOT NULL,
    UNIQUE (key, folder)
);
INSERT INTO hook_runs SELECT NULL, * FROM hook_runs_1;
DROP TABLE hook_runs_1;
CREATE INDEX hook_runs_by_thread ON hook_runs (thread);

ALTER TABLE sums RENAME TO sums_1;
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
    requested_model TEXT NOT NULL,
    PRIMARY KEY (thread, time, model, requested_model, price_class)
) WITHOUT ROWID;
INSERT INTO sums SELECT *, '' FROM sums_1;
DROP TABLE sums_1;

-- Whether the session's titles were forgotten too, and not only its earlier requests.
ALTER TABLE forgotten ADD COLUMN is_whole INTEGER NOT NULL DEFAULT 0;
UPDATE forgotten SET is_whole = NOT EXISTS (
    SELECT 1 FROM sessions
    WHERE sessions.folder = forgotten.folder AND sessions.session_id = forgotten.session_id AND started_at < until
);

-- The keys of forgotten requests and first prompts, so that a fork's copies do not bring them back.
CREATE TABLE forgotten_keys (
    key INTEGER NOT NULL,
    folder INTEGER NOT NULL REFERENCES folders,
    PRIMARY KEY (key, folder)
) WITHOUT ROWID;
