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

-- A reflection can quote its evidence, so it must leave the disk with it. The job forms it again if it still holds.
CREATE TRIGGER reflection_evidence_deleted BEFORE DELETE ON messages
WHEN EXISTS (SELECT 1 FROM reflection_evidence WHERE message = old.id) BEGIN
    DELETE FROM reflections WHERE id IN (SELECT reflection FROM reflection_evidence WHERE message = old.id)
        AND (status = 'inferred' OR (SELECT count(*) FROM reflection_evidence WHERE reflection = id) = 1);
    REPLACE INTO jobs (kind, subject, priority) VALUES ('reflect', '', 1);
END;

CREATE TRIGGER reflection_evidence_changed AFTER UPDATE OF rating, muted ON messages BEGIN
    REPLACE INTO jobs (kind, subject, priority) VALUES ('reflect', '', 1);
END;
