-- An edit moves the old message, and all after it, to a conversation of their own, which is not listed.
ALTER TABLE conversations ADD COLUMN branch_of TEXT REFERENCES conversations ON DELETE CASCADE;
ALTER TABLE conversations ADD COLUMN replaced_by TEXT;  -- the message with the new wording
CREATE INDEX conversations_by_trunk ON conversations (branch_of) WHERE branch_of IS NOT NULL;
CREATE INDEX conversations_by_edit ON conversations (replaced_by) WHERE replaced_by IS NOT NULL;
