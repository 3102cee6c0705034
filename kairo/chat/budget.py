"""How many tokens a text costs. Ollama cuts an over-long prompt without saying so."""

import re

_PIECE = re.compile(r"[A-Za-z]{1,6}|[^\sA-Za-z]|\s\s")
PER_MESSAGE = 5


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
