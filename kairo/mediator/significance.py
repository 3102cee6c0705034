"""Sorting a log's candidates into patterns, which chance does not explain, and plain counts."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from kairo.mediator import candidates
from kairo.mediator.candidates import MIN_SHOWN, MIN_SPAN_DAYS, MIN_TESTED, Candidate, as_frame, finding
from kairo.mediator.records import Dispute, Finding, FindingKind, Report, Scope
from kairo.mediator.triggers import recurring_phrases

# The chance that a log without any pattern shows one, over all tests together.
ALPHA = 0.05
# The commonest topics and pairs that are looked at on their own. It bounds the work on a very long log.
MAX_GROUPS = 15
# A topic says more than the pair who argue about it, so it gives way only to much stronger evidence.
TOPIC_PREFERENCE = 1.5
# So few days at either end of a log, beyond a gap of this share of the rest, are strays. On simulated logs
# a share of a half still let them make trends, and cutting every outlier hid most real rises.
MAX_STRAYS = 3
STRAY_GAP = 1 / 3


def analyse(disputes: Sequence[Dispute]) -> Report:
    if not disputes:
        return Report()
    log = as_frame(disputes)
    found = list(_candidates(log, disputes, Scope()))
    tested = [(candidate.p, candidate.finding) for candidate in found if candidate.p is not None]
    corrected = holm([p for p, _ in tested])
    passed = [replace(f, p=p) for p, (_, f) in zip(corrected, tested, strict=True) if p < ALPHA]
    patterns = _distinct(sorted(passed, key=_strength))
    return Report(len(log), patterns, _counts(log, Scope(), found, patterns), len(tested))


def narrowed(report: Report, disputes: Sequence[Dispute], scope: Scope) -> Report:
    """The report for a part of the log. Nothing is tested again: trying filters until one passes is no test."""
    if scope == Scope():
        return report
    inside = [dispute for dispute in disputes if dispute in scope]
    if not inside:
        return Report()
    ids, log = {dispute.id for dispute in inside}, as_frame(inside)
    patterns = tuple(f for f in report.patterns if _bears_on(f, scope, ids))
    counts = _counts(log, scope, list(_candidates(log, inside, scope)), patterns)
    return Report(len(inside), patterns, counts, report.tests)


def holm(chances: Sequence[float]) -> list[float]:
    """Holm's correction, which holds however the tests depend on each other."""
    corrected, highest = [1.0] * len(chances), 0.0
    for rank, place in enumerate(sorted(range(len(chances)), key=chances.__getitem__)):
        highest = max(highest, chances[place] * (len(chances) - rank))
        corrected[place] = min(1.0, highest)
    return corrected


def _candidates(log: pd.DataFrame, disputes: Sequence[Dispute], base: Scope) -> Iterator[Candidate]:
    start, span_days = _kept_span(log)
    phrases = recurring_phrases(disputes)
    clocks = log.loc[log["part"].notna(), "at"].dt.time
    # One clock time on every entry is a spreadsheet's default, not a habit.
    real_times = clocks.nunique() > 1 or len(clocks) < MIN_TESTED
    for scope, group in _groups(log, base):
        if scope.topic or scope.people == base.people:
            yield from candidates.triggers(group, scope, log, phrases)
        if len(group) < MIN_SHOWN:
            continue
        yield from candidates.weekdays(group, scope)
        if real_times:
            yield from candidates.times_of_day(group, scope)
        yield from candidates.bursts(group, scope, span_days)
        yield from candidates.frequency(group, scope, start, span_days)
        yield from candidates.severity_trend(group, scope)


def _kept_span(log: pd.DataFrame) -> tuple[pd.Timestamp, int]:
    """The first day and the length of the time in which the log was kept.

    An entry far from all others, written from memory or misdated, does not show that the time between was quiet.
    """
    days = _without_strays(_without_strays(list(log["day"].drop_duplicates()))[::-1])
    return days[-1], (days[0] - days[-1]).days + 1


def _without_strays(days: list[pd.Timestamp]) -> list[pd.Timestamp]:
    for first in range(min(MAX_STRAYS, len(days) - MIN_TESTED), 0, -1):
        gap, rest = abs(days[first] - days[first - 1]).days, abs(days[-1] - days[first]).days
        if gap > max(STRAY_GAP * rest, MIN_SPAN_DAYS):
            return days[first:]
    return days


def _groups(log: pd.DataFrame, base: Scope) -> list[tuple[Scope, pd.DataFrame]]:
    """Each topic, everything, and each pair. The same disputes under a second name are left out."""
    groups = [(replace(base, topic=topic), log[log["topic"] == topic]) for topic in _commonest(log["topic"])]
    groups.append((base, log))
    groups += [(replace(base, people=pair), _with(log, *pair)) for pair in _commonest(log["pair"])]
    unique: dict[frozenset[str], tuple[Scope, pd.DataFrame]] = {}
    for scope, group in groups:
        unique.setdefault(frozenset(group["id"]), (scope, group))
    return list(unique.values())


def _counts(
    log: pd.DataFrame, scope: Scope, found: Sequence[Candidate], patterns: Sequence[Finding]
) -> tuple[Finding, ...]:
    notable = [candidate.finding for candidate in found if candidate.notable]
    notable.sort(key=lambda f: (not f.scope.topic, -f.count))
    kept = _distinct(notable, patterns)
    return (*_tallies(log, scope), *sorted(kept, key=lambda f: list(FindingKind).index(f.kind)))


def _tallies(log: pd.DataFrame, scope: Scope) -> Iterator[Finding]:
    """Who and what, how often. These are never tested: being in many disputes is not being at fault."""

    def tally(kind: FindingKind, value: str, hits: pd.DataFrame, lead: str) -> Finding:
        return finding(kind, value, hits, len(log), scope, f"({round(100 * len(hits) / len(log))}%)", lead)

    if len(scope.people) < 2:
        for name in _commonest(log["pair"].explode()):
            if name not in scope.people:
                yield tally(FindingKind.PERSON, name, _with(log, name), f"{name} is in")
    if not scope.people:
        for pair in _commonest(log["pair"]):
            names = " and ".join(pair)
            yield tally(FindingKind.PAIR, names, _with(log, *pair), f"{names} had")
    if not scope.topic:
        for topic in _commonest(log["topic"]):
            yield tally(FindingKind.TOPIC, topic, log[log["topic"] == topic], f"The topic is {topic} in")


def _commonest(values: "pd.Series[Any]") -> list[Any]:
    counts = values.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    return list(counts.index[:MAX_GROUPS])


def _with(log: pd.DataFrame, *people: str) -> pd.DataFrame:
    return log[log["pair"].map(set(people).issubset)]


def _strength(pattern: Finding) -> float:
    return math.log(max(pattern.p or 0, 1e-300)) * (TOPIC_PREFERENCE if pattern.scope.topic else 1)


def _distinct(findings: Iterable[Finding], shown: Sequence[Finding] = ()) -> tuple[Finding, ...]:
    """Without those that mostly repeat the disputes of earlier findings of their kind."""
    kept: list[Finding] = []
    for new in findings:
        alike = [f for f in (*shown, *kept) if f.kind == new.kind]
        if new.kind in (FindingKind.SEVERITY, FindingKind.FREQUENCY):
            alike = [f for f in alike if f.value == new.value]
        elif new.kind == FindingKind.TRIGGER:  # Two triggers can share their disputes and still be two.
            alike = [f for f in alike if set(f.value.lower().split()) & set(new.value.lower().split())]
        covered = {dispute for f in alike for dispute in f.disputes}
        if 2 * len(covered.intersection(new.disputes)) < max(1, new.count):
            kept.append(new)
    return tuple(kept)


def _bears_on(pattern: Finding, scope: Scope, ids: set[str]) -> bool:
    """Whether the scope holds most of the pattern, or the pattern most of the scope."""
    shared = len(ids.intersection(pattern.disputes))
    if pattern.scope == scope:
        return True
    if scope.topic and pattern.scope.topic not in ("", scope.topic):
        return False
    return shared >= 2 and 2 * shared >= min(len(ids), pattern.count)
