"""From one stored message to its memories."""

from collections.abc import Callable, Sequence

from kairo.memory.learning.check import checked
from kairo.memory.learning.commands import Action, commanded_clauses, read_command
from kairo.memory.learning.gate import Clause, candidate_clauses
from kairo.memory.learning.kinds import Fact, describe
from kairo.memory.learning.repeats import is_implied, repeats
from kairo.memory.learning.rewrite import rewrite
from kairo.memory.learning.worth import worth_keeping
from kairo.memory.messages import MessageStore
from kairo.memory.records import Memory, Role, Source, StoredMessage
from kairo.memory.store import MemoryStore
from kairo.memory.text import content_words, words
from kairo.models.chat import ChatModel
from kairo.models.embedder import Embedder

# Nobody types more facts than this in one go. Past it, the message's first and last ones are kept.
MAX_CLAUSES = 40
_REPEAT_CANDIDATES = 50


class Learner:
    """`check` is told of each new memory inside the transaction that stores it. `contradicts` saves a clause that
    would pass for chatter, when it clashes with a memory. Neither may call the chat model.
    """

    def __init__(
        self,
        memories: MemoryStore,
        messages: MessageStore,
        model: ChatModel,
        embedder: Embedder,
        check: Callable[[Memory], object],
        contradicts: Callable[[str, StoredMessage], bool],
    ) -> None:
        self._memories = memories
        self._messages = messages
        self._model = model
        self._embedder = embedder
        self._check = check
        self._contradicts = contradicts

    def learn(self, message: StoredMessage) -> list[Memory]:
        """The memories that `message` added or strengthened. Learning it again changes nothing."""
        clauses = self.clauses(message) if self._is_waiting(message) else []
        if clauses:
            clauses = checked(clauses, rewrite(clauses, self._model))
        for clause in clauses:  # so that the check finds its slow part done, and holds the bank only briefly
            self._contradicts(clause.text, message)
        return self.keep(message, clauses)

    def clauses(self, message: StoredMessage) -> list[Clause]:
        """What `message` has that is worth keeping, in the user's own words."""
        if message.role is not Role.USER:
            return []
        earlier, command = self._said_before(message), read_command(message.text)
        candidates = candidate_clauses(message.text, earlier)
        worthy = set(worth_keeping(candidates, self._embedder))
        doubted = [clause for clause in candidates if clause not in worthy][:MAX_CLAUSES]
        worthy.update(clause for clause in doubted if self._contradicts(clause.text, message))
        found = [clause for clause in candidates if clause in worthy]
        if command and command.action is Action.REMEMBER:
            bare = not command.about and not found
            found = _together(commanded_clauses(command, earlier), found)
            found = worth_keeping(candidate_clauses(earlier), self._embedder) if bare else found
        return found if len(found) <= MAX_CLAUSES else found[: MAX_CLAUSES // 2] + found[-MAX_CLAUSES // 2 :]

    def keep(self, message: StoredMessage, clauses: Sequence[Clause]) -> list[Memory]:
        """Store the clauses as they are and finish with the message, all or nothing."""
        facts = [describe(clause, message.at) for clause in clauses]
        with self._memories.bank.db.transaction():
            if self._is_waiting(message):
                for fact in facts:
                    self._store(fact, message)
                self._messages.mark_learned(message.id)
            return self._memories.from_message(message.id)

    def _is_waiting(self, message: StoredMessage) -> bool:
        now = self._messages.get(message.id)
        return now is not None and now.text == message.text and not now.muted and not now.learned

    def _said_before(self, message: StoredMessage) -> str:
        earlier = self._messages.select(
            "rowid = (SELECT max(rowid) FROM messages WHERE conversation = ? AND role = ? AND speaker IS ?"
            " AND rowid < (SELECT rowid FROM messages WHERE id = ?)) AND NOT muted",
            *(message.conversation, Role.USER, message.speaker, message.id),
        )
        return earlier[0].text if earlier else ""

    def _store(self, fact: Fact, message: StoredMessage) -> None:
        text = fact.clause.text
        ids = self._memories.index.matching(
            Source.MEMORY, content_words(text) or words(text), _REPEAT_CANDIDATES
        )
        known = [memory for memory in self._memories.get_many(ids) if memory.speaker == message.speaker]
        if same := next((memory for memory in known if repeats(fact, memory, message.speaker)), None):
            self._memories.strengthen(same.id, message)
        elif not any(is_implied(fact, memory) for memory in known):
            memory = self._memories.add(
                text,
                kind=fact.kind,
                confidence=fact.confidence,
                sources=[message],
                happened_at=fact.happened_at,
                valid_from=fact.valid_from,
            )
            self._check(memory)


def _together(commanded: list[Clause], others: list[Clause]) -> list[Clause]:
    """What the user asked to have remembered, and whatever else the message says."""
    covered = {word for clause in commanded for word in (*words(clause.text), "remember")}
    return commanded + [clause for clause in others if not covered.issuperset(content_words(clause.text))]
