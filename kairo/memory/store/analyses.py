"""The analysis of a stored message, in the light of its conversation. It runs the reader: no transactions."""

from kairo.language.analysis import Analysis, analyse, read_statement
from kairo.language.clauses import Clause
from kairo.language.labels import Act
from kairo.language.words import content_words
from kairo.memory.records import Memory, Role, StoredMessage
from kairo.memory.store.messages import MessageStore

# A preference: by a message's id, whether it began a role-play or ended one. It saves reading whole chats again.
_PLAYS = "plays"
_PLAYING = """SELECT turn.value FROM preferences, json_each(preferences.value) AS turn
    CROSS JOIN messages ON messages.id = turn.key WHERE preferences.key = ? AND conversation = ?
    AND messages.rowid < (SELECT rowid FROM messages WHERE id = ?) ORDER BY messages.rowid DESC LIMIT 1"""
_EARLIER = "conversation = ?1 AND rowid < (SELECT rowid FROM messages WHERE id = ?2)"


class Analyses:
    def __init__(self, messages: MessageStore) -> None:
        self._messages = messages
        self._db = messages.bank.db

    def of(self, message: StoredMessage) -> Analysis:
        """A role-play is known from the message that began it, so analyse a conversation in order."""
        playing = bool(self._db.value(_PLAYING, _PLAYS, message.conversation, message.id))
        analysis = analyse(message.text, self._turn_before(message), playing)
        if analysis.playing != playing:
            self._db.run(
                "INSERT INTO preferences VALUES (?, json_object(?, ?))"
                " ON CONFLICT DO UPDATE SET value = json_patch(value, excluded.value)",
                *(_PLAYS, message.id, analysis.playing),
            )
        return analysis

    def behind(self, memory: Memory) -> Clause:
        """The claim that a memory was learned from. Its message may show a change that its wording does not."""
        said = set(content_words(memory.text))
        sources = self._messages.get_many(memory.sources[:1])
        overlaps = [
            (len(said & own) / len(own), len(own), clause)
            for source in sources
            for clause in self.of(source).clauses
            if (own := set(content_words(clause.text)))
        ]
        share, _, clause = max(overlaps, key=lambda each: each[:2], default=(0, 0, None))
        return clause if clause and share >= 0.6 else read_statement(memory.text)

    def came_with(self, memory: Memory, act: Act) -> bool:
        """Whether the message that taught a memory also made such a request."""
        return any(self.of(source).request(act) for source in self._messages.get_many(memory.sources[:1]))

    def said_before(self, message: StoredMessage) -> StoredMessage | None:
        """The same person's message before this one."""
        return self._latest(message, "role = ?3 AND speaker IS ?4", Role.USER, message.speaker)

    def directly_before(self, older: Memory, newer: Memory) -> bool:
        """Whether one memory was last said in the message before the one that taught the other."""
        earlier = [self.said_before(source) for source in self._messages.get_many(newer.sources[:1])]
        return any(message and message.id in older.sources for message in earlier)

    def _turn_before(self, message: StoredMessage) -> str:
        last = self._latest(message)
        # A receipt is nothing to answer, and only misleads the reader.
        if last is None or (last.muted and "?" not in last.text):
            return ""
        return last.text if last.role is Role.ASSISTANT or last.speaker != message.speaker else ""

    def _latest(self, message: StoredMessage, condition: str = "1", *more: object) -> StoredMessage | None:
        sql = f"rowid = (SELECT max(rowid) FROM messages WHERE {_EARLIER} AND {condition})"
        return next(iter(self._messages.select(sql, message.conversation, message.id, *more)), None)
