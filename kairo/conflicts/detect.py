"""Decides whether two memories conflict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kairo.conflicts.meaning import Meaning
from kairo.conflicts.pair import Pair
from kairo.conflicts.records import ConflictKind, Finding
from kairo.conflicts.rules import RULES
from kairo.conflicts.statement import Statement, read_statement
from kairo.models.embedder import Embedder, Vectors
from kairo.models.scorer import Chances, Scorer

# The scorer takes about 70 ms a pair on two cores.
MAX_SCORED = 4
# Only one conflict in a hundred of the validation pairs is further apart than this cosine.
UNRELATED = 0.15
SHARED_TOPIC = 0.3
# The least chance for a conflict that a rule sees too, for one that none does, and for settling that unasked.
# Chosen on the validation pairs, where four conflicts in five score above 0.96.
WITH_RULE = 0.15
ALONE = 0.7
ALONE_AMONG_MANY = 0.96
CERTAIN = 0.95

_REASONS = {
    ConflictKind.NEW_VALUE: "They seem to give different answers to the same question.",
    ConflictKind.REVERSAL: "They seem to say opposite things.",
    ConflictKind.IMPLIED: "It seems that they cannot both be true.",
    ConflictKind.ENDED: "The newer one suggests that the older one is over.",
    ConflictKind.CORRECTION: "The newer one seems to correct the older one.",
}


@dataclass(frozen=True)
class Note:
    statement: Statement
    vector: Vectors

    @classmethod
    def of(cls, text: str, vector: Vectors, source: str = "") -> "Note":
        return cls(read_statement(text, source), vector)


def by_rules(older: Note, newer: Note, meaning: Meaning) -> Finding | None:
    cosine = meaning.scaled(float(older.vector @ newer.vector))
    for rule in RULES:
        for old in older.statement.parts:
            for new in newer.statement.parts:
                if found := rule(Pair(old, new, cosine, meaning)):
                    return found
    return None


class Detector:
    """The scorer says whether two memories conflict. The rules say why, and stand in while it is missing."""

    def __init__(self, embedder: Embedder, scorer: Scorer) -> None:
        self._meaning = Meaning(embedder)
        self._scorer = scorer

    def compare(self, pairs: Sequence[tuple[Note, Note]]) -> list[Finding | None]:
        """A finding for each older and newer note. Only the likeliest few are scored."""
        found = [by_rules(*pair, self._meaning) for pair in pairs]
        leads = [
            (rule is not None, self._cosine(old, new) + SHARED_TOPIC * _share_a_topic(old, new))
            for (old, new), rule in zip(pairs, found, strict=True)
        ]
        ranked = sorted(range(len(pairs)), key=leads.__getitem__, reverse=True)
        chosen = [i for i in ranked[:MAX_SCORED] if found[i] or leads[i][1] >= UNRELATED]
        scores = self._scorer.chances(
            [(pairs[i][0].statement.text, pairs[i][1].statement.text) for i in chosen]
        )
        if scores is None:
            return found
        weighed = {
            i: _weigh(*pairs[i], found[i], chances, len(pairs))
            for i, chances in zip(chosen, scores, strict=True)
        }
        return [weighed.get(i) for i in range(len(pairs))]

    def _cosine(self, older: Note, newer: Note) -> float:
        return self._meaning.scaled(float(older.vector @ newer.vector))


def _share_a_topic(older: Note, newer: Note) -> bool:
    return not older.statement.topics.isdisjoint(newer.statement.rivals)


def _weigh(
    older: Note, newer: Note, rule: Finding | None, chances: Chances, candidates: int
) -> Finding | None:
    chance = sum(chances.values())
    # A doubt about an allergy or a medicine is worth a question.
    careful = older.statement.careful or newer.statement.careful
    if rule:
        # On the training pairs, the rules never took a plain change of value or a correction for one wrongly.
        if rule.plain and rule.kind in (ConflictKind.NEW_VALUE, ConflictKind.CORRECTION):
            return rule
        return replace(rule, plain=rule.plain and chance >= ALONE) if chance >= WITH_RULE or careful else None
    # The more memories are looked through, the more of them resemble a conflict by chance.
    if chance < min(1 - (1 - ALONE) / candidates, ALONE_AMONG_MANY):
        return None
    kind = ConflictKind(max(chances, key=chances.__getitem__))
    plain = chance >= CERTAIN and kind is not ConflictKind.IMPLIED and newer.statement.announces
    # Replacing a memory of several clauses could take a true one with it.
    return Finding(kind, _REASONS[kind], plain and not careful and len(older.statement.parts) == 1)
