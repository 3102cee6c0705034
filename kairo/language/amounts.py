"""Sums and measures in a text: "£1,250", "93k", "71.5kg"."""

import re
from collections.abc import Sequence

from kairo.language.words import words

_AMOUNT = re.compile(
    r"(?<![\w.,:/-])(\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(\.\d+)?(k\b)?(?![\d:/-])", re.IGNORECASE
)
MAX_RATIO = 4

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(_UNITS.split())},
    **{word: value * 10 for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(ORDINALS, 1)},
    "once": 1,
    "twice": 2,
    "dozen": 12,
    "hundred": 100,
}


def amounts(text: str) -> list[float]:
    """Dates and times of day that are written in figures alone are left out."""
    return [
        float(whole.replace(",", "") + fraction) * (1000 if thousands else 1)
        for whole, fraction, thousands in _AMOUNT.findall(text)
    ]


def figures_in(text: str) -> set[str]:
    """Its numbers, in digits or in words."""
    return {word for word in words(text) if word in NUMBER_WORDS or word[0].isdigit()}


def of_like_size(one: float, other: float) -> bool:
    """Whether one could be what the other has grown or shrunk to."""
    return one != other and max(one, other) < MAX_RATIO * min(one, other)


def any_of_like_size(ones: Sequence[float], others: Sequence[float]) -> bool:
    return any(of_like_size(one, other) for one in ones for other in others)
