CREATE TABLE cases (
    id TEXT PRIMARY KEY,
    issue TEXT NOT NULL,
    playbook TEXT NOT NULL,
    symptom TEXT,
    status TEXT NOT NULL,
    mood TEXT NOT NULL,
    opened_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    reopened INTEGER NOT NULL DEFAULT 0,  -- how often it came back after being resolved
    escalation TEXT NOT NULL DEFAULT '',  -- why it needs a person
    resolution TEXT NOT NULL DEFAULT '',
    handoff TEXT NOT NULL DEFAULT '',  -- the user's version
    handoff_base TEXT NOT NULL DEFAULT ''  -- the generated version that they edited
);

CREATE TABLE case_details (
    id TEXT PRIMARY KEY,
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE,
    label TEXT NOT NULL,
    value TEXT NOT NULL
);
CREATE INDEX case_details_by_case ON case_details (case_id);

CREATE TABLE case_attempts (
    id TEXT PRIMARY KEY,
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE,
    fix TEXT NOT NULL,
    wording TEXT NOT NULL,  -- everything that was said about it, which later replies are checked against
    step TEXT,
    suggested INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    at TEXT NOT NULL,
    round INTEGER NOT NULL,  -- cases.reopened at the time
    message TEXT REFERENCES messages ON DELETE SET NULL  -- the user's message that told of it, or was answered with it
);
CREATE INDEX case_attempts_by_case ON case_attempts (case_id);
CREATE INDEX case_attempts_by_message ON case_attempts (message);

-- The user's messages about a case. A row outlives its conversation, so that the counts stay right.
CREATE TABLE case_mentions (
    id TEXT PRIMARY KEY,
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE,
    at TEXT NOT NULL,
    mood TEXT NOT NULL,
    new_contact INTEGER NOT NULL,
    round INTEGER NOT NULL,
    need TEXT NOT NULL,  -- what the reply has to do, kept for a reply that is written again
    message TEXT REFERENCES messages ON DELETE SET NULL,
    conversation TEXT REFERENCES conversations ON DELETE SET NULL
);
CREATE INDEX case_mentions_by_case ON case_mentions (case_id);
CREATE INDEX case_mentions_by_message ON case_mentions (message);
CREATE INDEX case_mentions_by_conversation ON case_mentions (conversation);
