"""The part of a message that the reader reads: no code, no quoted lines, and not the middle of a long paste."""

import re
from collections.abc import Iterable

# Only the two ends of a longer message are read: what lies between them was pasted, not typed.
MAX_READ = 20_000
_BLOCK = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)

Stretch = tuple[int, int]


def set_aside(text: str) -> list[Stretch]:
    blocks = [found.span() for found in _BLOCK.finditer(text)]
    return [*blocks, (MAX_READ // 2, len(text) - MAX_READ // 2)] if len(text) > MAX_READ else blocks


def prose_of(text: str) -> str:
    return blanked(text, set_aside(text), "¶")


def blanked(text: str, stretches: Iterable[Stretch], mark: str) -> str:
    """With a mark and spaces in place of each stretch, so that every offset stays."""
    letters = list(text)
    for start, end in stretches:
        letters[start:end] = mark.ljust(end - start)
    return "".join(letters)
