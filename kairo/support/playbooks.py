"""Playbooks: what a kind of problem sounds like, which steps to try and when to give up."""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kairo.errors import InvalidInputError
from kairo.paths import DATA_DIR
from kairo.support.records import Mood
from kairo.textfile import decode

GENERAL = "general"  # the playbook of every problem that no other covers
SHIPPED = DATA_DIR / "playbooks"
MAX_BYTES = 200_000
MAX_TEXT = 600


@dataclass(frozen=True)
class Step:
    name: str
    say: str
    also: tuple[str, ...] = ()  # other ways to name it
    symptoms: tuple[str, ...] = ()  # empty when it suits them all


@dataclass(frozen=True)
class Thresholds:
    failures: int = 3
    contacts: int = 4
    returns: int = 3
    mood: Mood = Mood.FRUSTRATED


@dataclass(frozen=True)
class Playbook:
    id: str
    name: str
    keywords: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    symptoms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    escalate: Thresholds = Thresholds()
    contact: str = ""  # where the user can take a hand-off


def load(folder: Path | None = None) -> dict[str, Playbook]:
    """The playbooks of a folder, by file name. A file is read again when it has changed."""
    folder = folder or SHIPPED
    try:
        paths = sorted(
            path for path in folder.iterdir() if path.suffix.lower() == ".toml" and path.name[0] != "."
        )
        books = [_read(path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths]
    except OSError as error:
        raise InvalidInputError(
            f"The playbooks in {folder} cannot be read: {error.strerror}. Check KAIRO_PLAYBOOKS."
        ) from error
    if not books:
        raise InvalidInputError(f"{folder} holds no .toml playbook. Check KAIRO_PLAYBOOKS.")
    return {GENERAL: Playbook(GENERAL, "Other")} | {book.id: book for book in books}


@functools.lru_cache(maxsize=128)
def _read(path: Path, _modified: int, size: int) -> Playbook:
    try:
        if size > MAX_BYTES:
            raise ValueError(f"it has {size:,} bytes and the limit is {MAX_BYTES:,}")
        return _playbook(path.stem.lower(), tomllib.loads(decode(path.read_bytes())))
    except (ValueError, RecursionError, InvalidInputError) as error:
        raise InvalidInputError(f"The playbook {path} is not valid: {str(error).rstrip('.')}.") from error


def _playbook(key: str, spec: Any) -> Playbook:
    _table(spec, "the file", {"name", "keywords", "examples", "symptoms", "steps", "escalate", "contact"})
    symptoms = {
        name: _texts(phrases, f"symptoms.{name}")
        for name, phrases in _table(spec.get("symptoms", {}), "symptoms").items()
    }
    if not isinstance(spec.get("steps", []), list):
        raise ValueError("each step starts with [[steps]]")
    steps = tuple(_step(step, f"step {n}", symptoms) for n, step in enumerate(spec.get("steps", []), 1))
    if len({step.name.casefold() for step in steps}) < len(steps):
        raise ValueError("two steps have the same name")
    book = Playbook(
        id=key,
        name=_text(spec.get("name", key.capitalize()), "name"),
        keywords=_texts(spec.get("keywords", []), "keywords"),
        examples=_texts(spec.get("examples", []), "examples"),
        symptoms=symptoms,
        steps=steps,
        escalate=_thresholds(spec.get("escalate", {})),
        contact=_text(spec["contact"], "contact") if "contact" in spec else "",
    )
    if key != GENERAL and not book.keywords and not book.examples:
        raise ValueError("it needs keywords or examples, or no problem can reach it")
    return book


def _step(spec: Any, where: str, symptoms: Mapping[str, object]) -> Step:
    _table(spec, where, {"name", "say", "also", "symptoms"})
    step = Step(
        _text(spec.get("name"), f"the name of {where}"),
        _text(spec.get("say"), f"'say' in {where}"),
        _texts(spec.get("also", []), f"'also' in {where}"),
        _texts(spec.get("symptoms", []), f"'symptoms' in {where}"),
    )
    for symptom in step.symptoms:
        if symptom not in symptoms:
            raise ValueError(f"{where} names the symptom {symptom!r}, which is not under [symptoms]")
    return step


def _thresholds(spec: Any) -> Thresholds:
    counts = dict(_table(spec, "[escalate]", {"failures", "contacts", "returns", "mood"}))
    mood = counts.pop("mood", Thresholds.mood)
    if mood not in (Mood.ANNOYED, Mood.FRUSTRATED, Mood.ANGRY):
        raise ValueError(f"escalate.mood must be annoyed, frustrated or angry, not {mood!r}")
    for name, count in counts.items():
        if type(count) is not int or count < 1:
            raise ValueError(f"escalate.{name} must be a whole number of 1 or more, not {count!r}")
    return Thresholds(**counts, mood=Mood(mood))


def _table(value: Any, where: str, keys: set[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{where} must be a table")
    if keys and (unknown := sorted(value.keys() - keys)):
        raise ValueError(f"{where} has the unknown key {unknown[0]!r}; it takes {', '.join(sorted(keys))}")
    return value


def _text(value: Any, where: str) -> str:
    if not isinstance(value, str) or not 0 < len(value.strip()) <= MAX_TEXT:
        raise ValueError(f"{where} must be text of 1 to {MAX_TEXT} characters")
    return " ".join(value.split())


def _texts(value: Any, where: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise ValueError(f"{where} must be a list in square brackets")
    return tuple(_text(item, f"each entry of {where}") for item in value)
