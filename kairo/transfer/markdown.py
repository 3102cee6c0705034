"""A bank as Markdown, for reading. No text in it can become an image, a link or a heading."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from datetime import datetime

from kairo.language.display import day
from kairo.memory.records import Role, Status
from kairo.transfer.readers.notes import READING_COPY

_MARKUP = re.compile(r"[\\`*\[\]<$|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#+$|^[#>+=-]")
_NUMBERED = re.compile(r"^(\d+)([.)](?:\s|$))")
_MEMORY_HEADINGS = {
    Status.ACTIVE: "Memories",
    Status.SUPERSEDED: "Memories that no longer hold",
    Status.ARCHIVED: "Archived memories",
}

Row = sqlite3.Row


def markdown_pieces(connection: sqlite3.Connection, user: str, now: datetime) -> Iterator[str]:
    def section(heading: str, item: Callable[[Row], str], sql: str, *parameters: object) -> Iterator[str]:
        for number, row in enumerate(connection.execute(sql, parameters)):
            yield f"\n## {heading}\n\n" * (not number) + f"- {item(row)}\n"

    def case(row: Row) -> str:
        details = connection.execute("SELECT label, value FROM case_details WHERE case_id = ?", (row["id"],))
        tried = connection.execute("SELECT fix, outcome FROM case_attempts WHERE case_id = ?", (row["id"],))
        lines = [f"\n  - {_line(name)}: {_line(value)}" for name, value in (*details, *tried)]
        return _entry(row["issue"], _day(row["opened_at"]), row["status"], row["resolution"]) + "".join(lines)

    yield f"{READING_COPY}\n\n# What KAIRO holds for {_line(user)}\n\nExported on {day(now)}.\n"
    for status, heading in _MEMORY_HEADINGS.items():
        sql = "SELECT * FROM memories WHERE status = ? ORDER BY julianday(said_at), rowid"
        yield from section(heading, _memory, sql, status)
    yield from section(
        "Reflections",
        lambda row: _entry(row["text"], _day(row["formed_at"]), row["status"]),
        "SELECT * FROM reflections",
    )
    yield from section(
        "Conflicts",
        lambda row: _entry(
            f"“{row[0]}” and “{row[1]}”", _day(row[2]), f"settled: {row[3]}" if row[3] else "open"
        ),
        "SELECT a.text, b.text, found_at, choice FROM conflicts"
        " JOIN memories AS a ON a.id = older JOIN memories AS b ON b.id = newer ORDER BY conflicts.rowid",
    )
    yield from section("Support cases", case, "SELECT * FROM cases")
    yield from section("Disputes", _dispute, "SELECT * FROM disputes ORDER BY julianday(at)")
    yield from section(
        "Agreements",
        lambda row: _entry(row["text"], _day(row["at"]), row["topic"]),
        "SELECT * FROM agreements",
    )
    for number, conversation in enumerate(
        connection.execute("SELECT * FROM conversations ORDER BY started_at")
    ):
        yield "\n## Conversations\n" * (not number) + f"\n### {_line(conversation['title'])}\n"
        sql = "SELECT * FROM messages WHERE conversation = ? ORDER BY rowid"
        yield from (_message(row, user) for row in connection.execute(sql, (conversation["id"],)))


def _memory(row: Row) -> str:
    ended = row["valid_until"] and f"until {_day(row['valid_until'])}"
    said = _day(row["said_at"]) + (f" by {row['speaker']}" if row["speaker"] else "")
    return _entry(row["text"], f"said {said}", ended, "pinned" * row["pinned"])


def _dispute(row: Row) -> str:
    text = f"{row['person_a']} and {row['person_b']}, about {row['topic']}. {row['description']}"
    other = row["other_side"] and f"the other side: {row['other_side']}"
    return _entry(text, _day(row["at"]), row["severity"], row["context"], other)


def _message(row: Row, user: str) -> str:
    at = datetime.fromisoformat(row["at"])
    who = row["speaker"] or (user if row["role"] == Role.USER else "Assistant")
    lines = "".join(f"> {_escaped(line.strip())}  \n" for line in row["text"].splitlines())
    return f"\n**{_line(who)}**, {day(at)}, {at:%H:%M}\n\n{lines}"


def _entry(text: str, *remarks: str | None) -> str:
    return f"{_line(text)} ({_line('; '.join(filter(None, remarks)))})"


def _day(at: str) -> str:
    return day(datetime.fromisoformat(at))


def _line(text: str) -> str:
    return _escaped(" ".join(text.split()))


def _escaped(line: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))
