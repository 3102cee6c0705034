"""Keep a detail with the claim that it belongs to: "got 4k so far" says nothing alone."""

from collections.abc import Iterable
from dataclasses import replace

from kairo.language.labels import Act, Trait
from kairo.language.people import FIRST_PERSON
from kairo.language.spans import Span
from kairo.language.words import words

MAX_GAP = 30  # characters between a claim and its detail


def with_details(claims: Iterable[Span], text: str, sure: float) -> list[Span]:
    """Each claim with a chance of at least `sure` grows over the details that follow it in its sentence."""
    found: list[Span] = []
    for claim in claims:
        if found and found[-1].chance >= sure and _continues(found[-1], claim, text):
            found[-1] = replace(found[-1], end=claim.end)
        else:
            found.append(claim)
    return found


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
