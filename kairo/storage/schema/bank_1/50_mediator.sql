CREATE TABLE disputes (
    id TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    timed INTEGER NOT NULL,  -- 0 when only the day is known
    person_a TEXT NOT NULL,
    person_b TEXT NOT NULL,
    topic TEXT NOT NULL,
    severity TEXT NOT NULL,
    description TEXT NOT NULL,
    context TEXT NOT NULL,
    other_side TEXT NOT NULL,
    origin TEXT  -- a digest of the imported row, by which it is still known after an edit
);

CREATE TABLE agreements (
    id TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    text TEXT NOT NULL,
    topic TEXT NOT NULL,  -- empty for every topic
    person_a TEXT NOT NULL,  -- both empty for the whole household
    person_b TEXT NOT NULL,
    action TEXT,  -- a key of data/mediation.toml
    worked INTEGER  -- the user's own verdict, which outranks the counts
);

-- A draft is read from its messages each time, so only the answer to it is kept.
CREATE TABLE draft_answers (
    message TEXT PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    answered_in TEXT REFERENCES messages ON DELETE SET NULL,  -- NULL for a button
    dispute TEXT REFERENCES disputes ON DELETE SET NULL,
    agreement TEXT REFERENCES agreements ON DELETE SET NULL
);
