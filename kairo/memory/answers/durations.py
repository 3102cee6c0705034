"""How long ago, how long until, how long between, and which came first."""

import re
from dataclasses import dataclass

from dateutil.relativedelta import relativedelta

from kairo.language.dates.moments import UNITS, Moment, moment_of
from kairo.language.display import count, day
from kairo.language.labels.questions import Cue
from kairo.language.words import content_words, stems, words
from kairo.memory.answers.inquiry import Inquiry, has_not_happened
from kairo.memory.answers.records import Quote, Worked, distinct, listed, notes_of
from kairo.memory.records import Kind

# A sentence less relevant than this is not about the event.
RELEVANCE = -5.5
# Among sentences this close to the best, one that names its time is preferred.
WITHIN_OF_BEST = 5.0
MAX_ORDERED = 6

_EARLIER = frozenset(words("first earlier earliest before"))
_LATER = frozenset(words("last later latest recent recently"))
# "How many days did I run?" counts days, where these ask for the time from a start to an end.
_OF_ONE_STRETCH = frozenset(words("take took last lasted spend spent stay stayed"))
_LENGTH = re.compile(rf"\b(?:how (?:many|much) (?:more )?({'|'.join(UNITS)})s?|how long)\b", re.IGNORECASE)
_TWO_EVENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\bbetween (.+) and (.+)",
        r"(.+?)\b(?:when|before|after|by the time)\b(.+)",
        r"\bfrom (.+) (?:to|until) (.+)",
    )
]
_EITHER = re.compile(
    r"[,:—-] ?(.+),? or (.+)|\b(?:did|was|were) (.+) (?:before or after|or) (.+)", re.IGNORECASE
)


@dataclass(frozen=True)
class Event:
    quote: Quote
    moment: Moment
    named: bool  # whether the user said when; if not, it is the day on which they told of it

    @property
    def line(self) -> str:
        about = "" if self.moment.unit == "day" else "about "
        return f"{about}{day(self.moment.day)}{'' if self.named else ', when you told me'}: {self.quote.line}"


def duration(inquiry: Inquiry) -> Worked | None:
    asks = _LENGTH.search(inquiry.asked)
    if asks is None or inquiry.question.has(Cue.AHEAD) or {"total", "altogether"}.intersection(inquiry.words):
        return None
    unit, rest, said = (asks[1] or "").lower(), inquiry.asked[asks.end() :].strip(" ?"), set(inquiry.words)
    if two := next(filter(None, (pattern.search(rest) for pattern in _TWO_EVENTS)), None):
        events = _each(inquiry, two[1], two[2])
    elif said & {"ago", "since"}:
        event = next(iter(_events(inquiry.about(rest))), None)
        if event is None or event.moment.day >= inquiry.now.date():
            return None
        length = length_between(event.moment, Moment(inquiry.now.date()), unit)
        return _reckoned(f"That was {length} ago.", [event])
    elif inquiry.question.period or said.isdisjoint(_OF_ONE_STRETCH):
        return None
    else:
        events = _ends(inquiry)
    if len(events) < 2:
        return None
    first, last = sorted(events, key=lambda event: event.moment.day)
    if first.moment.day == last.moment.day:
        return None
    return _reckoned(f"It was {length_between(first.moment, last.moment, unit)}.", [first, last])


def order(inquiry: Inquiry) -> Worked | None:
    said = set(inquiry.words)
    if inquiry.question.period:  # "Last Tuesday" asks for no order.
        return None
    backwards = bool(said & _LATER) and said.isdisjoint(_EARLIER | {"order"})
    if (two := _EITHER.search(inquiry.asked.rstrip("?"))) and said & (_EARLIER | _LATER):
        parts = [part for part in two.groups() if part]
        events = _each(inquiry, *parts)
        if len(events) < 2 or events[0].moment.day == events[1].moment.day:
            return None
        pick = (events[0].moment.day > events[1].moment.day) != backwards
        return _reckoned(f"“{parts[pick].strip()}” came {'later' if backwards else 'first'}.", events)
    if "order" in said or {"most", "recently"} <= said:
        quotes = [q for q in inquiry.quotes if q.relevance > max(RELEVANCE, inquiry.quotes[0].relevance - 8)]
        events = [_event(quote) for quote in distinct(quotes)[:MAX_ORDERED] if not has_not_happened(quote)]
        events.sort(key=lambda event: event.moment.day, reverse=backwards)
        if len({event.moment.day for event in events}) > 1:
            lines = listed(event.line for event in events)
            working = f"{'Latest' if backwards else 'Earliest'} first, of what I found:\n\n{lines}"
            return Worked(
                notes_of(event.quote for event in events[: 1 if backwards else None]), working=working
            )
    return None


def length_between(first: Moment, last: Moment, unit: str = "") -> str:
    """In the unit asked for, or else in one that suits the length and how well its ends are known."""
    days = (last.day - first.day).days
    vaguest = max(first.unit, last.unit, key=UNITS.__getitem__)
    if not unit:
        fitting = [
            name for name, length in UNITS.items() if days >= 0.9 * length and length <= UNITS[vaguest]
        ]
        unit = "year" if days > 730 else "month" if days > 120 else ["day", *fitting][-1]
    number = round(days / UNITS[unit])
    if number == 0:
        return count(days, "day")
    exact = UNITS[vaguest] <= UNITS[unit] and first.day + relativedelta(**{f"{unit}s": number}) == last.day
    return f"{'' if exact and vaguest == 'day' else 'about '}{count(number, unit)}"


def _each(inquiry: Inquiry, *parts: str) -> list[Event]:
    """An event for each part, or none. One sentence does not do for both."""
    one, other = (part.strip() for part in parts)
    if {"it", "them"} & set(words(other)):  # "... I ordered the sofa and the day it came"
        other = f"{other} ({' '.join(content_words(one)[-2:])})"
    first, second = _events(inquiry.about(one)), _events(inquiry.about(other))
    pairs = [(one, other) for one in first for other in second if one.quote.text != other.quote.text]
    pairs = [pair for pair in pairs if pair[0].moment != pair[1].moment] or pairs
    return list(max(pairs, key=lambda pair: _merit(pair[0]) + _merit(pair[1]), default=()))


def _ends(inquiry: Inquiry) -> list[Event]:
    """The beginning and the end of one thing, unless the user has said how long it took."""
    events = [event for event in _events(inquiry.quotes) if event.named and event.moment.unit == "day"]
    for quote in inquiry.quotes[:3]:
        found = inquiry.extract(quote.text)
        if found.margin > 0 and stems(quote.text[found.start : found.end]) & {*UNITS, "hour", "minut"}:
            return []
    days = {event.moment: event for event in reversed(events)}
    return list(days.values()) if len(days) == 2 else []


def _events(quotes: list[Quote]) -> list[Event]:
    near = [
        q
        for q in quotes[:6]
        if not q.is_withdrawn and q.relevance > max(RELEVANCE, quotes[0].relevance - WITHIN_OF_BEST - 2)
    ]
    return sorted(map(_event, near), key=lambda event: -_merit(event))


def _merit(event: Event) -> float:
    return event.quote.relevance + WITHIN_OF_BEST * event.named


def _event(quote: Quote) -> Event:
    memory, said = quote.memory, quote.note.at
    planned = bool(
        memory and memory.kind is Kind.EPISODIC and memory.happened_at and memory.happened_at > said
    )
    named = moment_of(quote.text, said, future=planned)
    return Event(quote, named or Moment(said.date()), named is not None)


def _reckoned(result: str, events: list[Event]) -> Worked:
    working = f"{result} I reckoned from:\n\n{listed(event.line for event in events)}"
    return Worked(notes_of(event.quote for event in events), result, working)
