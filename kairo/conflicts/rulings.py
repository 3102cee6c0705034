"""The judge's answer as fields. Some servers ignore the schema, and models then write it as they please."""

import re
from collections.abc import Iterator

from kairo.errors import UnusableOutputError

_LINE = re.compile(r"^\W*(\w[\w ]{2,20}?)[\s*_\"']*[:=][\s*_]*(.+?)[\s*_,]*$", re.MULTILINE)
_QUOTES = str.maketrans("“”", '""')
_KEYS = {"decision": "verdict", "choice": "verdict", "reasoning": "reason", "explanation": "reason"}
_NOTES = {"older": "0", "old": "0", "newer": "1", "new": "1"}
# More than a judge is given tokens for.
_LONGEST = 4000


def ruling_in(text: str) -> dict[str, str]:
    """Its "verdict" is keep, both, merge or empty, and its "note" a number, if they can be told."""
    text = text[:_LONGEST]
    found = [fields for fields in _objects(text) if "verdict" in fields] or [
        _fields(dict(_LINE.findall(text)))
    ]
    # A model that repeats the forms on offer gives its own last.
    ruling = found[-1]
    if "verdict" not in ruling:
        raise UnusableOutputError("The judge's answer could not be read.")
    said = _words(ruling["verdict"])
    notes = _notes(_words(ruling.get("note", ""))) or _notes(said)
    only_names_one = _notes(said) and all(word == "note" or _notes({word}) for word in said)
    kinds = {"both", "merge"} & said or ({"keep"} if "keep" in said or only_names_one else set())
    refused = bool(said & {"not", "no", "neither", "or"})
    return ruling | {"verdict": "" if refused else _the_one(kinds), "note": _the_one(notes)}


def _objects(text: str) -> Iterator[dict[str, str]]:
    from json_repair import loads

    try:
        pending = [loads(text if '"' in text else text.translate(_QUOTES))]
    except (ValueError, RecursionError):
        return
    while pending:
        match pending.pop(0):
            case dict(fields):
                yield _fields(fields)
                pending += fields.values()
            case list(items):
                pending += items


def _fields(given: dict[str, object]) -> dict[str, str]:
    named = {key.strip().lower().replace(" ", "_"): value for key, value in given.items()}
    return {
        _KEYS.get(key, key): value.strip('" ') if isinstance(value, str) else str(value).removesuffix(".0")
        for key, value in named.items()
        if isinstance(value, str | int | float)
    }


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+|-?[\d.]*\d", text.lower()))


def _notes(words: set[str]) -> set[str]:
    return {_NOTES.get(word, word) for word in words if word in _NOTES or word[-1].isdigit()}


def _the_one(options: set[str]) -> str:
    return next(iter(options)) if len(options) == 1 else ""
