"""The small pattern language of data/attributes.toml and data/implications.toml."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

from kairo.errors import InvalidInputError
from kairo.memory.wording import FUNCTION_WORDS, NUMBER_WORDS
from kairo.paths import DATA_DIR

_PLACEHOLDER = re.compile(r"\{([=@]?)([A-Za-z_]+)\}")
_GROUPS = {"=": "?P<value>", "@": "?P<which>", "": "?:"}

_PLAIN_WORD = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS))})(?![\w-]))\w[\w&+#'-]*"
_NUMBER_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_NAME_WORD = r"(?-i:(?!I\b)[A-ZÀ-ÞĀ-Ž][\w&-]*)"
_SHAPES = {
    "word": _PLAIN_WORD,
    "phrase": rf"(?:the )?{_PLAIN_WORD}(?: {_PLAIN_WORD}){{0,3}}",
    "rest": r"[^,;]+",
    "few": r"(?:[^\s,;]+ ){0,3}?",
    "plain": r"(?:(?!(?:to|of|for|with|at|in|on|and|my|the|a|an|as|by|from|is|has|not)\b)[^\s,;]+ ){0,3}?",
    "Name": rf"{_NAME_WORD}(?: {_NAME_WORD}){{0,2}}",
    "number": rf"\d+(?:[.,]\d+)*(?:k|st|nd|rd|th)?|(?:{_NUMBER_WORD})(?:-(?:{_NUMBER_WORD}))?",
    "digits": r"\+?\d[\d ()-]*\d",
    "clock": r"\d{1,2}(?:[:.]\d\d)? ?[ap]m|\d{1,2}:\d\d|noon|midnight",
    "date": r"{number} (?:of )?{month}|{month}(?: (?:the )?{number})?|\d{1,2}/\d{1,2}",
    "email": r"[\w.+-]+@[\w.-]+\w",
    "blood": r"(?:ab|a|b|o)[ -]?(?:positive|negative|pos|neg|[+-])",
    "height": r"\d(?:'| ?(?:ft|foot|feet) ?)(?:\d{1,2})?|\d{3} ?cm|[12][.,]\d\d ?m",
    "make": r"{car_make}(?: {Name}| {car_make})?",
    "handset": r"{phone_make}(?: {phone_make})?(?: s?\d+\w?)?",
    "medicine": r"\w{3,}(?:pril|sartan|statin|olol|dipine|prazole|oxetine|aline|opram|azepam|cillin|mycin|cycline"
    r"|formin|glutide|triptan|afaxine|xaban|irizine|tadine|trigine|apine|thiazide|semide)|{drug}",
}


def read_table(name: str) -> dict[str, Any]:
    try:
        return tomllib.loads((DATA_DIR / name).read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InvalidInputError(f"data/{name} cannot be read: {error}") from error


@cache
def kinds() -> Mapping[str, frozenset[str]]:
    """The word lists of data/words.toml, with lists that name other lists filled in."""
    found: dict[str, frozenset[str]] = {}
    for name, listed in read_table("words.toml").items():
        if not isinstance(listed, str):
            raise InvalidInputError(f"data/words.toml: {name} must be text, with commas between the words.")
        members: set[str] = set()
        for entry in filter(None, (" ".join(entry.split()) for entry in listed.casefold().split(","))):
            if entry.startswith("{") and entry.strip("{}") not in found:
                raise InvalidInputError(
                    f"data/words.toml: {name} uses {entry}, which is not listed above it."
                )
            members |= found[entry.strip("{}")] if entry.startswith("{") else {entry}
        found[name] = frozenset(members)
    return found


@cache
def _expansion(name: str) -> str:
    if name in _SHAPES:
        return _expand(_SHAPES[name])
    members = sorted(kinds()[name], key=lambda member: (-len(member), member))
    return f"(?:{'|'.join(re.escape(member) for member in members)})s?"


def _expand(pattern: str) -> str:
    return _PLACEHOLDER.sub(lambda found: f"({_GROUPS[found[1]]}{_expansion(found[2])})", pattern)


class Pattern:
    """Matches whole words, ignoring case. Compiled on first use, since a short command needs few of them."""

    def __init__(self, source: str, where: str = "a pattern") -> None:
        self.source = source
        self._where = where
        self._compiled: re.Pattern[str] | None = None
        for _, name in _PLACEHOLDER.findall(source):
            if name not in _SHAPES and where != "a pattern" and name not in kinds():
                raise InvalidInputError(f"{where} uses {{{name}}}, which is not in data/words.toml.")

    @property
    def regex(self) -> re.Pattern[str]:
        if self._compiled is None:
            try:
                self._compiled = re.compile(rf"(?<!\w)(?:{_expand(self.source)})(?!\w)", re.IGNORECASE)
            except re.error as error:
                raise InvalidInputError(f"{self._where} is not a valid pattern: {error.msg}.") from error
        return self._compiled

    def search(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text)

    def all(self, text: str) -> list[re.Match[str]]:
        return list(self.regex.finditer(text))
