"""Restoring a KAIRO export.

Its rows are copied in one transaction, with a job that indexes them. Indexing takes far longer, so it is
done in short turns, and the job finishes it if this process dies.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from kairo.errors import InvalidInputError
from kairo.files.sources import Part
from kairo.language.display import count
from kairo.memory.forgetting.forgetter import Forgetting, damage_note
from kairo.memory.store.index import Progress
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.storage.jobs import Priority
from kairo.transfer.merging import Merge
from kairo.transfer.records import Imported
from kairo.transfer.staging import staged
from kairo.transfer.updating import Update

INDEX_JOB = "index_restored"
_PAGE = 200
# The rows of each table that belong in the search index, and their source there.
_INDEXED = {
    "messages": ("complete AND NOT muted", "message"),
    "memories": ("1", "memory"),
    "conversations": ("summary != ''", "summary"),
}

Forget = Callable[[Sequence[str], Mapping[str, str], Collection[str]], Forgetting]


class Restorer:
    def __init__(
        self,
        memories: MemoryStore,
        messages: MessageStore,
        features: Sequence[Callable[[], object]],
        forget: Forget | None,
    ) -> None:
        self._forget = forget
        self._memories = memories
        self._messages = messages
        self._features = features
        self._bank = messages.bank
        self._db = messages.bank.db

    def restore(self, part: Part, version: int, *, again: bool, progress: Progress | None) -> Imported:
        with staged(part, version) as stage:
            with self._db.transaction() as connection:
                had = set(self._db.column("SELECT id FROM conversations"))
                merge, update = (
                    Merge(stage, connection, again=again),
                    Update(stage, self._memories, self._messages),
                )
                merge.run(update.outdated)
                updated, conversations = update.run(), merge.conversations_with_news()
                if merge.added or updated:
                    self._read_back(part)
                    self._bank.jobs.add(INDEX_JOB, priority=Priority.LIVE)
                for conversation in had.intersection(conversations):
                    self._bank.jobs.add("summarise", conversation)
                if merge.had_memories and (merge.added["memories"] or updated):
                    self._bank.jobs.add("scan", priority=Priority.IDLE)
            forgotten = self._forget(*update.forgotten()) if self._forget else Forgetting([], [], [], [])
            update.note_arrivals()
        if job := self._bank.jobs.get(INDEX_JOB):
            self.index(progress)
            self._db.run("DELETE FROM jobs WHERE id = ?", job.id)
        messages, memories = merge.added["messages"], merge.added["memories"]
        differing = count(update.kept, "memory differs", "memories differ")
        kept = f"{differing} from the file; what was here is kept." * bool(update.kept)
        return Imported(
            *("a KAIRO export", len(conversations), messages, memories),
            other=merge.added.total() - messages - memories,
            known=merge.known["messages"],
            warning=f"{kept} {damage_note(forgotten.deleted_snapshots)}".strip() or None,
            updated=updated,
            forgotten=len(forgotten.memories),
        )

    def index(self, progress: Progress | None = None) -> None:
        """Index whatever is not indexed yet."""
        total = sum(self._db.value(f"SELECT count(*) {_unindexed(table)}") for table in _INDEXED)
        with self._db.long_write() as give_way:
            for done, _ in enumerate(self._index_each(give_way), 1):
                if progress:
                    progress(done, max(done, total))

    def _index_each(self, give_way: Callable[[], None]) -> Iterator[None]:
        # A page is read and indexed in one turn, so that nothing forgotten meanwhile is written back.
        for ids in self._pages("messages", give_way):
            for message in self._messages.get_many(ids):
                self._messages.reindex(message, new=True)
                yield
        for ids in self._pages("memories", give_way):
            for memory in self._memories.get_many(ids):
                self._memories.reindex(memory)
                yield
        for ids in self._pages("conversations", give_way):
            for conversation in self._messages.get_conversations(ids):
                self._messages.set_summary(conversation.id, conversation.summary)
                yield

    def _pages(self, table: str, give_way: Callable[[], None]) -> Iterator[list[str]]:
        sql, after = f"SELECT rowid, id {_unindexed(table)} AND rowid > ? ORDER BY rowid LIMIT {_PAGE}", 0
        while rows := self._db.rows(sql, after):
            yield [row["id"] for row in rows]
            after = rows[-1][0]
            give_way()

    def _read_back(self, part: Part) -> None:
        """A value that only its feature can judge must fail now, not each time a page is opened."""
        try:
            for read in (self._memories.all, *self._features):
                read()
        except (ValueError, LookupError, TypeError, AttributeError, InvalidInputError) as error:
            cause = " ".join(str(error).split())[:120]
            raise InvalidInputError(f"{part.name}: One of its records cannot be read ({cause}).") from error


def _unindexed(table: str) -> str:
    wanted, source = _INDEXED[table]
    return (
        f"FROM {table} WHERE {wanted} AND NOT EXISTS"
        f" (SELECT 1 FROM search_items WHERE record = {table}.id AND source = '{source}')"
    )
