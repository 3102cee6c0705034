"""Finding a playbook's phrases in a text, in any word order, word form or synonym."""

from functools import cache

from kairo.files.toml import read_toml
from kairo.language.words import stem, words
from kairo.paths import DATA_DIR
from kairo.support.playbooks import Playbook

_ARTICLES = frozenset({"the", "a", "an", "s"})  # and what is left of an apostrophe
_LONGEST = 3  # words in a synonym


def _stemmed(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


@cache
def _synonyms() -> tuple[dict[tuple[str, ...], str], frozenset[str]]:
    """Each synonym's main name, and those names that are devices."""
    tables = read_toml(DATA_DIR / "support-synonyms.toml", dict[str, dict[str, list[str]]])
    groups = [group for table in tables.values() for group in table.items()]
    names = {_stemmed(other): stem(name) for name, others in groups for other in others}
    return names, frozenset(map(stem, tables.get("devices", ())))


def canonical(text: str) -> frozenset[str]:
    """Its stems, with each synonym as its main name."""
    said, names = _stemmed(text), _synonyms()[0]
    found, start = set(), 0
    while start < len(said):
        size = next((n for n in range(_LONGEST, 1, -1) if said[start : start + n] in names), 1)
        found.add(names.get(said[start : start + size], said[start]))
        start += size
    return frozenset(found) - _ARTICLES


def terms(text: str) -> frozenset[str]:
    """Its stems, both as written and by their main names."""
    return canonical(text).union(_stemmed(text))


def devices(text: str) -> frozenset[str]:
    return canonical(text) & _synonyms()[1]


def has_phrase(found: frozenset[str], phrase: str) -> bool:
    """Whether a text's `terms` hold all words of a phrase."""
    return any(
        form and form <= found for form in (frozenset(_stemmed(phrase)) - _ARTICLES, canonical(phrase))
    )


def symptom_of(text: str, book: Playbook) -> str | None:
    found = terms(text)
    return next(
        (name for name, phrases in book.symptoms.items() if any(has_phrase(found, p) for p in phrases)), None
    )
