"""The files of `data/reflections`: the styles, how insights are worded, and other languages' phrases."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from kairo.errors import InvalidInputError
from kairo.files.toml import read_named, read_toml
from kairo.language.prose import prose_of
from kairo.language.questions import cues_in, ends_of
from kairo.language.rules.books import Language, language_of
from kairo.language.sentences import clause_spans, sentence_spans
from kairo.language.words import words
from kairo.paths import DATA_DIR

# A message this short can be in any language for all that its words show.
TELLS_LANGUAGE_FROM = 7

_QUOTATION = re.compile(r'["“„«`][^"“”»`\n]*["“”»`]')


@dataclass(frozen=True)
class Style:
    name: str
    axis: str
    tell: str


@cache
def styles() -> Mapping[str, Style]:
    found = read_named(DATA_DIR / "reflections" / "styles.toml", Style, "name")
    if unworded := found.keys() - _tables()["en"]["says"].keys():
        raise InvalidInputError(f"data/reflections/en.toml does not say {', '.join(sorted(unworded))}.")
    return found


def say(phrase: str, language: str, subject: str = "") -> str:
    says = {**_tables()["en"]["says"], **_tables().get(language, {}).get("says", {})}
    return says[phrase].replace("{}", subject)


def commonest(languages: Iterable[str]) -> str:
    return next((code for code, _ in Counter(languages).most_common(1)), "en")


def asked_for(text: str, names: Collection[str]) -> dict[str, str]:
    """Which of the named cues a message has, each with its language. It runs the reader."""
    read = {cue.name.lower() for cue in cues_in(text)}.intersection(names)
    return dict.fromkeys(sorted(read), "en") | phrased_in(text, names)


def phrased_in(text: str, names: Collection[str]) -> dict[str, str]:
    """The same for other languages, by the patterns of their files."""
    text = _QUOTATION.sub(", ", prose_of(ends_of(text)))
    codes = _tables() if len(text.split()) < TELLS_LANGUAGE_FROM else [language_of(text).code]
    spans = [span for each in sentence_spans(text) for span in (each, *clause_spans(text, each))]
    clauses = {" ".join(words(text[start:end])) for start, end in spans}
    return {n: code for n in names for code in codes if any(_language(code).finds(n, c) for c in clauses)}


@cache
def _tables() -> Mapping[str, Mapping[str, Mapping[str, str]]]:
    paths = sorted((DATA_DIR / "reflections").glob("??.toml"))
    return {path.stem: read_toml(path, dict[str, dict[str, str]]) for path in paths}


@cache
def _language(code: str) -> Language:
    return Language(code, _tables().get(code, {}))
