-- `id` is derived from `key`, so an insight keeps its id and the user's verdict when it is formed again.
CREATE TABLE reflections (
    id TEXT PRIMARY KEY,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL,
    confidence REAL NOT NULL,
    formed_at TEXT NOT NULL
);

CREATE TABLE reflection_evidence (
    reflection TEXT NOT NULL REFERENCES reflections ON DELETE CASCADE,
    message TEXT NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (reflection, message)
);
CREATE INDEX reflection_evidence_by_message ON reflection_evidence (message);

-- A topic or a thread quotes its evidence, so its words must leave the disk with that evidence. The row
-- stays, without words, to hold the user's verdict; the job words it again if it still holds.
CREATE TRIGGER reflection_evidence_deleted BEFORE DELETE ON messages
WHEN EXISTS (SELECT 1 FROM reflection_evidence WHERE message = old.id) BEGIN
    UPDATE reflections SET key = '', text = '' WHERE kind IN ('topic', 'thread')
        AND id IN (SELECT reflection FROM reflection_evidence WHERE message = old.id);
    DELETE FROM jobs WHERE kind = 'reflect';
    INSERT INTO jobs (kind, subject, priority) VALUES ('reflect', '', 1);
END;

CREATE TRIGGER reflection_evidence_reworded AFTER UPDATE OF text, muted ON messages
WHEN EXISTS (SELECT 1 FROM reflection_evidence WHERE message = old.id) BEGIN
    UPDATE reflections SET key = '', text = '' WHERE kind IN ('topic', 'thread')
        AND id IN (SELECT reflection FROM reflection_evidence WHERE message = old.id);
    DELETE FROM jobs WHERE kind = 'reflect';
    INSERT INTO jobs (kind, subject, priority) VALUES ('reflect', '', 1);
END;

CREATE TRIGGER reply_rated AFTER UPDATE OF rating ON messages BEGIN
    DELETE FROM jobs WHERE kind = 'reflect';
    INSERT INTO jobs (kind, subject, priority) VALUES ('reflect', '', 1);
END;
