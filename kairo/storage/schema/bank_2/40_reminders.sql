CREATE TABLE reminders (
    id TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    first_at TEXT NOT NULL,  -- from which repeats are counted
    due_at TEXT NOT NULL,
    repeat TEXT,  -- an iCalendar RRULE
    zone TEXT NOT NULL,  -- whose clock the repeats follow
    done_at TEXT,
    updated_at TEXT NOT NULL,
    message TEXT REFERENCES messages ON DELETE SET NULL,
    project TEXT REFERENCES projects ON DELETE CASCADE
);
CREATE INDEX reminders_by_message ON reminders (message);
