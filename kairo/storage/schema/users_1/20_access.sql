-- No secret is kept, only its hash. Times are ISO 8601 text in UTC.

CREATE TABLE passphrases (
    user TEXT PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    hash TEXT NOT NULL,                   -- argon2id, with its salt and parameters
    failures INTEGER NOT NULL DEFAULT 0,  -- since the last right attempt
    tried_at TEXT
);

CREATE TABLE browser_sessions (
    hash TEXT PRIMARY KEY,
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    browser TEXT NOT NULL,  -- shared by the sessions of one browser, which end together
    started_at TEXT NOT NULL
);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    name TEXT NOT NULL,
    created_at TEXT NOT NULL,
    used_at TEXT
);
