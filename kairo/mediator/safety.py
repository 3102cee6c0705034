"""Threats and violence, in a message and in the log. A miss costs more than a false alarm."""

import functools
import hashlib
from collections.abc import Iterable, Mapping, Sequence

from kairo.language.display import day, shorten
from kairo.language.findings import ADAPTER, findings
from kairo.language.labels.household import Mark
from kairo.mediator.knowledge import knowledge
from kairo.mediator.records import Dispute, full_stop
from kairo.storage.bank import Bank

# Two preferences, by an entry's id: its digest with the reader's verdict, and its digest when it was dismissed.
_VERDICTS = "danger_verdicts"
_DISMISSED = "false_alarms"
# About three seconds of reading. A page waits for no more, and a background job takes as many at a time.
BATCH = 200


def signals_danger(text: str) -> bool:
    return any(word in text.lower() for word in knowledge().danger) or Mark.DANGER in findings(text)


class Alarms:
    def __init__(self, bank: Bank) -> None:
        self._bank = bank

    def raised(self, log: Sequence[Dispute]) -> list[Dispute]:
        """The entries that speak of danger, but for false alarms. Each is read once."""
        self.read(self.unread(log))
        verdicts, dismissed = self._held(_VERDICTS), self._held(_DISMISSED)
        flagged = (d for d in log if verdicts.get(d.id) == [_key(d), True])
        return [d for d in flagged if dismissed.get(d.id) != _digest(*_texts(d))]

    def unread(self, log: Sequence[Dispute]) -> list[Dispute]:
        verdicts = self._held(_VERDICTS)
        return [d for d in log if verdicts.get(d.id) not in ([key := _key(d), True], [key, False])]

    def read(self, disputes: Sequence[Dispute]) -> None:
        signals = functools.cache(signals_danger)
        self._change(_VERDICTS, {d.id: [_key(d), any(map(signals, _texts(d)))] for d in disputes})

    def dismiss(self, dispute: Dispute) -> None:
        self._change(_DISMISSED, {dispute.id: _digest(*_texts(dispute))})

    def drop(self, *dispute_ids: str) -> None:
        """For words that are gone, since a short text can be guessed from its digest."""
        for name in (_VERDICTS, _DISMISSED):
            self._change(name, dict.fromkeys(self._held(name).keys() & dispute_ids))

    def _change(self, name: str, changes: Mapping[str, object]) -> None:
        if changes:
            with self._bank.db.transaction():
                changed = {**self._held(name), **changes}
                self._bank.set_preference(name, {key: value for key, value in changed.items() if value})

    def _held(self, name: str) -> dict[str, object]:
        """Whatever a damaged export put here counts for nothing, so that it cannot stop the alarms."""
        held = self._bank.preference(name)
        return held if isinstance(held, dict) else {}


def latest_of_each_pair(flagged: Iterable[Dispute]) -> list[Dispute]:
    return list({dispute.people: dispute for dispute in flagged}.values())


def pointer(flagged: Sequence[Dispute]) -> str | None:
    """Which entries alarm, and where to find help."""
    leads = [
        f"The entry of {day(d.at)} about {d.person_a} and {d.person_b} seems to speak of threats or violence:"
        f" “{shorten(' '.join(map(full_stop, _texts(d))), 160)}”"
        for d in latest_of_each_pair(flagged)
    ]
    return "\n\n".join([*leads, knowledge().help]) if leads else None


@functools.cache
def _reader() -> str:
    """Other weights or other words make every verdict stale."""
    return _digest(hashlib.sha256(ADAPTER.read_bytes()).hexdigest(), *knowledge().danger)


def _key(d: Dispute) -> str:
    return _digest(_reader(), *_texts(d))


def _texts(d: Dispute) -> list[str]:
    return list(filter(None, (d.description, d.context, d.other_side, d.topic)))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]
