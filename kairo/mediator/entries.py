"""Checking an entry, and giving each person and topic one spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, time

from kairo.errors import InvalidInputError
from kairo.inputs import checked_text, moment
from kairo.language.phrases import stemmed
from kairo.language.secrets import mask_secrets
from kairo.language.words import fold
from kairo.mediator.records import MAX_TEXT, YEARS, Dispute, Scope, Severity

MAX_NAME = 60

_UNSEEN = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def visible(text: str) -> str:
    """Without the characters that pasting and exporting leave behind."""
    text = _UNSEEN.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).replace("\u00a0", " ")
    return unicodedata.normalize("NFC", text).strip()


def label(text: str, what: str) -> str:
    """A name or a topic, on one line."""
    line = unicodedata.normalize("NFKC", checked_text(text, MAX_TEXT, what))
    line = " ".join(visible(line).split()).strip(",; ")
    # A stop after a whole word is a slip; after an initial it is part of the name.
    return mask_secrets(checked_text(re.sub(r"(?<=\w{3})\.$", "", line), MAX_NAME, what))


def prose(text: str, what: str) -> str:
    if isinstance(text, str) and not (text := visible(text)):
        return ""
    return mask_secrets(checked_text(text, MAX_TEXT, what))


def when(at: datetime | date | None) -> tuple[datetime, bool]:
    """The moment, and whether its time of day is known."""
    if isinstance(at, date) and at.year not in YEARS:
        raise InvalidInputError(f"The year {at.year} is not between {YEARS[0]} and {YEARS[-1]}.")
    if isinstance(at, date) and not isinstance(at, datetime):
        return moment(datetime.combine(at, time())), False
    return moment(at).replace(microsecond=0), True


def as_severity(text: str) -> Severity:
    try:
        return Severity(str(text).strip().lower())
    except ValueError:
        raise InvalidInputError(f"The severity is low, medium or high, not {text!r}.") from None


def checked(dispute: Dispute) -> Dispute:
    first, second = label(dispute.person_a, "first person"), label(dispute.person_b, "second person")
    if person_key(first) == person_key(second):
        raise InvalidInputError(f"A dispute needs two different people, but both are {first}.")
    return replace(
        dispute,
        person_a=first,
        person_b=second,
        topic=label(dispute.topic, "topic").lower(),
        severity=as_severity(dispute.severity),
        description=prose(dispute.description, "description"),
        context=prose(dispute.context, "context"),
        other_side=prose(dispute.other_side, "other side"),
    )


def person_key(name: str) -> str:
    return fold(name).rstrip(".")


def topic_key(topic: str) -> str:
    return stemmed(topic).removeprefix("the ") or topic


class Spellings:
    """The log's spelling of a name or topic wins; for a new one, the commonest among the new entries."""

    def __init__(self, log: Sequence[Dispute], new: Sequence[Dispute] = ()) -> None:
        self._people = _commonest((capitalised(name) for d in new for name in d.people), person_key)
        self._people |= _commonest((name for d in log for name in d.people), person_key)
        self._topics = _commonest((d.topic for d in new), topic_key)
        self._topics |= _commonest((d.topic for d in log), topic_key)
        self._exact = {d.topic for d in log}  # Two topics of a log may share a stem.

    def person(self, name: str) -> str:
        return self._people.get(person_key(name)) or capitalised(name)

    def topic(self, topic: str) -> str:
        return self._topics.get(topic_key(topic), topic.lower()) if topic not in self._exact else topic

    def applied_to(self, dispute: Dispute) -> Dispute:
        first, second = self.person(dispute.person_a), self.person(dispute.person_b)
        return replace(dispute, person_a=first, person_b=second, topic=self.topic(dispute.topic))

    def scope(self, people: Sequence[str] | str, topic: str | None) -> Scope:
        people = [people] if isinstance(people, str) else people
        names = {self.person(label(name, "name")) for name in people}
        if len(names) > 2:
            raise InvalidInputError("Name one person or a pair, or nobody for the whole household.")
        return Scope(self.topic(label(topic, "topic")) if topic else "", tuple(sorted(names)))


def _commonest(spellings: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    return {key(spelling): spelling for spelling, _ in reversed(Counter(spellings).most_common())}


def capitalised(name: str) -> str:
    """ "ines" and "INES" become "Ines". "JJ" and "McKay" stay."""
    return name.title() if name.islower() or (name.isupper() and len(name) > 2) else name
