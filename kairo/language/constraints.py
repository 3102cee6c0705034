"""The allergies, diets, budgets and dislikes that a text states. It runs the reader: no transactions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kairo.language.findings import LIKELY, errand_findings
from kairo.language.labels import CLAIMS, Act, Trait
from kairo.language.labels.constraints import Cue, Mark
from kairo.language.reader import read
from kairo.language.rules.books import english, language_of
from kairo.language.spans import Span, find_spans

MAX_TEXT = 600  # characters; the adapter knows short messages in English only
# The least chance for one that the reader's own pass has overlooked, and for one that completes a claim.
SURE, COMPLETES = 0.9, 0.75
_ATTRIBUTES = {
    Mark.ALLERGEN: "allergy",
    Mark.DIET: "diet",
    Mark.SOBER: "food_rule",
    Mark.AVOIDED: "likes",
    Mark.UNITS: "units",
    Mark.BUDGET: None,
}
_MISTAKEN_FOR_UNITS = ("reply_language", "reply_format")


@dataclass(frozen=True)
class Stated:
    mark: Mark
    values: tuple[str, ...]
    start: int  # of its clause
    end: int
    chance: float


def constraints_in(text: str) -> list[Stated]:
    if len(text) > MAX_TEXT or language_of(text) is not english():
        return []
    found = errand_findings(text)
    stated = [
        Stated(
            mark,
            ("alcohol",) if mark is Mark.SOBER else tuple(run.text for run in runs),
            min(clause.start, runs[0].start),
            max(clause.end, runs[-1].end),
            min(clause.chance, max(run.chance for run in runs)),
        )
        for clause in found.runs(Mark.CONSTRAINT)
        for mark in _ATTRIBUTES
        if (runs := found.runs(mark, clause))
    ]
    # One thing is not both an allergen and a dislike.
    return [
        each
        for each in stated
        if not any(other.chance > each.chance and set(other.values) >= set(each.values) for other in stated)
    ]


def asks_for_food(request: str, least: float = LIKELY) -> bool:
    return len(request) <= MAX_TEXT and errand_findings(request).chance(Cue.FOOD) >= least


def with_constraints(spans: Sequence[Span], text: str, keep: float) -> list[Span]:
    """A second look, since an allergy that is missed costs more than any other fact.

    A claim without an attribute gets one. What lies in no span that is kept becomes a claim.
    """
    found = list(spans)
    for stated in constraints_in(text):
        over = [span for span in found if span.start < stated.end and stated.start < span.end]
        claims = [span for span in over if span.act in CLAIMS and span.chance >= keep]
        if claim := _holding(stated, claims, text):
            found[found.index(claim)] = _completed(claim, stated)
        elif stated.chance >= SURE and all(_yields(span, stated, keep) for span in over):
            found = [*(span for span in found if span not in over), _as_claim(stated, over, text)]
    return sorted(found, key=lambda span: span.start)


def _yields(span: Span, stated: Stated, keep: float) -> bool:
    """A claim that stops short of the value grows. Both passes know what a joke is like, so the surer counts."""
    if span.act in CLAIMS and not span.attribute:
        return True
    return span.chance < (stated.chance if span.act is Act.JOKE else keep)


def _holding(stated: Stated, claims: Iterable[Span], text: str) -> Span | None:
    """The claim that names its value. Sobriety has none to name."""
    value = "" if stated.mark is Mark.SOBER else stated.values[0]
    return next((claim for claim in claims if value in text[claim.start : claim.end]), None)


def _completed(claim: Span, stated: Stated) -> Span:
    least = SURE if stated.mark is Mark.ALLERGEN else COMPLETES  # An allergy goes into every prompt.
    mistaken = stated.mark is Mark.UNITS and claim.attribute in _MISTAKEN_FOR_UNITS
    if (claim.attribute and not mistaken) or stated.chance < least or not _ATTRIBUTES[stated.mark]:
        return claim
    traits = claim.traits - {Trait.NOT} | ({Trait.NOT} if stated.mark is Mark.AVOIDED else set())
    return replace(claim, attribute=_ATTRIBUTES[stated.mark], values=stated.values, traits=traits)


def _as_claim(stated: Stated, over: Iterable[Span], text: str) -> Span:
    parts: list[Stated | Span] = [stated, *(span for span in over if span.act in CLAIMS)]
    start, end = min(part.start for part in parts), max(part.end for part in parts)
    who = next((span.who for span in find_spans(text[start:end], read(text[start:end])) if span.who), "")
    act = Act.RULE if stated.mark is Mark.UNITS else Act.FACT
    return _completed(Span(start, end, act, stated.chance, who=who), stated)
