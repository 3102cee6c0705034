"""`user.memory`: the public face of a bank's memory."""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from kairo.errors import InvalidInputError, ModelUnavailableError, StorageError, VectorsUnavailableError
from kairo.inputs import checked_text, moment
from kairo.language.secrets import mask_secrets
from kairo.memory.curating.ageing import archive_faded, archive_if_due
from kairo.memory.curating.browsing import Filter, Order, Page, find, taught_by
from kairo.memory.curating.curator import Check, Curator
from kairo.memory.forgetting.columns import TextColumns, was_forgotten
from kairo.memory.forgetting.erasing import Eraser
from kairo.memory.forgetting.forgetter import Forgetter, Forgetting, Steps
from kairo.memory.recall.profile import overview
from kairo.memory.recall.recaller import Recaller, Recollection
from kairo.memory.records import Change, Memory, Message, Recalled, Role, Status, StoredMessage
from kairo.memory.reflections import Answer, Reflections, Voice
from kairo.memory.reflections.answering import Answerer
from kairo.memory.store.index import Progress
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MAX_MESSAGE, MessageStore
from kairo.memory.store.sight import narrowed, seeing
from kairo.memory.store.summary import refresh_summary
from kairo.storage.bank import Bank
from kairo.storage.jobs import Handler, Priority

log = logging.getLogger(__name__)

MAX_RECALL = 200


def _unreadable(snapshot: Bank) -> Eraser:
    raise StorageError(f"{snapshot.db.path} cannot be read without its user's features.")


class UserMemory(Curator):
    def __init__(
        self,
        memories: MemoryStore,
        messages: MessageStore,
        recaller: Recaller,
        *,
        run_jobs: Callable[[Priority], None],
        release: Callable[[str], None],
        check: Check,
        is_replaced: Callable[[str], bool],
        erasable: Callable[[], Iterable[TextColumns]],
        voices: Callable[[], Iterable[Voice]],
        of_snapshot: Callable[[Bank], Eraser] | None = None,
    ) -> None:
        """`run_jobs` works off the queue up to a priority.

        `release` settles a memory's conflicts before it goes, and `check` looks for those of a changed one.
        `erasable` lists where the features keep text, and `voices` the personas that a user can prefer.
        `of_snapshot` wires up a snapshot's `eraser`, with those features. Without it, forgetting deletes them.
        """
        super().__init__(memories, check, is_replaced)
        self._messages = messages
        self._recaller = recaller
        self._run_jobs = run_jobs
        self._release = release
        self.reflections = reflections = Reflections(memories, messages, voices)
        self._answerer = Answerer(reflections, memories, messages, recaller)
        self.eraser = Eraser(memories, messages, release, lambda: [*reflections.erasable(), *erasable()])
        self._forgetter = Forgetter(memories, self.eraser, of_snapshot or _unreadable)

    def retain(self, text: str, at: datetime | None = None, *, speaker: str | None = None) -> list[Memory]:
        """Save `text` as a user's message, learn from it now, and return what it taught or strengthened.

        Should learning fail, the message is kept, and `failures()` says why.
        """
        text = mask_secrets(checked_text(text, MAX_MESSAGE))
        with self._bank.db.transaction():
            message = self._messages.add(Message(text, speaker, at))
            self._bank.jobs.add("learn", message.id, Priority.LIVE)
            self._bank.jobs.add("reflect")
        try:
            self._run_jobs(Priority.LIVE)
        except ModelUnavailableError as error:
            raise ModelUnavailableError(
                f"{error} The message is saved, and will be learned from later."
            ) from error
        if job := self._bank.jobs.get("learn", message.id):
            log.warning("The message is saved, but learning from it failed: %s", job.error)
        return self._memories.from_message(message.id)

    def ingest(
        self, messages: Iterable[Message], learn: bool = False, *, progress: Progress | None = None
    ) -> int:
        """Store and index messages without the chat model, all or none, and return how many were new.

        A message that is already stored with the same `ref`, text and conversation is skipped.
        """
        added, conversations = 0, set()
        with self._bank.db.transaction():
            for number, message in enumerate(messages, 1):
                if not isinstance(message, Message):
                    raise InvalidInputError(f"Item {number} is a {type(message).__name__}, not a Message.")
                try:
                    if self._messages.has(message) or was_forgotten(self._bank, message):
                        continue
                    stored = self._messages.add(message)
                except InvalidInputError as error:
                    raise InvalidInputError(f"Message {number}: {error}") from error
                added += 1
                if message.conversation:
                    conversations.add(stored.conversation)
                if learn and stored.role == Role.USER:
                    self._bank.jobs.add("learn", stored.id, Priority.BACKLOG)
            for conversation in sorted(conversations):
                refresh_summary(self._messages, conversation)
            if added:
                self._bank.jobs.add("reflect")
            if learn and added:
                self._bank.jobs.add("scan", priority=Priority.IDLE)
        try:
            self._memories.index.sync(progress)
        except (VectorsUnavailableError, ModelUnavailableError) as error:
            log.warning("%s The messages are saved and can be found by keyword; vectors will follow.", error)
        return added

    def recall(self, query: str, limit: int = 5, at: datetime | None = None) -> list[Recalled]:
        """Memories, excerpts and summaries that bear on `query`, the best first. `at` is when it is asked."""
        return self.search(query, limit, at).found

    def search(self, query: str, limit: int = 5, at: datetime | None = None) -> Recollection:
        """`recall`, with what there is to say about the result."""
        if type(limit) is not int or not 1 <= limit <= MAX_RECALL:
            raise InvalidInputError(
                f"The limit must be a whole number from 1 to {MAX_RECALL}, not {limit!r}."
            )
        self._memories.index.embedder.preload()
        return self._recaller.recall(checked_text(query, MAX_MESSAGE, "question"), limit, moment(at))

    def reflect(self, question: str) -> Answer:
        """Answer a question about the user with citations, without the chat model."""
        with seeing(self._bank, narrowed(self._bank)):
            return self._answerer.answer(checked_text(question, MAX_MESSAGE, "question"))

    def profile(self, limit: int = 20) -> list[Memory]:
        """What every reply knows of the user, and then the best-established facts."""
        with seeing(self._bank, narrowed(self._bank)):
            return overview(self._memories, limit)

    def all(self, status: Status | None = None) -> list[Memory]:
        return self._memories.all(status)

    def get(self, memory_id: str) -> Memory:
        return self._memories.get(memory_id)

    def get_many(self, memory_ids: Iterable[str]) -> list[Memory]:
        """Those that still exist."""
        return self._memories.get_many(memory_ids)

    def count(self) -> int:
        return self._memories.count()

    def learned_from(self, message_id: str) -> list[Memory]:
        return self._memories.from_message(message_id)

    def undo(self, memory_id: str, message_id: str) -> None:
        """Take back what one message taught. The message stays in its conversation, but is not recalled."""
        with self._bank.db.transaction(), seeing(self._bank, None):
            sources = self._memories.get(memory_id).sources
            if message_id not in sources:
                raise InvalidInputError("That memory was not learned from that message.")
            if len(sources) > 1 or self._memories.history(memory_id)[0].action == "added":
                self._memories.remove_source(memory_id, message_id)
            else:
                self._release(memory_id)
                self._memories.take_back(memory_id)
            self._messages.mute(message_id)

    def find(
        self,
        wanted: Filter | None = None,
        *,
        order: Order = Order.NEWEST,
        limit: int | None = None,
        offset: int = 0,
    ) -> Page:
        return find(self._memories, wanted or Filter(), order, limit, offset)

    def history(self, memory_id: str) -> list[Change]:
        """Oldest first."""
        return self._memories.history(self._memories.get(memory_id).id)

    def sources(self, memory_id: str) -> list[StoredMessage]:
        """The messages that it came from, oldest first."""
        return self._messages.get_many(self._memories.get(memory_id).sources)

    def taught_by(self, conversation: str) -> list[Memory]:
        """The memories that have no source outside this conversation."""
        return taught_by(self._memories, self._messages.conversation(conversation).id)

    def age(self, now: datetime | None = None) -> list[Memory]:
        """Move what has faded to the archive, and return it."""
        return archive_faded(self._memories, moment(now))

    def preview_forget(
        self,
        memory_ids: str | Iterable[str],
        *,
        everywhere: bool = False,
        choices: Mapping[str, bool] | None = None,
        progress: Steps | None = None,
    ) -> Forgetting:
        """What `forget_many` would take. Nothing changes."""
        with seeing(self._bank, None):
            return self._forgetter.preview(self._forgetter.request(memory_ids, everywhere, choices), progress)

    def forget(
        self,
        memory_id: str,
        *,
        everywhere: bool = False,
        choices: Mapping[str, bool] | None = None,
        progress: Steps | None = None,
    ) -> Forgetting:
        """Remove a memory and all that surely repeats it, from the disk and the snapshots too.

        `choices` says, by the ids of a preview's passages, which doubtful ones to take and which sure ones to keep.
        With `everywhere`, its uncommon words also leave other memories and unrelated conversations.
        """
        return self.forget_many([memory_id], everywhere=everywhere, choices=choices, progress=progress)

    def forget_many(
        self,
        memory_ids: Iterable[str],
        *,
        everywhere: bool = False,
        choices: Mapping[str, bool] | None = None,
        progress: Steps | None = None,
    ) -> Forgetting:
        """All or none. The words go from every project."""
        with seeing(self._bank, None):
            return self._forgetter.forget(self._forgetter.request(memory_ids, everywhere, choices), progress)

    def forget_as_elsewhere(
        self, memory_ids: Iterable[str], texts: Mapping[str, str], spared: Collection[str]
    ) -> Forgetting:
        """For an import: `texts` are what another bank's forgetting has left of some messages; it `spared` others."""
        request = self._forgetter.request(memory_ids, False, None)
        return self._forgetter.forget(replace(request, texts=texts, spared=spared), None)

    def jobs(self) -> dict[str, Handler]:
        return {"scrub": lambda _: self._bank.scrub(), "reflect": self._upkeep}

    def _upkeep(self, _: str) -> None:
        archive_if_due(self._memories, moment())
        self.reflections.refresh()

    def learning(self) -> int:
        """How many messages wait to be learned from."""
        return self._bank.jobs.waiting("learn")

    def failures(self) -> list[tuple[StoredMessage, str]]:
        """Messages from which learning failed, and why."""
        reasons = {job.subject: job.error or "" for job in self._bank.jobs.failed() if job.kind == "learn"}
        return [(message, reasons[message.id]) for message in self._messages.get_many(reasons)]

    def retry_failures(self) -> None:
        self._bank.jobs.retry_failed()

    def reindex(self, progress: Progress | None = None) -> None:
        """Build the vector index again, embedding anew if the embedder has changed."""
        self._bank.vectors.discard()
        self._memories.index.sync(progress)
