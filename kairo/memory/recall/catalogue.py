"""A bank's search items as arrays, so that ranking is arithmetic and not queries. It holds no message text."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kairo.memory.store.sight import in_sight, sight_of
from kairo.storage.bank import Bank

_ROW = np.dtype(
    [
        *[("id", "i8"), ("at", "f8"), ("happened", "f8"), ("length", "f4"), ("traits", "i4")],
        *[("is_memory", "?"), ("is_summary", "?"), ("is_reply", "?"), ("is_file", "?")],
        *[("speaker", "i4"), ("conversation", "i8"), ("before", "i8")],
    ]
)


@dataclass(frozen=True)
class Catalogue:
    """One position for each item, in the order of their ids.

    It only grows. A removed item keeps its position, matches nothing, and is dropped when its text is fetched.
    """

    columns: dict[str, NDArray[Any]] = field(
        default_factory=lambda: {n: np.zeros(0, _ROW[n]) for n in _ROW.names or ()}
    )
    after: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))  # the next turn, or -1
    speakers: dict[str, int] = field(default_factory=dict)
    conversations: dict[str, tuple[int, int]] = field(default_factory=dict)  # its number, and its last turn
    # Passages of files, and what is out of sight. They match nothing.
    hidden: NDArray[np.bool_] | None = None

    @classmethod
    def of(cls, bank: Bank) -> "Catalogue":
        known: Catalogue = bank.cache.get("catalogue") or cls()
        rows = bank.db.rows(
            "SELECT id, at, happened, length(text), traits, source, role, speaker, conversation"
            " FROM search_items WHERE id > ? ORDER BY id",
            int(known["id"][-1]) if len(known) else 0,
        )
        if rows:
            bank.cache["catalogue"] = known = known._extended(rows)
        hidden = known["is_file"]
        if len(known) and sight_of(bank) and bank.db.value("SELECT 1 FROM projects"):
            hidden = hidden | np.isin(known["id"], _out_of_sight(bank))
        return replace(known, hidden=hidden) if hidden.any() else known

    @property
    def shown(self) -> int:
        return len(self) - (0 if self.hidden is None else int(self.hidden.sum()))

    def __len__(self) -> int:
        return len(self.after)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    def positions(self, items: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """The positions of the items that are listed, and which of `items` those are."""
        places = np.minimum(np.searchsorted(self["id"], items), len(self) - 1)
        listed = self["id"][places] == items
        if self.hidden is not None:
            listed &= ~self.hidden[places]
        return places[listed], listed

    def _extended(self, rows: Iterable[Any]) -> "Catalogue":
        speakers, conversations = dict(self.speakers), dict(self.conversations)
        added = []
        for position, row in enumerate(rows, len(self)):
            item, at, happened, length, traits, source, role, speaker, conversation = row
            number, before = conversations.setdefault(
                conversation or f"item {item}", (len(conversations), -1)
            )
            if source == "message":
                conversations[conversation] = (number, position)
            added.append(
                (
                    *(item, at, np.nan if happened is None else happened, length, traits),
                    *(source == "memory", source == "summary", role == "assistant", source == "file"),
                    -1 if speaker is None else speakers.setdefault(speaker, len(speakers)),
                    *(number, before if source == "message" else -1),
                )
            )
        table = np.array(added, dtype=_ROW)
        columns = {name: np.concatenate([column, table[name]]) for name, column in self.columns.items()}
        after = np.full(len(columns["id"]), -1)
        following = np.flatnonzero(columns["before"] >= 0)
        after[columns["before"][following]] = following
        return Catalogue(columns, after, speakers, conversations)


def _out_of_sight(bank: Bank) -> list[int]:
    others = f"WHERE NOT {in_sight(bank)}"
    return bank.db.column(
        f"SELECT id FROM search_items WHERE conversation IN (SELECT id FROM conversations {others})"
        f" OR record IN (SELECT id FROM memories {others}) OR (source = 'dispute' AND NOT {in_sight(bank, 'NULL')})"
    )
