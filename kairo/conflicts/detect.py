"""Decides whether two memories conflict, and whether the change is so plain that it may settle itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kairo.conflicts.records import ConflictKind, Finding
from kairo.language.clauses import Clause
from kairo.language.context import without_context
from kairo.language.labels import Act, Trait
from kairo.language.people import SOMEONE, USER, mentions, same_subject
from kairo.language.words import content_words
from kairo.memory.records import Slot
from kairo.memory.slots import Attribute, attributes
from kairo.memory.wording import stem
from kairo.models.scorer import Chances, Scorer

# The scorer takes about 70 ms a pair on two cores.
MAX_SCORED = 4
# Only one conflict in a hundred of the validation pairs is further apart than this cosine.
UNRELATED = 0.1
SHARED_ATTRIBUTE = 0.3
# The least chance for a conflict that the slots show too, for one that they do not, and for settling one unasked.
# Chosen on the validation pairs.
WITH_SLOTS = 0.2
ALONE = 0.5
ALONE_AMONG_MANY = 0.96
CERTAIN = 0.9
# Among more than this many candidates, a pair needs a second sign. One is a cosine of at least CLOSE.
FEW = 3
CLOSE = 0.6
# A memory with more words that carry meaning says several things, of which one change cannot end all.
MAX_REPLACED = 8
_TIMES = frozenset(map(stem, ("today", "yesterday", "week", "month", "year", "day", "last", "next", "got")))

_REASONS = {
    ConflictKind.NEW_VALUE: "They seem to give different answers to the same question.",
    ConflictKind.REVERSAL: "They seem to say opposite things.",
    ConflictKind.IMPLIED: "It seems that they cannot both be true.",
    ConflictKind.ENDED: "The newer one suggests that the older one is over.",
    ConflictKind.CORRECTION: "The newer one seems to correct the older one.",
}


@dataclass(frozen=True)
class Note:
    """A memory, or a claim that may become one."""

    text: str
    slot: Slot

    @property
    def subject(self) -> str:
        return self.slot.subject or USER

    @property
    def attribute(self) -> Attribute | None:
        return attributes().get(self.slot.attribute or "")


@dataclass(frozen=True)
class Pair:
    older: Note
    newer: Note
    cosine: float  # scaled, so that unrelated texts score 0 with any embedder

    @cached_property
    def same_subject(self) -> bool:
        return same_subject(self.older.subject, self.newer.subject)

    @property
    def same_attribute(self) -> bool:
        return self.older.attribute is not None and self.older.slot.attribute == self.newer.slot.attribute

    @property
    def names_subject(self) -> bool:
        """Whether one is about someone whom the other mentions: "I have a dog, Rex" and "Rex died"."""
        sides = ((self.older, self.newer), (self.newer, self.older))
        return any(one.subject != USER and mentions(other.text, one.subject) for one, other in sides)

    @property
    def about_two_people(self) -> bool:
        subjects = {self.older.subject, self.newer.subject}
        return self.same_attribute and not (self.same_subject or self.names_subject or SOMEONE in subjects)

    @property
    def linked(self) -> bool:
        """Whether anything but the scorer says that the two are about one thing."""
        old, new = (
            {stem(w) for w in content_words(without_context(n.text))} for n in (self.older, self.newer)
        )
        return self.same_attribute or bool(old & new - _TIMES)

    @property
    def against_profile(self) -> bool:
        return self.same_subject and self.older.attribute is not None and self.older.attribute.profile

    @property
    def lead(self) -> float:
        """How much it looks worth scoring."""
        return self.cosine + SHARED_ATTRIBUTE * (self.same_attribute and self.same_subject)


def likeliest(pairs: Sequence[Pair]) -> list[int]:
    """The places of the few pairs that are worth judging."""
    least = UNRELATED if len(pairs) > FEW else -1
    worth = [i for i, pair in enumerate(pairs) if pair.lead >= least and not pair.about_two_people]
    ranked = sorted(worth, key=lambda i: -pairs[i].lead)
    # A diet or an allergy is seldom the closest to what breaks it, so the last place is kept for those.
    rest = sorted(ranked[MAX_SCORED - 1 :], key=lambda i: not pairs[i].against_profile)
    return ranked[: MAX_SCORED - 1] + rest[:1]


def judge(pairs: Sequence[tuple[Pair, Clause]], scorer: Scorer, candidates: int) -> list[Finding | None]:
    """A finding for each pair, given with the claim behind its newer side. Without the scorer, slots decide."""
    scores = scorer.chances([(pair.older.text, pair.newer.text) for pair, _ in pairs])
    if scores is None:
        return [by_slots(pair, claim) for pair, claim in pairs]
    return [
        _in_setting(_weigh(*each, chances, candidates), *each, scorer, candidates, closest=place == 0)
        for place, (each, chances) in enumerate(zip(pairs, scores, strict=True))
    ]


def by_slots(pair: Pair, claim: Clause) -> Finding | None:
    """Two values for an attribute that holds one, or one value both given and denied."""
    old, new, attribute = pair.older.slot, pair.newer.slot, pair.newer.attribute
    if not (attribute and pair.same_attribute and pair.same_subject and old.value and new.value):
        return None
    if claim.traits & {Trait.PAST, Trait.MAYBE}:
        return None
    one, other = ({stem(word) for word in content_words(value)} for value in (old.value, new.value))
    agree = one <= other or other <= one
    plain = _announces(claim) and claim.act is not Act.PLAN
    if agree and old.polarity != new.polarity:
        kind = ConflictKind.ENDED if Trait.NEW in claim.traits and new.polarity < 0 else ConflictKind.REVERSAL
        return Finding(kind, f"{attribute.label}: one denies what the other says.", plain)
    if not agree and attribute.single and old.polarity == new.polarity == 1:
        kind = ConflictKind.CORRECTION if Trait.FIX in claim.traits else ConflictKind.NEW_VALUE
        return Finding(kind, f"{attribute.label}: they give different answers.", plain)
    return None


def _in_setting(
    found: Finding | None, pair: Pair, claim: Clause, scorer: Scorer, candidates: int, *, closest: bool
) -> Finding | None:
    """A second look, with the words around the claim. They may show a change, or that "moved to" meant servers."""
    moved = found is not None and pair.same_attribute and pair.newer.slot.attribute == "residence"
    if not claim.setting or not (moved or (closest and found is None and candidates <= FEW)):
        return found
    scores = scorer.chances([(pair.older.text, claim.setting)])
    if scores is None:
        return found
    chance = sum(scores[0].values())
    if moved:
        return found if chance >= ALONE or Trait.NEW not in claim.traits else None
    # The clash may lie in another claim of the message, so this one replaces nothing.
    again = _weigh(pair, claim, scores[0], candidates) if chance >= CERTAIN else None
    return again and replace(again, plain=False)


def _announces(claim: Clause) -> bool:
    return bool(claim.traits & {Trait.NEW, Trait.FIX}) and not claim.traits & {Trait.PAST, Trait.MAYBE}


def _weigh(pair: Pair, claim: Clause, chances: Chances, candidates: int) -> Finding | None:
    chance = sum(chances.values())
    if (found := by_slots(pair, claim)) and chance >= WITH_SLOTS:
        return Finding(found.kind, found.reason, found.plain and chance >= 0.5)
    # Only another name can contradict a name.
    if pair.older.slot.attribute == "name" and not pair.same_attribute and Trait.FIX not in claim.traits:
        return None
    # The more memories are looked through, the more of them resemble a conflict by chance.
    if chance < min(1 - (1 - ALONE) / candidates, ALONE_AMONG_MANY):
        return None
    kind = ConflictKind(max(chances, key=chances.__getitem__))
    kind = ConflictKind.CORRECTION if Trait.FIX in claim.traits else kind
    if candidates > FEW and not _stands_out(pair, claim, kind):
        return None
    return Finding(kind, _REASONS[kind], chance >= CERTAIN and _is_plain(pair, claim, kind))


def _stands_out(pair: Pair, claim: Clause, kind: ConflictKind) -> bool:
    """In a full bank, the scorer alone is wrong more often than right."""
    if not (pair.same_subject or pair.names_subject):
        return False
    if pair.older.attribute and pair.same_subject and without_context(pair.newer.text) == pair.newer.text:
        # Two values of one thing would share a word. What breaks a diet need not.
        breaks = pair.against_profile and kind not in (ConflictKind.NEW_VALUE, ConflictKind.CORRECTION)
        return pair.linked or _announces(claim) or breaks
    return pair.linked and (_announces(claim) or pair.cosine >= CLOSE)


def _is_plain(pair: Pair, claim: Clause, kind: ConflictKind) -> bool:
    """Whether the user has said that this very thing has changed."""
    old, new = pair.older.attribute, pair.newer.attribute
    if not _announces(claim) or kind is ConflictKind.IMPLIED or not (pair.same_subject or pair.names_subject):
        return False
    if old and new and not pair.same_attribute:
        return False
    if not old and Trait.FIX not in claim.traits and len(content_words(pair.older.text)) > MAX_REPLACED:
        return False
    # A wrong guess about an allergy or a medicine could do harm.
    guarded = pair.older.slot.attribute in ("allergy", "medication", "name")
    return (pair.same_attribute or not guarded) and not (old and claim.act is Act.PLAN)
