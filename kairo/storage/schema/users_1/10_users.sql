CREATE TABLE users (
    id TEXT PRIMARY KEY,        -- also the name of the bank's folder
    key TEXT NOT NULL UNIQUE,   -- the name, trimmed, case-folded and in NFC
    name TEXT NOT NULL,
    sample INTEGER NOT NULL DEFAULT 0
);
