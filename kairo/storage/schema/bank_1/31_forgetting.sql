-- Memories that were forgotten and messages that lost words, so that an import does not bring them back.
-- It holds no word, nor a hash from which one could be guessed.
CREATE TABLE forgotten (
    id TEXT PRIMARY KEY,  -- of the memory or the message
    ref TEXT,
    conversation TEXT,
    length INTEGER  -- of the message as it first was
);
CREATE INDEX forgotten_by_ref ON forgotten (ref) WHERE ref IS NOT NULL;

-- When ageing first saw a memory, which for imported history is long after it was said.
CREATE TABLE memory_arrivals (
    memory TEXT PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    at TEXT NOT NULL
);

CREATE INDEX memories_by_time ON memories (julianday(said_at));
CREATE INDEX memories_by_status ON memories (status, kind);
