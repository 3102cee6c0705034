"""Reads what a statement is about: whose attribute it gives, and the value."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from kairo.errors import InvalidInputError
from kairo.memory.clauses import USER, Clause, clauses
from kairo.memory.patterns import Pattern, marked, read_table, value
from kairo.memory.records import Slot

_MINE = re.compile(r"(?:my|our) ", re.IGNORECASE)
_FLAGS = ("single", "profile", "lasting", "careful", "habit")


@dataclass(frozen=True)
class Attribute:
    label: str
    asked_as: str  # plain words by which people ask for it
    single: bool = False  # holds one value at a time
    profile: bool = False  # always in the prompt
    lasting: bool = False  # never fades
    careful: bool = False  # an implied change waits for the user
    habit: bool = False  # one occasion says nothing about it
    # Each pattern with the value that it stands for, or None when it captures the value.
    patterns: tuple[tuple[Pattern, str | None], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Claim:
    """One value that a clause gives to an attribute."""

    subject: str
    attribute: str
    value: str
    denied: bool = False
    which: str = ""  # "colour", for a favourite colour


@cache
def attributes() -> Mapping[str, Attribute]:
    return {key: _attribute(key, table) for key, table in read_table("attributes.toml").items()}


def _attribute(key: str, table: Any) -> Attribute:
    where = f"data/attributes.toml: [{key}]"
    if not isinstance(table, dict):
        raise InvalidInputError(f"{where} must be a table.")
    expected = {"label": str, "asked_as": str, "patterns": list, "states": dict} | dict.fromkeys(_FLAGS, bool)
    for name, given in ({"label": None, "asked_as": None} | table).items():
        if name not in expected:
            raise InvalidInputError(f"{where} has an unknown field, {name}.")
        if not isinstance(given, expected[name]):
            raise InvalidInputError(f"{where} needs {name} to be a {expected[name].__name__}.")
    sources = [(source, None) for source in table.get("patterns", [])]
    sources += [(source, state) for state, source in table.get("states", {}).items()]
    if not sources or not all(isinstance(text, str) and (state or "{=" in text) for text, state in sources):
        raise InvalidInputError(f"{where} needs states, or patterns that each mark a value with {{=...}}.")
    return Attribute(
        table["label"],
        table["asked_as"],
        **{flag: table.get(flag, False) for flag in _FLAGS},
        patterns=tuple((Pattern(source, where), state) for source, state in sources),
    )


def claims(clause: Clause) -> tuple[Claim, ...]:
    """Every attribute value in the clause, in the order of data/attributes.toml."""
    found: dict[Claim, None] = {}
    for key, attribute in attributes().items():
        for pattern, state in attribute.patterns:
            for match in pattern.all(clause.text):
                start, end = marked(match) or (match.end() - 1, match.end())
                # "I can't eat nuts" states an allergy.
                denied = clause.denies(start) and not match[0].casefold().startswith("can not")
                # "My wife likes jazz" is about her, but the marriage is the speaker's.
                owner = USER if _MINE.match(match[0]) else clause.subject
                given = state or clause.text[start:end].casefold().removeprefix("the ")
                found[Claim(owner, key, given, denied, value(match, "@").casefold())] = None
    return tuple(found)


@lru_cache(maxsize=1024)
def read_slot(text: str) -> Slot:
    """The main thing that a statement says: hard constraints first, then what is so before what is not."""
    parts = clauses(text)
    found = [
        claim
        for clause in parts
        for claim in claims(clause)
        if claim.subject == clause.subject or claim.attribute != "relationship"
    ]
    if not found:
        return Slot(parts[0].subject, polarity=-1 if parts[0].denied else 1) if parts else Slot()
    claim = min(found, key=lambda claim: (not attributes()[claim.attribute].careful, claim.denied))
    given = f"{claim.which}: {claim.value}" if claim.which else claim.value
    return Slot(claim.subject, claim.attribute, given, -1 if claim.denied else 1)
