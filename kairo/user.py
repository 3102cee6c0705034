"""One user: the parts of their bank, wired together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from kairo.chat.briefing import Adviser
from kairo.chat.clients import ClientChats
from kairo.chat.commands import CommandAdviser
from kairo.chat.conversations import Conversations
from kairo.chat.personas import Persona, Personas
from kairo.chat.prompt import Planner
from kairo.chat.questions import ConflictAdviser
from kairo.chat.reply import Reply
from kairo.chat.style import StyleAdviser, voices
from kairo.chat.turn import TurnWriter
from kairo.conflicts import Conflicts
from kairo.errors import CancelledError, InvalidInputError, ModelUnavailableError
from kairo.mediator import Mediator
from kairo.mediator.drafts import claims_of
from kairo.memory.facade import UserMemory
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.learning import Learner
from kairo.memory.recall.recaller import Recaller
from kairo.memory.records import StoredMessage
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.index import SearchIndex
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.summary import refresh_summary
from kairo.models.chat import ChatModel
from kairo.models.embedder import Embedder
from kairo.models.reranker import Reranker
from kairo.models.scorer import Scorer
from kairo.settings import Settings
from kairo.storage.bank import Bank
from kairo.storage.jobs import Handler, Priority
from kairo.storage.users import Account
from kairo.support import Support
from kairo.tidying import TidyUp
from kairo.transfer import Transfer


@dataclass(frozen=True)
class Shared:
    """What all users of one Kairo have in common."""

    settings: Settings
    model: ChatModel
    embedder: Embedder
    scorer: Scorer
    reranker: Reranker | None
    on_focus: Callable[[Callable[[], None]], None]


class User:
    def __init__(self, account: Account, bank: Bank, shared: Shared) -> None:
        self.id = account.id
        self.name = account.name
        self.sample = account.sample
        self.bank = bank
        self._shared = shared
        model, embedder = shared.model, shared.embedder

        self.index = SearchIndex(bank, embedder)
        self.memories = memories = MemoryStore(self.index)
        self.messages = messages = MessageStore(self.index)
        self._analyses = analyses = Analyses(messages)
        self.recaller = recaller = Recaller(memories, messages, shared.reranker, analyses)
        self.conflicts = Conflicts(memories, messages, model, embedder, shared.scorer, analyses)
        self._learner = Learner(
            *(memories, messages, model, embedder, self.conflicts.check, self.conflicts.contradicts),
            scorer=shared.scorer,
            analyses=analyses,
            undo=lambda memory, message: self.memory.undo(memory, message),
        )
        self.personas = Personas(bank)
        self.tidy_up = TidyUp(
            memories, messages, analyses, self._learner, self.conflicts, speaks_for_others=self._is_mediated
        )
        self.memory = UserMemory(
            memories,
            messages,
            recaller,
            run_jobs=self.run_jobs,
            release=self._release,
            check=self.conflicts.check,
            erasable=self._erasable,
            voices=lambda: voices(self.personas),
        )
        self.reflections = self.memory.reflections
        self.mediator = Mediator(memories, messages, self.personas, account.name)
        self.support = Support(messages, embedder, customer=account.name, playbooks=shared.settings.playbooks)
        self.transfer = Transfer(
            self.name,
            memories,
            messages,
            reindex=[
                *(self.conflicts.all, self.personas.all, self.support.cases, self.mediator.reindex),
                self.tidy_up.drop_imported,
            ],
        )
        planner = Planner(memories, recaller.results, shared.settings)
        writer = TurnWriter(messages, recaller, planner, model, shared.settings, self._advisers)
        self.conversations = Conversations(
            messages, self.personas, recaller.results, writer, model, shared.on_focus
        )
        self.clients = ClientChats(self.conversations, messages)

    def chat(
        self,
        text: str,
        persona: str | None = None,
        conversation: str | None = None,
        *,
        at: datetime | None = None,
        off_record: bool = False,
        history: Sequence[tuple[str, str]] = (),
    ) -> Reply:
        """Send a message. Without a persona the last one answers; without a conversation a new one starts.

        Off the record nothing is recalled or stored, and earlier turns are passed as `history`.
        """
        if off_record and conversation is None:
            return self.conversations.send_off_record(text, persona, history)
        if off_record or history:
            raise InvalidInputError("An off-the-record chat takes a history; any other takes a conversation.")
        return self.conversations.send(text, persona, conversation, at)

    def delete_conversation(self, conversation: str, *, forget: bool = False) -> None:
        """Delete a conversation and, if asked, forget the memories that it taught."""
        self.conversations.stop(conversation)
        if forget:
            self.memory.forget_many([memory.id for memory in self.memory.taught_by(conversation)])
        self.tidy_up.release_conversation(conversation)
        self.conversations.delete(conversation)

    def handlers(self) -> dict[str, Handler]:
        """What runs each kind of background job."""
        return {
            "learn": self._learn,
            "restate": self._learner.restate,
            "summarise": lambda conversation: refresh_summary(self.messages, conversation),
            **self.memory.jobs(),
            **self.conflicts.jobs(),
            **self.transfer.jobs(),
            **self.tidy_up.jobs(),
            "scan": self._scan,
        }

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
            self._learner.learn(message)

    def _scan(self, subject: str) -> None:
        self.conflicts.jobs()["scan"](subject)
        self.tidy_up.after_scan()

    def _release(self, memory_id: str) -> None:
        self.conflicts.release(memory_id)
        self.tidy_up.release(memory_id)

    def _is_mediated(self, message: StoredMessage) -> bool:
        """Whether it gave the mediator other people's words, as in "Ines: I need quiet"."""
        if message.speaker or not message.persona or not claims_of(message):
            return False
        return any(each.id == message.persona and each.role == "mediator" for each in self.personas.all())

    def _advisers(self, persona: Persona) -> list[Adviser]:
        commands = CommandAdviser(
            self._learner, self._analyses, self.memories, self.messages, self.memory.forget_many
        )
        own: dict[str, Adviser] = {
            "chat": ConflictAdviser(self.conflicts),
            "support": self.support.advise,
            "mediator": self.mediator.brief,
        }
        return [commands, StyleAdviser(self.reflections), own[persona.role]]

    def _erasable(self) -> list[TextColumns]:
        parts = (self.conflicts, self.support, self.mediator, self.tidy_up)
        return [place for part in parts for place in part.erasable()]
