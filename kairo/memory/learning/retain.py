"""From one stored message to its memories."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from kairo.errors import CancelledError
from kairo.language.analysis import Analysis
from kairo.language.clauses import Basis, Clause
from kairo.language.context import MAX_CONTEXT, without_context
from kairo.language.display import shorten
from kairo.language.labels import Act, Flag, Trait, errands
from kairo.language.people import PRONOUNS, SOMEONE, USER, could_mean, pronoun_in, subject_of
from kairo.language.questions import errand_in
from kairo.language.words import content_words, words
from kairo.memory.learning.kinds import Fact, describe
from kairo.memory.learning.repeats import is_implied, repeats
from kairo.memory.learning.restating import Restater, with_context
from kairo.memory.records import Memory, Role, Status, StoredMessage
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.sight import from_conversation, seeing
from kairo.models.chat import ChatModel
from kairo.models.embedder import Embedder
from kairo.models.scorer import Scorer
from kairo.storage.jobs import Priority

# What one message may cost. Further claims keep their own words, and the background scan checks them.
MAX_RESTATED = 4
MAX_CHECKED = 8
MAX_DOUBTED = 2
_LOOK_BACK = 8  # messages
_VAGUE = PRONOUNS - {"it", "its"}


class Learner:
    """`check` is told of each new memory once it is stored. `contradicts` saves a clause that would pass for
    chatter, when it clashes with a memory. Without a `scorer`, claims keep the user's words.
    """

    def __init__(
        self,
        memories: MemoryStore,
        messages: MessageStore,
        model: ChatModel,
        embedder: Embedder,
        check: Callable[[Memory], object],
        contradicts: Callable[[str, StoredMessage], bool],
        *,
        scorer: Scorer | None = None,
        analyses: Analyses | None = None,
        undo: Callable[[str, str], None] | None = None,
    ) -> None:
        """`undo` takes back what a message taught, by the ids of the memory and the message."""
        self._memories = memories
        self._messages = messages
        self._embedder = embedder
        self._check = check
        self._contradicts = contradicts
        self._restater = Restater(model, scorer) if scorer else None
        self._analyses = analyses or Analyses(messages)
        self._undo = undo

    def learn(self, message: StoredMessage) -> list[Memory]:
        """The memories that `message` added or strengthened. Learning it again changes nothing."""
        if not self._is_waiting(message) or message.role is not Role.USER:
            return self.keep(message, [])
        if self._analyses.of(message).request(Act.NOSTORE):
            self.withhold(message)
            return []
        clauses = self.clauses(message)
        try:
            return self.keep(message, self.worded(clauses))
        except CancelledError:  # A reply needs the model, and later messages must not wait for it.
            return self._keep_for_now(message, clauses)

    def taught_by(self, message: StoredMessage) -> list[Memory]:
        """Its memories. If it still waits, it is learned now and without the chat model, which a reply may need."""
        if self._is_waiting(message) and not self._analyses.of(message).request(Act.NOSTORE):
            return self._keep_for_now(message, self.clauses(message))
        return self._memories.from_message(message.id)

    def restate(self, message_id: str) -> None:
        """Reword what a message taught while the chat model was busy, unless anything has touched it since."""
        message = self._messages.get(message_id)
        if message is None or message.muted:
            return
        claims = (self._in_context(clause, message) for clause in self._analyses.of(message).clauses)
        clauses = [clause for clause in claims if clause and self._untouched(clause, message)]
        for own, worded in zip(clauses, self.worded(clauses), strict=True):
            fact = describe(worded, message.at)
            with self._memories.bank.db.transaction():
                memory = None if worded.leans else self._untouched(own, message)
                if memory is None:
                    continue
                memory = self._memories.edit(memory.id, worded.text, record=False, slot=fact.slot)
            self._check(memory)

    def clauses(self, message: StoredMessage) -> list[Clause]:
        """What `message` has that is worth keeping, in the user's own words."""
        if message.role is not Role.USER:
            return []
        analysis = self._analyses.of(message)
        if analysis.request(Act.NOSTORE):
            return []
        if analysis.request(Act.REMEMBER) and not analysis.clauses:
            return self._said_last(message)
        found = [
            clause
            for clause in (*analysis.asserted, *self._clashing(analysis, message))
            if Trait.PART not in clause.traits
            or not any(is_implied(clause, m) for m in self._memories.alike(clause.text, message.speaker))
        ]
        if found and _asks_to_be_reminded(message.text):  # The reminder keeps that, until it is done.
            found = [clause for clause in found if not _asks_to_be_reminded(clause.text)]
        return [each for clause in found if (each := self._in_context(clause, message))]

    def worded(self, clauses: Sequence[Clause]) -> list[Clause]:
        """With the claims that lean on other words restated by the chat model, where that passes its checks."""
        leaning = list(filter(_needs_restating, clauses))
        restated = {
            clause: self._restater.restated(clause) for clause in leaning[:MAX_RESTATED] if self._restater
        }
        return [restated.get(clause) or clause for clause in clauses]

    def keep(self, message: StoredMessage, clauses: Sequence[Clause]) -> list[Memory]:
        """Store the clauses and finish with the message, all or nothing. Then look for conflicts."""
        with self._memories.bank.db.transaction():
            if not self._is_waiting(message):
                return self._memories.from_message(message.id)
            added = self.store(message, clauses)
            self._messages.mark_learned(message.id)
        for memory in added[:MAX_CHECKED]:
            self._check(memory)
        return self._memories.from_message(message.id)

    def store(self, message: StoredMessage, clauses: Sequence[Clause]) -> list[Memory]:
        """Add or strengthen a memory for each clause, and return the new ones. It runs no model."""
        facts = [describe(with_context(clause), message.at) for clause in clauses]
        bank = self._memories.bank
        with bank.db.transaction(), seeing(bank, from_conversation(bank, message.conversation)):
            added = [memory for fact in facts if (memory := self._store(fact, message))]
            if added:  # The scan checks whatever is left unchecked, by a limit or by a crash.
                bank.jobs.add("scan", priority=Priority.IDLE)
        return added

    def withhold(self, message: StoredMessage) -> bool:
        """Obey "don't store that". True when it meant the message before, whose memories are taken back."""
        analysis = self._analyses.of(message)
        earlier = self._analyses.said_before(message) if _is_bare(analysis) else None
        with self._memories.bank.db.transaction():
            for said in filter(None, (earlier, message)):
                for memory in self._memories.from_message(said.id):
                    if self._undo:
                        self._undo(memory.id, said.id)
                for each in (said, *self._messages.replies_to(said)):
                    self._messages.mute(each.id)
            self._messages.mark_learned(message.id)
        return earlier is not None

    def _keep_for_now(self, message: StoredMessage, clauses: Sequence[Clause]) -> list[Memory]:
        if self._restater and any(map(_needs_restating, clauses)):
            # Each try costs the next reply its cached prompt, so the second waits until the chat is over.
            self._memories.bank.jobs.add("restate", message.id, Priority.IDLE)
        return self.keep(message, clauses)

    def _untouched(self, clause: Clause, message: StoredMessage) -> Memory | None:
        """The memory that holds a leaning claim in the user's own words, just as it was learned."""
        if not _needs_restating(clause):
            return None
        for memory in self._memories.from_message(message.id):
            as_learned = memory.status is Status.ACTIVE and len(self._memories.history(memory.id)) == 1
            if as_learned and memory.text == with_context(clause).text:
                return memory
        return None

    def _clashing(self, analysis: Analysis, message: StoredMessage) -> list[Clause]:
        """What would pass for chatter, but for a memory that it clashes with: a vegetarian's steak."""
        doubted = {c.text: c for c in analysis.clauses if c.basis is Basis.DOUBTFUL and not c.leans}
        return [
            doubted.get(text) or Clause(text, Basis.DOUBTFUL, analysis.language, act=Act.EVENT)
            for text in [*doubted, *analysis.remarks][:MAX_DOUBTED]
            if self._contradicts(text, message)
        ]

    def _said_last(self, message: StoredMessage) -> list[Clause]:
        """What a bare "remember that" points to."""
        earlier = self._analyses.said_before(message)
        clauses = self._analyses.of(earlier).clauses if earlier and not earlier.muted else ()
        if earlier and clauses and self._memories.from_message(earlier.id):
            clauses = tuple(clause for clause in clauses if not clause.leans)
        return [replace(clause, basis=Basis.COMMANDED) for clause in clauses]

    def _in_context(self, clause: Clause, message: StoredMessage) -> Clause | None:
        """With the user's last message too, where its own context is not enough. None if nothing explains it."""
        points_back = Trait.BACK in clause.traits and not clause.context
        # "What are their names?" does not say whose.
        asks_vaguely = Trait.ANSWER in clause.traits and not _VAGUE.isdisjoint(words(clause.context))
        if person := self._person_meant(clause, message):
            return replace(clause, context=shorten(person, MAX_CONTEXT))
        if not (points_back or asks_vaguely):
            return clause
        earlier = self._analyses.said_before(message)
        if earlier is None or earlier.muted:
            return clause if clause.context or len(content_words(clause.text)) > 1 else None
        told = self._told(earlier)
        if len(told) > 1 and Trait.FIX in clause.traits:
            vectors = self._embedder.embed([clause.text, *told])
            told = [told[int((vectors[1:] @ vectors[0]).argmax())]]
        before = shorten(" ".join(told[-2:] or self._analyses.of(earlier).own_sentences[-2:]), MAX_CONTEXT)
        return replace(clause, context=f"{before} {clause.context}".strip())

    def _person_meant(self, clause: Clause, message: StoredMessage) -> str:
        """The latest words about someone whom the claim's "he" or "she" could mean, if its context has none."""
        pronoun = pronoun_in(clause.text) if Trait.BACK in clause.traits else ""
        if not pronoun or could_mean(pronoun, f"{clause.context} {clause.text}"):
            return ""
        said: StoredMessage | None = message
        for _ in range(_LOOK_BACK):
            if said is None or said.muted:
                break
            analysis = self._analyses.of(said)
            named = [
                claim.text
                for claim in analysis.asserted
                if claim.attribute == "pet" or subject_of(claim.who) not in (USER, SOMEONE)
            ]
            if said is not message:
                told = (*analysis.own_sentences, *self._told(said))
                if found := [text for text in told if could_mean(pronoun, text)] or named:
                    return found[-1]
            elif named or (clause.context and analysis.names):
                break
            said = self._analyses.said_before(said)
        return ""

    def _told(self, message: StoredMessage) -> list[str]:
        return [without_context(memory.text) for memory in self._memories.from_message(message.id)]

    def _is_waiting(self, message: StoredMessage) -> bool:
        now = self._messages.get(message.id)
        return now is not None and now.text == message.text and not now.muted and not now.learned

    def _store(self, fact: Fact, message: StoredMessage) -> Memory | None:
        known = self._memories.alike(fact.clause.text, message.speaker)
        if same := next((memory for memory in known if repeats(fact, memory, message.speaker)), None):
            self._memories.strengthen(same.id, message)
            return None
        return self._memories.add(
            fact.clause.text,
            kind=fact.kind,
            confidence=fact.confidence,
            sources=[message],
            happened_at=fact.happened_at,
            valid_from=fact.valid_from,
            slot=fact.slot,
        )


def _asks_to_be_reminded(text: str) -> bool:
    return errand_in(text) is errands.Cue.REMIND


def _needs_restating(clause: Clause) -> bool:
    """A bare correction is put into the memory that it corrects, which keeps more than a restatement would."""
    return clause.leans and Trait.FIX not in clause.traits


def _is_bare(analysis: Analysis) -> bool:
    """Whether a message holds nothing that its request could be about."""
    return not analysis.clauses and Flag.ASK not in analysis.flags and len(content_words(analysis.text)) < 8
