"""Telling a table's columns by their titles."""

import itertools
import unicodedata
from collections.abc import Mapping, Sequence

MAX_TITLE = 80

Spellings = Mapping[str, Sequence[str]]  # each column's titles as keys, the likeliest first


def key(title: str) -> str:
    """Without letter case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", title[:MAX_TITLE].casefold())))


def keys(title: str) -> set[str]:
    """With and without a hint in brackets, as in "Date (dd/mm)"."""
    return {key(title), key("".join(itertools.takewhile(lambda c: c not in "([{", title)))}


def named_columns(titles: Sequence[str], spellings: Spellings) -> dict[str, int]:
    """The place of each column that the titles name."""
    places: dict[str, list[int]] = {}
    for place, title in enumerate(titles):
        for way in keys(title) if title else ():
            places.setdefault(way, []).append(place)
    found: dict[str, int] = {}
    for column, ways in spellings.items():
        if free := [place for way in ways for place in places.get(way, ()) if place not in found.values()]:
            found[column] = free[0]
    return found
