"""`user.reflections`: forming them, and the user's say over them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.records import Memory, StoredMessage
from kairo.memory.reflections.phrases import Style, styles
from kairo.memory.reflections.preferences import persona_insights, style_insights
from kairo.memory.reflections.records import (
    Evidence,
    Insight,
    Reflection,
    ReflectionKind,
    ReflectionStatus,
    Voice,
    reflection_id,
)
from kairo.memory.reflections.signs import Signs, requests_in, signs_of
from kairo.memory.reflections.store import ReflectionStore
from kairo.memory.reflections.subjects import thread_insights, topic_insights
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.sight import Sight, narrowed, said_in_sight, seeing

# Reflections are about the user as they are now, and are formed again after every reply.
RECENT_MESSAGES = 600
RECENT_THUMBS = 100

_OWN = "role = 'user' AND speaker IS NULL AND NOT muted"
# Once replies suit them, users stop asking. What they asked for, or confirmed, must not slip out of view.
_HELD = """SELECT message FROM reflection_evidence JOIN reflections ON reflections.id = reflection
    WHERE kind = 'style' OR status = 'confirmed'"""


class Reflections:
    """Nothing here calls the chat model."""

    def __init__(
        self, memories: MemoryStore, messages: MessageStore, voices: Callable[[], Iterable[Voice]] = tuple
    ) -> None:
        self._memories = memories
        self._messages = messages
        self._voices = voices
        self._bank = memories.bank
        self._store = ReflectionStore(memories.bank.db)

    def all(self, dismissed: bool = False) -> list[Reflection]:
        """Styles, the persona, topics, then threads. With `dismissed`, those too."""
        return self._store.select("(? OR status != 'dismissed')", dismissed)

    def get(self, reflection_id: str) -> Reflection:
        return self._store.get(reflection_id)

    def evidence(self, reflection_id: str) -> list[Evidence]:
        found = self._messages.get_many(self.get(reflection_id).evidence)
        return [Evidence.of_message(message) for message in sorted(found, key=lambda message: message.at)]

    def confirm(self, reflection_id: str) -> Reflection:
        """It then stands on less evidence. Confirming also takes back a dismissal."""
        return self._store.judge(reflection_id, ReflectionStatus.CONFIRMED)

    def dismiss(self, reflection_id: str) -> Reflection:
        """For good: no later evidence brings it back."""
        return self._store.judge(reflection_id, ReflectionStatus.DISMISSED)

    def refresh(self) -> list[Reflection]:
        """Form them again from the evidence as it is now."""
        self.insights()
        return self.all()

    def insights(self) -> list[Insight]:
        """Refresh, and return all that is not dismissed, including what is too thin to be a reflection.

        They are formed from what is said outside projects, and a sealed one does without them.
        """
        if narrowed(self._bank).sealed:
            return []
        with seeing(self._bank, Sight.within(self._bank, None)):
            return self._insights()

    def _insights(self) -> list[Insight]:
        history = signs_of(self._bank, self._said())
        with self._bank.db.transaction():
            verdicts = self._store.verdicts()
            # A message may have been forgotten while the reader ran.
            texts = {message.id: message.text for message in self._said()}
            found = self._form([s for s in history if texts.get(s.message.id) == s.message.text], verdicts)
            found += self._still_confirmed(found)
            found = [replace(each, established=True) if each.id in verdicts else each for each in found]
            self._store.replace([each for each in found if each.established])
        return [each for each in found if verdicts.get(each.id) is not ReflectionStatus.DISMISSED]

    def instructions(self) -> list[Memory]:
        """The memories in which the user has said how they want to be answered."""
        return self._memories.select(
            "status = 'active' AND speaker IS NULL AND (kind = 'procedural' OR attribute LIKE 'reply%')"
        )

    def styles(self) -> list[Style]:
        """What should shape replies, one style an axis. What the user has said outranks what is inferred."""
        inferred = "kind = 'style' AND status != 'dismissed' AND NOT ?"
        names = [each.key for each in self._store.select(inferred, narrowed(self._bank).sealed)]
        names += [name for memory in self.instructions() for name in requests_in(memory.text)]
        chosen = {styles()[name].axis: styles()[name] for name in names if name in styles()}
        verdicts = self._store.verdicts()
        return [
            style
            for _, style in sorted(chosen.items())
            if verdicts.get(reflection_id(ReflectionKind.STYLE, style.name)) is not ReflectionStatus.DISMISSED
        ]

    def erasable(self) -> list[TextColumns]:
        quotes = "kind != 'style'"
        return [TextColumns("reflections", "reflection", plain=("text", "key"), drop=True, where=quotes)]

    def _form(self, history: Sequence[Signs], judged: Collection[str]) -> list[Insight]:
        rated = self._messages.select("role = 'assistant' AND rating AND NOT muted")[-RECENT_THUMBS:]
        plans = self._memories.select(
            "status = 'active' AND kind = 'episodic' AND julianday(happened_at) > julianday(said_at)"
        )
        return [
            *style_insights(history, rated),
            *persona_insights(history, rated, self._voices()),
            *topic_insights(history, judged),
            *thread_insights(history, plans, judged),
        ]

    def _still_confirmed(self, found: Sequence[Insight]) -> list[Insight]:
        """A confirmed style or topic stands while any of its evidence does and nothing has taken its place."""
        liked = [each for each in found if each.kind is ReflectionKind.STYLE and each.established]
        taken = {each.id for each in found} | {styles()[each.key].axis for each in liked}
        kept = []
        for old in self._store.select("status = 'confirmed' AND kind IN ('style', 'topic')"):
            style = styles().get(old.key) if old.kind is ReflectionKind.STYLE else None
            evidence = tuple(said for said in self._messages.get_many(old.evidence) if not said.muted)
            if evidence and old.id not in taken and not (style and style.axis in taken):
                kept.append(Insight(old.kind, old.key, old.text, evidence))
        return kept

    def _said(self) -> list[StoredMessage]:
        recent = (
            f"SELECT id FROM messages WHERE {_OWN} AND {said_in_sight(self._bank)}"
            " ORDER BY julianday(at) DESC, rowid DESC LIMIT ?"
        )
        return self._messages.select(f"{_OWN} AND (id IN ({recent}) OR id IN ({_HELD}))", RECENT_MESSAGES)
