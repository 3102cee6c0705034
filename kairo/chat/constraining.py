"""Reminds the model of the allergies, diets, budgets and dislikes that a request bears on, and checks its reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from kairo.chat.briefing import Briefing, Turn
from kairo.chat.markdown import paragraphs
from kairo.chat.suiting import Suited
from kairo.errors import ModelUnavailableError
from kairo.language.constraints import asks_for_food, may_ask_for_food
from kairo.language.display import quoted
from kairo.language.findings import question_findings
from kairo.language.labels import Flag
from kairo.language.labels.questions import Cue
from kairo.language.people import USER
from kairo.language.quantities import figure, prices
from kairo.language.questions import cues_in, ends_of
from kairo.language.words import stems
from kairo.memory.bearing import bearing_on, concerning, touches_on_allergens
from kairo.memory.constraints import Constraint, to_use
from kairo.memory.records import Recalled, Role
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.memories import MemoryStore

LEFT_OUT, CHECK = "I left out", "Check the ingredients"
_CUT, _SHOWN_WHOLE = LEFT_OUT + " {}, because", "⚠️ This mentions {}, and"
_ALLERGY = "⚠️ **Allergy:** this mentions {}, and"
MAYBE = 0.1  # chance enough that advice is asked for, where a dislike already bears on the request
MAX_TOLD = 4  # to the model; the reply is held to them all
_NAMED = 4  # foods in a warning
_OF_A_REQUEST = {Cue.ADVICE, Cue.GENERAL, Cue.NAMED, Cue.FOLLOW_UP, Cue.NEEDS_ROOM}
_OF_FOOD = ("allergy", "diet", "food_rule", "dislike")


@dataclass(frozen=True)
class ConstraintAdviser:
    memories: MemoryStore
    analyses: Analyses

    def __call__(self, turn: Turn) -> Briefing | None:
        request, cues = ends_of(turn.message.text), cues_in(turn.message.text)
        looks_up = Cue.QUIZ in cues and Cue.ADVICE not in cues  # "What are we doing for Easter?"
        for_food = not looks_up and asks_for_food(request)
        is_a_request = for_food or bool(cues & _OF_A_REQUEST)
        # A fragment, such as "need gift ideas", may have no cue at all.
        if not is_a_request and (cues or Flag.ASK not in self.analyses.of(turn.message).flags):
            return None
        before = next((ends_of(said.text) for said in reversed(turn.history) if said.role is Role.USER), "")
        held = concerning(f"{before} {request}", self.memories)
        if not held:
            return None
        asked = f"{before} {request}" if Cue.FOLLOW_UP in cues else request
        maybe_food = may_ask_for_food(asked) or asks_for_food(before)
        is_advice = question_findings(request).chance(Cue.ADVICE) >= MAYBE
        if Cue.GENERAL in cues and not (is_advice or maybe_food or Cue.NEEDS_ROOM in cues):
            held = [each for each in held if each.kind != "dislike"]  # Tastes do not change an explanation.
        index, known = self.memories.index, [each for each in held if each.kind == "allergy"]
        try:
            bearing = bearing_on(asked, held, index, for_food=for_food, maybe_food=maybe_food)
            risky = touches_on_allergens(asked, index.embedder)
        except ModelUnavailableError:  # The embedder is down, and recall has said so.
            bearing, risky = [], for_food
        if not bearing and not known:
            return None
        told = bearing[:MAX_TOLD]
        notes = tuple(replace(Recalled.of(each.memory, "constraint"), text=each.text) for each in told)
        risky = risky or Cue.ADVICE in cues or any(each.kind == "allergy" for each in bearing)
        checked = known if risky else []
        # Only a suggestion is cut. An explanation keeps its words, and so does advice on what to beware of.
        is_food = not looks_up and asks_for_food(asked)
        screened = [
            each
            for each in bearing
            if each.values and (each.kind in _OF_FOOD if is_food else is_advice and each.is_shunned)
        ]
        chosen = [each for each in screened if each.kind != "allergy"]  # An allergy has its own warning.
        screen = Suited(lambda said: any(_unasked(each, said, asked) for each in screened))
        return Briefing(
            reminder=_reminder(told),
            notes=notes,
            screen=screen if screened else None,
            afterword=lambda reply: paragraphs(
                _each(checked, _ALLERGY, lambda each: each.named_in(reply))
                or _of_a_guest(screened if is_food else (), reply, screen),
                _each(screened, _CUT, lambda each: _unasked(each, "\n".join(screen.left_out), asked))
                or _each(chosen, _SHOWN_WHOLE, lambda each: _unasked(each, reply, asked)),
                _over_budget(bearing, reply),
            ),
        )


def _reminder(bearing: Sequence[Constraint]) -> str:
    """A memory is quoted only where no rule can be made of it, since a small model takes up its other subjects."""
    said = " ".join(" ".join(each.text.split()) for each in bearing if not each.rule)
    parts = [f"Remember: {said} Your answer must suit that."] if said else []
    if rules := " and ".join(dict.fromkeys(each.rule for each in bearing if each.rule)):
        foods = " or ".join(to_use(bearing))
        parts.append(f"Make it {rules}{f', with {foods}' if foods else ''}.")
        parts += ["Name only what to use."] * any(each.kind not in ("budget", "units") for each in bearing)
    return " ".join(parts)


def _each(constraints: Sequence[Constraint], opening: str, named: Callable[[Constraint], list[str]]) -> str:
    """A line under the reply for each constraint of which something is named."""
    return "\n\n".join(
        f"{opening.format(', '.join(things[:_NAMED]))} you told me: {quoted(each.text)}"
        for each in constraints
        if (things := named(each))
    )


def _of_a_guest(screened: Sequence[Constraint], reply: str, screen: Suited) -> str:
    """A check of words cannot vouch for a dish, and another's allergy is the one that a cook forgets."""
    theirs = [e for e in screened if e.kind == "allergy" and (e.memory.slot.subject or USER) != USER]
    unsaid = [e for e in theirs if not stems(e.value) & stems(" ".join((reply, *screen.left_out)))]
    return "\n\n".join(f"{CHECK} for an allergy that you told me of: {quoted(e.text)}" for e in unsaid)


def _over_budget(bearing: Sequence[Constraint], reply: str) -> str:
    """Leaving a price out would only hide it."""
    budget = next((each for each in bearing if each.limit), None)
    if budget is None or (limit := budget.limit) is None:
        return ""
    over = [each for each in prices(reply) if limit.units in ((), each.units) and each.value > limit.value]
    price = over and figure(over[0].value, *over[0].units)
    return f"⚠️ **Budget:** this mentions {price}, and you told me: {quoted(budget.text)}" if over else ""


def _unasked(constraint: Constraint, text: str, request: str) -> list[str]:
    """What is ruled out, but for the very thing that was asked for. A warning of the model's own must stand."""
    if "allerg" in text.lower():
        return []
    asked_for = constraint.named_in(request)
    return [each for each in constraint.named_in(text) if each not in asked_for]
