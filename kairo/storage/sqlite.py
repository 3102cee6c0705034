"""What KAIRO needs of the SQLite that comes with this Python."""

import sqlite3
from contextlib import closing

from kairo.errors import StorageError

# Chroma refuses an older one, and ON CONFLICT needs this one to do without a list of columns.
OLDEST = (3, 35)
_FIX = "Install a Python whose SQLite is newer and has FTS5 and JSON, as those from python.org do."
_ABILITIES = {
    "search by keyword": "CREATE VIRTUAL TABLE t USING fts5(x, tokenize='porter unicode61 remove_diacritics 2')",
    "read JSON": "SELECT value FROM json_each('[]')",
}


def require_sqlite() -> str:
    """Its version, or an error that names what it lacks."""
    version = sqlite3.sqlite_version
    if sqlite3.sqlite_version_info < OLDEST:
        oldest = ".".join(map(str, OLDEST))
        raise StorageError(f"This Python's SQLite is {version}, and KAIRO needs {oldest} or newer. {_FIX}")
    for ability, sql in _ABILITIES.items():
        try:
            with closing(sqlite3.connect(":memory:")) as connection:
                connection.execute(sql)
        except sqlite3.Error as error:
            raise StorageError(
                f"This Python's SQLite ({version}) cannot {ability}: {error}. {_FIX}"
            ) from error
    return version
