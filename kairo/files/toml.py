"""The TOML files that a user may edit."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kairo.errors import InvalidInputError
from kairo.files.decoding import decode
from kairo.files.sources import naming, read_whole
from kairo.files.validation import T, validated

MAX_BYTES = 200_000


def load_toml(path: Path) -> dict[str, Any]:
    """Unchecked, and so without the import of pydantic: for what a cold `kairo recall` reads."""
    with naming(str(path)):
        try:
            return tomllib.loads(decode(read_whole(path, MAX_BYTES)))
        except (ValueError, RecursionError) as error:
            raise InvalidInputError(f"This is not valid TOML: {error}.") from error


def read_toml(path: Path, shape: type[T], **defaults: object) -> T:
    """The file as `shape`. `defaults` stand in for keys that it leaves out."""
    with naming(str(path)):
        return validated(shape, defaults | load_toml(path))


def read_named(path: Path, shape: type[T], field: str) -> dict[str, T]:
    """A file of like tables, each as `shape` with the table's name as its `field`."""
    tables = read_toml(path, dict[str, dict[str, Any]])
    with naming(str(path)):
        return validated(dict[str, shape], with_names(tables, field))  # type: ignore[valid-type]


def with_names(tables: Mapping[str, Mapping[str, Any]], field: str) -> dict[str, dict[str, Any]]:
    return {name: {**table, field: name} for name, table in tables.items()}
