"""How many tokens a text costs, and how many each part of a prompt gets. Ollama cuts a long one silently."""

import re
from dataclasses import dataclass

_PIECE = re.compile(r"[A-Za-z]{1,6}|[^\sA-Za-z]|\s\s")
PER_MESSAGE = 5

# What a slow machine is given. Two cores read about 50 tokens a second.
BASE_WINDOW = 4096
_NOTES = 5
_NOTES_TOKENS = 420
_PROFILE_TOKENS = 260
_FILE_TOKENS = 1000
# Budgets double, this many times at most, while a change of notes takes no longer than this to read.
_SCALES = (2, 4, 8)
_NOTES_SECONDS = 2.5


@dataclass(frozen=True)
class Budget:
    window: int = BASE_WINDOW  # as much of the model's as a prompt and its reply may fill
    scale: int = 1

    @classmethod
    def of(cls, window: int, speed: float, *, least: int = 0) -> "Budget":
        """For a model that reads `speed` tokens a second. At `least` so much of its window is used."""
        scale = max((each for each in _SCALES if each * _NOTES_TOKENS <= speed * _NOTES_SECONDS), default=1)
        return cls(min(window, max(least, scale * BASE_WINDOW)), scale)

    @property
    def notes_tokens(self) -> int:
        return self._share(_NOTES_TOKENS, 0.2)

    @property
    def notes(self) -> int:
        return _NOTES * self.notes_tokens // _NOTES_TOKENS

    @property
    def profile_tokens(self) -> int:
        return self._share(_PROFILE_TOKENS, 0.1)

    @property
    def file_tokens(self) -> int:
        return min(_FILE_TOKENS * self.scale, self.window // 4)

    @property
    def history_tokens(self) -> int:
        """Past this, the older half goes at once, so that the rest stays cached."""
        return int(self.window * 0.3)

    def _share(self, base: int, of_window: float) -> int:
        return max(base, min(base * self.scale, int(self.window * of_window)))


def is_slow(speed: float) -> bool:
    """Whether the user waits noticeably for each token of a prompt. A model that has not been timed is not."""
    return speed > 0 and Budget.of(BASE_WINDOW, speed).scale == 1


def tokens(text: str) -> int:
    """An estimate that errs high for small vocabularies: a digit is a token, and so are most bytes outside ASCII."""
    extra_bytes = 0 if text.isascii() else len(text.encode("utf-8", "replace")) - len(text)
    return len(_PIECE.findall(text)) + extra_bytes * 2 // 3


def fit(text: str, budget: int) -> str:
    """The text, or as much of its start and its end as the budget holds."""
    keep = len(text) // 2
    fitted = text
    while (cost := tokens(fitted)) > budget and keep:
        keep = min(keep - 1, keep * max(budget, 0) // cost)
        fitted = f"{text[:keep]} […] {text[len(text) - keep :]}"
    return fitted
