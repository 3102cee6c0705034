"""A request in the chat to forget: show what matched, and erase it on a yes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kairo.chat.briefing import Turn
from kairo.language.analysis import Analysis
from kairo.language.display import count
from kairo.language.labels import Act, Flag
from kairo.language.secrets import GAP
from kairo.memory.forgetting.forgetter import Forgetting, damage_note
from kairo.memory.forgetting.references import named_by, telling_words
from kairo.memory.learning import Learner
from kairo.memory.records import Memory, Role, StoredMessage
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore

MAX_LISTED = 12
# A message that still waits in the queue is learned first, or it would be learned after the request.
_RECENT = 10
_QUESTION = "This cannot be undone. Erase {}? Say yes or no."
_ELSEWHERE = "The Memory page shows all that I have."


@dataclass(frozen=True)
class ChatForgetting:
    """What is on offer is read from the reply that offered it, so a yes erases nothing that was not shown."""

    learner: Learner
    memories: MemoryStore
    messages: MessageStore
    forget: Callable[[Sequence[str]], Forgetting]

    def offer(self, analysis: Analysis, turn: Turn) -> str:
        message, request = turn.message, analysis.request(Act.FORGET)
        about = request.about if request else ()
        if GAP in message.text:
            return "That is forgotten already."
        said = [earlier for earlier in turn.history[-_RECENT:] if earlier.role is Role.USER]
        taught = [self.learner.taught_by(earlier) for earlier in said]
        # "Delete my number, the new one is ..." must not offer the new one.
        new = self.learner.taught_by(message) if about else []
        new = [memory for memory in new if memory.sources == (message.id,)]
        self.messages.mute(message.id)  # The request repeats the very words that are to go.
        others = [memory for memory in self.memories.all() if memory.id not in {m.id for m in new}]
        found = {phrase: named_by(phrase, analysis.language, others) for phrase in about}
        matched = [memory for some in (found.values() if about else taught[-1:]) for memory in some]
        texts = list(dict.fromkeys(memory.text for memory in matched))
        if not texts:
            missed = "I found no memory of that" if about else "I have no memory from your last message"
            return f"{missed}, so I erased nothing. {_ELSEWHERE}"
        if len(texts) > MAX_LISTED:
            return (
                f"That fits {len(texts)} memories, so I erased nothing. Choose among them on the Memory page."
            )
        lines = [f"I found {'this' if len(texts) == 1 else 'these'}:", "\n".join(map(_item, texts))]
        unmatched = [phrase for phrase, some in found.items() if not some and telling_words(phrase)]
        lines += [f"I found nothing for “{phrase}”." for phrase in unmatched]
        lines += filter(None, [damage_note([each.id for each in self.memories.bank.snapshots.damaged()])])
        return "\n\n".join([*lines, _QUESTION.format("it" if len(texts) == 1 else "them")])

    def answer(self, analysis: Analysis, turn: Turn) -> str | None:
        """None unless the message is a yes or a no to an offer."""
        offer = turn.history[-1] if turn.history else None
        if offer is None or not _is_offer(offer, turn):
            return None
        # "Yes, forget it" is a yes. "Yes, but only the bees" is not.
        request = analysis.request(Act.FORGET)
        if Flag.NO in analysis.flags:
            return "All right, I erased nothing."
        if Flag.YES not in analysis.flags or (request and request.about):
            return None
        lines = set(offer.text.splitlines())
        shown = [memory for memory in self.memories.all() if _item(memory.text) in lines]
        if not shown:
            return "That is forgotten already."
        self.messages.mute(turn.message.id)
        doubtful = self._erase(shown, offer).doubtful
        # Quoting the memory here would store its words again.
        done = f"Forgotten. I erased {'that memory' if len(shown) == 1 else f'{len(shown)} memories'}."
        left = f" I left {count(len(doubtful), 'passage')} in which the same word may mean something else."
        return done + left * bool(doubtful)

    def _erase(self, memories: Sequence[Memory], offer: StoredMessage) -> Forgetting:
        items = {_item(memory.text) for memory in memories}
        blanked = [_item(GAP) if line in items else line for line in offer.text.split("\n")]
        self.messages.rewrite(offer.id, "\n".join(blanked))
        try:
            return self.forget([memory.id for memory in memories])
        finally:
            if self.memories.get_many(memory.id for memory in memories):
                self.messages.rewrite(offer.id, offer.text)


def _is_offer(reply: StoredMessage, turn: Turn) -> bool:
    asks = reply.role is Role.ASSISTANT and reply.text.endswith(tuple(map(_QUESTION.format, ("it", "them"))))
    # The chat model could write the same words, but only a request mutes the message before them.
    return asks and len(turn.history) > 1 and turn.history[-2].muted


def _item(text: str) -> str:
    return f"- {' '.join(text.split())}"
