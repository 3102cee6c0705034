"""Reminds the model of the allergies, diets, budgets and dislikes that a request bears on, and checks its reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from kairo.chat.briefing import Briefing, Turn
from kairo.errors import ModelUnavailableError
from kairo.language.display import quoted
from kairo.language.labels import Flag
from kairo.language.labels.questions import Cue
from kairo.language.questions import cues_in, ends_of
from kairo.memory.constraints import Constraint, bearing_on, concerning, to_use
from kairo.memory.foods import allergens_in
from kairo.memory.records import Recalled, Role
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.memories import MemoryStore

_NAMED = 4  # foods in a warning


@dataclass(frozen=True)
class ConstraintAdviser:
    memories: MemoryStore
    analyses: Analyses

    def __call__(self, turn: Turn) -> Briefing | None:
        request, cues = ends_of(turn.message.text), cues_in(turn.message.text)
        # A fragment, such as "need lunch ideas", may have no cue at all.
        is_a_request = not cues.isdisjoint(
            {Cue.ADVICE, Cue.GENERAL, Cue.NAMED, Cue.FOLLOW_UP, Cue.NEEDS_ROOM}
        )
        if not is_a_request and (cues or Flag.ASK not in self.analyses.of(turn.message).flags):
            return None
        before = next((ends_of(said.text) for said in reversed(turn.history) if said.role is Role.USER), "")
        held = concerning(f"{before} {request}", self.memories)
        try:
            asked = f"{before} {request}" if Cue.FOLLOW_UP in cues else request
            bearing = bearing_on(asked, held, self.memories.index.embedder)
        except ModelUnavailableError:  # The embedder is down, and recall has said so.
            bearing = []
        known = [each for each in held if each.kind == "allergy"]
        if not bearing and not known:
            return None
        notes = tuple(replace(Recalled.of(each.memory, "constraint"), text=each.text) for each in bearing)
        checked = known if Cue.ADVICE in cues or any(each.kind == "allergy" for each in bearing) else []
        return Briefing(reminder=_reminder(bearing), notes=notes, afterword=partial(_warning, checked))


def _reminder(bearing: Sequence[Constraint]) -> str:
    """A memory is quoted only where no rule can be made of it, since a small model takes up its other subjects."""
    said = " ".join(" ".join(each.text.split()) for each in bearing if not each.rule)
    parts = [f"Remember: {said} Your answer must suit that."] if said else []
    if rules := " and ".join(dict.fromkeys(each.rule for each in bearing if each.rule)):
        foods = " or ".join(to_use(bearing))
        parts.append(f"Make it {rules}{f', with {foods}' if foods else ''}.")
        parts += ["Name only what to use."] * any(each.kind not in ("budget", "units") for each in bearing)
    return " ".join(parts)


def _warning(known: Sequence[Constraint], reply: str) -> str:
    return "\n\n".join(
        f"⚠️ **Allergy:** this mentions {', '.join(foods[:_NAMED])}, and you told me: {quoted(allergy.text)}"
        for allergy in known
        if (foods := allergens_in(reply, allergy.value or allergy.text))
    )
