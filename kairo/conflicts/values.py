"""The numbers, days, names and other values in a clause, for attributes that no list knows."""

import re
from collections.abc import Mapping
from functools import cache

from kairo.memory.clauses import Clause
from kairo.memory.patterns import Pattern, kinds
from kairo.memory.wording import FUNCTION_WORDS, number, stem

# Each sort of value, with those of that sort that the clause affirms.
Values = Mapping[str, frozenset[str]]

# Lists of data/words.toml whose members are alternatives to each other.
_SORTS = ("weekday", "month", "season", "daypart", "colour", "level", "rank", "length", "frequency", "size")
_NUMBER = Pattern(r"{number}(?:[:.]\d\d)?(?:[a-z]{1,3}(?<=\d..)|[a-z](?<=\d.))?")
_DIGITS = re.compile(r"\d[\d,]*(?:[.:]\d+)?(?:k\b)?")
_NAME = re.compile(r"(?<=[^.!?] )(?:[A-ZÀ-ÞĀ-Ž][\w&-]*|[a-z]+[A-Z]\w*)")
_NOT_A_COUNT = re.compile(r"(?:the|this|that|new|old|no|which|little) one|one (?:of|day)|first|second", re.I)


@cache
def _pattern(sort: str) -> Pattern:
    return Pattern(f"{{{sort}}}")


def read_values(clause: Clause) -> Values:
    text = clause.text
    found: dict[str, set[str]] = {}

    def note(sort: str, given: str, at: int) -> None:
        if not clause.denies(at):
            found.setdefault(sort, set()).add(given)

    for sort in _SORTS:
        for match in _pattern(sort).all(text):
            if match[0] not in ("may", "march", "fall"):
                note(sort, stem(match[0].casefold()), match.start())
    for match in _NUMBER.all(text):
        around = text[max(0, match.start() - 7) : match.end() + 4]
        if match[0].casefold() != "one" or not _NOT_A_COUNT.search(around):
            note("number", _amount(match[0]), match.start())
    calendar = kinds()["weekday"] | kinds()["month"]
    for match in _NAME.finditer(text):
        name = match[0].casefold()
        if name not in FUNCTION_WORDS and not {name, name.removesuffix("s")} & calendar:
            note("name", name, match.start())
    return {sort: frozenset(given) for sort, given in found.items()}


def _amount(text: str) -> str:
    """One spelling for "1,200" and "1200", or "seven", "7am" and "7:00"."""
    digits = found[0].removesuffix(":00") if (found := _DIGITS.match(text)) else text
    amount = number(digits)
    return digits if amount is None else f"{amount:.10g}"


def differing(older: Values, newer: Values) -> frozenset[str]:
    """The sorts in which each side has a value that the other lacks."""
    return frozenset(
        sort
        for sort in older.keys() & newer.keys()
        if older[sort] - newer[sort] and newer[sort] - older[sort]
    )
