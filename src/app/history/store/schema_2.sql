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

-- Empty if it is the same as `model`.
ALTER TABLE requests ADD COLUMN requested_model TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN counting_version INTEGER NOT NULL DEFAULT 1;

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
