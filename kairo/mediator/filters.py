"""Which entries a question asks for. Each condition has its own wording, so that the answer can name it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

from kairo.language.dates.past import limits_in
from kairo.language.display import day
from kairo.language.labels.household import Mark
from kairo.language.words import words
from kairo.mediator.mentions import Mentions
from kairo.mediator.records import Dispute, Severity
from kairo.mediator.week import DAY_PARTS, WEEKDAYS, day_part


@dataclass(frozen=True)
class Condition:
    kind: str
    wording: str
    test: Callable[[Dispute], bool]
    wanted: bool = True

    def __contains__(self, dispute: Dispute) -> bool:
        return self.test(dispute) == self.wanted


def conditions(said: Mentions) -> list[Condition]:
    found = list(_conditions(said.without(Mark.EXCLUDED)))
    for part in said.each(Mark.EXCLUDED):
        found += [Condition(c.kind, f"not {c.wording}", c.test, False) for c in _conditions(part)]
    return found


def unread_time(said: Mentions, applied: list[Condition]) -> str:
    """Words such as "since the move", which name a time that the calendar lacks."""
    return "" if any(c.kind in ("days", "weekday", "hour") for c in applied) else said.marked(Mark.WHEN)


def _conditions(said: Mentions) -> Iterator[Condition]:
    if topics := said.topics():
        yield Condition("topic", f"about {' or '.join(topics)}", lambda d: d.topic in topics)
    if len(people := sorted(said.people())) == 2:
        yield Condition("people", f"between {' and '.join(people)}", lambda d: list(d.people) == people)
    elif people:
        yield Condition("people", f"involving {' or '.join(people)}", lambda d: bool({*d.people} & {*people}))
    rest = said.without(Mark.TOPIC, Mark.PARTY).text
    plain = f" {' '.join(words(rest))} "
    if levels := said.severities() or [level for level in Severity if f" {level} " in plain]:
        yield Condition("severity", f"of {' or '.join(levels)} severity", lambda d: d.severity in levels)
    if parts := [
        p.name for p in DAY_PARTS if any(f" {lead} {p.name}" in plain for lead in ("at", "the", "a"))
    ]:
        wording = " or ".join(part.wording for part in DAY_PARTS if part.name in parts)
        yield Condition("hour", wording, lambda d: d.timed and day_part(d.at.hour) in parts)
    days = [name for name in WEEKDAYS if f" {name}s ".lower() in plain or f" a {name} ".lower() in plain]
    days += WEEKDAYS[5:] if " weekends " in plain or " the weekend " in plain else ()
    first, last = limits_in(" ".join(rest.lower().split(f" a {days[0].lower()}")) if days else rest, said.now)
    if days:
        yield Condition("weekday", f"on a {' or '.join(days)}", lambda d: WEEKDAYS[d.at.weekday()] in days)
    if first or last:
        yield Condition(
            "days", _span(first, last), lambda d: (first or date.min) <= d.at.date() <= (last or date.max)
        )


def _span(first: date | None, last: date | None) -> str:
    if first and last:
        return f"on {day(first)}" if first == last else f"from {day(first)} to {day(last)}"
    return f"since {day(first)}" if first else f"up to {day(last or date.max)}"
