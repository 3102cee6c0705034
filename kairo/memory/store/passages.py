"""Passages of attached files, as a reply is given them. Recall never finds one."""

from collections.abc import Sequence
from datetime import datetime

from kairo.memory.records import Recalled, Source
from kairo.memory.store.sight import in_sight
from kairo.storage.bank import Bank
from kairo.storage.database import json_list

# A file is in the project of its message, if it has one.
PROJECT_OF_FILE = """coalesce(files.project, (SELECT project FROM conversations
    JOIN messages ON conversation = conversations.id WHERE messages.id = files.message))"""


def cited_passages(bank: Bank, ids: Sequence[str]) -> list[Recalled]:
    """In the order of their files."""
    sql = (
        "SELECT file_passages.id, text, added_at, name, place FROM file_passages JOIN files ON files.id = file"
        f" WHERE file_passages.id IN (SELECT value FROM json_each(?)) AND {in_sight(bank, PROJECT_OF_FILE)}"
        " ORDER BY file_passages.rowid"
    )
    return [
        passage(key, text, datetime.fromisoformat(at), name, place)
        for key, text, at, name, place in (bank.db.rows(sql, json_list(ids)) if ids else ())
    ]


def passage(key: str, text: str, at: datetime, name: str, place: str) -> Recalled:
    return Recalled(key, Source.FILE, text, at, found_by=("file",), ref=f"{name}, {place}".removesuffix(", "))
