"""What a user can tell their memory in the chat. Code writes each reply, after the store has acted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kairo.chat.briefing import Briefing, Turn
from kairo.chat.forgetting import ChatForgetting
from kairo.errors import KairoError
from kairo.language.analysis import Analysis
from kairo.language.labels import Act, Flag
from kairo.language.rules.words import content
from kairo.language.secrets import MASK
from kairo.memory.forgetting.forgetter import Forgetting
from kairo.memory.learning import Learner
from kairo.memory.records import Memory, Role, Status, StoredMessage
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore

_LISTED = 5
# A reply draws on a memory when it holds this share of the memory's words; it may drop an adverb or a verb.
_USED_SHARE = 0.6
_SECRET = "I don't keep passwords, keys or card numbers, so I hid that one and did not save it."
_NOT_STORED = "Not stored: I will not remember or recall {}. It stays in this chat until you delete the chat."
_WIPE = "I have not erased anything. To erase all that I know about you, use Erase in Settings."


@dataclass(frozen=True)
class CommandAdviser:
    """Put it first among the advisers. `forget` erases memories, by id, wherever they are repeated."""

    learner: Learner
    analyses: Analyses
    memories: MemoryStore
    messages: MessageStore
    forget: Callable[[Sequence[str]], Forgetting]

    def __call__(self, turn: Turn) -> Briefing | None:
        forgetting = ChatForgetting(self.learner, self.memories, self.messages, self.forget)
        analysis, attempt = self.analyses.of(turn.message), "forget that"
        try:
            if answer := forgetting.answer(analysis, turn):
                return Briefing(answer=answer)
            if analysis.request(Act.NOSTORE):
                attempt = "set that aside"
                earlier = self.learner.withhold(turn.message)
                return _said([_NOT_STORED.format("your last message" if earlier else "that")], analysis)
            if analysis.request(Act.WIPE):
                return Briefing(answer=_WIPE)
            if analysis.request(Act.FORGET):
                return Briefing(answer=forgetting.offer(analysis, turn))
            if analysis.request(Act.WRONG):
                attempt = "correct that"
                return self._retract(analysis, turn)
            attempt = "save that"
            return self._remember(analysis, turn) if analysis.request(Act.REMEMBER) else None
        except KairoError as error:
            return Briefing(answer=f"I could not {attempt}. {error}")

    def _remember(self, analysis: Analysis, turn: Turn) -> Briefing | None:
        kept = self.learner.taught_by(turn.message)
        lines = [_receipt(kept, turn.message)] if kept else []
        if MASK in turn.message.text:
            lines.append(_SECRET)
        if not lines and Flag.ASK in analysis.flags:
            return None
        return _said(
            lines or ['I have not saved anything. Tell me what to keep: "Remember that ...".'], analysis
        )

    def _retract(self, analysis: Analysis, turn: Turn) -> Briefing | None:
        """Set aside the memory behind the last reply. When none is behind it, the model takes the objection."""
        message = turn.message
        suspects = [] if turn.again else self._suspects(analysis, turn)
        if not suspects:
            return None
        kept = self.learner.taught_by(message)
        with self.memories.bank.db.transaction():
            blamed = self.memories.get_many({m.id for m in suspects} - {m.id for m in kept})
            if len(blamed) == 1 and blamed[0].status is Status.ACTIVE:
                blamed = [self.memories.set_status(blamed[0].id, Status.ARCHIVED, message=message.id)]
                if reply := _last(turn.history, Role.ASSISTANT):
                    self.messages.mute(reply.id)  # or recall would bring the wrong claim back from it
        dropped = [memory for memory in blamed if memory.status is not Status.ACTIVE]
        kept = [memory for memory in kept if memory.status is Status.ACTIVE]
        lines = [_receipt(kept, message)] if kept else []
        if dropped:
            lines.append(f"I no longer rely on {_quoted(dropped)} You can restore it on the Memory page.")
        if not kept and dropped:
            lines.append("What is right instead?")
        elif not kept:
            listed = "\n".join(f"- {memory.text}" for memory in blamed[-_LISTED:])
            lines.append(
                f"I have changed nothing yet. Which of these is wrong, and what is right?\n\n{listed}"
            )
        return _said(lines, analysis)

    def _suspects(self, analysis: Analysis, turn: Turn) -> list[Memory]:
        asked, reply = _last(turn.history, Role.USER), _last(turn.history, Role.ASSISTANT)
        if asked is None:
            return []
        used = []
        if reply:
            given = self.memories.select(
                "id IN (SELECT record FROM reply_context WHERE reply = ?1) OR id IN (SELECT memory FROM"
                " memory_sources JOIN reply_context ON record = memory_sources.message WHERE reply = ?1)",
                reply.id,
            )
            used = [memory for memory in given if _is_used(memory, reply.text, asked.text, analysis)]
        if Flag.ASK not in self.analyses.of(asked).flags:
            used = self.learner.taught_by(asked) or used
        return [memory for memory in used if memory.status is Status.ACTIVE]


def _is_used(memory: Memory, reply: str, question: str, analysis: Analysis) -> bool:
    """Whether a reply repeats a memory, beyond the words that the question gave it."""
    own, asked, replied = (set(content(text, analysis.language)) for text in (memory.text, question, reply))
    return bool(own - asked) and len((own - asked) & replied) >= _USED_SHARE * len(own - asked)


def _last(history: Sequence[StoredMessage], role: Role) -> StoredMessage | None:
    return next((message for message in reversed(history) if message.role is role), None)


def _said(lines: Sequence[str], analysis: Analysis) -> Briefing:
    """The whole reply, or only its opening when the message also asks for something else."""
    text = "\n\n".join(lines)
    return Briefing(opening=text) if Flag.ASK in analysis.flags else Briefing(answer=text)


def _receipt(kept: Sequence[Memory], message: StoredMessage) -> str:
    kept = [memory for memory in kept if memory.status is not Status.SUPERSEDED] or kept
    new = [memory for memory in kept if memory.said_at == message.at]
    known = [memory for memory in kept if memory not in new]
    parts = [f"Remembered: {_quoted(new)}" if new else "", f"I already had {_quoted(known)}" if known else ""]
    return " ".join(part for part in parts if part)


def _quoted(memories: Sequence[Memory]) -> str:
    return " ".join(f"“{memory.text}”" for memory in memories)
