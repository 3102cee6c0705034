"""What a memory is about: whose attribute it gives, and the value."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from kairo.errors import InvalidInputError
from kairo.files.toml import load_toml
from kairo.language.analysis import read_statement
from kairo.language.clauses import Clause
from kairo.language.labels import Trait
from kairo.language.people import SOMEONE, USER, subject_of
from kairo.language.words import words
from kairo.memory.records import Kind, Slot
from kairo.paths import DATA_DIR


@dataclass(frozen=True)
class Attribute:
    label: str
    asked_as: str  # plain words by which people ask for it
    single: bool = False  # holds one value at a time
    drifts: bool = False  # a figure that changes unannounced
    profile: bool = False  # always in the prompt
    lasting: bool = False  # never fades
    careful: bool = False  # a wrong value could do harm
    local: bool = False  # it may differ from one project to the next

    def __bool__(self) -> bool:
        return bool(self.label)


@cache
def attributes() -> Mapping[str, Attribute]:
    try:
        return {key: Attribute(**table) for key, table in load_toml(DATA_DIR / "attributes.toml").items()}
    except TypeError as error:
        raise InvalidInputError(f"data/attributes.toml cannot be read: {error}.") from None


def attribute_of(slot: Slot) -> Attribute:
    """If the slot has none, a blank one, which is false and has no traits."""
    return attributes().get(slot.attribute or "", Attribute(label="", asked_as=""))


def holds_everywhere(slot: Slot, kind: Kind) -> bool:
    """Whether a memory is a fact about the user that no project has to itself."""
    attribute = attribute_of(slot)
    return slot.subject == USER and bool(attribute) and not attribute.local and kind is not Kind.PROCEDURAL


def slot_of(clause: Clause) -> Slot:
    value = " ".join(clause.value.casefold().split()) if clause.attribute else None
    return Slot(
        subject_of(clause.who), clause.attribute, value or None, -1 if Trait.NOT in clause.traits else 1
    )


def read_slot(text: str) -> Slot:
    """It runs the reader, so call it outside a transaction."""
    return slot_of(read_statement(text))


def still_in(slot: Slot, text: str) -> Slot:
    """The slot of a memory that has lost words. It must not keep them."""
    left = set(words(text))
    if slot.subject not in (None, USER):
        kept = [word for word in (slot.subject or "").split() if word in left]
        slot = replace(slot, subject=" ".join(kept) or SOMEONE)
    return slot if left.issuperset(words(slot.value or "")) else replace(slot, attribute=None, value=None)
