"""Keeps a thinking model's reasoning out of its answer."""

import re

_TAGS = ("think", "thinking", "reasoning")
_OPENING = re.compile(rf"<({'|'.join(_TAGS)})>")


class ThinkingFilter:
    """Drops a reasoning block at the start of a stream, however the stream is cut into pieces.

    A tag later in the answer is the answer's own text, and stays.
    """

    def __init__(self) -> None:
        self._held = ""
        self._answering = False

    def feed(self, piece: str) -> str:
        if self._answering:
            return piece
        self._held = (self._held + piece).lstrip()
        while opening := _OPENING.match(self._held):
            _, closed, rest = self._held.partition(f"</{opening[1]}>")
            if not closed:
                return ""
            self._held = rest.lstrip()
        if any(f"<{tag}>".startswith(self._held) for tag in _TAGS):
            return ""
        self._answering = True
        text, self._held = self._held, ""
        return text

    def finish(self) -> str:
        return "" if _OPENING.match(self._held) else self._held
