"""Threats and violence, in a message and in the log. A miss costs more than a false alarm."""

import functools
import hashlib
from collections.abc import Iterable, Sequence

from kairo.language.display import day, shorten
from kairo.language.findings import ADAPTER, findings
from kairo.language.labels.household import Mark
from kairo.mediator.knowledge import knowledge
from kairo.mediator.records import Dispute, full_stop
from kairo.storage.bank import Bank

# Two preferences: the reader's verdict by the digest of a text, and a dismissed entry's digest by its id.
_VERDICTS = "danger_verdicts"
_DISMISSED = "false_alarms"


def signals_danger(text: str) -> bool:
    return any(word in text.lower() for word in knowledge().danger) or Mark.DANGER in findings(text)


class Alarms:
    def __init__(self, bank: Bank) -> None:
        self._bank = bank

    def raised(self, log: Sequence[Dispute]) -> list[Dispute]:
        """The entries that speak of danger, but for false alarms. Each wording is read once."""
        kept, dismissed = self._held(_VERDICTS), self._held(_DISMISSED)
        keys = {text: _digest(text, _reader()) for dispute in log for text in _texts(dispute)}
        verdicts = {key: kept[key] if key in kept else signals_danger(text) for text, key in keys.items()}
        if verdicts != kept:
            self._bank.set_preference(_VERDICTS, verdicts)
        flagged = (dispute for dispute in log if any(verdicts[keys[text]] for text in _texts(dispute)))
        return [dispute for dispute in flagged if dismissed.get(dispute.id) != _digest(*_texts(dispute))]

    def dismiss(self, dispute: Dispute) -> None:
        with self._bank.db.transaction():
            dismissed = self._held(_DISMISSED) | {dispute.id: _digest(*_texts(dispute))}
            self._bank.set_preference(_DISMISSED, dismissed)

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


def _texts(d: Dispute) -> list[str]:
    return list(filter(None, (d.description, d.context, d.other_side, d.topic)))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]
