"""One user: the parts of their bank, wired together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from kairo.chat.briefing import Adviser
from kairo.chat.conversations import Conversations
from kairo.chat.personas import Persona, Personas
from kairo.chat.prompt import Planner
from kairo.chat.questions import ConflictAdviser
from kairo.chat.reply import Reply
from kairo.chat.turn import TurnWriter
from kairo.conflicts import Conflicts
from kairo.errors import CancelledError, InvalidInputError, ModelUnavailableError
from kairo.memory.facade import UserMemory
from kairo.memory.index import SearchIndex
from kairo.memory.learning import Learner
from kairo.memory.messages import MessageStore
from kairo.memory.recall import Recaller
from kairo.memory.store import MemoryStore
from kairo.memory.summary import refresh_summary
from kairo.models.chat import ChatModel
from kairo.models.embedder import Embedder
from kairo.models.reranker import Reranker
from kairo.settings import Settings
from kairo.storage.bank import Bank
from kairo.storage.jobs import Handler, Priority
from kairo.storage.users import Account


@dataclass(frozen=True)
class Shared:
    """What all users of one Kairo have in common."""

    settings: Settings
    model: ChatModel
    embedder: Embedder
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
        self.recaller = recaller = Recaller(memories, messages, shared.reranker)
        self.conflicts = Conflicts(memories, messages, model, embedder)
        self._learner = Learner(memories, messages, model, embedder, self.conflicts.check)
        self.memory = UserMemory(
            memories, messages, recaller, run_jobs=self.run_jobs, release=self.conflicts.release
        )
        self.personas = Personas(bank)
        planner = Planner(memories, recaller.results, shared.settings)
        writer = TurnWriter(messages, recaller, planner, model, shared.settings, self._advisers)
        self.conversations = Conversations(
            messages, self.personas, recaller.results, writer, model, shared.on_focus
        )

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

    def handlers(self) -> dict[str, Handler]:
        """What runs each kind of background job."""
        return {
            "learn": self._learn,
            "summarise": lambda conversation: refresh_summary(self.messages, conversation),
            **self.conflicts.jobs(),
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

    def _advisers(self, persona: Persona) -> list[Adviser]:
        return [ConflictAdviser(self.conflicts)]
