"""The allergies, diets, budgets and dislikes that a text states. It runs the reader: no transactions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kairo.language.findings import Marked, errand_findings
from kairo.language.labels import CLAIMS, Act, Trait
from kairo.language.labels.constraints import Cue, Mark
from kairo.language.people import mentions, pronoun_in
from kairo.language.reader import read
from kairo.language.rules.books import english, language_of
from kairo.language.sentences import sentences
from kairo.language.spans import Span, find_spans
from kairo.language.words import content_words, words

MAX_TEXT = 600  # characters; the adapter knows short messages in English only
# The least chance for one that overrules the first pass, adds a claim, or only fills a gap in a claim.
SURE, ADDS, FILLS = 0.9, 0.8, 0.65
# Below this chance, nobody but the user is named as having it.
NOBODY = 0.05
# Below this one, nothing to eat or drink is asked for.
NO_FOOD = 0.1
ATTRIBUTE_OF = {
    Mark.ALLERGEN: "allergy",
    Mark.DIET: "diet",
    Mark.SOBER: "food_rule",
    Mark.AVOIDED: "likes",
    Mark.UNITS: "units",
    Mark.BUDGET: None,
}


@dataclass(frozen=True)
class Stated:
    mark: Mark
    values: tuple[str, ...]
    start: int  # of its clause
    end: int
    chance: float
    own: bool  # surely the user's
    whose: Marked | None  # the words for another who is likely to have it


def constraints_in(text: str) -> list[Stated]:
    if len(text) > MAX_TEXT or language_of(text) is not english():
        return []
    found = errand_findings(text)
    stated = [
        Stated(
            mark,
            tuple(run.text for run in runs),
            min(clause.start, runs[0].start),
            _whole_end(text, max(clause.end, runs[-1].end)),
            min(clause.chance, max(run.chance for run in runs)),
            found.chance(Mark.WHOSE) < NOBODY,
            max(found.runs(Mark.WHOSE, clause), key=lambda run: min(run.chance, SURE), default=None),
        )
        for clause in found.runs(Mark.CONSTRAINT)
        for mark in ATTRIBUTE_OF
        if (runs := found.runs(mark, clause))
    ]
    return [
        replace(each, values=("alcohol",)) if each.mark is Mark.SOBER else each
        for each in stated
        if not any(_overrules(other, each) for other in stated)
    ]


def _whole_end(text: str, end: int) -> int:
    """A clause does not end in an article or "of". It then runs on to the next punctuation."""
    if {*english().words("article"), "of"}.isdisjoint(words(text[:end])[-1:]):
        return end
    return end + len(re.split(r"[,.;:!?(\n]", text[end:])[0].rstrip())


def _overrules(one: Stated, other: Stated) -> bool:
    """One thing is not both an allergen and a dislike, and to be off something else is not to be sober."""
    same = other.mark is Mark.SOBER and other.chance < SURE and one.start == other.start
    return one.chance > other.chance and (same or set(one.values) >= set(other.values))


def asks_for_food(request: str) -> bool:
    return len(request) <= MAX_TEXT and Cue.FOOD in errand_findings(request)


def may_ask_for_food(request: str) -> bool:
    """False only where the reader can tell, and is sure."""
    if len(request) > MAX_TEXT or language_of(request) is not english():
        return True
    return errand_findings(request).chance(Cue.FOOD) >= NO_FOOD


def with_constraints(spans: Sequence[Span], text: str, keep: float) -> list[Span]:
    """A second look, since an allergy that is missed costs more than any other fact.

    A claim without an attribute gets one. What lies in no span that is kept becomes a claim.
    """
    found = list(spans)
    for stated in constraints_in(text):
        # A dislike is the easiest to imagine, and the cheapest to miss.
        if stated.chance < (ADDS if stated.mark is Mark.AVOIDED else FILLS):
            continue
        over = [span for span in found if span.start < stated.end and stated.start < span.end]
        claims = [span for span in over if span.act in CLAIMS and span.chance >= keep]
        if claim := _holding(stated, claims, text):
            found.remove(claim)
            claim = _completed(_widened(claim, stated, over), stated)
        elif stated.chance >= ADDS and all(_yields(span, stated, keep) for span in over):
            found, claim = [span for span in found if span not in over], _as_claim(stated, over, text)
        else:
            continue
        if stated.mark is Mark.BUDGET and _follows_a_clause(claim, text):  # It may name the thing.
            claim = replace(claim, traits=claim.traits | {Trait.PART})
        found.append(replace(claim, chance=max(claim.chance, stated.chance)))
        found.sort(key=lambda span: span.start)
    return found


def _follows_a_clause(claim: Span, text: str) -> bool:
    """In its own sentence."""
    before = sentences(text[: claim.end])[-1].removesuffix(text[claim.start : claim.end])
    return len(content_words(before)) > 1


def _yields(span: Span, stated: Stated, keep: float) -> bool:
    """A claim that stops short of the value grows. Both passes know what a joke is like, so the surer counts."""
    if span.act in CLAIMS and not span.attribute:
        return True
    return span.chance < (stated.chance if span.act is Act.JOKE else keep)


def _holding(stated: Stated, claims: Iterable[Span], text: str) -> Span | None:
    """The claim that names its value. Sobriety has none to name."""
    value = "" if stated.mark is Mark.SOBER else stated.values[0]
    return next((claim for claim in claims if value in text[claim.start : claim.end]), None)


def _widened(claim: Span, stated: Stated, over: Sequence[Span]) -> Span:
    """A verdict or a limit may stand in another clause than its thing, and neither is a memory alone."""
    if claim.attribute:
        return claim
    if len(over) == 1:
        return replace(claim, start=min(claim.start, stated.start), end=max(claim.end, stated.end))
    leans = claim.act is Act.EVENT and stated.mark is not Mark.BUDGET
    return replace(claim, traits=claim.traits | {Trait.PART}) if leans else claim


def _completed(claim: Span, stated: Stated) -> Span:
    if claim.attribute in (None, ATTRIBUTE_OF[stated.mark]) and _is_anothers(claim, stated):
        claim = replace(claim, who=stated.whose.text if stated.whose else "")
    if (claim.attribute and not _is_mistaken(claim, stated)) or not ATTRIBUTE_OF[stated.mark]:
        return claim
    traits = claim.traits - {Trait.NOT} | ({Trait.NOT} if stated.mark is Mark.AVOIDED else set())
    act = Act.FACT if claim.act is Act.EVENT else claim.act  # It lasts.
    return replace(claim, act=act, attribute=ATTRIBUTE_OF[stated.mark], values=stated.values, traits=traits)


def _is_mistaken(claim: Span, stated: Stated) -> bool:
    """The first pass takes "golf bores me to tears" for a liking, keto for a medicine, and units for a language."""
    if stated.mark is Mark.DIET and stated.chance >= ADDS:
        return claim.attribute in ("medication", "condition") and claim.values == stated.values
    if stated.chance < SURE:
        return False
    if stated.mark is Mark.AVOIDED:  # A verdict outside the claim may be another person's.
        return claim.attribute == "likes" and Trait.NOT not in claim.traits and stated.end <= claim.end
    return stated.mark is Mark.UNITS and claim.attribute in ("reply_language", "reply_format")


def _is_anothers(claim: Span, stated: Stated) -> bool:
    """Whether the claim is filed under someone who does not have it, such as the doctor who told of it."""
    whose = stated.whose
    if whose is None or whose.chance < SURE or not claim.who or pronoun_in(f"{claim.who} {whose.text}"):
        return stated.own
    return not mentions(whose.text, claim.who)


def _as_claim(stated: Stated, over: Iterable[Span], text: str) -> Span:
    parts: list[Stated | Span] = [stated, *(span for span in over if span.act in CLAIMS)]
    start, end = min(part.start for part in parts), max(part.end for part in parts)
    who = next((span.who for span in find_spans(text[start:end], read(text[start:end])) if span.who), "")
    act = Act.RULE if stated.mark is Mark.UNITS else Act.FACT
    return _completed(Span(start, end, act, stated.chance, who=who), stated)
