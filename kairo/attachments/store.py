"""The rows of files and of their passages, and their search items."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from kairo.errors import NotFoundError
from kairo.files.documents import Document
from kairo.inputs import moment
from kairo.memory.records import Recalled, Source
from kairo.memory.store.index import SearchIndex, quoted
from kairo.memory.store.passages import PROJECT_OF_FILE, cited_passages
from kairo.memory.store.sight import in_sight
from kairo.storage.database import json_list, new_id

_OF_FILES = "SELECT id FROM file_passages WHERE file IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class File:
    id: str
    name: str
    extent: str  # such as "34 pages"
    added_at: datetime
    message: str | None = None  # to which it is attached
    project: str | None = None  # whose every conversation has it


class FileStore:
    def __init__(self, index: SearchIndex) -> None:
        self.index = index
        self._db = index.bank.db

    def add(self, document: Document, project: str | None) -> str:
        key, now = new_id(), moment()
        rows = [(new_id(), key, passage.place, passage.text) for passage in document.passages]
        with self._db.transaction():
            values = key, document.name, document.extent, now.isoformat(), project
            self._db.run("INSERT INTO files VALUES (?, ?, ?, ?, NULL, ?)", *values)
            self._db.run_many("INSERT INTO file_passages VALUES (?, ?, ?, ?)", rows)
            for passage, _, _, text in rows:
                self.index.add(Source.FILE, passage, text, now)
        return key

    def get(self, file_id: str) -> File:
        for file in self.select("id = ?", file_id):
            return file
        raise NotFoundError(f"There is no file {file_id!r}.")

    def select(self, condition: str, *parameters: object) -> list[File]:
        visible = in_sight(self.index.bank, PROJECT_OF_FILE)
        sql = f"SELECT * FROM files WHERE ({condition}) AND {visible} ORDER BY rowid"
        return [_file(row) for row in self._db.rows(sql, *parameters)]

    def size(self, files: Sequence[File]) -> int:
        """In characters."""
        return int(
            self._db.value(
                f"SELECT total(length(text)) FROM file_passages WHERE id IN ({_OF_FILES})", _ids(files)
            )
        )

    def passages(self, files: Sequence[File]) -> list[Recalled]:
        return cited_passages(self.index.bank, self._db.column(_OF_FILES, _ids(files)))

    def following(self, passage: str) -> list[Recalled]:
        """The next one of its file, if there is one."""
        sql = (
            "SELECT next.id FROM file_passages AS own JOIN file_passages AS next USING (file)"
            " WHERE own.id = ? AND next.rowid > own.rowid ORDER BY next.rowid LIMIT 1"
        )
        return self._in_order(self._db.column(sql, passage))

    def by_keyword(self, files: Sequence[File], terms: Sequence[str], limit: int) -> list[Recalled]:
        sql = (
            "SELECT record FROM search_words CROSS JOIN search_items ON search_items.id = search_words.rowid"
            f" WHERE search_words MATCH ? AND record IN ({_OF_FILES}) ORDER BY rank LIMIT ?"
        )
        match = " OR ".join(map(quoted, terms))
        return self._in_order(self._db.column(sql, match, _ids(files), limit) if terms else [])

    def by_meaning(self, files: Sequence[File], question: str, limit: int) -> list[Recalled]:
        sql = f"SELECT id, record FROM search_items WHERE record IN ({_OF_FILES}) ORDER BY id"
        records = {row["id"]: row["record"] for row in self._db.rows(sql, _ids(files))}
        [asked] = self.index.embedder.embed([question])
        found = self.index.nearest(asked, 2 * limit, np.fromiter(records, np.int64))
        return self._in_order(
            [records[item] for item in sorted(found, key=lambda item: -found[item])[:limit]]
        )

    def reindex(self, passage: str | None = None) -> None:
        """One passage that has changed, or all that have no search item."""
        self.index.remove(Source.FILE, filter(None, [passage]))
        for key, text, at in self._db.rows(
            "SELECT file_passages.id, text, added_at FROM file_passages JOIN files ON files.id = file"
            " WHERE NOT EXISTS (SELECT 1 FROM search_items WHERE record = file_passages.id)"
        ):
            self.index.add(Source.FILE, key, text, datetime.fromisoformat(at))

    def _in_order(self, ids: Sequence[str]) -> list[Recalled]:
        return sorted(cited_passages(self.index.bank, ids), key=lambda passage: ids.index(passage.id))


def _ids(files: Sequence[File]) -> str:
    return json_list(file.id for file in files)


def _file(row: sqlite3.Row) -> File:
    return File(**{**row, "added_at": datetime.fromisoformat(row["added_at"])})
