"""Keep a detail with the claim that it belongs to: "got 4k so far" says nothing alone."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from kairo.language.dates import find_period
from kairo.language.labels import Act, Trait
from kairo.language.people import FIRST_PERSON
from kairo.language.reader import read
from kairo.language.spans import Span, find_spans
from kairo.language.words import words

MAX_GAP = 30  # characters between a claim and its detail
PLAINLY = 0.9
_ANY_DAY = datetime(2000, 6, 1, tzinfo=UTC)


def with_details(claims: Iterable[Span], text: str, sure: float) -> list[Span]:
    """Each claim with a chance of at least `sure` grows over the details that follow it in its sentence."""
    found: list[Span] = []
    for claim in claims:
        if found and found[-1].chance >= sure and _continues(found[-1], claim, text):
            found[-1] = replace(found[-1], end=claim.end)
        else:
            found.append(claim)
    return [_timed(claim, text) for claim in found]


def _timed(claim: Span, text: str) -> Span:
    """In "sold the flat, out by may 3" the only date is the detail's, so that says which May is meant."""
    event, _, detail = text[claim.start : claim.end].rpartition(", ")
    if (
        claim.act is not Act.EVENT
        or not event
        or find_period(event, _ANY_DAY)
        or not find_period(detail, _ANY_DAY)
    ):
        return claim
    is_ahead = any(
        span.act is Act.PLAN and span.chance >= PLAINLY for span in find_spans(detail, read(detail))
    )
    return replace(claim, act=Act.PLAN) if is_ahead else claim


def _continues(claim: Span, detail: Span, text: str) -> bool:
    gap = text[claim.end : detail.start]
    if len(gap) > MAX_GAP or not set(gap).isdisjoint(".!?\n"):
        return False
    stands = (
        detail.attribute or detail.who or FIRST_PERSON.intersection(words(text[detail.start : detail.end]))
    )
    # The user's own attribute must stay replaceable by itself, and a date ahead needs a plan of its own.
    takes = (claim.who or not claim.attribute) and Act.RULE is not claim.act
    fits = detail.act in (claim.act, Act.FACT) and Trait.FIX not in detail.traits
    return bool(takes and fits and not stands)
