"""Which action a mediator recommends: the situation, then its disposition, mission and directives."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from kairo.chat.personas import Persona
from kairo.language.findings import findings
from kairo.language.labels.household import Mark
from kairo.language.negation import is_negative
from kairo.language.phrases import mentioned
from kairo.language.prose import blanked
from kairo.mediator.knowledge import Action, knowledge
from kairo.mediator.records import Agreement, Outcome, Recommendation, Verdict

# A value in the mission outweighs a trait one point off neutral; an action named in a directive outweighs any trait.
VALUE_BONUS = 1.5
NAME_BONUS = 6.0
# A trait is given as a reason from this much added score.
REASON_FROM = 0.5
# Without a word of denial, as in "Prefer talking to rules", the reader must be this sure that a step is ruled out.
SURE = 0.95


@dataclass(frozen=True)
class Situation:
    family: str
    needs: Mapping[str, str]  # what is true of it, each with the reason to give
    blanks: Mapping[str, str]  # what fills a step
    agreed: Sequence[Outcome]


def recommend(situation: Situation, persona: Persona) -> tuple[list[Recommendation], list[str]]:
    """The actions that suit, the best first, and why others are not proposed."""
    scored, set_aside = [], []
    for action in knowledge().actions:
        if action.families and situation.family not in action.families:
            continue
        if action.needs and action.needs not in situation.needs:
            continue
        if objection := _objection(action, situation.agreed, persona):
            set_aside.append(f"{action.title}: {objection}")
            continue
        score, reasons = _score(action, persona)
        if action.needs:
            reasons.insert(0, situation.needs[action.needs])
        elif action.families:
            reasons.insert(0, f"It suits disputes about {situation.blanks['topic']}.")
        step = action.step.format(**situation.blanks)
        scored.append((score, Recommendation(action.id, action.title, step, tuple(reasons))))
    return [recommendation for _, recommendation in sorted(scored, key=lambda pair: -pair[0])], set_aside


def barred(agreed: Sequence[Outcome], persona: Persona) -> list[Action]:
    """The actions that have failed, or that a directive rules out."""
    failed = [outcome for outcome in agreed if outcome.verdict == Verdict.FAILED]
    return [action for action in knowledge().actions if _objection(action, failed, persona)]


def _objection(action: Action, agreed: Sequence[Outcome], persona: Persona) -> str | None:
    tried = [outcome.verdict for outcome in agreed if _follows(outcome.agreement, action)]
    if tried:
        return "it was tried and failed." if Verdict.FAILED in tried else "it is agreed already."
    for rule in (persona.mission, *persona.directives):
        if action.named_in(_stances(rule)[1]):
            return f"ruled out by “{rule}”"
    return None


def _follows(agreement: Agreement, action: Action) -> bool:
    return action.named_in(agreement.text) if agreement.action is None else agreement.action == action.id


def _score(action: Action, persona: Persona) -> tuple[float, list[str]]:
    score, reasons = action.fit, []
    for trait, level in asdict(persona.disposition).items():
        lean = action.traits.get(trait, 0) * (level - 3)
        score += lean
        if lean >= REASON_FROM:
            reasons.append(f"{'High' if level > 3 else 'Low'} {trait} ({level} of 5) favours it.")
    for source, rule in [("mission", persona.mission), *(("directive", d) for d in persona.directives)]:
        wanted = _stances(rule)[0]
        values = min(2, len(mentioned(wanted, action.values)))
        if bonus := NAME_BONUS * action.named_in(wanted) + VALUE_BONUS * values:
            score += bonus
            reasons.append(f"It follows the {source} “{rule}”")
    return score, reasons


def _stances(rule: str) -> tuple[str, str]:
    """What a mission or directive asks for, and what it rules out."""
    runs = [run for run in findings(rule).runs(Mark.EXCLUDED) if run.chance >= SURE or is_negative(rule)]
    return blanked(rule, ((run.start, run.end) for run in runs), ""), ". ".join(run.text for run in runs)
