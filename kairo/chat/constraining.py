"""Reminds the model of the allergies, diets, budgets and dislikes that a request bears on, and checks its reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from kairo.chat.briefing import Briefing, Turn
from kairo.errors import ModelUnavailableError
from kairo.language.display import quoted
from kairo.language.labels.questions import Cue
from kairo.language.questions import cues_in, ends_of
from kairo.memory.constraints import Constraint, allergies, bearing_on
from kairo.memory.foods import allergens_in
from kairo.memory.records import Recalled, Role, Source
from kairo.memory.store.memories import MemoryStore

_NAMED = 4  # foods in a warning


@dataclass(frozen=True)
class ConstraintAdviser:
    memories: MemoryStore

    def __call__(self, turn: Turn) -> Briefing | None:
        request, cues = ends_of(turn.message.text), cues_in(turn.message.text)
        if cues.isdisjoint({Cue.ADVICE, Cue.GENERAL, Cue.NAMED, Cue.FOLLOW_UP, Cue.NEEDS_ROOM}):
            return None
        before = next((ends_of(said.text) for said in reversed(turn.history) if said.role is Role.USER), "")
        try:
            bearing = bearing_on(
                f"{before} {request}" if Cue.FOLLOW_UP in cues else request, self.memories, before
            )
        except ModelUnavailableError:  # The embedder is down, and recall has said so.
            bearing = []
        known = allergies(f"{before} {request}", self.memories)
        if not bearing and not known:
            return None
        notes = tuple(
            Recalled(each.memory.id, Source.MEMORY, each.text, each.memory.said_at, 1.0, ("constraint",))
            for each in bearing
        )
        checked = known if Cue.ADVICE in cues or any(each.kind == "allergy" for each in bearing) else []
        return Briefing(reminder=_reminder(bearing), notes=notes, afterword=partial(_warning, checked))


def _reminder(bearing: Sequence[Constraint]) -> str:
    if not bearing:
        return ""
    said = " ".join(" ".join(each.text.split()) for each in bearing)
    rules = "; ".join(dict.fromkeys(each.rule for each in bearing if each.rule))
    return f"Remember: {said} Your answer must suit that{f': {rules}' if rules else ''}."


def _warning(known: Sequence[Constraint], reply: str) -> str:
    return "\n\n".join(
        f"⚠️ **Allergy:** this mentions {', '.join(foods[:_NAMED])}, and you told me: {quoted(allergy.text)}"
        for allergy in known
        if (foods := allergens_in(reply, allergy.memory.slot.value or allergy.text))
    )
