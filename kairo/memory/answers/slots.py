"""A question for an attribute that memories hold, such as where someone lives. No search is as sure as that."""

from kairo.language.analysis import read_statement
from kairo.language.context import without_context
from kairo.language.dates import find_period
from kairo.language.labels import Trait
from kairo.language.labels.questions import Cue
from kairo.language.people import USER, mentions, same_subject
from kairo.language.words import stems
from kairo.memory.answers.inquiry import Inquiry
from kairo.memory.answers.records import Worked
from kairo.memory.records import Memory, Recalled
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.slots import attribute_of, attributes
from kairo.storage.database import json_list

MAX_VALUES = 4
# These hold values of several sorts, so their name does not say which is asked for.
_MIXED = ("favourite", "likes", "pet", "children", "siblings", "professional", "condition", "name", "address")
_OF_BIRTH = ("birthday", "birth_year", "birthplace")


def held(inquiry: Inquiry, memories: MemoryStore) -> Worked | None:
    question = inquiry.question
    if question.period or question.has(Cue.PAST, Cue.FORMER, Cue.COUNT, Cue.TALK, Cue.AHEAD):
        return None
    named = inquiry.people
    if len(named) > 1 or not (named or inquiry.is_about(USER)):
        return None
    subject = named[0] if named else USER
    asked = stems(" ".join(term for term in question.terms if not mentions(term, subject)))
    keys = [
        key
        for key, each in attributes().items()
        if key not in _MIXED and asked and asked <= stems(each.asked_as)
    ]
    found = [
        memory
        for memory in memories.select(
            "status = 'active' AND speaker IS NULL AND value IS NOT NULL"
            " AND attribute IN (SELECT value FROM json_each(?))",
            json_list(keys),
        )
        if same_subject(memory.slot.subject or USER, subject) and _holds_now(memory)
    ]
    if not found or any(memory.id in inquiry.hidden for memory in found):
        return None
    latest = sorted(found, key=lambda memory: memory.said_at, reverse=True)
    first_of = {memory.slot.attribute: memory for memory in reversed(latest)}
    chosen = [m for m in latest if not attribute_of(m.slot).single or m is first_of[m.slot.attribute]]
    return Worked(tuple(Recalled.of(memory, "keyword") for memory in chosen[:MAX_VALUES]))


def _holds_now(memory: Memory) -> bool:
    """ "I lived in Oslo in 2015" does not, and "I moved to Oslo in 2015" does."""
    text = without_context(memory.text)
    traits, period = read_statement(text).traits, find_period(text, memory.said_at)
    held_since = memory.valid_from is not None and memory.valid_from < memory.said_at
    is_over = period is not None and period.end < memory.said_at and not held_since
    return Trait.PAST not in traits and (
        Trait.NEW in traits or not is_over or memory.slot.attribute in _OF_BIRTH
    )
