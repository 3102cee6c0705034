CREATE TABLE conflicts (
    id TEXT PRIMARY KEY,
    older TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    newer TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    kind TEXT NOT NULL,
    reason TEXT NOT NULL,  -- never quotes a memory
    found_at TEXT NOT NULL,
    message TEXT REFERENCES messages ON DELETE SET NULL,  -- the message whose receipt shows it
    asked_at TEXT REFERENCES messages ON DELETE SET NULL,
    debate TEXT,  -- JSON
    choice TEXT,  -- NULL while it is open
    automatic INTEGER NOT NULL DEFAULT 0,
    settled_at TEXT,
    merged TEXT REFERENCES memories ON DELETE SET NULL,
    undo TEXT,  -- JSON: each changed memory's earlier status, or the words that were added to it
    UNIQUE (older, newer)
);
CREATE INDEX conflicts_by_newer ON conflicts (newer);
CREATE INDEX conflicts_by_message ON conflicts (message);
CREATE INDEX conflicts_by_question ON conflicts (asked_at);
CREATE INDEX conflicts_by_merged ON conflicts (merged);

-- Derived: which memories have been checked, and the topics under which later ones find them.
-- A topic is a key of a data file, never a user's word.
CREATE TABLE conflict_checks (memory TEXT PRIMARY KEY REFERENCES memories ON DELETE CASCADE) WITHOUT ROWID;

CREATE TABLE conflict_topics (
    topic TEXT NOT NULL,
    memory TEXT NOT NULL REFERENCES conflict_checks ON DELETE CASCADE,
    UNIQUE (memory, topic)
);
CREATE INDEX conflict_topics_by_topic ON conflict_topics (topic);

-- What was worked out from a memory's old wording goes with that wording.
CREATE TRIGGER memory_reworded AFTER UPDATE OF text ON memories WHEN new.text != old.text BEGIN
    DELETE FROM conflict_checks WHERE memory = new.id;
    UPDATE conflicts SET debate = NULL WHERE choice IS NULL AND (older = new.id OR newer = new.id);
END;
