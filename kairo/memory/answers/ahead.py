"""What is coming up in a span of time, how long it is until something, and how old someone is."""

from dataclasses import replace
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from kairo.language.context import without_context
from kairo.language.dates import find_period
from kairo.language.dates.moments import UNITS, Moment
from kairo.language.dates.periods import MONTHS
from kairo.language.display import count, day, quoted
from kairo.language.labels.questions import Cue
from kairo.language.words import stem, stems
from kairo.memory.agenda import Coming
from kairo.memory.answers.durations import length_between
from kairo.memory.answers.inquiry import Inquiry
from kairo.memory.answers.records import Worked, listed
from kairo.memory.records import Recalled

MAX_LISTED = 8
SOON = timedelta(days=45)  # for a question that names no time
# The cosine of "the trip" and a flight is about 0.3, and of "the trip" and a dentist's appointment 0.1.
SIMILARITY = 0.22
_OF_ANY_PLAN = stems("coming upcoming planned plans happening going got diary calendar schedule ahead soon")
_UNTIL = ("until", "till", "til", "before")


def agenda(inquiry: Inquiry, coming: list[Coming]) -> Worked | None:
    question, today = inquiry.question, inquiry.now.date()
    period = question.period
    ahead = question.has(Cue.AHEAD) or (period is not None and period.start > inquiry.now)
    if not ahead or question.has(Cue.NUMBER, Cue.STATE) or not (period or question.has(Cue.SEVERAL)):
        return None
    first, end = (period.start.date(), period.end.date()) if period else (today, today + SOON)
    # A plan for "next month" is not one for tomorrow.
    within = [c for c in coming if c.first < end and c.last >= first and c.last - c.first <= end - first]
    if matter := stems(" ".join(question.terms)) - _OF_ANY_PLAN:
        named = [each for each in within if matter & stems(each.memory.text)]
        within = named or (within if period else [])
    if not within:
        return None
    lines = [f"{each.when}: {quoted(without_context(each.memory.text))}" for each in within[:MAX_LISTED]]
    lines += [f"and {len(within) - MAX_LISTED} more, on the Memory page"] * (len(within) > MAX_LISTED)
    return Worked(tuple(map(_note, within[:MAX_LISTED])), working=f"Coming up:\n\n{listed(lines)}")


def countdown(inquiry: Inquiry, coming: list[Coming]) -> Worked | None:
    said = inquiry.words
    unit = next((stem(word) for word in said if stem(word) in UNITS), "")
    until = next((place for place, word in enumerate(said) if word in _UNTIL), None)
    asks_length = "long" in said or (unit and "many" in said)
    remains = until is not None or (
        inquiry.question.has(Cue.AHEAD) and {"left", "away", "go"}.intersection(said)
    )
    if not (coming and asks_length and remains) or inquiry.question.has(Cue.PAST):
        return None
    what = " ".join(said[until + 1 :]) if until is not None else inquiry.asked
    embedder = inquiry.embedder
    vectors = embedder.embed([what, *(each.memory.text for each in coming[:40])])
    closeness = embedder.likeness(vectors[1:] @ vectors[0])
    found = {quote.note.id for quote in inquiry.quotes[:4]}
    scored = [
        (float(close) + 0.1 * (each.memory.id in found), each)
        for close, each in zip(closeness, coming, strict=False)
    ]
    best = max(score for score, _ in scored)
    close = [each for score, each in scored if score >= max(SIMILARITY, best - 0.15)]
    if not close:
        return None
    if named := [each for each in close if stems(what) & stems(each.memory.text)]:
        # A later change of date need not use the question's word, but it shares one with the plan.
        linked = stems(" ".join(each.memory.text for each in named)) - set(map(stem, MONTHS))
        most = max(len(stems(what) & stems(each.memory.text)) for each in named)
        close = [
            c
            for c in close
            if len(stems(what) & (own := stems(c.memory.text))) == most or (own & linked) - stems(what)
        ]
    # Of several mentions of one plan, the latest that names its day.
    event = max(close, key=lambda each: (each.first == each.last, each.memory.said_at))
    today = inquiry.now.date()
    exact = event.first == event.last
    length = length_between(Moment(today), Moment(max(event.first, today), "day" if exact else "week"), unit)
    result = "It is today." if exact and event.first == today else f"It is {length} away: {event.when}."
    return Worked((_note(event),), result, f"{result} You said: {quoted(without_context(event.memory.text))}")


def age(inquiry: Inquiry) -> Worked | None:
    """From a date of birth."""
    if "old" not in inquiry.words and "age" not in inquiry.words:
        return None
    if inquiry.question.has(Cue.PAST, Cue.AHEAD, Cue.FORMER):
        return None
    for quote in inquiry.quotes[:4]:
        slot = quote.memory.slot if quote.memory else None
        if not slot or slot.attribute not in ("birthday", "birth_year") or not inquiry.is_about(slot.subject):
            continue
        born = find_period(quote.text, quote.note.at)
        if born and str(born.start.year) in born.text and born.end < inquiry.now:
            most, least = (
                relativedelta(inquiry.now.date(), end.date()).years
                for end in (born.start, born.end - timedelta(days=1))
            )
            years = count(most, "year") if most == least else f"{least} or {most} years"
            result = f"That makes {years} old on {day(inquiry.now)}."
            return Worked((quote.note,), result, f"{result} You said: {quote.line}")
    return None


def _note(coming: Coming) -> Recalled:
    happened_at = coming.memory.happened_at if coming.first == coming.last else None
    return replace(Recalled.of(coming.memory, "time"), happened_at=happened_at)
