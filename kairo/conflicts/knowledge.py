"""What detection knows of the world: states that rule each other out, and what is part of what."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from kairo.errors import InvalidInputError
from kairo.memory.clauses import Clause
from kairo.memory.patterns import Pattern, alternatives, cue, kinds, read_table
from kairo.memory.wording import stem, words

_PATTERN_FIELDS = ("state", "denied", "against", "eaten", "unless")
# Lists of data/words.toml whose name is itself a word for all their members.
_GENERAL_WORDS = "meat pork shellfish fish dairy egg gluten nut alcohol coffee dog cat pet car child sibling"
# What may follow a denied word without narrowing it: "I don't drink at all", but not "I don't drink tea".
_UNNARROWED = re.compile(
    r"$|[,.]|\s(?:at all|any|either|or|and|now|these|whatsoever|ever|yet|in|for|since|last|of|to save|a|really"
    r"|myself|right|at the|this|completely|entirely|altogether|products?|food|\w+ \w+ ago)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Implication:
    """One table of data/implications.toml."""

    about: str
    one_way: bool
    relation: bool
    patterns: Mapping[str, Pattern]

    def holds(self, clause: Clause) -> bool:
        """Whether the clause gives the state."""
        return any(not clause.denies(found.end() - 1) for found in self._all("state", clause)) or any(
            clause.denies(found.start()) and _UNNARROWED.match(clause.text, found.end())
            for found in self._all("denied", clause)
        )

    def is_broken(self, clause: Clause) -> bool:
        """Whether the clause could not be true in the state."""
        found = self._all("against", clause)
        if eaten := self._all("eaten", clause):
            found += eaten if consumes(clause) else []
        return (
            any(not clause.denies(match.end() - 1) for match in found)
            and not self._all("unless", clause)
            and not self.holds(clause)
        )

    def _all(self, name: str, clause: Clause) -> list[re.Match[str]]:
        return self.patterns[name].all(clause.text) if name in self.patterns else []


def consumes(clause: Clause) -> bool:
    """Whether whatever food the clause names is eaten or liked by its subject."""
    return not cue("for_others").search(clause.text) and any(
        cue(name).search(clause.text) for name in ("eating", "liking")
    )


@cache
def implications() -> Mapping[str, Implication]:
    return {key: _implication(key, table) for key, table in read_table("implications.toml").items()}


def _implication(key: str, table: Any) -> Implication:
    where = f"data/implications.toml: [{key}]"
    if not isinstance(table, dict) or not isinstance(table.get("about"), str):
        raise InvalidInputError(f"{where} must be a table with an `about` text.")
    for name in table.keys() - {"about", "one_way", "relation", *_PATTERN_FIELDS}:
        raise InvalidInputError(f"{where} has an unknown field, {name}.")
    patterns = {
        name: Pattern(alternatives(table[name], f"{where} {name}"), where)
        for name in _PATTERN_FIELDS
        if name in table
    }
    return Implication(table["about"], bool(table.get("one_way")), bool(table.get("relation")), patterns)


def _key(text: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(stem(word) for word in words(plain) if word != "the")


@cache
def _wholes() -> Mapping[str, set[str]]:
    """For each thing, those that it is directly a part or a kind of."""
    listed = [(name, kinds()[name]) for name in _GENERAL_WORDS.split()]
    for section, table in read_table("includes.toml").items():
        if not isinstance(table, dict) or not all(isinstance(parts, str) for parts in table.values()):
            raise InvalidInputError(f"data/includes.toml: [{section}] must hold texts with commas.")
        listed += [(whole, frozenset(parts.split(","))) for whole, parts in table.items()]
    found: dict[str, set[str]] = {}
    for whole, parts in listed:
        for part in parts:
            found.setdefault(_key(part), set()).add(_key(whole))
    return found


def broader(thing: str) -> frozenset[str]:
    """The thing itself, and everything that it is a part or a kind of."""
    found, waiting = set(), [_key(thing)]
    while waiting:
        if (key := waiting.pop()) not in found:
            found.add(key)
            waiting += _wholes().get(key, ())
    return frozenset(found)


def includes(whole: str, part: str) -> bool:
    return _key(whole) in broader(part)


def compatible(one: str, other: str) -> bool:
    """Whether two values may name the same thing: "Porto" and "Portugal", "nurse" and "head nurse"."""
    first, second = set(_key(one).split()), set(_key(other).split())
    if first <= second or second <= first:
        return True
    return any(
        includes(whole, part)
        for wide, narrow in ((one, other), (other, one))
        for whole in {wide, *wide.split()}
        for part in {narrow, *narrow.split()}
        if whole != part
    )
