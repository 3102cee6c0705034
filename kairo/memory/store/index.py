"""What makes a bank searchable: its items, their keywords, their entities and their vectors."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

from kairo.language.names import entity_key, find_entities
from kairo.language.people import FIRST_PERSON
from kairo.language.sentences import passages
from kairo.language.words import words
from kairo.memory.records import Role, Source
from kairo.models.embedder import Embedder, Vectors
from kairo.storage.bank import Bank
from kairo.storage.database import json_list
from kairo.storage.vectors import unpack

# The default embedder reads about this much of a text.
PASSAGE_SIZE = 700
EMBED_BATCH = 512
SCAN_BATCH = 2000

Progress = Callable[[int, int], None]


class Trait(IntFlag):
    """What ranking knows about an item without reading it."""

    ASKS = 1  # ends in a question
    FIRST_PERSON = 2
    DATED = 4
    NUMBER = 8
    NAMES = 16


_TIME_WORDS = frozenset(
    """yesterday today tomorrow tonight ago last next recently weekend week month year years since
    monday tuesday wednesday thursday friday saturday sunday""".split()  # noqa: SIM905
)
_NUMBER = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b")


class SearchIndex:
    """Keywords and entities are written with their record. Vectors follow, since they need a model."""

    def __init__(self, bank: Bank, embedder: Embedder) -> None:
        self.bank = bank
        self.embedder = embedder
        self._db = bank.db

    def add(
        self,
        source: Source,
        record: str,
        text: str,
        at: datetime,
        *,
        conversation: str | None = None,
        speaker: str | None = None,
        role: Role = Role.USER,
        happened_at: datetime | None = None,
        also: str = "",
    ) -> None:
        """Index a record. `also` holds further keywords by which it can be found."""
        with self._db.transaction() as connection:
            for passage in passages(text, PASSAGE_SIZE):
                found, entities = words(passage), () if source is Source.FILE else find_entities(passage)
                item = connection.execute(
                    "INSERT INTO search_items VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (
                        *(source, record, passage, conversation, speaker, role, at.timestamp()),
                        happened_at.timestamp() if happened_at else None,
                        _traits(passage, found, entities),
                    ),
                ).lastrowid
                connection.execute(
                    "INSERT INTO search_words (rowid, words) VALUES (?, ?)",
                    (item, " ".join(found + words(also))),
                )
                connection.executemany(
                    "INSERT OR IGNORE INTO search_entities VALUES (?, ?)",
                    [(entity_key(entity), item) for entity in entities],
                )

    def remove(self, source: Source, records: Iterable[str]) -> None:
        self._db.run(
            "DELETE FROM search_items WHERE record IN (SELECT value FROM json_each(?)) AND source = ?",
            *(json_list(records), source),
        )

    def unembedded(self) -> int:
        """How many items wait for a vector: all of them, after a change of embedder."""
        return int(self._db.value("SELECT count(*) FROM search_items WHERE id > ?", self._embedded_up_to()))

    def embed(
        self, limit: int | None = None, progress: Progress | None = None, batch: int = EMBED_BATCH
    ) -> None:
        """Give waiting items their vectors, oldest first. Call it outside a transaction."""
        total = self.unembedded()
        if not total:
            return
        self._adopt_embedder()
        total, done = min(total, limit or total), 0
        while done < total:
            rows = self._db.rows(
                "SELECT id, text FROM search_items WHERE id > ? ORDER BY id LIMIT ?",
                *(self._embedded_up_to(), min(batch, total - done)),
            )
            if not rows:
                break
            vectors = self.embedder.embed([row["text"] for row in rows])
            packed = [vector.astype("<f4").tobytes() for vector in vectors]
            with self._db.transaction():
                if not self._embedder_is_current():
                    return  # Another process has switched the bank to its own embedder.
                self._db.run_many(
                    "INSERT OR IGNORE INTO search_vectors SELECT id, ? FROM search_items WHERE id = ?",
                    zip(packed, (row["id"] for row in rows), strict=True),
                )
            done += len(rows)
            if progress:
                progress(done, total)

    def sync(self, progress: Progress | None = None) -> None:
        """Embed everything that waits, and copy it to Chroma."""
        self.embed(progress=progress)
        self.bank.vectors.catch_up()

    def vectors(self, source: Source, records: Sequence[str] | None = None) -> tuple[list[str], Vectors]:
        """Stored vectors of all records of one source, or of the given ones, with the record of each row.

        Records that have no vector yet are left out. It is safe inside a transaction.
        """
        sql = "SELECT record, vector FROM search_items JOIN search_vectors ON item = id WHERE source = ?"
        if not self._embedder_is_current():
            rows = []
        elif records is None:
            rows = self._db.rows(sql, source)
        else:
            sql += " AND record IN (SELECT value FROM json_each(?))"
            rows = self._db.rows(sql, source, json_list(records))
        if not rows:
            return [], self.embedder.embed([])
        return [row["record"] for row in rows], unpack([row["vector"] for row in rows])

    def item_vectors(self, items: NDArray[np.int64], width: int) -> Vectors:
        """A row for each of these ascending ids, of zeros where the item has no vector of that width."""
        rows = self._db.rows(
            "SELECT item, vector FROM search_vectors WHERE item IN (SELECT value FROM json_each(?))"
            " AND length(vector) = ?",
            *(json_list(items.tolist()), 4 * width),
        )
        vectors = np.zeros((len(items), width), np.float32)
        if rows:
            found, packed = zip(*rows, strict=True)
            vectors[np.searchsorted(items, found)] = unpack(packed)
        return vectors

    def nearest(self, asked: Vectors, count: int, among: NDArray[np.int64] | None = None) -> dict[int, float]:
        """The closest items and their cosines. `among` are the only ones wanted, in ascending order."""
        found = self.bank.vectors.nearest(asked, count)
        if among is None:
            return found
        wanted = np.isin(np.fromiter(found, np.int64), among)
        if len(found) < count or 2 * wanted.sum() >= count:
            return {item: found[item] for item, keep in zip(found, wanted, strict=True) if keep}
        # Others have crowded them out of Chroma's answer.
        parts = np.array_split(among, len(among) // SCAN_BATCH + 1)
        cosines = np.concatenate([self.item_vectors(part, len(asked)) @ asked for part in parts])
        return {int(among[i]): float(cosines[i]) for i in np.argsort(-cosines)[:count]}

    def matching(
        self, source: Source, terms: Sequence[str], limit: int = 200, *, every: bool = False
    ) -> list[str]:
        """Records that hold any of the words, or every one, in any inflection; the best match first."""
        if not terms:
            return []
        records = self._db.column(
            "SELECT record FROM search_words JOIN search_items ON id = search_words.rowid"
            " WHERE search_words MATCH ? AND source = ? ORDER BY rank LIMIT ?",
            *((" AND " if every else " OR ").join(map(quoted, terms)), source, limit),
        )
        return list(dict.fromkeys(records))

    def _embedded_up_to(self) -> int:
        if not self._embedder_is_current():
            return 0
        return int(self._db.value("SELECT coalesce(max(item), 0) FROM search_vectors"))

    def _embedder_is_current(self) -> bool:
        used: str | None = self._db.value("SELECT value FROM search_state WHERE key = 'embedder'")
        return used == self.embedder.name

    def _adopt_embedder(self) -> None:
        if self._embedder_is_current():
            return
        self.embedder.embed(["ready?"])  # A mistyped name must fail before the old vectors go.
        with self._db.transaction():
            if self._embedder_is_current():
                return
            self._db.run("DELETE FROM search_vectors")
            self._db.run("DELETE FROM search_state")
            self._db.run("INSERT INTO search_state VALUES ('embedder', ?)", self.embedder.name)


def quoted(term: str) -> str:
    """A bound MATCH parameter is still query syntax."""
    return '"' + term.replace('"', '""') + '"'


def _traits(text: str, found: list[str], entities: Sequence[str]) -> int:
    return (
        Trait.ASKS.value * ("?" in text[-3:] or text.endswith("？"))
        + Trait.FIRST_PERSON.value * (not FIRST_PERSON.isdisjoint(found))
        + Trait.DATED.value * (not _TIME_WORDS.isdisjoint(found))
        + Trait.NUMBER.value * bool(_NUMBER.search(text))
        + Trait.NAMES.value * any(not entity.islower() for entity in entities)
    )
