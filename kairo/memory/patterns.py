"""The small pattern language of the knowledge files in data/."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

from kairo.errors import InvalidInputError
from kairo.memory.wording import FUNCTION_WORDS, NUMBER_WORDS
from kairo.paths import DATA_DIR

_PLACEHOLDER = re.compile(r"\{([=@]?)([A-Za-z_]+)\}")
_GROUPS = {"=": "value", "@": "which"}

_PLAIN_WORD = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS))})(?![\w-]))\w[\w&+#'-]*"
_NUMBER_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_NAME_WORD = r"(?-i:(?!I\b)[A-ZÀ-ÞĀ-Ž][\w&-]*)"
_SHAPES = {
    "word": _PLAIN_WORD,
    "phrase": rf"(?:the )?{_PLAIN_WORD}(?: {_PLAIN_WORD}){{0,3}}",
    "rest": r"[^,;]+",
    "few": r"(?:[^\s,;']+ ){0,3}?",
    "plain": r"(?:(?!(?:to|of|for|with|at|in|on|and|my|the|a|an|as|by|from|is|has|not)\b)[^\s,;']+ ){0,3}?",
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
    "medicine": r"\w{3,}(?:pril|sartan|statin|olol|dipine|prazole|oxetine|opram|azepam|cillin|mycin|cycline"
    r"|traline|formin|glutide|triptan|afaxine|xaban|irizine|tadine|trigine|apine|thiazide|semide)|{drug}",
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
def _cues() -> Mapping[str, str]:
    return {
        name: alternatives(listed, f"data/cues.toml: {name}")
        for name, listed in read_table("cues.toml").items()
    }


def alternatives(listed: object, where: str) -> str:
    """One pattern from a list of them."""
    if not isinstance(listed, list) or not listed or not all(isinstance(item, str) for item in listed):
        raise InvalidInputError(f"{where} must be a list of patterns.")
    return "|".join(listed)


@cache
def cue(name: str) -> "Pattern":
    """A cue of data/cues.toml."""
    return Pattern(_cues()[name], f"data/cues.toml: {name}")


@cache
def _expansion(name: str) -> str:
    if name in _SHAPES:
        return _expand(_SHAPES[name])
    if name not in kinds():
        return _expand(_cues()[name])
    members = sorted(kinds()[name], key=lambda member: (-len(member), member))
    return f"(?:{'|'.join(re.escape(member) for member in members)})s?"


def _expand(pattern: str) -> str:
    def group(found: re.Match[str]) -> str:
        # Numbered, since each alternative of a pattern may mark its own value.
        label = f"?P<{_GROUPS[found[1]]}{found.start()}>" if found[1] else "?:"
        return f"({label}{_expansion(found[2])})"

    return _PLACEHOLDER.sub(group, pattern)


def marked(match: re.Match[str], mark: str = "=") -> tuple[int, int] | None:
    """Where the part marked {=...} or {@...} is."""
    for name, text in match.groupdict().items():
        if text is not None and name.startswith(_GROUPS[mark]):
            return match.span(name)
    return None


def value(match: re.Match[str], mark: str = "=") -> str:
    span = marked(match, mark)
    return match.string[span[0] : span[1]] if span else ""


class Pattern:
    """Matches whole words, ignoring case. Compiled on first use, since a short command needs few of them."""

    def __init__(self, source: str, where: str = "A pattern") -> None:
        self._source = source
        self._where = where

    @cached_property
    def regex(self) -> re.Pattern[str]:
        try:
            return re.compile(rf"(?<!\w)(?:{_expand(self._source)})(?!\w)", re.IGNORECASE)
        except KeyError as error:
            raise InvalidInputError(f"{self._where} uses {error}, which is not in data/words.toml.") from None
        except re.error as error:
            raise InvalidInputError(f"{self._where} is not a valid pattern: {error.msg}.") from error

    def search(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text)

    def all(self, text: str) -> list[re.Match[str]]:
        return list(self.regex.finditer(text))
