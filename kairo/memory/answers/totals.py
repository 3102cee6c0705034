"""Counts, sums and differences across conversations. An event counts once, however often it was told."""

import re
from collections import Counter
from dataclasses import dataclass

from kairo.language.analysis import analyse
from kairo.language.dates.moments import moment_of
from kairo.language.labels.questions import Cue
from kairo.language.quantities import CURRENCIES, Quantity, figure, quantities
from kairo.language.words import STOP_WORDS, stem, stems, words
from kairo.memory.answers.inquiry import Inquiry, has_not_happened
from kairo.memory.answers.records import Quote, Worked, distinct, listed, notes_of
from kairo.memory.records import Kind

# Sentences count down to this relevance, and to this far below the best.
RELEVANCE = -7.5
WITHIN_OF_BEST = 8.0
WITHIN_TO_COUNT = 6.0
MAX_ITEMS = 10
# The share of their own words in which two tellings of one event agree.
SAME_EVENT = 0.4

_PARTIAL = "It may not be all: I count only what you have told me."
_ASKS = re.compile(
    r"\b(?:how many|how much|number of|total|amount of)"
    r"(?: (?:more|less|fewer|different|total|number of|amount of))* (.*)",
    re.IGNORECASE,
)
_TOTAL = frozenset({"total", "altogether", "combined", "overall", "together", "sum"})
_DIFFERENCE = frozenset(words("more less fewer difference increase decrease faster cheaper"))
_NOT_A_SUM = frozenset(words("percentage percent average long often"))
# "Four novels so far" and later "nine novels" are one running count, of which the latest holds.
_RUNNING = frozenset(words("far now already yet"))
_TIMES = ("day", "week", "month", "year", "hour", "minut")
_VERSUS = re.compile(
    r"(.+?)\b(?:than|compared (?:to|with)|instead of|versus|vs)\b(.+)|between (.+) and (.+)", re.IGNORECASE
)
# What a unit of time is in the next smaller one.
_SMALLER = {"week": ("day", 7), "year": ("month", 12), "hour": ("minut", 60)}


@dataclass(frozen=True)
class Item:
    quote: Quote
    value: float | None  # None for an event that gives no number, and so is one


def total(inquiry: Inquiry) -> Worked | None:
    question, said = inquiry.question, set(inquiry.words)
    if not (question.has(Cue.COUNT, Cue.NUMBER) or said & _TOTAL) or said & _NOT_A_SUM:
        return None
    near = _on_the_matter(inquiry)
    unit, name = _unit(inquiry, near)
    if unit and said & _DIFFERENCE and not said & _TOTAL:
        return _difference(inquiry, near, unit, name)
    if unit and len(inquiry.parts) > 1 and (items := _each(inquiry, inquiry.parts, unit)):
        return _sum(items, name)
    if not (question.has(Cue.COUNT) or said & _TOTAL):
        return None
    items = _amounts(inquiry, near, unit)
    if not said & _TOTAL and any(_RUNNING.intersection(words(item.quote.text)) for item in items):
        return None
    measured = unit in (*CURRENCIES, *_TIMES, "mile", "km")
    if measured or (items and said & _TOTAL):
        return _sum(items, name) if len(items) > 1 else None
    if "many" not in said or any(inquiry.extract(item.quote.text).margin > 0 for item in items):
        return None
    # The reranker makes little of a terse "second viewing done", so an event that names the thing counts too.
    told = [q for q in near if q.relevance > near[0].relevance - WITHIN_TO_COUNT]
    told += [
        q
        for q in inquiry.quotes
        if q not in told and unit in stems(q.text) and (q in near or _is_an_event(q))
    ]
    events = _once(inquiry, [Item(quote, _value(inquiry, quote, unit)) for quote in told if _tells(quote)])
    return _count(events) if len(events) > 1 else None


def _on_the_matter(inquiry: Inquiry) -> list[Quote]:
    """The reranker likes any "three days" for "how many days", so a sentence must share more than the unit."""
    matter = stems(" ".join(inquiry.question.terms)) - _TOTAL - {*_TIMES, "take", "spend", "much"}
    near = _near(inquiry.quotes, WITHIN_OF_BEST)
    return [
        q
        for q in inquiry.quotes
        if (q in near or (q.covered and not q.is_withdrawn)) and matter & stems(f"{q.in_context} {q.after}")
    ]


def _amounts(inquiry: Inquiry, quotes: list[Quote], unit: str) -> list[Item]:
    return _once(inquiry, [Item(q, value) for q in quotes if (value := _value(inquiry, q, unit)) is not None])


def _near(quotes: list[Quote], within: float) -> list[Quote]:
    held = [quote for quote in quotes if not quote.is_withdrawn]
    return [quote for quote in held if quote.relevance > max(RELEVANCE, held[0].relevance - within)]


def _unit(inquiry: Inquiry, near: list[Quote]) -> tuple[str, str]:
    """What is counted, as `Quantity.units` has it and as a word. The question says, or else the answers do."""
    found = _ASKS.search(inquiry.asked)
    named = []
    for word in words(found[1])[:3] if found else ():
        if word in STOP_WORDS:
            break
        named.append(word)
    given = Counter(unit for quote in near for each in quantities(quote.text) for unit in each.units)
    if named and ("many" in inquiry.words or given[stem(named[-1])]):
        word = next((word for word in named if stem(word) in _TIMES), named[-1])
        return stem(word), word
    if given[sign := max(CURRENCIES, key=given.__getitem__)]:
        return sign, sign
    spelt = {stem(word): word for quote in near for word in sorted(words(quote.text), key=len)}
    answers = Counter(
        each.units[0]
        for quote in near[:4]
        if (each := _answering(inquiry, quote, quantities(quote.text))) and each.units
    )
    return next(((unit, spelt.get(unit, unit)) for unit, _ in answers.most_common(1)), ("", ""))


def _answering(inquiry: Inquiry, quote: Quote, among: list[Quantity], part: str = "") -> Quantity | None:
    if len(among) < 2:
        return next(iter(among), None)
    found = inquiry.extract(quote.text, part and f"How much or how many for {part.strip()}?")
    return min(among, key=lambda each: max(each.start - found.end, found.start - each.end, 0))


def _value(inquiry: Inquiry, quote: Quote, unit: str, part: str = "") -> float | None:
    def worth(each: Quantity) -> float | None:
        first = next(iter(each.units), "")
        if unit in each.units:
            return each.value
        if _SMALLER.get(first, ("", 0))[0] == unit:
            return each.value * _SMALLER[first][1]
        if _SMALLER.get(unit, ("-", 0))[0] == first:
            return each.value / _SMALLER[unit][1]
        return None

    among = [each for each in quantities(quote.text) if unit and worth(each) is not None]
    chosen = _answering(inquiry, quote, among, part)
    if chosen and words(quote.text[chosen.end :])[:1] == ["each"]:  # "20 jars at £3 each"
        many = [each.value for each in quantities(quote.text[: chosen.start]) if each not in among]
        return chosen.value * many[-1] if many else None
    if chosen is None:
        return None
    # "2 hours 30 minutes" is one amount.
    parts = [
        e
        for e in among
        if e is chosen or (e.units[:1] != chosen.units[:1] and abs(e.start - chosen.start) < 16)
    ]
    return sum(worth(part) or 0 for part in (parts if unit in _TIMES else [chosen]))


def _each(inquiry: Inquiry, parts: list[str], unit: str) -> list[Item]:
    """A different amount for each part of the question, or none."""
    items: list[Item] = []
    for part in filter(stems, parts):
        own = stems(part) - {*_TIMES, unit}
        quotes = [q for q in _near(inquiry.about(part), WITHIN_OF_BEST) if own & stems(q.in_context)]
        taken = {(item.quote.message, item.value) for item in items}
        found = (Item(quote, _value(inquiry, quote, unit, part)) for quote in quotes)
        fresh = next(
            (i for i in found if i.value is not None and (i.quote.message, i.value) not in taken), None
        )
        if fresh is None:
            return []
        items.append(fresh)
    return items if len(items) > 1 else []


def _difference(inquiry: Inquiry, near: list[Quote], unit: str, name: str) -> Worked | None:
    sides = _VERSUS.search(inquiry.asked.rstrip("?"))
    items = _each(inquiry, [side for side in sides.groups() if side], unit) if sides else []
    items = items or _amounts(inquiry, near, unit)[:2]
    if len({item.value for item in items}) != 2:
        return None
    low, high = sorted(item.value or 0 for item in items)
    return _worked(f"The difference is {figure(high - low, name)}.", "I reckoned from:", items, name)


def _is_an_event(quote: Quote) -> bool:
    return quote.memory is not None and quote.memory.kind is Kind.EPISODIC and not quote.is_withdrawn


def _tells(quote: Quote) -> bool:
    """It runs the reader."""
    return bool(quote.memory or analyse(quote.text).clauses) and not has_not_happened(quote)


def _once(inquiry: Inquiry, items: list[Item]) -> list[Item]:
    asked = stems(inquiry.asked)
    kept: list[Item] = []
    fresh = distinct(item.quote for item in items)
    for item in items:
        if (
            item.quote in fresh
            and not has_not_happened(item.quote)
            and not any(_is_same(item, other, asked) for other in kept)
        ):
            kept.append(item)
    return kept[:MAX_ITEMS]


def _is_same(one: Item, other: Item, asked: frozenset[str]) -> bool:
    if one.value is not None and other.value is not None and one.value != other.value:
        return False
    first, second = (moment_of(item.quote.text, item.quote.note.at) for item in (one, other))
    if first and second and first.unit == second.unit == "day":
        return first == second and (one.quote.message != other.quote.message or one.value == other.value)
    own, others = (stems(item.quote.text) - asked for item in (one, other))
    alike = len(own & others) / max(1, min(len(own), len(others)))
    least = SAME_EVENT / 2 if one.value and other.value else SAME_EVENT  # The same number is a sign too.
    return one.quote.message == other.quote.message or alike >= least


def _sum(items: list[Item], name: str) -> Worked:
    result = f"It comes to {figure(sum(item.value or 0 for item in items), name)} in total."
    return _worked(result, f"{_PARTIAL} I added:", items, name)


def _count(items: list[Item]) -> Worked:
    result = f"I count {figure(sum(1 if item.value is None else item.value for item in items))}."
    return _worked(result, _PARTIAL, sorted(items, key=lambda item: item.quote.note.at), "")


def _worked(result: str, lead: str, items: list[Item], name: str) -> Worked:
    lines = (
        f"{figure(i.value, name)}: {i.quote.line}" if i.value is not None else i.quote.line for i in items
    )
    return Worked(notes_of(item.quote for item in items), result, f"{result} {lead}\n\n{listed(lines)}")
