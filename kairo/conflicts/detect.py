"""Decides whether two memories conflict, and whether the change is so plain that it may settle itself."""

from collections.abc import Sequence
from dataclasses import replace

from kairo.conflicts.corrections import updated
from kairo.conflicts.pairs import FEW, Pair
from kairo.conflicts.records import ConflictKind, Finding
from kairo.language.clauses import Clause
from kairo.language.labels import Act, Trait
from kairo.language.words import content_words, stems
from kairo.models.scorer import Chances, Scorer

# The least chance for a conflict that the slots show too, for one that they do not, and for settling one unasked.
# Chosen on the validation pairs.
WITH_SLOTS = 0.2
ALONE = 0.5
ALONE_AMONG_MANY = 0.96
CERTAIN = 0.9
# A cosine that counts as a second sign of a conflict.
CLOSE = 0.6
# A memory with more words that carry meaning says several things, of which one change cannot end all.
MAX_REPLACED = 8
# A claim with none of these just says how things are.
_QUALIFIED = frozenset({Trait.PAST, Trait.MAYBE, Trait.NOT, Trait.NEW, Trait.FIX})

_REASONS = {
    ConflictKind.NEW_VALUE: "They seem to give different answers to the same question.",
    ConflictKind.REVERSAL: "They seem to say opposite things.",
    ConflictKind.IMPLIED: "It seems that they cannot both be true.",
    ConflictKind.ENDED: "The newer one suggests that the older one is over.",
    ConflictKind.CORRECTION: "The newer one seems to correct the older one.",
}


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
    one, other = stems(old.value), stems(new.value)
    agree = one <= other or other <= one
    plain = _announces(claim) and claim.act is not Act.PLAN and not pair.drops_someone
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
        plain = (found.plain and chance >= ALONE) or (_has_drifted(pair, claim) and chance >= CERTAIN)
        return replace(found, plain=plain)
    if pair.recounted and claim.act is Act.FACT and not claim.traits & _QUALIFIED and chance >= ALONE:
        fixed = pair.older.attribute.lasting
        plain = chance >= CERTAIN and not fixed and updated(pair.older, claim) is not None
        return Finding(ConflictKind.NEW_VALUE, _REASONS[ConflictKind.NEW_VALUE], plain)
    if pair.ends_another_value:
        return None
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
    ends = kind is ConflictKind.ENDED and chance >= ALONE_AMONG_MANY and _ends_by_name(pair, claim)
    return Finding(kind, _REASONS[kind], ends or (chance >= CERTAIN and _is_plain(pair, claim, kind)))


def _has_drifted(pair: Pair, claim: Clause) -> bool:
    """Nobody announces that their age or their rent has changed. They give the new figure."""
    return pair.newer.attribute.drifts and pair.figure_moved and claim.act is not Act.PLAN and not claim.leans


def _ends_by_name(pair: Pair, claim: Clause) -> bool:
    """ "Sold the Fiesta" or "came off sertraline": the very value that the older memory holds is over."""
    happened = _announces(claim) or (claim.act is Act.EVENT and not claim.traits & {Trait.PAST, Trait.MAYBE})
    whole = len(content_words(pair.older.own_words)) <= MAX_REPLACED and not pair.drops_someone
    lasts = pair.older.slot.attribute in ("allergy", "name")
    named = pair.same_subject and pair.names_old_value
    return happened and whole and named and not lasts and claim.act is not Act.PLAN


def _stands_out(pair: Pair, claim: Clause, kind: ConflictKind) -> bool:
    """In a full bank, the scorer alone is wrong more often than right."""
    if not (pair.same_subject or pair.names_subject):
        return False
    if kind is ConflictKind.NEW_VALUE and pair.newer.attribute.drifts and pair.like_sums:
        return True
    if pair.older.attribute and pair.same_subject and pair.newer.stands_alone:
        # Two values of one thing would share a word. What breaks a diet need not.
        breaks = pair.against_profile and kind not in (ConflictKind.NEW_VALUE, ConflictKind.CORRECTION)
        return pair.linked or (_announces(claim) and pair.older.attribute.single) or breaks
    return pair.linked and (_announces(claim) or pair.cosine >= CLOSE)


def _is_plain(pair: Pair, claim: Clause, kind: ConflictKind) -> bool:
    """Whether the user has said that this very thing has changed."""
    old, new = pair.older.attribute, pair.newer.attribute
    if not _announces(claim) or kind is ConflictKind.IMPLIED or not (pair.same_subject or pair.names_subject):
        return False
    if old and new and not pair.same_attribute:
        return False
    # Of several pets or medicines, only the one that is named has changed.
    named = pair.names_old_value or pair.names_subject
    if old and not old.single and not named and (old.careful or not (pair.shared_words or claim.leans)):
        return False
    says_more = pair.drops_someone or (not old and len(content_words(pair.older.text)) > MAX_REPLACED)
    updates = kind is ConflictKind.NEW_VALUE and updated(pair.older, claim)
    if says_more and not (Trait.FIX in claim.traits or updates):
        return False
    # A wrong guess about an allergy or a medicine could do harm.
    guarded = pair.older.slot.attribute in ("allergy", "medication", "name")
    return (pair.same_attribute or not guarded) and not (old and claim.act is Act.PLAN)
