"""Playbooks: what a kind of problem sounds like, which steps to try and when to give up."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from kairo.errors import InvalidInputError
from kairo.files.sources import naming
from kairo.files.toml import read_toml
from kairo.files.validation import Checked
from kairo.paths import DATA_DIR
from kairo.support.records import Mood

GENERAL = "general"  # the playbook of every problem that no other covers
SHIPPED = DATA_DIR / "playbooks"
MAX_TEXT = 600


def _line(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_TEXT:
        raise ValueError(f"it must have 1 to {MAX_TEXT} characters")
    return " ".join(text.split())


def _positive(count: int) -> int:
    if count < 1:
        raise ValueError("it must be 1 or more")
    return count


def _upset(mood: Mood) -> Mood:
    if mood not in (Mood.ANNOYED, Mood.FRUSTRATED, Mood.ANGRY):
        raise ValueError("it must be annoyed, frustrated or angry")
    return mood


Line = Annotated[str, Checked(_line)]
Count = Annotated[int, Checked(_positive)]


@dataclass(frozen=True)
class Step:
    name: Line
    say: Line
    also: tuple[Line, ...] = ()  # other ways to name it
    symptoms: tuple[Line, ...] = ()  # empty when it suits them all


@dataclass(frozen=True)
class Thresholds:
    failures: Count = 3
    contacts: Count = 4
    returns: Count = 3
    mood: Annotated[Mood, Checked(_upset)] = Mood.FRUSTRATED


@dataclass(frozen=True)
class Playbook:
    id: str
    name: Line
    keywords: tuple[Line, ...] = ()
    examples: tuple[Line, ...] = ()
    symptoms: Mapping[str, tuple[Line, ...]] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    escalate: Thresholds = Thresholds()
    contact: Line = ""  # where the user can take a hand-off
    separate: bool = False  # each account or service that is named has its own case, and its own failures

    def steps_for(self, symptom: str | None) -> list[Step]:
        """Without a symptom, the last is assumed, as the commonest. The general playbook has no commonest."""
        symptom = symptom or (None if self.id == GENERAL else next(reversed(list(self.symptoms)), None))
        return [step for step in self.steps if not step.symptoms or symptom in step.symptoms]


def load(folder: Path | None = None) -> dict[str, Playbook]:
    """The playbooks of a folder, by file name. A file is read again when it has changed."""
    folder = folder or SHIPPED
    try:
        paths = sorted(p for p in folder.iterdir() if p.suffix.lower() == ".toml" and p.name[0] != ".")
        books = [_read(path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths]
    except OSError as error:
        raise InvalidInputError(
            f"The playbooks in {folder} cannot be read: {error.strerror}. Check KAIRO_PLAYBOOKS."
        ) from error
    if not books:
        raise InvalidInputError(f"{folder} holds no .toml playbook. Check KAIRO_PLAYBOOKS.")
    return {GENERAL: Playbook(GENERAL, "Other")} | {book.id: book for book in books}


@functools.lru_cache(maxsize=128)
def _read(path: Path, _modified: int, _size: int) -> Playbook:
    key = path.stem.lower()
    book = read_toml(path, Playbook, id=key, name=key.capitalize())
    with naming(str(path)):
        if book.id != key:
            raise InvalidInputError('"id" is an unknown key.')
        if len({step.name.casefold() for step in book.steps}) < len(book.steps):
            raise InvalidInputError("Two steps have the same name.")
        if unknown := {symptom for step in book.steps for symptom in step.symptoms} - book.symptoms.keys():
            raise InvalidInputError(
                f"A step names the symptom {min(unknown)!r}, which is not under [symptoms]."
            )
        if key != GENERAL and not book.keywords and not book.examples:
            raise InvalidInputError("It needs keywords or examples, or no problem can reach it.")
    return book
