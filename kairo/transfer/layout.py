"""Which tables an export holds, read from the schema so that a new table is exported unasked."""

import sqlite3
from dataclasses import dataclass
from graphlib import TopologicalSorter

# The key that marks an export. Its value is the version of the bank's schema.
FORMAT = "kairo_export"
TOP_KEYS = frozenset({FORMAT, "exported_at", "user", "tables"})

_LEFT_OUT = ("sqlite_", "search_", "local_")


@dataclass(frozen=True)
class Link:
    column: str
    parent: str
    parent_column: str
    optional: bool  # the row outlives its parent


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, str]  # with their SQL types
    key: tuple[str, ...]
    links: tuple[Link, ...]
    order: str

    @property
    def listed(self) -> str:
        return ", ".join(f'"{column}"' for column in self.columns)

    @property
    def select(self) -> str:
        """Every row, in the order it was written."""
        return f'SELECT {self.listed} FROM "{self.name}" ORDER BY {self.order}'


def exported_tables(connection: sqlite3.Connection) -> list[Table]:
    """Each comes after the tables that it refers to."""
    rows = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
    tables = {name: _table(connection, name, sql) for name, sql in rows if not name.startswith(_LEFT_OUT)}
    parents = {name: sorted({link.parent for link in table.links} - {name}) for name, table in tables.items()}
    return [tables[name] for name in TopologicalSorter(parents).static_order()]


def _table(connection: sqlite3.Connection, name: str, sql: str) -> Table:
    found = connection.execute("SELECT name, type FROM pragma_table_info(?)", (name,))
    columns = {column: kind for column, kind in found}  # noqa: C416
    key = _primary_key(connection, name)
    if name == "jobs":  # Its id is only its place in this bank's queue.
        del columns["id"]
        key = ("kind", "subject")
    links = tuple(
        Link(
            row["from"],
            row["table"],
            row["to"] or _primary_key(connection, row["table"])[0],
            row["on_delete"] == "SET NULL",
        )
        for row in connection.execute("SELECT * FROM pragma_foreign_key_list(?)", (name,)).fetchall()
    )
    order = ", ".join(f'"{column}"' for column in key) if "WITHOUT ROWID" in sql else "rowid"
    return Table(name, columns, key or tuple(columns), links, order)


def _primary_key(connection: sqlite3.Connection, table: str) -> tuple[str, ...]:
    rows = connection.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (table,))
    return tuple(row[0] for row in rows)
