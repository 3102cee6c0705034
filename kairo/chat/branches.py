"""An edited message's earlier wordings. Each is a branch: a conversation that can be read, and nothing else."""

from collections.abc import Callable
from dataclasses import dataclass

from kairo.language.display import shorten
from kairo.memory.records import StoredMessage
from kairo.memory.store.messages import TITLE_LENGTH, MessageStore
from kairo.storage.database import json_list, new_id

_LISTED = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Branches:
    messages: MessageStore
    withdraw: Callable[[StoredMessage], None]  # takes back what a message has taught or set up

    def cut(self, old: StoredMessage, new: StoredMessage) -> None:
        """Move `old`, and all between it and `new`, to a branch. Call it in a transaction."""
        db, trunk, branch = self.messages.bank.db, old.conversation, new_id()
        said = self.messages.in_conversation(trunk)
        start = [message.id for message in said].index(old.id)
        tail = [message for message in said[start:] if message.id != new.id]
        for message in reversed(tail):
            self.withdraw(message)
            self.messages.mute(message.id)
        db.run(
            "INSERT INTO conversations (id, title, started_at, updated_at, project, branch_of, replaced_by)"
            " SELECT ?, ?, started_at, updated_at, project, id, ? FROM conversations WHERE id = ?",
            *(branch, shorten(old.text, TITLE_LENGTH), new.id, trunk),
        )
        db.run(
            f"UPDATE messages SET conversation = ? WHERE id {_LISTED}", branch, json_list(m.id for m in tail)
        )
        db.run("UPDATE files SET message = ? WHERE message = ?", new.id, old.id)
        db.run(
            "UPDATE conversations SET prompt = NULL, title = iif(title = ?, ?, title) WHERE id = ?",
            *(
                shorten(old.text, TITLE_LENGTH) if start == 0 else None,
                shorten(new.text, TITLE_LENGTH),
                trunk,
            ),
        )

    def before(self, message_id: str) -> list[list[StoredMessage]]:
        """Each earlier wording with what followed it, the oldest first."""
        found: dict[str, list[StoredMessage]] = {}
        sql = "SELECT id FROM conversations WHERE replaced_by = ?"
        while (branch := self.messages.bank.db.value(sql, message_id)) and branch not in found:
            found[branch] = self.messages.in_conversation(branch)
            message_id = found[branch][0].id if found[branch] else ""
        return [said for said in reversed(found.values()) if said]

    def is_branch(self, conversation: str) -> bool:
        return bool(
            self.messages.bank.db.value("SELECT branch_of FROM conversations WHERE id = ?", conversation)
        )
