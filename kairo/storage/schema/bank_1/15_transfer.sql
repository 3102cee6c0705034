-- A fingerprint of each message ever imported. It outlives the message, so that a second import
-- does not bring back what was deleted or forgotten.
CREATE TABLE imported (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;

-- Tables named local_* describe this copy of the bank, and are not exported.

-- The same for each row ever read from a KAIRO export.
CREATE TABLE local_restored (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;

-- How much of the current backlog is done, and how long that took.
CREATE TABLE local_backlog (kind TEXT PRIMARY KEY, done INTEGER NOT NULL, seconds REAL NOT NULL);
