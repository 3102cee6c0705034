"""Tells a model's reasoning from its answer."""

import re

_OPENINGS = ("<think>", "<thinking>", "<reasoning>")
_CLOSING = "</think>"
# Models that say in their name that they cannot be told not to reason. Others are found out when they do.
_NAMED_AS_REASONING = re.compile(
    r"thinking|reason|\br1\b|qwq|gpt-oss|magistral|^qwen3:(4b|30b|235b)$", re.IGNORECASE
)


def is_named_as_reasoning(model: str) -> bool:
    return bool(_NAMED_AS_REASONING.search(model))


class ThinkingFilter:
    """Sets aside a reasoning block at the start of a stream, however the stream is cut into pieces.

    A block later in the answer is the answer's own text, and stays. With `begun`, the model's template may
    have opened a block, so that only its end shows in the stream.
    """

    def __init__(self, *, begun: bool = False) -> None:
        self.answer = ""
        self._begun = begun
        self._aside = ""
        self._held = ""

    @property
    def reasoning(self) -> str:
        if self._opening is None:
            return self._aside.strip()
        return (self._aside + self._held.removeprefix(self._opening)).strip()

    @property
    def has_stray_end(self) -> bool:
        """Whether a block ends that never began, so that what passed for the answer was reasoning."""
        before, closed, _ = self.answer.partition(_CLOSING)
        return bool(closed) and "<think>" not in before and before.count("`") % 2 == 0

    def set_aside(self, reasoning: str) -> None:
        """Reasoning that the server has told apart itself."""
        if reasoning:
            self._aside += reasoning
            self._begun = False

    def feed(self, piece: str) -> str:
        """What the piece adds to the answer."""
        if not self.answer:
            self._held = (self._held + piece).lstrip()
            while (opening := self._opening) is not None:
                closing = opening.replace("<", "</") or _CLOSING
                thought, closed, rest = self._held.removeprefix(opening).partition(closing)
                if not closed:
                    return ""
                self._aside, self._held, self._begun = self._aside + thought, rest.lstrip(), False
            if any(opening.startswith(self._held) for opening in _OPENINGS):
                return ""
            piece, self._held = self._held, ""
        self.answer += piece
        return piece

    def finish(self, *, whole: bool = True) -> str:
        """The rest of the answer. A whole stream in which no block ended had none."""
        if self._opening or (self._begun and not whole):
            return ""
        rest, self._held, self._begun = self._held, "", False
        self.answer += rest
        return rest

    @property
    def _opening(self) -> str | None:
        """The tag of the block that the stream is in; empty if the template wrote it."""
        return next((tag for tag in _OPENINGS if self._held.startswith(tag)), "" if self._begun else None)
