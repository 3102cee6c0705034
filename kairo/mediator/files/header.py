"""Finding the header among a table's first rows, and which column is which."""

import difflib
import functools
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kairo.errors import InvalidInputError
from kairo.language.words import fold
from kairo.paths import DATA_DIR

# Room for a title, a legend and an export's details above the header.
HEAD_ROWS = 40
MAX_TITLE = 80
# "Descripton" passes; "contact" for "context" does not.
_TYPO_LIKENESS = 0.86
_HINT = re.compile(r"[(\[{].*")


@dataclass(frozen=True)
class Spelled:
    """The spellings of each column and severity, as keys."""

    columns: Mapping[str, Sequence[str]]
    severities: Mapping[str, Sequence[str]]


@functools.cache
def spelled() -> Spelled:
    path = DATA_DIR / "dispute-columns.toml"
    try:
        spec = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Spelled(
            *(
                {name: [key(s) for s in ways] for name, ways in spec[part].items()}
                for part in ("columns", "severities")
            )
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InvalidInputError(f"{path} is not valid: {error}.") from error


def key(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text[:MAX_TITLE]))


def columns_of(titles: Sequence[str], *, loosely: bool = False) -> dict[str, int]:
    """The place of each column that the titles name. `loosely` also takes longer titles and typing slips."""
    found: dict[str, int] = {}
    ways = [(key(title), key(_HINT.sub("", title))) for title in titles]
    for column, spellings in spelled().columns.items():
        places = (
            p for s in spellings for p, keys in enumerate(ways) if s in keys and p not in found.values()
        )
        if (place := next(places, None)) is not None:
            found[column] = place
    if "person_a" in found and "person_b" not in found:
        # "Person" twice, or one title merged over both columns.
        first = found["person_a"]
        if twins := [p for p in range(first + 1, len(ways)) if ways[p] == ways[first]]:
            found["person_b"] = twins[0]
    if loosely:
        for column, spellings in spelled().columns.items():
            free = [p for p in range(len(titles)) if p not in found.values() and column not in found]
            places = (p for s in spellings if len(s) > 3 for p in free if _resembles(titles[p], s))
            if (place := next(places, None)) is not None:
                found[column] = place
    if "date" not in found and "time" in found:
        found["date"] = found.pop("time")
    if "person_a" in found and "person_b" in found:
        found.pop("people", None)
    elif "people" in found:
        found = {column: place for column, place in found.items() if not column.startswith("person_")}
    elif "person_a" in found and key(titles[found["person_a"]]) == "who":
        found["people"] = found.pop("person_a")
    return found


def missing(columns: Mapping[str, int]) -> list[str]:
    needed = ("date", "topic") if "people" in columns else ("date", "person_a", "person_b", "topic")
    return [column for column in needed if column not in columns]


def best_header(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """Which of the first rows names the most columns, and how many."""
    counts = [len(columns_of(row)) for row in rows[:HEAD_ROWS]]
    return (counts.index(max(counts)), max(counts)) if counts else (0, 0)


def _resembles(title: str, spelling: str) -> bool:
    parts = re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title[:MAX_TITLE])))
    if spelling in {"".join(parts[start : start + n]) for start in range(len(parts)) for n in (1, 2, 3)}:
        return True
    # One letter is all that tells "person a" from "person b" and "person c".
    return not re.search(r"[ab12]$", spelling) and (
        difflib.SequenceMatcher(None, key(title), spelling).ratio() >= _TYPO_LIKENESS
    )
