"""`user.projects`: groups of conversations, files and instructions, each with memories of its own."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kairo.chat.briefing import Briefing, Turn
from kairo.errors import InvalidInputError, NotFoundError
from kairo.inputs import checked_text, moment
from kairo.language.secrets import mask_secrets
from kairo.memory.curating.browsing import taught_by
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.records import Conversation, Memory
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.sight import Sight, home_of, seeing
from kairo.memory.store.slots import holds_everywhere
from kairo.storage.database import new_id

MAX_NAME = 60
MAX_INSTRUCTIONS = 1_500  # They are in every prompt of the project.
_CHOSEN = "project"  # a preference


@dataclass(frozen=True)
class Project:
    id: str
    name: str
    instructions: str = ""
    sealed: bool = False  # nothing comes in from outside, and nothing gets out


@dataclass(frozen=True)
class Projects:
    """A project is named by its id or its name, and None is the outside."""

    _memories: MemoryStore
    _messages: MessageStore
    _is_at_a_desk: Callable[[str], bool]  # of a conversation
    _moved: Callable[[str], None]  # is told of each memory
    _release: Callable[[str], None]  # settles a memory's conflicts before it goes
    _delete_conversation: Callable[[str], None]

    def all(self) -> list[Project]:
        rows = self._memories.bank.db.rows("SELECT * FROM projects")
        return sorted(map(_project, rows), key=lambda project: project.name.casefold())

    def get(self, project: str) -> Project:
        known = self.all()
        found = [each for each in known if each.id == project] or _named(str(project), known)
        if not found:
            raise NotFoundError(f"There is no project {project!r}.")
        return found[0]

    def create(self, name: str, instructions: str = "", *, sealed: bool = False) -> Project:
        db, key = self._memories.bank.db, new_id()
        instructions = _instructions(instructions)
        with db.transaction():
            values = key, self._free(name, key), instructions, bool(sealed), moment().isoformat()
            db.run("INSERT INTO projects VALUES (?, ?, ?, ?, ?)", *values)
        return self.get(key)

    def update(
        self,
        project: str,
        *,
        name: str | None = None,
        instructions: str | None = None,
        sealed: bool | None = None,
    ) -> Project:
        """Sealing takes back the facts about the user that only this project has taught."""
        instructions = None if instructions is None else _instructions(instructions)
        with self._changing():
            old = self.get(project)
            self._memories.bank.db.run(
                "UPDATE projects SET name = coalesce(?, name), instructions = coalesce(?, instructions),"
                " sealed = coalesce(?, sealed), updated_at = ? WHERE id = ?",
                *(None if name is None else self._free(name, old.id), instructions),
                *(None if sealed is None else bool(sealed), moment().isoformat(), old.id),
            )
            for memory in self._shared_by(old.id) if sealed and not old.sealed else ():
                self._move(memory, old.id)
        return self.get(old.id)

    def delete(self, project: str, *, contents: bool = False) -> None:
        """Its own files go. Its conversations, memories and reminders go with `contents`, or else move outside."""
        bank, found = self._memories.bank, self.get(project)
        if found.sealed and not contents:
            raise InvalidInputError(
                "A sealed project is deleted with its contents. To keep them, unseal it first."
            )
        with seeing(bank, None):
            memories = self._memories.select("project = ?", found.id)
            if contents:
                for conversation in self.conversations(found.id):
                    self._delete_conversation(conversation.id)
                with bank.deleting("memories", [memory.id for memory in memories]):
                    for memory in memories:
                        self._release(memory.id)
                        self._memories.delete(memory.id)
            own = {
                table: bank.db.column(f"SELECT id FROM {table} WHERE project = ?", found.id)
                for table in ("files", *["reminders"] * contents)
            }
            for table, ids in own.items():
                with bank.deleting(table, ids):
                    bank.db.run(f"DELETE FROM {table} WHERE project = ?", found.id)
            with bank.erasing():
                for conversation in self.conversations(found.id):
                    self._place(conversation.id, None)
                for memory in self._memories.select("project = ?", found.id):
                    self._move(memory, None)
                bank.db.run("UPDATE reminders SET project = NULL WHERE project = ?", found.id)
                bank.db.run("DELETE FROM projects WHERE id = ?", found.id)

    @contextmanager
    def inside(self, project: str | None) -> Iterator[None]:
        """What is said or added in this block goes into the project, and only what it may see is found."""
        bank = self._memories.bank
        with seeing(bank, Sight.within(bank, self._id(project))):
            yield

    @contextmanager
    def showing(self, project: str | None) -> Iterator[None]:
        """Lists hold one project, or with "" the outside, or with None all that is not sealed."""
        bank = self._memories.bank
        with seeing(
            bank, Sight.around(bank, None) if project is None else Sight.only(bank, self._id(project))
        ):
            yield

    def conversations(self, project: str | None, limit: int | None = None) -> list[Conversation]:
        with self.showing(project or ""):
            return self._messages.conversations(limit)

    def move_conversation(self, conversation: str, project: str | None) -> Conversation:
        """Its files and reminders go along, and so do the memories that only it has taught."""
        with self._changing():
            old, target = self._messages.conversation(conversation), self.get(project) if project else None
            if target and self._is_at_a_desk(old.id):
                raise InvalidInputError(
                    "A chat with the support desk or the mediator cannot go into a project."
                )
            key = target.id if target else None
            self._place(old.id, key)
            for memory in taught_by(self._memories, old.id):
                if memory.project in (old.project, None):
                    shared = holds_everywhere(memory.slot, memory.kind) and not (target and target.sealed)
                    self._move(memory, None if shared else key)
            return self._messages.conversation(old.id)

    def move_memory(self, memory: str, project: str | None) -> Memory:
        """The message that taught it stays where it is."""
        with self._changing():
            self._move(self._memories.get(memory), self._id(project))
            return self._memories.get(memory)

    @property
    def current(self) -> Project | None:
        """The one that the app starts new chats in."""
        chosen = self._memories.bank.preference(_CHOSEN)
        return next((project for project in self.all() if project.id == chosen), None)

    def choose(self, project: str | None) -> None:
        self._memories.bank.set_preference(_CHOSEN, self._id(project))

    def brief(self, _: Turn) -> Briefing | None:
        """An adviser."""
        project = home_of(self._memories.bank)
        instructions = self.get(project).instructions if project else ""
        return (
            Briefing(context=f"The user's instructions for this project: {instructions}")
            if instructions
            else None
        )

    def erasable(self) -> list[TextColumns]:
        return [TextColumns("projects", "project", plain=("name", "instructions"))]

    @contextmanager
    def _changing(self) -> Iterator[None]:
        bank = self._memories.bank
        with seeing(bank, None), bank.db.transaction():
            yield
            bank.jobs.add("reflect")

    def _id(self, project: str | None) -> str | None:
        return self.get(project).id if project else None

    def _free(self, name: str, project: str) -> str:
        name = " ".join(checked_text(name, MAX_NAME, "project's name").split())
        if any(other.id != project for other in _named(name, self.all())):
            raise InvalidInputError(f"There is a project called {name!r} already.")
        return name

    def _place(self, conversation: str, project: str | None) -> None:
        db, now = self._memories.bank.db, moment().isoformat()
        sql = "UPDATE conversations SET project = ?1, moved_at = ?2 WHERE id = ?3 OR branch_of = ?3"
        db.run(sql, project, now, conversation)
        db.run(
            "UPDATE reminders SET project = ?, updated_at = ?"
            " WHERE message IN (SELECT id FROM messages WHERE conversation = ?)",
            *(project, now, conversation),
        )

    def _move(self, memory: Memory, project: str | None) -> None:
        if memory.project != project:
            self._memories.move(memory, project)
            self._moved(memory.id)

    def _shared_by(self, project: str) -> list[Memory]:
        sources = (
            "SELECT memory FROM memory_sources JOIN messages ON messages.id = message"
            " JOIN conversations ON conversations.id = conversation WHERE conversations.project"
        )
        return self._memories.select(
            f"project IS NULL AND id IN ({sources} IS ?1) AND id NOT IN ({sources} IS NOT ?1)"
            " AND NOT EXISTS (SELECT 1 FROM memory_changes WHERE memory = memories.id AND action = 'added')",
            project,
        )


def _named(name: str, projects: list[Project]) -> list[Project]:
    return [each for each in projects if each.name.casefold() == " ".join(name.split()).casefold()]


def _instructions(text: str) -> str:
    blank = isinstance(text, str) and not text.strip()
    return "" if blank else mask_secrets(checked_text(text, MAX_INSTRUCTIONS, "text of the instructions"))


def _project(row: sqlite3.Row) -> Project:
    return Project(row["id"], row["name"], row["instructions"], bool(row["sealed"]))
