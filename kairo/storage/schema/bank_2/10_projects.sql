CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    instructions TEXT NOT NULL DEFAULT '',
    sealed INTEGER NOT NULL DEFAULT 0,
    updated_at TEXT NOT NULL
);

-- NULL is outside every project. The links cascade, so that an import leaves out what has lost its
-- project, and does not unseal it. `moved_at` tells an import which of two places is the later.
ALTER TABLE conversations ADD COLUMN project TEXT REFERENCES projects ON DELETE CASCADE;
ALTER TABLE conversations ADD COLUMN moved_at TEXT;
CREATE INDEX conversations_by_project ON conversations (project) WHERE project IS NOT NULL;

ALTER TABLE memories ADD COLUMN project TEXT REFERENCES projects ON DELETE CASCADE;
ALTER TABLE memories ADD COLUMN moved_at TEXT;
CREATE INDEX memories_by_project ON memories (project) WHERE project IS NOT NULL;

-- 'MCP', or the program from which a ready-made memory was imported.
ALTER TABLE memories ADD COLUMN origin TEXT;
