"""The topics, actions and help text of data/mediation.toml."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from string import Formatter
from typing import Any

from kairo.chat.personas import Disposition
from kairo.files.sources import naming
from kairo.files.toml import read_toml, with_names
from kairo.files.validation import validated
from kairo.language.phrases import mentioned
from kairo.paths import DATA_DIR

NEEDS = ("", "timing", "trigger", "schedule", "heated", "mild", "stuck")
_BLANKS = ("people", "topic", "when", "trigger", "schedule")


@dataclass(frozen=True)
class Topic:
    name: str
    family: str
    words: list[str]


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    step: str
    fit: float
    names: list[str]
    families: list[str] = field(default_factory=list)
    needs: str = ""
    traits: Mapping[str, float] = field(default_factory=dict)
    values: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if unknown := {blank for _, blank, _, _ in Formatter().parse(self.step)} - {None, *_BLANKS}:
            raise ValueError(f"its step has the unknown blank {unknown.pop()!r}")
        if self.needs not in NEEDS:
            raise ValueError(f"{self.id} needs {self.needs!r}, which is not one of {', '.join(NEEDS[1:])}")
        if traits := set(self.traits) - {trait.name for trait in fields(Disposition)}:
            raise ValueError(f"{self.id} has the unknown trait {min(traits)!r}")

    def named_in(self, text: str) -> bool:
        return bool(mentioned(text, [self.title, *self.names]))


@dataclass(frozen=True)
class Knowledge:
    help: str
    danger: list[str]
    schedule: list[str]
    topics: tuple[Topic, ...]
    actions: tuple[Action, ...]

    def topic_in(self, text: str) -> Topic | None:
        """The topic that `text` names, or else the one with the most words in it."""
        scores = [
            2 * len(mentioned(text, [topic.name])) + len(mentioned(text, topic.words))
            for topic in self.topics
        ]
        return self.topics[scores.index(max(scores))] if any(scores) else None


@dataclass(frozen=True)
class _File:
    help: str
    danger: list[str]
    schedule: list[str]
    topics: dict[str, dict[str, Any]]
    actions: dict[str, dict[str, Any]]


@functools.cache
def knowledge() -> Knowledge:
    path = DATA_DIR / "mediation.toml"
    spec = read_toml(path, _File)
    with naming(str(path)):
        topics = validated(dict[str, Topic], with_names(spec.topics, "name"))
        actions = validated(dict[str, Action], with_names(spec.actions, "id"))
    return Knowledge(spec.help.strip(), spec.danger, spec.schedule, (*topics.values(),), (*actions.values(),))
