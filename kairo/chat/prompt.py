"""What goes into a prompt, chosen so that it changes as seldom as a right answer allows.

Ollama caches one prompt prefix. Any change to the system message makes it read the whole history again,
which on a CPU is nearly all of the wait. So a conversation keeps a plan: the ids from which its system
message is built, the message at which its history starts, and the budget that sized them.
"""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from kairo.chat import system_message
from kairo.chat.budget import BASE_WINDOW, PER_MESSAGE, Budget, fit, tokens
from kairo.chat.personas import Persona
from kairo.memory.recall.profile import profile
from kairo.memory.recall.recaller import Recollection
from kairo.memory.recall.results import Results
from kairo.memory.records import Recalled, Role, Source, StoredMessage
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.summary import summarise
from kairo.models.pace import Capacity
from kairo.settings import Settings

# About one exchange, which takes three seconds to read on two cores.
RECENT_TOKENS = 150


@dataclass(frozen=True)
class Plan:
    profile: tuple[Recalled, ...] = ()
    notes: tuple[Recalled, ...] = ()
    start: int = 0  # how many messages have left the history
    budget: Budget = field(default_factory=Budget)

    def without(self, records: Container[str]) -> "Plan":
        return replace(
            self, profile=_other_than(self.profile, records), notes=_other_than(self.notes, records)
        )


@dataclass(frozen=True)
class Prompt:
    system: str
    history: tuple[tuple[str, str], ...]
    message: str = ""
    window: int = BASE_WINDOW  # for it and its reply
    abridged: bool = False  # it has less history than the next prompt will


class Planner:
    def __init__(
        self, memories: MemoryStore, results: Results, settings: Settings, capacity: Callable[[], Capacity]
    ) -> None:
        self._capacity = capacity
        self._memories = memories
        self._results = results
        self._settings = settings
        self._db = memories.bank.db

    def budget(self) -> Budget:
        """For a prompt that is built afresh now."""
        capacity, settings = self._capacity(), self._settings
        if settings.window_is_automatic:
            return Budget.of(capacity.window or BASE_WINDOW, capacity.speed, least=2 * settings.reply_tokens)
        return Budget.of(settings.context_tokens, capacity.speed, least=settings.context_tokens)

    def current(
        self, conversation: str | None, history: Sequence[StoredMessage], *, rebuilt: bool = False
    ) -> Plan:
        """The conversation's plan, less what has stopped being true, and with its history within budget.

        It keeps its budget until its prompt has to be read again anyway, which `rebuilt` says.
        """
        row = self._db.value("SELECT prompt FROM conversations WHERE id = ?", conversation)
        saved = json.loads(row or "{}")
        start = min(saved.get("start", 0), len(history))
        length = sum(tokens(message.text) + PER_MESSAGE for message in history[start:])
        budget = Budget(saved.get("window", 0), saved.get("scale", 1))
        if rebuilt or length > budget.history_tokens or not self._may_keep(budget):
            budget = self.budget()
        if length > budget.history_tokens:
            start = _start_within(_turns(history), budget.history_tokens // 2)
        # What the user said in the visible history is in the prompt already.
        visible = {message.id for message in history[start:]}
        held = {entry[1] for entry in saved.get("profile", [])}
        wanted = [m for m in profile(self._memories) if m.id in held or visible.isdisjoint(m.sources[-1:])]
        found = self._results.of_records([(Source.MEMORY, m.id, 0) for m in wanted[: 40 * budget.scale]])
        labelled = (replace(each.recalled, found_by=("profile",)) for each in found)
        chosen = _within(labelled, budget.profile_tokens)
        notes = _other_than(self._reload(saved.get("notes", [])), {note.id for note in chosen})
        return Plan(tuple(sorted(chosen, key=lambda note: (note.at, note.id))), notes, start, budget)

    def with_needed(self, plan: Plan, recollection: Recollection) -> Plan:
        """The same plan if it holds what this turn needs; otherwise the new notes, then as many old ones as fit."""
        in_profile = {note.id for note in plan.profile}
        budget = plan.budget
        limit = len(recollection.found) if recollection.about_me else budget.notes
        needed = _within(_other_than(recollection.found[:limit], in_profile), budget.notes_tokens)
        held = {(note.id, note.part) for note in plan.notes}
        if all((note.id, note.part) in held for note in needed):
            return plan
        older = _other_than(plan.notes, {note.id for note in needed})
        notes = _within([*needed, *older], budget.notes_tokens)[: max(limit, budget.notes)]
        return replace(plan, notes=tuple(notes))

    def save(self, conversation: str, plan: Plan) -> None:
        def entries(notes: Sequence[Recalled]) -> list[object]:
            return [[note.source, note.id, note.part, note.outdated, note.found_by] for note in notes]

        saved = {"profile": entries(plan.profile), "notes": entries(plan.notes), "start": plan.start}
        text = json.dumps(saved | asdict(plan.budget))
        self._db.run("UPDATE conversations SET prompt = ? WHERE id = ?", text, conversation)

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
        return Prompt(system, tuple(_turns(history[plan.start :])), message, plan.budget.window)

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
        text = fit(system_message.inert(text), prompt.window // 4)
        room -= tokens(text) + PER_MESSAGE
        if room < 0:
            break
        kept.insert(0, (str(role), text))
    while kept and kept[0][0] != Role.USER:  # Some templates need history to start with the user.
        kept.pop(0)
    return replace(prompt, system=system, history=tuple(kept), message=message)


def with_recent_history(prompt: Prompt) -> Prompt:
    """For a question that a new note answers. The note makes the model read the history again, and the answer
    needs little of it. The rest is read in the background, before the next message.
    """
    start = _start_within(prompt.history, RECENT_TOKENS)
    return replace(prompt, history=prompt.history[start:], abridged=start > 0)


def _other_than(notes: Iterable[Recalled], records: Container[str]) -> tuple[Recalled, ...]:
    return tuple(note for note in notes if note.id not in records)


def _within(notes: Iterable[Recalled], budget: int) -> list[Recalled]:
    kept = []
    for note in notes:
        if (cost := tokens(system_message.note_line(note))) <= budget:
            kept.append(note)
            budget -= cost
    return kept


def _turns(messages: Sequence[StoredMessage]) -> list[tuple[str, str]]:
    return [(message.role, message.text) for message in messages]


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
