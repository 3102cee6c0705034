"""Finding memories a page at a time. Filters, order and paging are SQL, so a large bank costs little."""

from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum
from typing import TypeVar

from kairo.errors import InvalidInputError
from kairo.inputs import checked_text, moment
from kairo.language.words import content_words, words
from kairo.memory.records import Kind, Memory, Status
from kairo.memory.store.index import quoted
from kairo.memory.store.memories import MAX_MEMORY, MemoryStore
from kairo.memory.store.sight import Sight, in_sight, seeing, sight_of

E = TypeVar("E", bound=StrEnum)

MAX_OFFSET = 2**62
# SQLite rounds to milliseconds, so time.max would be the next midnight.
_DAY_END = time(23, 59, 59, 999_000)


class Order(StrEnum):
    NEWEST = "newest"
    OLDEST = "oldest"
    CONFIDENCE = "confidence"
    USES = "uses"


_ORDERS = {
    Order.NEWEST: "julianday(said_at) DESC, rowid DESC",
    Order.OLDEST: "julianday(said_at), rowid",
    Order.CONFIDENCE: "confidence DESC, rowid DESC",
    Order.USES: "(SELECT count(*) FROM reply_context WHERE record = memories.id) DESC, rowid DESC",
}
_HELD_AT = """julianday(coalesce(valid_from, said_at)) <= julianday(:as_of)
    AND iif(valid_until IS NULL, status != 'superseded', julianday(valid_until) > julianday(:as_of))
    AND (status != 'archived' OR julianday(:as_of) <
        (SELECT max(julianday(at)) FROM memory_changes WHERE memory = memories.id AND action = 'archived'))"""
_MATCHES = """(id = :text OR id IN (SELECT record FROM search_words JOIN search_items AS item
    ON item.id = search_words.rowid WHERE search_words MATCH :match AND source = 'memory'))"""


@dataclass(frozen=True)
class Filter:
    """Every field that is set must hold. A date stands for that whole day, in local time."""

    text: str = ""  # each word must begin a word of the memory, in any case, accent or inflection
    kind: Kind | None = None
    status: Status | None = None
    since: date | None = None  # when it was said
    until: date | None = None
    pinned: bool | None = None
    as_of: date | None = None  # it held at that time, whatever has replaced it since
    project: str | None = (
        None  # a project's id, or "" for the outside. Without one, sealed projects are left out.
    )


@dataclass(frozen=True)
class Page:
    memories: list[Memory]
    total: int  # on all pages


def find(memories: MemoryStore, wanted: Filter, order: Order, limit: int | None, offset: int) -> Page:
    for name, number in (("limit", 0 if limit is None else limit), ("offset", offset)):
        if type(number) is not int or not 0 <= number <= MAX_OFFSET:
            raise InvalidInputError(f"The {name} must be a whole number from 0 up, not {number!r}.")
    condition, values = _condition(wanted)
    bank = memories.bank
    if wanted.project is None:
        sight = sight_of(bank) or Sight.around(bank, None)
    else:
        sight = Sight.only(bank, wanted.project or None)
    with seeing(bank, sight):
        return _page(memories, f"{condition} AND {in_sight(bank)}", values, order, limit, offset)


def _page(
    memories: MemoryStore,
    condition: str,
    values: dict[str, object],
    order: Order,
    limit: int | None,
    offset: int,
) -> Page:
    with memories.bank.db.connection() as connection:
        total = connection.execute(f"SELECT count(*) FROM memories WHERE {condition}", values).fetchone()[0]
        rows = connection.execute(
            f"SELECT id FROM memories WHERE {condition} ORDER BY {_ORDERS[member(Order, order)]}"
            " LIMIT :limit OFFSET :offset",
            {**values, "limit": -1 if limit is None else limit, "offset": offset},
        ).fetchall()
    found = {memory.id: memory for memory in memories.get_many(row[0] for row in rows)}
    return Page([found[row[0]] for row in rows if row[0] in found], total)


def taught_by(memories: MemoryStore, conversation: str) -> list[Memory]:
    sources = "SELECT memory FROM memory_sources JOIN messages ON messages.id = message"
    return memories.select(
        f"id IN ({sources} WHERE conversation = ?1)"
        f" AND NOT EXISTS ({sources} WHERE memory = memories.id AND conversation != ?1)"
        " AND NOT EXISTS (SELECT 1 FROM memory_changes WHERE memory = memories.id AND action = 'added')",
        conversation,
    )


def member(choices: type[E], value: str) -> E:
    try:
        return choices(value)
    except ValueError:
        raise InvalidInputError(
            f"The {choices.__name__.lower()} must be one of {', '.join(choices)}, not {value!r}."
        ) from None


def _condition(wanted: Filter) -> tuple[str, dict[str, object]]:
    blank = isinstance(wanted.text, str) and not wanted.text.strip()
    text = "" if blank else checked_text(wanted.text, MAX_MEMORY, "search")
    terms = content_words(text) or words(text)
    tests: dict[str, tuple[object, str]] = {
        "text": (text or None, _MATCHES if terms else "instr(text, :text)"),
        "kind": (wanted.kind and member(Kind, wanted.kind), "kind = :kind"),
        "status": (wanted.status and member(Status, wanted.status), "status = :status"),
        "since": (_edge(wanted.since, time.min), "julianday(said_at) >= julianday(:since)"),
        "until": (_edge(wanted.until, _DAY_END), "julianday(said_at) <= julianday(:until)"),
        "pinned": (wanted.pinned, "pinned = :pinned"),
        "as_of": (_edge(wanted.as_of, _DAY_END), _HELD_AT),
    }
    values = {name: value for name, (value, _) in tests.items() if value is not None}
    condition = " AND ".join(tests[name][1] for name in values) or "1"
    return condition, {**values, "match": " AND ".join(f"{quoted(term)}*" for term in terms)}


def _edge(day: date | None, clock: time) -> str | None:
    if day is None:
        return None
    if not isinstance(day, date):
        raise InvalidInputError(f"A date must be a date or a datetime, not {type(day).__name__}.")
    at = day if isinstance(day, datetime) else datetime.combine(day, clock)
    try:
        return moment(at).isoformat()
    except (OverflowError, ValueError, OSError):
        return at.isoformat()  # The calendar's first and last days have no local zone.
