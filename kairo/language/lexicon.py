"""Which words are everyday ones, and which speak of health or of a turn in someone's life."""

import re
from functools import cache

from kairo.errors import InvalidInputError
from kairo.files.toml import load_toml
from kairo.language.amounts import NUMBER_WORDS
from kairo.language.rules.books import Language, english
from kairo.language.words import FUNCTION_WORDS, STOP_WORDS, fold, stem, words
from kairo.paths import DATA_DIR

# The endings that the names of whole classes of drugs share.
_MEDICINE = re.compile(
    r"\w{3,}(?:pril|sartan|statin|olol|dipine|prazole|oxetine|opram|azepam|cillin|mycin|cycline"
    r"|traline|formin|glutide|triptan|afaxine|xaban|irizine|tadine|trigine|apine|thiazide|semide)"
)
_EVERYDAY_LISTS = ("chatter", "verb", "past", "change", "hedge", "adverb", "female", "male", "person")
_EMPTY_LISTS = ("function", "negation", "aux", "preposition", "article", "emphasis")


@cache
def listed(name: str) -> frozenset[str]:
    """One list of data/vocabulary.toml, folded."""
    entries = load_toml(DATA_DIR / "vocabulary.toml").get(name)
    if not isinstance(entries, str):
        raise InvalidInputError(
            f"data/vocabulary.toml needs {name} to be text, with spaces between the words."
        )
    return frozenset(fold(entries).split())


def is_empty(word: str, language: Language) -> bool:
    """Whether a folded word is only grammar: "the", "my", "not"."""
    return word in _empty(language)


def is_everyday(word: str, language: Language) -> bool:
    return word in NUMBER_WORDS or stem(word) in _everyday(language)


def is_listed(name: str, word: str) -> bool:
    return stem(word) in _stems(name)


def is_health_word(word: str) -> bool:
    return stem(word) in _health() or ends_like_a_medicine(word)


def ends_like_a_medicine(word: str) -> bool:
    return bool(_MEDICINE.fullmatch(word))


def is_about_health(text: str) -> bool:
    return any(map(is_health_word, words(text))) or _mentions("health", text) or _mentions("body", text)


def is_life_event(text: str) -> bool:
    return _mentions("life_events", text) or "passed away" in text


def _mentions(name: str, text: str) -> bool:
    plain = fold(text)
    return any(stem(word) in _stems(name) for word in words(text)) or (
        not plain.isascii() and any(entry in plain for entry in listed(name) if not entry.isascii())
    )


@cache
def _stems(name: str) -> frozenset[str]:
    return frozenset(map(stem, listed(name)))


@cache
def _health() -> frozenset[str]:
    named = listed("medical") | english().words("condition")
    return _stems("health") | {stem(word) for word in named if word.isalpha()}


@cache
def _empty(language: Language) -> frozenset[str]:
    own = {word for name in _EMPTY_LISTS for entry in language.words(name) for word in words(entry)}
    return frozenset(own) | STOP_WORDS | (FUNCTION_WORDS if language is english() else frozenset())


@cache
def _everyday(language: Language) -> frozenset[str]:
    own = {
        fold(word)
        for known in (language, english())
        for name in _EVERYDAY_LISTS
        for word in known.words(name)
    }
    return _stems("common") | frozenset(map(stem, own))
