"""Finding known phrases in a text, in any inflection."""

import functools
from collections.abc import Iterable

from kairo.language.words import stem, words


@functools.lru_cache(maxsize=4096)
def stemmed(text: str) -> str:
    """Equal for two inflections or spellings of the same words."""
    return " ".join(stem(word) for word in words(text))


def mentioned(text: str, phrases: Iterable[str]) -> list[str]:
    """The phrases that occur in `text` as whole words."""
    within = f" {stemmed(text)} "
    return [phrase for phrase in phrases if (key := stemmed(phrase)) and f" {key} " in within]
