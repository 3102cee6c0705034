"""Put a corrected or a new value into the memory that it changes, so that the other details stay."""

import re

from kairo.conflicts.pairs import Note
from kairo.language.amounts import amounts, any_of_like_size
from kairo.language.clauses import Clause
from kairo.language.dates import MONTH, WEEKDAY
from kairo.language.words import content_words, stems

# Closed forms, the most particular first. A value takes the place of the one value of its own form.
_VALUE = re.compile(
    rf"(?<![\w.])(?:(?P<clock>\d\d?(?:[:.]\d\d)? ?[ap]m|\d\d?:\d\d)|(?P<day>\d\d?(?:st|nd|rd|th))"
    rf"|(?P<money>[$€£¥]\d+(?:[.,]\d+)*k?)|(?P<number>\d+(?:[.,]\d+)*k?)|(?P<month>{MONTH})|(?P<weekday>(?:{WEEKDAY})s?)"
    r"|(?P<code>(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{4,}))(?!\w)",
    re.IGNORECASE,
)
_LIKE = {"day": "number", "number": "day money", "money": "number"}
# An update with more new words than this, besides its value, tells something of its own.
MAX_NEW_WORDS = 2


def corrected(older: Note, claim: Clause) -> str | None:
    """The older memory with the claim's values in it. None when it is unclear where they go."""
    text, held = older.text, list(_VALUE.finditer(older.text))
    said = {_plain(found) for found in held}
    edits = {}
    for value in _VALUE.finditer(claim.text):
        if _plain(value) in said:
            continue
        form = value.lastgroup or ""
        places = [found for found in held if found.lastgroup == form]
        places = places or [found for found in held if found.lastgroup in _LIKE.get(form, "").split()]
        # "The 16th, not the 14th" says which one is meant.
        named = [found for found in places if found[0].casefold() in claim.text.casefold()]
        # In "her 30th is on May 12th", the day is the one beside its month.
        dated = [found for found in places if form == "day" and _beside_month(found)]
        size = amounts(value[0]) if form in ("number", "money") else []
        sized = [found for found in places if any_of_like_size(amounts(found[0]), size)]
        places = named or dated or sized or places
        if len(places) != 1:
            return None
        [place] = places
        sign = place[0][0] if place.lastgroup == "money" != form else ""
        edits[place.span()] = sign + (value[0].capitalize() if place[0].istitle() else value[0])
    if not edits and claim.value and older.slot.value and (at := text.casefold().find(older.slot.value)) >= 0:
        edits[at, at + len(older.slot.value)] = claim.value
    for (start, end), put in sorted(edits.items(), reverse=True):
        text = text[:start] + put + text[end:]
    return text if edits and text != older.text else None


def updated(older: Note, claim: Clause) -> str | None:
    """The same for a claim that says little but its new figure or day: "rent is 950 now"."""
    new = stems(_VALUE.sub("", claim.text)) - stems(older.text)
    values = set(map(_plain, _VALUE.finditer(claim.text))) - set(map(_plain, _VALUE.finditer(older.text)))
    terse = len(new) <= MAX_NEW_WORDS and len(values) == 1
    return corrected(older, claim) if terse and not older.happened else None


def _beside_month(day: re.Match[str]) -> bool:
    before, after = day.string[: day.start()], day.string[day.end() :]
    return bool(
        re.search(rf"\b(?:{MONTH})\.? $", before, re.I) or re.match(rf" (?:of )?(?:{MONTH})\b", after, re.I)
    )


def _plain(value: re.Match[str]) -> str:
    return value[0][:-2] if value.lastgroup == "day" else value[0].casefold()


def adds_to(text: str, claim: Clause) -> bool:
    """Whether a corrected text holds a detail that the claim alone would lose."""
    return claim.leans or bool(set(content_words(text)) - set(content_words(claim.text)))
