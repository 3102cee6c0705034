"""Small JSON files in the home, whose loss costs no more than choosing or measuring again."""

import json
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kairo.errors import StorageError


def load(path: Path) -> dict[str, Any]:
    """A missing or damaged file holds nothing."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def save(path: Path, fields: Mapping[str, Any], what: str) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_text(json.dumps(fields), encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise StorageError(
            f"{what} cannot be saved in {path.parent} ({error.strerror}). Check KAIRO_HOME."
        ) from error
