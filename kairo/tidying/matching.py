"""How a memory and a claim stand to each other. Old memories were reworded freely, so stems are compared."""

from collections.abc import Iterable
from dataclasses import replace

from kairo.language.clauses import Clause
from kairo.language.labels import Trait
from kairo.language.people import USER
from kairo.language.words import content_words, stem, words
from kairo.memory.learning.kinds import Fact
from kairo.memory.learning.repeats import is_implied, repeats
from kairo.memory.records import Memory, Slot, Status
from kairo.memory.store.slots import attribute_of, slot_of

# Judgements, not measurements. Keeping junk costs less than archiving a fact, so support is the easier to have:
# "I live in Leeds" shares half of its stems with "I moved to Leeds".
SUPPORTS = 0.5
COVERS = 0.6


def keys(text: str) -> set[str]:
    return {stem(word) for word in content_words(text) or words(text)}


def overlap(one: str, other: str) -> bool:
    these, those = keys(one), keys(other)
    return len(these & those) >= SUPPORTS * min(len(these), len(those)) > 0


def supports(claim: Clause, memory: Memory) -> bool:
    """A claim that leans on other words may have lent them to the memory."""
    wordings = (claim.text, f"{claim.text} {claim.context}")
    return gives_value_of(memory, claim) or any(overlap(text, memory.text) for text in wordings)


def covers(wordings: Iterable[str], claim: Clause) -> bool:
    """Whether the memories of the claim's own message hold it between them."""
    said = keys(claim.text)
    return len(said & {key for text in wordings for key in keys(text)}) >= COVERS * len(said)


def gives_value_of(memory: Memory, claim: Clause) -> bool:
    return _same_value(slot_of(claim), memory.slot)


def says_again(fact: Fact, memory: Memory) -> bool:
    """Whether a memory from any message holds the fact, whatever has become of that memory."""
    current = replace(memory, status=Status.ACTIVE)
    return (
        repeats(fact, current, memory.speaker)
        or is_implied(fact.clause, current)
        or (attribute_of(fact.slot).single and _same_value(fact.slot, memory.slot))
    )


def is_fragment_of(memory: Memory, claim: Clause) -> bool:
    """Whether it is "Yes, two" or "She starts in May", with nothing of what that refers to."""
    bare = claim.traits & {Trait.ANSWER, Trait.BACK} and Trait.FIX not in claim.traits
    return bool(bare) and keys(memory.text) <= keys(claim.text) and covers([memory.text], claim)


def gist(fact: Fact, speaker: str | None) -> str:
    day = fact.happened_at.date().isoformat() if fact.happened_at else ""
    return " ".join([speaker or "", day, *fact.clause.text.casefold().split()])


def corrected_slot(held: Slot, alone: Slot, in_message: Slot) -> Slot | None:
    """The new slot, where the profile would change and the reader finds it both in the memory and in its message."""
    if _filed(alone) != _filed(in_message) or _filed(alone) == _filed(held):
        return None
    # That the reader finds nothing is too little reason to take an allergy out of the profile.
    if _in_profile(held) and attribute_of(held).careful and not alone.attribute:
        return None
    return alone if _in_profile(held) or _in_profile(alone) else None


def _in_profile(slot: Slot) -> bool:
    return attribute_of(slot).profile and slot.subject == USER


def _filed(slot: Slot) -> tuple[bool, str | None, int]:
    return slot.subject == USER, slot.attribute, slot.polarity


def _same_value(one: Slot, other: Slot) -> bool:
    return bool(one.attribute and one.value) and one == other
