-- A file belongs to a message or to a project, or waits to be attached. Only its text is kept.
CREATE TABLE files (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    extent TEXT NOT NULL,  -- such as "34 pages"
    added_at TEXT NOT NULL,
    message TEXT REFERENCES messages ON DELETE CASCADE,
    project TEXT REFERENCES projects ON DELETE CASCADE
);
CREATE INDEX files_by_message ON files (message);

CREATE TABLE file_passages (
    id TEXT PRIMARY KEY,
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    place TEXT NOT NULL,  -- such as "page 3"
    text TEXT NOT NULL
);
CREATE INDEX file_passages_by_file ON file_passages (file);

CREATE TRIGGER file_passage_deleted AFTER DELETE ON file_passages BEGIN
    DELETE FROM search_items WHERE record = old.id;
    DELETE FROM reply_context WHERE record = old.id;
END;
