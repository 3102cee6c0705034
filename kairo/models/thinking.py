"""Keeps a thinking model's reasoning out of its answer."""

_OPENINGS = ("<think>", "<thinking>", "<reasoning>")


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
        while self._held.startswith(_OPENINGS):
            _, closed, rest = self._held.partition(f"</{self._held[1:].partition('>')[0]}>")
            if not closed:
                return ""
            self._held = rest.lstrip()
        if any(opening.startswith(self._held) for opening in _OPENINGS):
            return ""
        self._answering = True
        text, self._held = self._held, ""
        return text

    def finish(self) -> str:
        return "" if self._held.startswith(_OPENINGS) else self._held
