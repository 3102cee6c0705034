"""Numbers with what they count: "$15", "a 3-day trip", "two novels"."""

import re
from dataclasses import dataclass

from kairo.language.amounts import NUMBER_WORDS, ORDINALS
from kairo.language.dates.periods import MONTH
from kairo.language.words import STOP_WORDS, fold, stem, words

CURRENCIES = "$£€¥₹"

_CARDINALS: dict[str, float] = {
    word: value for word, value in NUMBER_WORDS.items() if word not in (*ORDINALS, "hundred")
}
_CARDINALS |= {"half an": 0.5, "half a": 0.5}
_TIMES = {
    "hundred": 100,
    "thousand": 1000,
    "k": 1000,
    "grand": 1000,
    "million": 10**6,
    "m": 10**6,
    "billion": 10**9,
}
_NAMED = {"dollar": "$", "buck": "$", "usd": "$", "quid": "£", "gbp": "£", "euro": "€", "eur": "€"}
_WORD = "|".join(sorted(_CARDINALS, key=len, reverse=True))
_QUANTITY = re.compile(
    rf"(?<![\w.,:/])(?P<sign>[{CURRENCIES}])?"
    r"(?:(?P<figures>(?:\d{1,3}(?:,\d{3})+|\d{1,12}+)(?:\.\d++)?+)(?![\d:/]|(?:st|nd|rd|th)\b)"
    rf"|(?P<word>{_WORD})(?:(?<=ty)[ -](?P<ones>{_WORD}))?\b"
    r"|an?(?= (?:hour|day|week|month|year|hundred|thousand|million)\b))"
    r"(?P<times>k\b|(?(sign)m\b|(?!))| (?:hundred|thousand|grand|million|billion)\b)?"
    rf"(?P<half> and a half)?(?P<after> ?[{CURRENCIES}](?!\d))?"
    r"(?=(?P<counted>[ -]?[^\W\d]*+(?P<more> and a half)?(?:[ -][^\W\d]++){0,2}))",
    re.IGNORECASE,
)
_DATE = re.compile(rf"\b{MONTH} \d\d?\b|\b\d\d? {MONTH}(?!\w)|\b\d\d? ?[ap]m\b", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    value: float
    units: tuple[str, ...]  # a currency's sign, or the stems of the words after it
    start: int
    end: int


def quantities(text: str) -> list[Quantity]:
    """Dates, times of day and "two weeks ago" are left out."""
    dates = [found.span() for found in _DATE.finditer(text)]
    found = []
    for match in _QUANTITY.finditer(text):
        counted = words(match["counted"])
        if "ago" in counted or any(start <= match.start() < end for start, end in dates):
            continue
        if match["figures"]:
            value = float(match["figures"].replace(",", ""))
        else:
            value = _CARDINALS.get(fold(match["word"] or ""), 1) + _CARDINALS.get(
                fold(match["ones"] or ""), 0
            )
        units = []
        for word in counted:
            if word in STOP_WORDS:
                break
            units.append(stem(word))
        sign = match["sign"] or (match["after"] or "").strip() or _NAMED.get(units[0] if units else "")
        value = value * _TIMES.get(fold(match["times"] or "").strip(), 1) + 0.5 * bool(
            match["half"] or match["more"]
        )
        found.append(Quantity(value, (sign,) if sign else tuple(units), *match.span()))
    return found


def prices(text: str) -> list[Quantity]:
    return [each for each in quantities(text) if each.units and each.units[0] in CURRENCIES]


def figure(value: float, unit: str = "") -> str:
    """`unit` is a currency's sign or a plural."""
    number = f"{value:,.2f}".removesuffix(".00")
    if unit and unit in CURRENCIES:
        return f"{unit}{number}"
    number = number.removesuffix("0") if "." in number else number
    return f"{number} {unit.removesuffix('s') if value == 1 else unit}".strip()
