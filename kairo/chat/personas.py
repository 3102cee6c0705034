"""Personas: the built-in ones from data/, and those a user writes."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from kairo.errors import InvalidInputError, NotFoundError
from kairo.files.sources import naming
from kairo.files.toml import read_toml
from kairo.files.validation import validated
from kairo.inputs import checked_text
from kairo.language.secrets import mask_secrets
from kairo.memory.reflections import Voice
from kairo.paths import DATA_DIR
from kairo.storage.bank import Bank

DEFAULT_PERSONA = "friendly"
ROLES = ("chat", "support", "mediator")
# Every character of a persona is read again whenever the prompt changes.
MAX_TEXT = 400
MAX_DIRECTIVES = 8
MAX_NAME = 40


@dataclass(frozen=True)
class Disposition:
    empathy: int = 3
    objectivity: int = 3
    skepticism: int = 3
    assertiveness: int = 3
    patience: int = 3

    def __post_init__(self) -> None:
        for trait, level in asdict(self).items():
            if type(level) is not int or not 1 <= level <= 5:
                raise InvalidInputError(
                    f"{trait.capitalize()} must be a whole number from 1 to 5, not {level!r}."
                )


@dataclass(frozen=True)
class Persona:
    id: str
    name: str
    tone: str
    icon: str = "💬"
    description: str = ""
    mission: str = ""
    directives: tuple[str, ...] = ()
    disposition: Disposition = field(default_factory=Disposition)
    example: tuple[str, ...] = ()  # never sent, since a small model copies it into unrelated replies
    temperature: float = 0.4
    role: str = "chat"
    built_in: bool = False

    @property
    def instructions(self) -> str:
        """What the model is told."""
        traits = _trait_wording()
        leanings = [
            traits[trait].high if level > 3 else traits[trait].low
            for trait, level in asdict(self.disposition).items()
            if level != 3
        ]
        mission = f"Your mission: {self.mission}" if self.mission else ""
        parts = ("Your name is KAIRO.", self.tone, mission, *self.directives, *leanings)
        return " ".join(filter(None, parts))


class Personas:
    """The personas that one user can choose from."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank

    def all(self) -> list[Persona]:
        return [*_built_in(), *(_persona(key, spec) for key, spec in self._own().items())]

    def voices(self) -> list[Voice]:
        """A desk, such as Support, is chosen for its job and not for its manner."""
        return [Voice(p.id, p.name, p.id == DEFAULT_PERSONA) for p in self.all() if p.role == "chat"]

    def get(self, name: str) -> Persona:
        personas = self.all()
        for persona in personas:
            if persona.id == _key(name):
                return persona
        raise NotFoundError(
            f"There is no persona {name!r}. Choose from: {', '.join(p.id for p in personas)}."
        )

    @property
    def current(self) -> Persona:
        """The one last used."""
        known = {persona.id: persona for persona in self.all()}
        return known.get(self._bank.preference("persona")) or known[DEFAULT_PERSONA]

    def choose(self, name: str) -> Persona:
        persona = self.get(name)
        if self._bank.preference("persona") != persona.id:
            self._bank.set_preference("persona", persona.id)
        return persona

    def save(
        self,
        name: str,
        tone: str,
        *,
        mission: str = "",
        directives: Sequence[str] = (),
        disposition: Disposition | None = None,
        role: str = "chat",
    ) -> Persona:
        """Create one of the user's own personas, or replace the one of this name."""
        name = " ".join(checked_text(name, MAX_NAME, "persona's name").split())
        if any(persona.id == _key(name) for persona in _built_in()):
            raise InvalidInputError(f"{name} is a built-in persona. Choose another name.")
        spec = {
            "name": name,
            "tone": mask_secrets(tone.strip()),
            "mission": mask_secrets(mission.strip()),
            "directives": [mask_secrets(line.strip()) for line in directives if line.strip()],
            "disposition": asdict(disposition or Disposition()),
            "role": role,
        }
        persona = _persona(_key(name), spec)
        with self._bank.db.transaction():
            self._bank.set_preference("personas", self._own() | {persona.id: spec})
        return persona

    def revise(self, persona_id: str, name: str, tone: str, **details: Any) -> Persona:
        """`save` in place of one's own persona, or of none if the id is empty. Another's name is refused."""
        with self._bank.db.transaction():
            if taken := next((p for p in self.all() if p.id == _key(name) != persona_id), None):
                raise InvalidInputError(
                    f"There is already a persona called {taken.name}. Choose another name."
                )
            saved = self.save(name, tone, **details)
            if persona_id and saved.id != persona_id:
                if self.current.id == persona_id:
                    self.choose(saved.id)
                self.delete(persona_id)
        return saved

    def delete(self, name: str) -> None:
        persona = self.get(name)
        if persona.built_in:
            raise InvalidInputError(f"{persona.name} is a built-in persona and cannot be deleted.")
        with self._bank.db.transaction():
            others = {key: spec for key, spec in self._own().items() if key != persona.id}
            self._bank.set_preference("personas", others)

    def _own(self) -> dict[str, Any]:
        return dict(self._bank.preference("personas", {}))


def _key(name: str) -> str:
    return "-".join(str(name).casefold().split())


def _persona(key: str, spec: Mapping[str, Any]) -> Persona:
    persona = validated(Persona, {**spec, "id": key})
    checked_text(persona.tone, MAX_TEXT, "tone")
    if persona.mission:
        checked_text(persona.mission, MAX_TEXT, "mission")
    for directive in persona.directives:
        checked_text(directive, MAX_TEXT // 2, "directive")
    if len(persona.directives) > MAX_DIRECTIVES:
        raise InvalidInputError(f"A persona can have at most {MAX_DIRECTIVES} directives.")
    if persona.role not in ROLES:
        raise InvalidInputError(f"A persona's role is one of {', '.join(ROLES)}, not {persona.role!r}.")
    if len(persona.example) not in (0, 2) or not 0 <= persona.temperature <= 1.5:
        raise InvalidInputError(
            "A persona needs a temperature from 0 to 1.5, and an example of two lines or none."
        )
    return persona


@functools.cache
def _built_in() -> tuple[Persona, ...]:
    path, personas = DATA_DIR / "personas.toml", []
    for key, spec in read_toml(path, dict[str, dict[str, Any]]).items():
        with naming(f"{path}, [{key}]"):
            personas.append(_persona(key, spec | {"built_in": True}))
    return tuple(personas)


@dataclass(frozen=True)
class _Leanings:
    low: str
    high: str


@functools.cache
def _trait_wording() -> dict[str, _Leanings]:
    return read_toml(DATA_DIR / "dispositions.toml", dict[str, _Leanings])
