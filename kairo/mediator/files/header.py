"""Which column of a dispute log is which."""

import difflib
import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kairo.errors import ColumnChoiceError, InvalidInputError
from kairo.files.columns import MAX_TITLE, key, keys, named_columns
from kairo.files.tables import NOTHING, Row
from kairo.files.toml import read_toml
from kairo.language.dates.written import read_date
from kairo.mediator.records import Severity
from kairo.paths import DATA_DIR

# "Descripton" passes; "contact" for "context" does not.
_TYPO_LIKENESS = 0.86
_SAMPLED_CELLS = 20
_TITLE_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W_]+")


@dataclass
class Spelled:
    """The spellings of each column and severity, as keys."""

    columns: dict[str, list[str]]
    severities: dict[Severity, list[str]]

    def __post_init__(self) -> None:
        for ways in (*self.columns.values(), *self.severities.values()):
            ways[:] = map(key, ways)


@functools.cache
def spelled() -> Spelled:
    return read_toml(DATA_DIR / "dispute-columns.toml", Spelled)


def columns_of(titles: Sequence[str]) -> dict[str, int]:
    """The place of each column that the titles name, be it in a longer title or with a typing slip."""
    found = named_columns(titles, spelled().columns)
    if "person_a" in found and "person_b" not in found:
        # "Person" twice, or one title merged over both columns.
        first = found["person_a"]
        if twins := [p for p in range(first + 1, len(titles)) if key(titles[p]) == key(titles[first])]:
            found["person_b"] = twins[0]
    for column, spellings in spelled().columns.items():
        if column in found:
            continue
        free = [p for p, title in enumerate(titles) if title and p not in found.values()]
        places = (p for s in spellings if len(s) > 3 for p in free if _resembles(titles[p], s))
        if (place := next(places, None)) is not None:
            found[column] = place
    if "person_a" in found and "person_b" in found:
        found.pop("people", None)
    elif "people" in found:
        found = {column: place for column, place in found.items() if not column.startswith("person_")}
    elif "person_a" in found and key(titles[found["person_a"]]) == "who":
        found["people"] = found.pop("person_a")
    if "reason" in found:  # Beside a topic, a reason tells what led to it.
        place = found.pop("reason")
        if free_column := next((c for c in ("topic", "description", "context") if c not in found), None):
            found[free_column] = place
    return found


def with_date(
    columns: Mapping[str, int], titles: Sequence[str], rows: Sequence[Row], chosen: str | None
) -> dict[str, int]:
    """The columns, with the one that says when a dispute took place as "date". A form also records when it
    was filled in, so among several only a title that leaves no doubt is taken unasked."""
    timing = {column: columns[column] for column in ("date", "entered", "time") if column in columns}
    others = {column: place for column, place in columns.items() if column not in timing}
    free = [place for place, title in enumerate(titles) if title and place not in others.values()]
    dated = [place for place in free if _holds_dates(place, rows)]
    if chosen is not None:
        places = [place for place in free if key(titles[place]) == key(chosen)]
        if not places:
            raise InvalidInputError(
                f"No column of dates is called {chosen!r}. Choose from: {_listed(titles, dated)}."
            )
    elif "date" in timing and keys(titles[timing["date"]]) & set(spelled().columns["date"]):
        # "Day" may hold weekdays. Beside a form's own stamp, a date that cannot be read is a fault to show.
        weekdays = timing["date"] not in dated and key(titles[timing["date"]]) == "day"
        places = dated if weekdays else [timing["date"]]
    else:
        places = dated or list(timing.values())[:1]
    if len(places) > 1 and chosen is None:
        raise ColumnChoiceError(
            f"Nothing was imported, since several columns hold dates: {_listed(titles, places)}. Choose the one "
            "that says when each dispute took place: on the page, or with --date-column.",
            [titles[place] for place in places],
        )
    if "time" in timing and timing["time"] not in (*places, *dated):
        others["time"] = timing["time"]
    return others | ({"date": places[0]} if places else {})


def missing(columns: Mapping[str, int]) -> list[str]:
    needed = ("date", "topic") if "people" in columns else ("date", "person_a", "person_b", "topic")
    return [column for column in needed if column not in columns]


def cell_at(row: Row, place: int) -> str:
    return row.cells[place] if place < len(row.cells) else ""


def _holds_dates(place: int, rows: Sequence[Row]) -> bool:
    """Most rows must have one, so that a column such as "Settled on" is no rival."""
    cells = [cell_at(row, place) for row in rows[:_SAMPLED_CELLS]]
    dates = [read_date(cell) for cell in cells if cell.lower() not in NOTHING]
    # Without a year, an amount such as 12.10 or a rating such as 3/5 looks like one too.
    return 2 * sum(bool(d and (d.has_year or any(map(str.isalpha, d.text)))) for d in dates) > len(cells)


def _listed(titles: Sequence[str], places: Sequence[int]) -> str:
    return ", ".join(f"“{titles[place][:MAX_TITLE]}”" for place in places)


def _resembles(title: str, spelling: str) -> bool:
    parts = [key(part) for part in _TITLE_WORD.findall(title[:MAX_TITLE])]
    if spelling in {"".join(parts[start : start + n]) for start in range(len(parts)) for n in (1, 2, 3)}:
        return True
    # One letter is all that tells "person a" from "person b" and "person c".
    return not spelling.endswith(tuple("ab12")) and (
        difflib.SequenceMatcher(None, key(title), spelling).ratio() >= _TYPO_LIKENESS
    )
