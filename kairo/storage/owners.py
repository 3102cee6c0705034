"""Who owns a bank, kept in its folder too, so that the user list can be made again from the banks."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from kairo.storage.disk import writing

OWNER_FILE = "owner.json"


@dataclass(frozen=True)
class Owner:
    name: str
    sample: bool
    passphrase: str | None  # its hash


def owner_of(folder: Path) -> Owner | None:
    """None if the record is missing or unreadable."""
    try:
        owner = Owner(**json.loads((folder / OWNER_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return owner if isinstance(owner.name, str) and isinstance(owner.passphrase, str | None) else None


def record_owner(folder: Path, owner: Owner) -> None:
    draft = folder / f"{OWNER_FILE}.new"
    with writing(draft), suppress(FileNotFoundError):  # The bank has just been erased.
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8") as file:
            json.dump(asdict(owner), file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(folder / OWNER_FILE)
