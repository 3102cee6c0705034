"""A bank as Markdown, for reading. No text in it can become an image, a link or a heading."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from datetime import datetime

from kairo.language.display import day
from kairo.memory.records import Conversation, Role, Status
from kairo.transfer.readers.notes import READING_COPY

_MARKUP = re.compile(r"[\\`*\[\]<$|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#+$|^[#>+=-]")
_LOADS = re.compile(r"(\\.|(`+)[^`].*?\2(?!`))|(?<=!)\[|<(?=[A-Za-z/!?])(?!https?://[^\s<>]+>)")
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
    yield from section(
        "Projects",
        lambda row: _entry(row["name"], "sealed" if row["sealed"] else "open", row["instructions"]),
        "SELECT * FROM projects",
    )
    yield from section(
        "Files", lambda row: _entry(row["name"], row["extent"], _day(row["added_at"])), "SELECT * FROM files"
    )
    yield from section(
        "Reminders",
        lambda row: _entry(
            row["text"], _day(row["due_at"]), row["repeat"] and "repeats", row["done_at"] and "done"
        ),
        "SELECT * FROM reminders ORDER BY julianday(due_at)",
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
        title = _line(conversation["title"]) + " (before an edit)" * bool(conversation["branch_of"])
        yield "\n## Conversations\n" * (not number) + f"\n### {title}\n"
        sql = "SELECT * FROM messages WHERE conversation = ? ORDER BY rowid"
        yield from (_message(row, user) for row in connection.execute(sql, (conversation["id"],)))


def conversation_pieces(
    connection: sqlite3.Connection, conversation: Conversation, user: str
) -> Iterator[str]:
    """One chat. Its replies keep their lists, tables and code."""
    yield f"# {_line(conversation.title)}\n"
    for row in connection.execute(
        "SELECT * FROM messages WHERE conversation = ? ORDER BY rowid", (conversation.id,)
    ):
        yield (
            _message(row, user)
            if row["role"] == Role.USER
            else f"{_heading(row, user)}{_inert(row['text'])}\n"
        )
        for (name,) in connection.execute("SELECT name FROM files WHERE message = ?", (row["id"],)):
            yield f"\nAttached: {_line(name)}\n"


def _inert(reply: str) -> str:
    """Outside its code, it has no image and no HTML that a viewer would load. An open fence is closed."""
    from markdown_it import MarkdownIt

    lines, closing = reply.split("\n"), ""
    code = [token for token in MarkdownIt().parse(f"{reply}\n\nend") if token.type in ("fence", "code_block")]
    spared = {line for token in code if token.map for line in range(*token.map)}
    if len(lines) + 1 in spared:
        closing = f"\n{code[-1].markup}"
    shown = (
        line if n in spared else _LOADS.sub(lambda m: m[0] if m[1] else f"\\{m[0][-1]}", line)
        for n, line in enumerate(lines)
    )
    return "\n".join(shown) + closing


def _memory(row: Row) -> str:
    ended = row["valid_until"] and f"until {_day(row['valid_until'])}"
    said = _day(row["said_at"]) + (f" by {row['speaker']}" if row["speaker"] else "")
    return _entry(row["text"], f"said {said}", ended, "pinned" * row["pinned"])


def _dispute(row: Row) -> str:
    text = f"{row['person_a']} and {row['person_b']}, about {row['topic']}. {row['description']}"
    other = row["other_side"] and f"the other side: {row['other_side']}"
    return _entry(text, _day(row["at"]), row["severity"], row["context"], other)


def _heading(row: Row, user: str) -> str:
    at = datetime.fromisoformat(row["at"])
    who = row["speaker"] or (user if row["role"] == Role.USER else "Assistant")
    return f"\n**{_line(who)}**, {day(at)}, {at:%H:%M}\n\n"


def _message(row: Row, user: str) -> str:
    return _heading(row, user) + "".join(
        f"> {_escaped(line.strip())}  \n" for line in row["text"].splitlines()
    )


def _entry(text: str, *remarks: str | None) -> str:
    return f"{_line(text)} ({_line('; '.join(filter(None, remarks)))})"


def _day(at: str) -> str:
    return day(datetime.fromisoformat(at))


def _line(text: str) -> str:
    return _escaped(" ".join(text.split()))


def _escaped(line: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))
