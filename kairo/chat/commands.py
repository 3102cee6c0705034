"""The three things a user can tell their memory in the chat. Code writes each reply, after the store has acted."""

from collections.abc import Callable, Sequence

from kairo.chat.briefing import Briefing, Turn
from kairo.errors import KairoError
from kairo.memory.erasing import GAP
from kairo.memory.learning import Learner
from kairo.memory.learning.commands import Action, Command, is_used, named_memories, read_command
from kairo.memory.learning.gate import asks_something
from kairo.memory.messages import MessageStore
from kairo.memory.records import Memory, Role, Status, StoredMessage
from kairo.memory.secrets import MASK
from kairo.memory.store import MemoryStore

_LISTED = 5
_HOW_TO_FORGET = 'To erase a memory, name it ("forget that I ...") or use the Memory page.'
_SECRET = "I don't keep passwords, keys or card numbers, so I hid that one and did not save it."


class CommandAdviser:
    """Put it first among the advisers. `forget` erases memories, by id, wherever they are repeated."""

    def __init__(
        self,
        learner: Learner,
        memories: MemoryStore,
        messages: MessageStore,
        forget: Callable[[Sequence[str]], object],
    ) -> None:
        self._learner = learner
        self._memories = memories
        self._messages = messages
        self._forget = forget

    def __call__(self, turn: Turn) -> Briefing | None:
        command = read_command(turn.message.text)
        if command is None:
            return None
        try:
            if command.action is Action.REMEMBER:
                return self._remember(command, turn)
            if command.action is Action.WRONG:
                return self._retract(command, turn)
            return Briefing(answer=self._erase(command, turn))
        except KairoError as error:
            failed = {Action.REMEMBER: "save that", Action.WRONG: "correct that"}.get(
                command.action, "forget that"
            )
            return Briefing(answer=f"I could not {failed}. {error}")

    def _remember(self, command: Command, turn: Turn) -> Briefing | None:
        message = turn.message
        kept = self._learner.keep(message, self._learner.clauses(message))
        lines = [_receipt(kept, message)] if kept else []
        if MASK in command.about:
            lines.append(_SECRET)
        if not lines:
            lines.append('I have not saved anything. Tell me what to keep: "Remember that ...".')
        return _said(lines, command)

    def _erase(self, command: Command, turn: Turn) -> str:
        message = turn.message
        if command.action is Action.FORGET_ALL:
            return "I have not erased anything. To erase all that I know about you, use Erase in Settings."
        if GAP in command.about:
            return "That is forgotten already."
        # The request repeats the very words that are to go.
        self._messages.mute(message.id)
        if not command.about:
            targets = self._taught_by(_last(turn.history, Role.USER))
            if not targets:
                return f"I have no memory from your last message, so I erased nothing. {_HOW_TO_FORGET}"
        else:
            for earlier in turn.history[-2 * _LISTED :]:
                self._taught_by(earlier)
            targets = named_memories(command, self._memories.all())
            if not targets:
                return (
                    "I found no memory of that, so I erased nothing. The Memory page shows all that I have."
                )
            if len({memory.text for memory in targets}) > 1:
                return (
                    f"That fits {len(targets)} memories, so I erased nothing yet:\n\n{_listed(targets)}\n\n"
                    'Say "forget that" followed by the one you mean.'
                )
        self._forget([memory.id for memory in targets])
        # Quoting the memory here would store its words again.
        count = "that memory" if len(targets) == 1 else f"{len(targets)} memories"
        return f"Forgotten. I erased {count}{'' if command.about else ' from your last message'}."

    def _retract(self, command: Command, turn: Turn) -> Briefing | None:
        """Set aside the memory behind the last reply. When none is behind it, the model takes the objection."""
        message = turn.message
        suspects = [] if turn.again else self._suspects(command, turn)
        if not suspects:
            return None
        with self._memories.bank.db.transaction():
            kept = self._learner.keep(message, self._learner.clauses(message))
            blamed = [
                self._memories.get(memory.id) for memory in suspects if memory.id not in {m.id for m in kept}
            ]
            if len(blamed) == 1 and blamed[0].status is Status.ACTIVE:
                blamed = [self._memories.set_status(blamed[0].id, Status.ARCHIVED, message=message.id)]
                if reply := _last(turn.history, Role.ASSISTANT):
                    self._messages.mute(reply.id)  # or recall would bring the wrong claim back from it
        dropped = [memory for memory in blamed if memory.status is not Status.ACTIVE]
        lines = [_receipt(kept, message)] if kept else []
        if dropped:
            lines.append(f"I no longer rely on {_quoted(dropped)} You can restore it on the Memory page.")
        if not kept and dropped:
            lines.append("What is right instead?")
        elif not kept:
            lines.append(
                "I have changed nothing yet. Which of these is wrong, and what is"
                f" right?\n\n{_listed(blamed)}"
            )
        return _said(lines, command)

    def _suspects(self, command: Command, turn: Turn) -> list[Memory]:
        asked, reply = _last(turn.history, Role.USER), _last(turn.history, Role.ASSISTANT)
        if asked is None:
            return []
        used = []
        if reply:
            given = self._memories.select(
                "id IN (SELECT record FROM reply_context WHERE reply = ?) OR id IN (SELECT memory FROM"
                " memory_sources JOIN reply_context ON record = memory_sources.message WHERE reply = ?)",
                *(reply.id, reply.id),
            )
            used = [memory for memory in given if is_used(memory, reply.text, asked.text, command.language)]
        if not asks_something(asked.text):
            used = self._taught_by(asked) or used
        return [memory for memory in used if memory.status is Status.ACTIVE]

    def _taught_by(self, message: StoredMessage | None) -> list[Memory]:
        """A message that still waits in the queue is learned now, or it would be learned after the command."""
        if message is None or message.role is not Role.USER:
            return []
        return self._learner.keep(message, [] if message.learned else self._learner.clauses(message))


def _last(history: Sequence[StoredMessage], role: Role) -> StoredMessage | None:
    return next((message for message in reversed(history) if message.role is role), None)


def _said(lines: Sequence[str], command: Command) -> Briefing:
    """The whole reply, or only its opening when the message also asks for something else."""
    text = "\n\n".join(lines)
    return Briefing(opening=text) if command.asks_more else Briefing(answer=text)


def _receipt(kept: Sequence[Memory], message: StoredMessage) -> str:
    new = [memory for memory in kept if memory.sources[0] == message.id and len(memory.sources) == 1]
    known = [memory for memory in kept if memory not in new]
    parts = [f"Remembered: {_quoted(new)}" if new else "", f"I already had {_quoted(known)}" if known else ""]
    return " ".join(part for part in parts if part)


def _quoted(memories: Sequence[Memory]) -> str:
    return " ".join(f"“{memory.text}”" for memory in memories)


def _listed(memories: Sequence[Memory]) -> str:
    return "\n".join(f"- {memory.text}" for memory in memories[-_LISTED:])
