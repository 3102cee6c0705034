"""The entries that a message describes, and corrections to them. They wait for a yes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import pairwise, zip_longest
from typing import Any, Self

from kairo.language.amounts import NUMBER_WORDS
from kairo.language.display import shorten
from kairo.language.labels.household import Mark
from kairo.language.people import FIRST_PERSON
from kairo.language.words import words
from kairo.mediator.mentions import Cast, Mentions, claims_of
from kairo.mediator.records import MAX_TEXT, TEXT_FIELDS, Dispute, Severity
from kairo.memory.records import StoredMessage


@dataclass(frozen=True)
class Draft:
    message: str  # the message that began it
    last: str  # the latest message that added to it
    at: datetime | date
    people: tuple[str, ...] = ()
    topic: str = ""
    severity: Severity = Severity.MEDIUM
    description: str = ""
    context: str = ""
    other_side: str = ""
    agreement: bool = False  # `description` is what was agreed
    others: tuple["Draft", ...] = ()  # offered with it, and logged or dismissed with it
    harmless: bool = False  # the user has said that the alarm about it was false

    @classmethod
    def of(cls, d: Dispute) -> Self:
        texts = (d.description, d.context, d.other_side)
        return cls("", "", d.known_at, (d.person_a, d.person_b), d.topic, d.severity, *texts)

    @property
    def arguments(self) -> dict[str, Any]:
        """For `log` and `edit`."""
        first, second = (*self.people, "", "")[:2]
        texts = {name: getattr(self, name) for name in TEXT_FIELDS[2:]}
        return {"at": self.at, "person_a": first, "person_b": second, **texts}

    @property
    def complete(self) -> bool:
        return self.agreement or (len(self.people) == 2 and bool(self.topic))


def reported(said: Mentions, message: StoredMessage, earlier: Sequence[str]) -> list[Draft]:
    """The message's disputes, and then its agreement. `earlier` is who was spoken of before."""
    draft, drafts = Draft(message.id, message.id, message.at), []
    for part in _accounts(said):
        # A second dispute is between the same people and on the same day, unless it names others.
        named = part.parties([*earlier, *draft.people]) or draft.people
        told = part.without(Mark.TOPIC, Mark.CONTEXT, Mark.SIDE, Mark.AGREED)
        people = list(dict.fromkeys([*named, *told.people()]))
        if len(people) == 1 or FIRST_PERSON.intersection(words(told.text) if not people else ()):
            people = list(dict.fromkeys([said.cast.user, *people]))
        draft = replace(
            draft,
            at=told.moment() or draft.at,
            people=tuple(people[:2]),
            topic=next(iter(part.topics()), ""),
            severity=Severity.HIGH if part.runs(Mark.DANGER) else (*part.severities(), Severity.MEDIUM)[0],
            description=shorten(part.without(Mark.SIDE).text.strip(), MAX_TEXT).rstrip(" ,"),
            context=shorten(part.marked(Mark.CONTEXT), MAX_TEXT),
            other_side=shorten(part.marked(Mark.SIDE), MAX_TEXT),
        )
        drafts.append(draft)
    for part in said.each(Mark.AGREED)[:1]:
        people = list(draft.people) or part.people()
        # A day in the terms, as in "he cooks on Friday", is not the day of agreeing.
        at = next((when.moment() for when in part.each(Mark.WHEN)), None) or message.at
        topic = (*part.topics(), *said.topics(), "")[0]
        pair, terms = tuple(people) if len(people) == 2 else (), shorten(said.marked(Mark.AGREED), MAX_TEXT)
        drafts.append(Draft(message.id, message.id, at, pair, topic, description=terms, agreement=True))
    return drafts


def between_speakers(message: StoredMessage, previous: Sequence[StoredMessage], cast: Cast) -> list[Draft]:
    """Two people's own words, in one message or in two, make a dispute with both its sides."""
    claims = claims_of(message)
    if previous and len({name for name, _ in claims}) == 1:
        claims = claims_of(previous[0]) + claims
    sides: dict[str, str] = {}
    for name, claim in claims:
        who = cast.person(name) or name
        sides[who] = shorten(f"{sides.get(who, '')} {who}: “{claim}”", MAX_TEXT)
    if len(sides) != 2:
        return []
    (first, second), topic = sides.values(), cast.topic(" ".join(claim for _, claim in claims))
    return [
        Draft(message.id, message.id, message.at, tuple(sides), topic, description=first, other_side=second)
    ]


def amended(draft: Draft, dialogue: Sequence[Mentions]) -> Draft:
    """As the last message corrects it."""
    said = dialogue[-1]
    right = said.without(Mark.EXCLUDED, Mark.WHICH, Mark.SIDE, Mark.CONTEXT)
    named = right.parties() or right.without(Mark.TOPIC).people()
    wrong = [name for part in said.each(Mark.EXCLUDED) for name in part.people()]
    kept = [name for name in draft.people if name not in wrong]
    if len(named) > 1:
        kept = []
    elif named and named[0] not in kept and len(kept) != 1:  # "It was with Jo" leaves the user in it.
        kept = [said.cast.user] if said.cast.user in kept or not kept else kept[:1]
    # A draft that was given no hour has its message's, which says nothing about another day.
    assumed = any(draft.at in (each.now, each.now.replace(microsecond=0)) for each in dialogue)
    return replace(
        draft,
        at=right.moment(None if assumed else draft.at) or draft.at,
        people=tuple(dict.fromkeys([*kept, *named]))[:2],
        topic=(*right.topics(), draft.topic)[0] if right.runs(Mark.TOPIC) or not draft.topic else draft.topic,
        severity=(*right.severities(), draft.severity)[0],
        context=shorten(said.marked(Mark.CONTEXT), MAX_TEXT) or draft.context,
        other_side=shorten(f"{draft.other_side} {said.marked(Mark.SIDE)}", MAX_TEXT),
    )


def picked(drafts: Sequence[Draft], said: Mentions) -> list[Draft]:
    """Those that "the second one" or "the one about rent" means. All of them, if the message picks none."""
    for part in said.each(Mark.WHICH):
        places = {"last": len(drafts), "latter": len(drafts), **NUMBER_WORDS, "one": 0}
        numbers = {int(word[0]) if word[0] in "123456789" else places.get(word) for word in words(part.text)}
        named = {*part.people(), *part.topics()}
        if meant := [d for n, d in enumerate(drafts, 1) if n in numbers or named & {*d.people, d.topic}]:
            return meant
    return list(drafts)


def _accounts(said: Mentions) -> list[Mentions]:
    """The message, cut where another dispute begins. Two runs that differ in nothing tell of the same one."""
    runs = said.runs(Mark.DISPUTE)
    cuts = [0] if runs else []
    for run, following in zip_longest(runs[1:], runs[2:]):
        one = said.only(cuts[-1], run.start)
        other = said.only(run.start, following.start if following else run.end)
        days = {f"{at:%F}" for part in (one, other) if (at := part.moment())}
        topics = {part.topics()[0] for part in (one, other) if part.runs(Mark.TOPIC) and part.topics()}
        if len(days) > 1 or len(topics) > 1 or len({*one.parties(), *other.parties()}) > 2:
            cuts.append(run.start)
    return [said.only(start, end) for start, end in pairwise([*cuts, len(said.text)])]
