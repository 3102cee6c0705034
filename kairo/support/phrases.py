"""Finding a playbook's phrases in a text, in any word order, word form or synonym."""

from collections.abc import Iterable
from functools import cache

from kairo.files.toml import read_toml
from kairo.language.phrases import stemmed
from kairo.language.words import stem
from kairo.paths import DATA_DIR
from kairo.support.playbooks import Playbook

_ARTICLES = frozenset({"the", "a", "an", "s"})  # and what is left of an apostrophe
_LONGEST = 3  # words in a synonym


@cache
def _synonyms() -> tuple[dict[str, str], frozenset[str]]:
    """Each synonym's main name, and those names that are devices."""
    tables = read_toml(DATA_DIR / "support-synonyms.toml", dict[str, dict[str, list[str]]])
    groups = [group for table in tables.values() for group in table.items()]
    names = {stemmed(other): stem(name) for name, others in groups for other in others}
    return names, frozenset(map(stem, tables.get("devices", ())))


def canonical(text: str) -> frozenset[str]:
    """Its stems, with each synonym as its main name."""
    said, names = stemmed(text).split(), _synonyms()[0]
    found, start = set(), 0
    while start < len(said):
        phrases = (" ".join(said[start : start + size]) for size in range(_LONGEST, 1, -1))
        phrase = next((phrase for phrase in phrases if phrase in names), said[start])
        found.add(names.get(phrase, phrase))
        start += len(phrase.split())
    return frozenset(found) - _ARTICLES


def terms(text: str) -> frozenset[str]:
    """Its stems, both as written and by their main names."""
    return canonical(text).union(stemmed(text).split())


def devices(text: str) -> frozenset[str]:
    return canonical(text) & _synonyms()[1]


def has_any(found: frozenset[str], phrases: Iterable[str]) -> bool:
    """Whether a text's `terms` hold all words of one of the phrases."""
    forms = (form for p in phrases for form in (frozenset(stemmed(p).split()) - _ARTICLES, canonical(p)))
    return any(form and form <= found for form in forms)


def symptom_of(text: str, book: Playbook) -> str | None:
    found = terms(text)
    return next((name for name, phrases in book.symptoms.items() if has_any(found, phrases)), None)
