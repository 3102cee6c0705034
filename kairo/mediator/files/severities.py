"""A column of severities, in words or as ratings."""

import re
from collections.abc import Sequence

from kairo.errors import InvalidInputError
from kairo.files.columns import key
from kairo.language.display import shorten
from kairo.mediator.files.header import spelled
from kairo.mediator.records import Severity

# The highest rating that is low, and that is medium, on each scale.
SCALES = {3: (1, 2), 5: (2, 3), 10: (3, 6)}

_RATING = re.compile(r"(\d\d?)(?:[.,]0+)?(?: ?(?:/|of|out of) ?(3|5|10))?")


def scale_of(ratings: Sequence[str], title: str) -> int | None:
    """The top of the scale, when most severities are bare numbers."""
    numbers = [int(found[1]) for text in ratings if (found := _RATING.fullmatch(text)) and not found[2]]
    if 2 * len(numbers) <= sum(map(bool, ratings)):
        return None
    if hint := re.search(r"(?:[01] ?(?:-|–|to) ?|/|of )(3|5|10)\b", title):
        return int(hint[1])
    return next((top for top in SCALES if max(numbers) <= top), max(SCALES))


def severity_word(text: str) -> Severity | None:
    """Also with a number or a symbol beside it, as in "3 - High"."""
    word = key(text).replace("severity", "").strip("0123456789")
    return next((name for name, ways in spelled().severities.items() if word in ways), None)


def read_severity(text: str, scale: int | None) -> Severity:
    if not text:
        return Severity.MEDIUM
    if named := severity_word(text):
        return named
    rating = _RATING.fullmatch(text)
    if rating and (top := int(rating[2] or scale or 0)) >= max(1, int(rating[1])):
        return list(Severity)[sum(int(rating[1]) > limit for limit in SCALES[top])]
    raise InvalidInputError(f"The severity is low, medium or high, not {shorten(text, 40)!r}.")
