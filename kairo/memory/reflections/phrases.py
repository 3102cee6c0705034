"""The files of `data/reflections`: the styles, how people ask for things, and how insights are worded."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from kairo.errors import InvalidInputError
from kairo.files.toml import read_named, read_toml
from kairo.language.rules.books import Language, language_of
from kairo.language.wording import spell_out
from kairo.language.words import fold
from kairo.paths import DATA_DIR

# A request stands at the start or the end of a message; the middle of a long one is pasted text.
EDGE = 300
# A message this short can be in any language for all that its words show.
TELLS_LANGUAGE_FROM = 7

_QUOTED = re.compile(r'```.*?(?:```|\Z)|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|^>[^\n]*', re.DOTALL | re.MULTILINE)
_CLAUSE_BREAK = re.compile(r"[.,;:!?¿¡…()\n—–]+|\s-\s")
_NOT_A_WORD = re.compile(r"[^\w'-]+")


@dataclass(frozen=True)
class Style:
    name: str
    axis: str
    tell: str


@dataclass(frozen=True)
class Phrasebook:
    language: Language
    says: Mapping[str, str]


@cache
def styles() -> Mapping[str, Style]:
    found = read_named(DATA_DIR / "reflections" / "styles.toml", Style, "name")
    if unworded := found.keys() - _books()["en"].says.keys():
        raise InvalidInputError(f"data/reflections/en.toml does not say {', '.join(sorted(unworded))}.")
    return found


@cache
def _books() -> Mapping[str, Phrasebook]:
    tables = {
        path.stem: read_toml(path, dict[str, dict[str, str]])
        for path in sorted((DATA_DIR / "reflections").glob("??.toml"))
    }
    return {code: Phrasebook(Language(code, table), table.get("says", {})) for code, table in tables.items()}


def say(phrase: str, language: str, subject: str = "") -> str:
    english = _books()["en"]
    return (_books().get(language, english).says.get(phrase) or english.says[phrase]).replace("{}", subject)


def commonest(languages: Iterable[str]) -> str:
    return next((code for code, _ in Counter(languages).most_common(1)), "en")


def matches(text: str, names: Iterable[str]) -> dict[str, str]:
    """Which of the named patterns the user's own words match, each with the language that it matched in."""
    text = _QUOTED.sub(" … ", text[: EDGE * 100])
    if len(text) > 2 * EDGE:
        text = f"{text[:EDGE]}x\nx{text[-EDGE:]}"
    plain = "\n".join(map(spell_out, text.splitlines()))
    parts = _CLAUSE_BREAK.split(re.sub(r"\btl[;:/]dr", "tldr", fold(plain)))
    clauses = [clause for part in parts if (clause := _NOT_A_WORD.sub(" ", part).strip())]
    codes = dict.fromkeys(["en", language_of(text).code])
    if len(text.split()) < TELLS_LANGUAGE_FROM:
        codes |= dict.fromkeys(_books())
    found: dict[str, str] = {}
    for name in names:
        for code in codes:
            if code in _books() and any(_books()[code].language.finds(name, clause) for clause in clauses):
                found.setdefault(name, code)
    return found
