"""One user: the parts of their bank, wired together."""

import functools
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from kairo.chat.briefing import Adviser
from kairo.chat.personas import Persona, Personas
from kairo.chat.reply import Reply
from kairo.errors import CancelledError, InvalidInputError, ModelUnavailableError
from kairo.inputs import checked_text
from kairo.memory.facade import UserMemory
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.recall.recaller import Recaller
from kairo.memory.records import Status, StoredMessage
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.index import Progress, SearchIndex
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MAX_MESSAGE, MessageStore
from kairo.memory.store.sight import from_conversation, seeing
from kairo.memory.store.summary import refresh_summary
from kairo.models.chat import ChatModel
from kairo.models.embedder import Embedder
from kairo.models.extractor import Extractor
from kairo.models.reranker import Reranker
from kairo.models.scorer import Scorer
from kairo.settings import Settings
from kairo.storage.bank import Bank
from kairo.storage.jobs import Handler, Priority
from kairo.storage.users import Account

if TYPE_CHECKING:
    from kairo.attachments import Files, Given
    from kairo.chat.clients import ClientChats
    from kairo.chat.conversations import Conversations
    from kairo.chat.prompt import Planner
    from kairo.conflicts import Conflicts
    from kairo.mediator import Mediator
    from kairo.memory.answers.answering import Answering
    from kairo.memory.learning import Learner
    from kairo.projects import Projects
    from kairo.reminders import Reminders
    from kairo.support import Support
    from kairo.tidying import TidyUp
    from kairo.transfer import Transfer
    from kairo.views import Views

T = TypeVar("T")


def _part(make: Callable[[Any], T]) -> "functools.cached_property[T]":
    """Imported and made on first use, so that a command loads only what it needs. Threads get the same one."""

    @functools.wraps(make)
    def first_made(user: "User") -> T:
        made: T = vars(user).setdefault(make.__name__, make(user))
        return made

    return functools.cached_property(first_made)


@dataclass(frozen=True)
class Shared:
    """What all users of one Kairo have in common."""

    settings: Settings
    model: ChatModel
    embedder: Embedder
    scorer: Scorer
    reranker: Reranker | None
    extractor: Extractor
    on_focus: Callable[[Callable[[], None]], None]


class User:
    def __init__(self, account: Account, bank: Bank, shared: Shared) -> None:
        self.id = account.id
        self.name = account.name
        self.sample = account.sample
        self.bank = bank
        self._shared = shared
        self.index = SearchIndex(bank, shared.embedder)
        self.memories = MemoryStore(self.index)
        self.messages = MessageStore(self.index)
        self._analyses = Analyses(self.messages)
        self.recaller = Recaller(self.memories, self.messages, shared.reranker, self._analyses)
        self.personas = Personas(bank)
        self.memory = UserMemory(
            *(self.memories, self.messages, self.recaller),
            run_jobs=self.run_jobs,
            release=self._release,
            check=lambda memory: self.conflicts.check(memory),
            is_replaced=lambda memory_id: self.conflicts.replaces(memory_id),
            erasable=self._erasable,
            voices=self.personas.voices,
            of_snapshot=lambda snapshot: User(account, snapshot, shared).memory.eraser,
        )
        self.reflections = self.memory.reflections

    @_part
    def conflicts(self) -> "Conflicts":
        from kairo.conflicts import Conflicts

        models = (self._shared.model, self._shared.embedder, self._shared.scorer)
        return Conflicts(self.memories, self.messages, *models, self._analyses)

    @_part
    def _learner(self) -> "Learner":
        from kairo.memory.learning import Learner

        shared, conflicts = self._shared, self.conflicts
        return Learner(
            self.memories,
            self.messages,
            shared.model,
            shared.embedder,
            conflicts.check,
            self._clashes,
            scorer=shared.scorer,
            analyses=self._analyses,
            undo=self.memory.undo,
        )

    @_part
    def tidy_up(self) -> "TidyUp":
        from kairo.tidying import TidyUp

        parts = (self.memories, self.messages, self._analyses, self._learner, self.conflicts)
        return TidyUp(*parts, speaks_for_others=self._is_mediated)

    @_part
    def mediator(self) -> "Mediator":
        from kairo.mediator import Mediator

        return Mediator(self.memories, self.messages, self.personas, self.name)

    @_part
    def support(self) -> "Support":
        from kairo.support import Support

        shared = self._shared
        return Support(
            self.messages, shared.embedder, customer=self.name, playbooks=shared.settings.playbooks
        )

    @_part
    def projects(self) -> "Projects":
        from kairo.projects import Projects

        return Projects(
            *(self.memories, self.messages),
            lambda conversation: self.conversations.is_at_a_desk(conversation),
            lambda memory: self.conflicts.moved(memory),
            *(self._release, self.delete_conversation),
        )

    @_part
    def files(self) -> "Files":
        from kairo.attachments import Files

        return Files(
            self.index,
            self._shared.reranker,
            self._shared.extractor,
            self._planner.budget,
            lambda name: self.projects.get(name).id,
        )

    @_part
    def reminders(self) -> "Reminders":
        from kairo.reminders import Reminders

        return Reminders(self.memories)

    @_part
    def transfer(self) -> "Transfer":
        from kairo.transfer import Transfer

        reindex = [self.conflicts.all, self.personas.all, self.support.cases, self.mediator.reindex]
        return Transfer(
            *(self.name, self.memories, self.messages),
            reindex=[
                *reindex,
                self.files.reindex,
                lambda: self.reminders.all(done=True),
                self.tidy_up.drop_imported,
            ],
            forget=self.memory.forget_as_elsewhere,
        )

    @_part
    def conversations(self) -> "Conversations":
        from kairo.chat.conversations import Conversations
        from kairo.chat.turn import TurnWriter

        shared, results = self._shared, self.recaller.results
        parts = (self.messages, self.recaller, self._answering, self._planner)
        writer = TurnWriter(*parts, shared.model, shared.settings, self._advisers, self._errands)
        return Conversations(
            self.messages, self.personas, results, writer, shared.model, shared.on_focus, self._withdraw
        )

    @_part
    def _planner(self) -> "Planner":
        from kairo.chat.prompt import Planner

        shared = self._shared
        return Planner(self.memories, self.recaller.results, shared.settings, lambda: shared.model.capacity)

    @_part
    def _answering(self) -> "Answering":
        from kairo.memory.answers.answering import Answering

        shared = self._shared
        return Answering(self.memories, self.recaller, shared.reranker, shared.extractor, self.memory.reflect)

    @_part
    def clients(self) -> "ClientChats":
        from kairo.chat.clients import ClientChats

        return ClientChats(self.conversations, self.messages)

    @_part
    def views(self) -> "Views":
        from kairo.views import Views

        return Views(self.memories)

    def chat(
        self,
        text: str,
        persona: str | None = None,
        conversation: str | None = None,
        *,
        at: datetime | None = None,
        off_record: bool = False,
        history: Sequence[tuple[str, str]] = (),
        files: "Sequence[Given]" = (),
        project: str | None = None,
        progress: Progress | None = None,
    ) -> Reply:
        """Send a message. Without a persona the last one answers; without a conversation a new one starts.

        Off the record nothing is recalled or stored, and earlier turns are passed as `history`.
        `files` are read and indexed first, of which `progress` is told. A new conversation starts in `project`.
        """
        if off_record and conversation is None:
            return self.conversations.send_off_record(text, persona, history, self.files.documents(files))
        if off_record or history:
            raise InvalidInputError("An off-the-record chat takes a history; any other takes a conversation.")
        checked_text(text, MAX_MESSAGE)  # before a long file is read for nothing
        with (
            self.projects.inside(project) if project else nullcontext(),
            self.files.attaching(files, progress) as attach,
        ):
            return self.conversations.send(text, persona, conversation, at, attach=attach)

    def delete_conversation(self, conversation: str, *, forget: bool = False) -> None:
        """Delete a conversation and, if asked, forget the memories that it taught."""
        self.conversations.stop(conversation)
        if forget:
            self.memory.forget_many([memory.id for memory in self.memory.taught_by(conversation)])
        self.tidy_up.release_conversation(conversation)
        self.conversations.delete(conversation)

    def all_or_none(self) -> AbstractContextManager[object]:
        """The changes made inside it are kept together, or not at all. Other writers wait, so keep it short."""
        return self.bank.db.transaction()

    def stop_replies(self) -> None:
        if "conversations" in vars(self):
            self.conversations.stop()

    def handlers(self) -> dict[str, Handler]:
        """What runs each kind of background job."""
        handlers: dict[str, Handler] = {
            "learn": self._learn,
            "restate": self._learner.restate,
            "summarise": lambda conversation: refresh_summary(self.messages, conversation),
            **self.memory.jobs(),
            **self.conflicts.jobs(),
            **self.transfer.jobs(),
            **self.tidy_up.jobs(),
            "scan": self._scan,
            "read_log": lambda _: self.mediator.read_some(),
        }
        # A job is the whole bank's, whichever project's call comes to run it.
        return {kind: seeing(self.bank, None)(handler) for kind, handler in handlers.items()}

    def run_jobs(self, up_to: Priority = Priority.IDLE) -> None:
        """Work off the queue in this thread. Jobs that need Ollama while it is down stay queued."""
        handlers, outage = self.handlers(), None
        while job := self.bank.jobs.next(handlers, up_to):
            try:
                self._shared.model.wait_for_replies()
                self.bank.jobs.run_next(handlers, up_to)
            except CancelledError:
                continue
            except ModelUnavailableError as error:
                del handlers[job.kind]
                outage = error
        if outage:
            raise outage

    def _learn(self, message_id: str) -> None:
        message = self.messages.get(message_id)
        if message and not message.learned and not message.muted:
            with seeing(self.bank, from_conversation(self.bank, message.conversation)):
                self._learner.learn(message)

    def _withdraw(self, message: StoredMessage) -> None:
        with seeing(self.bank, None):
            while taught := [
                m for m in self.memories.from_message(message.id) if m.status is not Status.ARCHIVED
            ]:
                self.memory.undo(taught[-1].id, message.id)
        self.tidy_up.release_conversation(message.conversation)
        self.bank.db.run("DELETE FROM reminders WHERE message = ?", message.id)

    def _scan(self, subject: str) -> None:
        self.conflicts.jobs()["scan"](subject)
        self.tidy_up.after_scan()

    def _release(self, memory_id: str) -> None:
        self.conflicts.release(memory_id)
        self.tidy_up.release(memory_id)

    def _is_mediated(self, message: StoredMessage) -> bool:
        """Whether it gave the mediator other people's words, as in "Ines: I need quiet"."""
        from kairo.mediator.mentions import claims_of

        return self._is_said_to("mediator", message) and not message.speaker and bool(claims_of(message))

    def _clashes(self, remark: str, message: StoredMessage) -> bool:
        """At the support desk, "still no good" is about the case, and denies no memory."""
        return not self._is_said_to("support", message) and self.conflicts.contradicts(remark, message)

    def _is_said_to(self, role: str, message: StoredMessage) -> bool:
        return any(each.id == message.persona and each.role == role for each in self.personas.all())

    def _errands(self) -> list[Adviser]:
        """The advisers that also serve off the record."""
        from kairo.reminders.advising import ReminderAdviser

        return [ReminderAdviser(self.reminders, self.bank), self.files.advise]

    def _advisers(self, persona: Persona) -> list[Adviser]:
        from kairo.chat.commands import CommandAdviser
        from kairo.chat.constraining import ConstraintAdviser
        from kairo.chat.doubts import ConflictAdviser
        from kairo.chat.style import StyleAdviser

        commands = CommandAdviser(
            self._learner, self._analyses, self.memories, self.messages, self.memory.forget_many
        )
        style, (reminders, files) = StyleAdviser(self.reflections), self._errands()
        if persona.role == "support":
            return [
                reminders,
                functools.partial(self.support.beside, commands),
                style,
                files,
                self.support.advise,
            ]
        if persona.role == "mediator":
            return [
                reminders,
                functools.partial(self.mediator.beside, commands),
                style,
                files,
                self.mediator.brief,
            ]
        doubts, constraints = (
            ConflictAdviser(self.conflicts),
            ConstraintAdviser(self.memories, self._analyses),
        )
        return [reminders, commands, style, self.projects.brief, files, doubts, constraints]

    def _erasable(self) -> list[TextColumns]:
        parts = (
            self.conflicts,
            self.support,
            self.mediator,
            self.tidy_up,
            self.projects,
            self.files,
            self.reminders,
        )
        return [place for part in parts for place in part.erasable()]
