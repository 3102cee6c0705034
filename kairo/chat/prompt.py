"""What goes into a prompt, chosen so that it changes as seldom as a right answer allows.

Ollama caches one prompt prefix. Any change to the system message makes it read the whole history again,
which on a CPU is nearly all of the wait. So a conversation keeps a plan: the ids from which its system
message is built, the message at which its history starts, and the budget that sized them. A later
turn's notes go into that turn, and move to the system message when it has to be read again anyway.
"""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from kairo.chat import system_message
from kairo.chat.budget import BASE_WINDOW, PER_MESSAGE, Budget, fit, tokens
from kairo.chat.citing import without_citation
from kairo.chat.personas import Persona
from kairo.memory.recall.profile import profile
from kairo.memory.recall.results import Results
from kairo.memory.records import Recalled, Role, Source, StoredMessage
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.summary import summarise
from kairo.models.pace import Capacity
from kairo.settings import Settings


@dataclass(frozen=True)
class Aside:
    """What was put around one of the user's messages. The history repeats it, so that it stays cached."""

    message: str  # its id
    before: str = ""
    after: str = ""
    notes: tuple[Recalled, ...] = ()

    def around(self, text: str) -> str:
        return f"{self.before}{text}{self.after}"


@dataclass(frozen=True)
class Plan:
    profile: tuple[Recalled, ...] = ()
    notes: tuple[Recalled, ...] = ()
    start: int = 0  # how many messages have left the history
    budget: Budget = field(default_factory=Budget)
    asides: tuple[Aside, ...] = ()

    @property
    def recent(self) -> tuple[Recalled, ...]:
        """Its notes but for the profile, the latest first."""
        return _once([*(note for aside in reversed(self.asides) for note in aside.notes), *self.notes])

    @property
    def given(self) -> tuple[Recalled, ...]:
        return _once([*self.profile, *self.recent])

    def without(self, records: Container[str]) -> "Plan":
        asides = tuple(aside for aside in self.asides if _other_than(aside.notes, records) == aside.notes)
        profile, notes = _other_than(self.profile, records), _other_than(self.notes, records)
        return replace(self, profile=profile, notes=notes, asides=asides)

    def lacking(self, found: Sequence[Recalled], limit: int) -> list[Recalled]:
        """Of the best that were found, those that fit the budget and that the model has not been given."""
        held = {(note.id, note.part) for note in self.given}
        others = _other_than(found[:limit], {note.id for note in self.profile})
        return [
            note for note in _within(others, self.budget.notes_tokens) if (note.id, note.part) not in held
        ]

    def rebuilt(self, found: Sequence[Recalled], limit: int) -> "Plan":
        """With all its notes in the system message: these, then as many older ones as fit."""
        recent = (note for note in self.recent if note.source is not Source.FILE)
        notes = _other_than(_once([*found[:limit], *recent]), {note.id for note in self.profile})
        kept = _within(notes, self.budget.notes_tokens)[: max(limit, self.budget.notes)]
        return replace(self, notes=tuple(kept), asides=())


@dataclass(frozen=True)
class Prompt:
    system: str
    history: tuple[tuple[str, str], ...]
    message: str = ""
    window: int = BASE_WINDOW  # for it and its reply


class Planner:
    def __init__(
        self, memories: MemoryStore, results: Results, settings: Settings, capacity: Callable[[], Capacity]
    ) -> None:
        self._memories = memories
        self._results = results
        self._settings = settings
        self._capacity = capacity
        self._bank = memories.bank

    def budget(self) -> Budget:
        """For a prompt that is built afresh now."""
        capacity, settings = self._capacity(), self._settings
        if settings.window_is_automatic:
            return Budget.of(capacity.window or BASE_WINDOW, capacity.speed, least=2 * settings.reply_tokens)
        return Budget.of(settings.context_tokens, capacity.speed, least=settings.context_tokens)

    def current(
        self, conversation: str | None, history: Sequence[StoredMessage], *, afresh: bool = False
    ) -> Plan:
        """The conversation's plan, less what has stopped being true, and with its history within budget.

        It keeps its budget until its prompt has to be read again anyway, which `afresh` says.
        """
        plan = self._held(conversation, history)
        length = sum(tokens(text) + PER_MESSAGE for _, text in _turns(history[plan.start :], plan))
        if afresh or length > plan.budget.history_tokens or not self._may_keep(plan.budget):
            plan = replace(plan, budget=self.budget())
        budget = plan.budget
        if length > budget.history_tokens:
            plan = plan.rebuilt((), 0)
            plan = replace(
                plan, start=max(plan.start, _start_within(_turns(history, plan), budget.history_tokens // 2))
            )
        # What the user said in the visible history is in the prompt already.
        visible = {message.id for message in history[plan.start :]}
        held = {note.id for note in plan.profile}
        wanted = [m for m in profile(self._memories) if m.id in held or visible.isdisjoint(m.sources[-1:])]
        found = self._results.of_records([(Source.MEMORY, m.id, 0) for m in wanted[: 40 * budget.scale]])
        chosen = _within(
            (replace(each.recalled, found_by=("profile",)) for each in found), budget.profile_tokens
        )
        notes = _other_than(plan.notes, {note.id for note in chosen})
        return replace(plan, profile=tuple(sorted(chosen, key=lambda note: (note.at, note.id))), notes=notes)

    def save(self, conversation: str, plan: Plan) -> None:
        """The bank gets ids only. The words are kept in this process, for as long as the server may hold them."""

        def entries(notes: Sequence[Recalled]) -> list[object]:
            return [[note.source, note.id, note.part, note.outdated, note.found_by] for note in notes]

        saved = {
            "profile": entries(plan.profile),
            "notes": entries(plan.rebuilt((), len(plan.notes)).notes),
            "start": plan.start,
        }
        text = json.dumps(saved | asdict(plan.budget))
        self._bank.db.run("UPDATE conversations SET prompt = ? WHERE id = ?", text, conversation)
        self._bank.cache["plan"] = conversation, text, plan

    def prompt(
        self,
        plan: Plan,
        persona: Persona,
        history: Sequence[StoredMessage],
        message: str,
        remarks: Sequence[str],
        now: datetime,
    ) -> Prompt:
        earlier = summarise(history[: plan.start], ending=False)
        system = system_message.build(persona, now, plan.profile, earlier, plan.notes, remarks)
        return Prompt(system, tuple(_turns(history[plan.start :], plan)), message, plan.budget.window)

    def _held(self, conversation: str | None, history: Sequence[StoredMessage]) -> Plan:
        text = self._bank.db.value("SELECT prompt FROM conversations WHERE id = ?", conversation)
        *whose, plan = self._bank.cache.get("plan", (None,))
        if whose != [conversation, text]:
            saved = json.loads(text or "{}")
            profile, notes = (tuple(self._reload(saved.get(part, []))) for part in ("profile", "notes"))
            budget = Budget(saved.get("window", 0), saved.get("scale", 1))
            return Plan(profile, notes, min(saved.get("start", 0), len(history)), budget)
        said = {message.id for message in history}
        asides = (
            aside for aside in plan.asides if aside.message in said and self._results.still_hold(aside.notes)
        )
        notes = tuple(now for note in plan.notes for now in self._as_now(note))
        return Plan(plan.profile, notes, min(plan.start, len(history)), plan.budget, tuple(asides))

    def _as_now(self, note: Recalled) -> Iterator[Recalled]:
        if note.source is not Source.MEMORY and self._results.still_hold([note]):
            return iter([note])
        return self._reload([[note.source, note.id, note.part, note.outdated, note.found_by]])

    def _may_keep(self, budget: Budget) -> bool:
        if self._settings.window_is_automatic:
            return 0 < budget.window <= (self._capacity().window or BASE_WINDOW)
        return budget.window == self._settings.context_tokens

    def _reload(self, entries: list[list[Any]]) -> Iterator[Recalled]:
        saved = {record: (outdated, found_by) for _, record, _, outdated, found_by in entries}
        records = [(Source(source), record, part) for source, record, part, *_ in entries]
        for result in self._results.of_records(records):
            was_outdated, found_by = saved[result.recalled.id]
            if result.recalled.outdated == was_outdated and not result.archived:
                yield replace(result.recalled, found_by=tuple(found_by))


def within(prompt: Prompt, room: int) -> Prompt:
    """The persona and the newest message always survive; history gives way, oldest first."""
    room -= 3 * PER_MESSAGE
    system = fit(prompt.system, max(room // 2, room - tokens(prompt.message)))
    room -= tokens(system)
    message = fit(system_message.inert(prompt.message), room)
    room -= tokens(message)
    kept: list[tuple[str, str]] = []
    for role, text in reversed(prompt.history):
        text = text if role == Role.USER else without_citation(text)
        text = fit(system_message.inert(text), prompt.window // 4)
        room -= tokens(text) + PER_MESSAGE
        if room < 0:
            break
        kept.insert(0, (str(role), text))
    while kept and kept[0][0] != Role.USER:  # Some templates need history to start with the user.
        kept.pop(0)
    return replace(prompt, system=system, history=tuple(kept), message=message)


def _once(notes: Iterable[Recalled]) -> tuple[Recalled, ...]:
    """The first of each record."""
    kept: dict[str, Recalled] = {}
    for note in notes:
        kept.setdefault(note.id, note)
    return tuple(kept.values())


def _other_than(notes: Iterable[Recalled], records: Container[str]) -> tuple[Recalled, ...]:
    return tuple(note for note in notes if note.id not in records)


def _within(notes: Iterable[Recalled], budget: int) -> list[Recalled]:
    kept = []
    for note in notes:
        if (cost := tokens(system_message.note_line(note))) <= budget:
            kept.append(note)
            budget -= cost
    return kept


def _turns(messages: Sequence[StoredMessage], plan: Plan) -> list[tuple[str, str]]:
    asides = {aside.message: aside for aside in plan.asides}
    return [(said.role, asides.get(said.id, Aside(said.id)).around(said.text)) for said in messages]


def _start_within(turns: Sequence[tuple[str, str]], budget: int) -> int:
    """The earliest user message from which the history fits. The last exchange always stays."""
    start = len(turns)
    for position, (role, text) in reversed(list(enumerate(turns))):
        budget -= tokens(text) + PER_MESSAGE
        if role == Role.USER:
            if budget < 0 and start < len(turns):
                break
            start = position
    return start
