-- Times are ISO 8601 text with their offset. Rows of a table are in the order they were written.

CREATE TABLE preferences (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    summary TEXT NOT NULL DEFAULT '',
    started_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    prompt TEXT  -- JSON: the ids from which the system message is built, never their text
);

CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    at TEXT NOT NULL,
    speaker TEXT,
    ref TEXT,
    persona TEXT,
    complete INTEGER NOT NULL DEFAULT 1,
    learned INTEGER NOT NULL DEFAULT 0,
    muted INTEGER NOT NULL DEFAULT 0,
    rating INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX messages_by_conversation ON messages (conversation);
CREATE INDEX messages_by_ref ON messages (ref) WHERE ref IS NOT NULL;

CREATE TABLE memories (
    id TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    confidence REAL NOT NULL,
    said_at TEXT NOT NULL,
    confirmed_at TEXT NOT NULL,
    subject TEXT,
    attribute TEXT,
    value TEXT,
    polarity INTEGER NOT NULL DEFAULT 1,
    speaker TEXT,
    entities TEXT NOT NULL DEFAULT '[]',
    happened_at TEXT,
    valid_from TEXT,
    valid_until TEXT,
    pinned INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX memories_by_attribute ON memories (attribute, subject);

CREATE TABLE memory_sources (
    memory TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    message TEXT NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (memory, message)
);
CREATE INDEX memory_sources_by_message ON memory_sources (message);

CREATE TABLE memory_changes (
    id TEXT PRIMARY KEY,
    memory TEXT NOT NULL REFERENCES memories ON DELETE CASCADE,
    at TEXT NOT NULL,
    action TEXT NOT NULL,
    previous_text TEXT,
    message TEXT REFERENCES messages ON DELETE SET NULL
);
CREATE INDEX memory_changes_by_memory ON memory_changes (memory);
CREATE INDEX memory_changes_by_message ON memory_changes (message);

-- What each reply was given: `record` is a memory, a message or a summarised conversation.
CREATE TABLE reply_context (
    reply TEXT NOT NULL REFERENCES messages ON DELETE CASCADE,
    source TEXT NOT NULL,
    record TEXT NOT NULL,
    found_by TEXT NOT NULL,
    PRIMARY KEY (reply, source, record)
);
CREATE INDEX reply_context_by_record ON reply_context (record);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    priority INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    UNIQUE (kind, subject)
);
CREATE INDEX jobs_in_order ON jobs (priority, id);

-- Tables named search_* are derived from the ones above and can be built again.

CREATE TABLE search_state (key TEXT PRIMARY KEY, value NOT NULL);

-- An item never changes, and its id is never used again.
CREATE TABLE search_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    record TEXT NOT NULL,
    text TEXT NOT NULL,
    conversation TEXT,
    speaker TEXT,
    role TEXT NOT NULL,
    at REAL NOT NULL,
    happened REAL,
    traits INTEGER NOT NULL
);
CREATE INDEX search_items_by_record ON search_items (record);

CREATE TABLE search_vectors (
    item INTEGER PRIMARY KEY REFERENCES search_items ON DELETE CASCADE,
    vector BLOB NOT NULL  -- little-endian float32, of unit length
);

CREATE TABLE search_entities (
    entity TEXT NOT NULL,
    item INTEGER NOT NULL REFERENCES search_items ON DELETE CASCADE,
    PRIMARY KEY (entity, item)
) WITHOUT ROWID;
CREATE INDEX search_entities_by_item ON search_entities (item);

CREATE VIRTUAL TABLE search_words USING fts5 (words, tokenize = 'porter unicode61 remove_diacritics 2');

-- Items that Chroma has still to drop.
CREATE TABLE search_removed (item INTEGER PRIMARY KEY);

CREATE TRIGGER search_item_removed AFTER DELETE ON search_items BEGIN
    DELETE FROM search_words WHERE rowid = old.id;
    INSERT INTO search_removed VALUES (old.id);
END;
