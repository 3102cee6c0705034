"""What one word stands for where it stands: someone in the user's life, or something else of that spelling."""

from functools import lru_cache

from kairo.language.findings import findings
from kairo.language.inflections import Token, placed_words
from kairo.language.labels.mentions import Mark
from kairo.language.people import relations_in
from kairo.language.windows import tokenise
from kairo.language.words import stem

_ANY_THOUGHT = 0.15
_ARTICLES = frozenset({"a", "an", "the", "one"})
# What may stand between a name and its bearer: "my boss is called Max", "Max is our cat".
_LINKS = frozenset("is was s a my our your his her their called named name".split())  # noqa: SIM905


@lru_cache(maxsize=4096)
def is_ordinary(word: str, pieces: int = 1) -> bool:
    """Whether English uses a folded word so much that the reader needs few pieces for it. It may have other senses."""
    forms = (word, word.capitalize(), stem(word), word.removesuffix("s"))
    return word.isascii() and any(len(tokenise(form).ids) <= pieces for form in forms)


def known_names(text: str) -> list[Token]:
    """The words that name a person or a pet of the user's. It runs the reader."""
    runs = findings(text).runs(Mark.KNOWN)
    return [t for t in placed_words(text) if any(run.start < t.end and t.start < run.end for run in runs)]


def may_name(text: str, word: Token) -> bool:
    """Whether it is written as a name is, or the reader has any thought that the text names someone."""
    rest, before = text[word.end :], [token.word for token in placed_words(text[: word.start])]
    alone = text[word.start].isupper() and not (
        rest[:1] == " " and rest[1:2].isupper() and rest[2:3].islower()
    )
    return (alone and _ARTICLES.isdisjoint(before[-1:])) or findings(text).chance(Mark.KNOWN) >= _ANY_THOUGHT


def bearers(text: str, name: Token) -> set[str]:
    """Who the text says has this name: {"boss"} for "my boss Max"."""
    before = [token.word for token in placed_words(text[: name.start])]
    after = [token.word for token in placed_words(text[name.end :])]
    # "Max's dog" is not called Max.
    sides = (reversed(before), after if after[:1] != ["s"] else [])
    return relations_in(" ".join(next((w for w in side if w not in _LINKS), "") for side in sides))
