"""Everything that might be a pattern, each with its count and the chance of so high a count."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
from scipy import stats

from kairo.language.display import day
from kairo.mediator.records import Dispute, Finding, FindingKind, Scope, Severity
from kairo.mediator.week import DAY_PARTS, WEEKDAYS, WEEKEND, day_part, in_words

# With fewer occasions than this nothing is tested: four Mondays would pass, and nobody should act on four.
MIN_TESTED = 5
# A plain count is worth showing from three disputes that are well over half of their group.
MIN_SHOWN = 3
SHOWN_SHARE = 0.6
BURST_DAYS = 3
# A log shorter than this has no quiet time to compare a burst or a trend with.
MIN_SPAN_DAYS = 14
# Half a step on the scale of low, medium and high, between the earlier and the later half.
SHOWN_SEVERITY_SHIFT = 0.5


@dataclass(frozen=True)
class Candidate:
    finding: Finding
    p: float | None  # before correction; None when there is too little to test
    notable: bool  # worth showing as a plain count


def as_frame(disputes: Sequence[Dispute]) -> pd.DataFrame:
    """One row a dispute, the oldest first, on the clock of the place where it happened."""
    frame = pd.DataFrame(
        {
            "id": [d.id for d in disputes],
            "at": pd.to_datetime([d.at.replace(tzinfo=None) for d in disputes]),
            "part": [day_part(d.at.hour) if d.timed else None for d in disputes],
            "topic": [d.topic for d in disputes],
            "pair": [d.people for d in disputes],
            "level": [d.severity.level for d in disputes],
        }
    ).sort_values("at", kind="stable")
    return frame.assign(day=frame["at"].dt.normalize(), weekday=frame["at"].dt.day_of_week)


def finding(
    kind: FindingKind, value: str, hits: pd.DataFrame, total: int, scope: Scope, rest: str, lead: str = ""
) -> Finding:
    """`lead` comes before words such as "3 of 8 disputes about noise", and `rest` after them."""
    text = f"{lead} {len(hits)} of {total} {scope.disputes(total)} {rest}.".lstrip()
    return Finding(kind, value, text, len(hits), total, scope, tuple(hits["id"]))


def weekdays(group: pd.DataFrame, scope: Scope) -> Iterator[Candidate]:
    # Three rounds of one quarrel are one Monday, so the test counts days.
    days = group.drop_duplicates("day")["weekday"]
    for value, numbers in [*((name, [n]) for n, name in enumerate(WEEKDAYS)), (WEEKEND, [5, 6])]:
        hits, on = group[group["weekday"].isin(numbers)], int(days.isin(numbers).sum())
        yield Candidate(
            finding(FindingKind.WEEKDAY, value, hits, len(group), scope, f"began {in_words(value)}"),
            _at_least(on, len(days), len(numbers) / 7),
            _stands_out(on, len(days)),
        )


def times_of_day(group: pd.DataFrame, scope: Scope) -> Iterator[Candidate]:
    timed = group[group["part"].notna()]
    occasions = timed.drop_duplicates(["day", "part"])["part"]
    known = "" if len(timed) == len(group) else "with a known time "
    for part in DAY_PARTS:
        hits, on = timed[timed["part"] == part.name], int((occasions == part.name).sum())
        yield Candidate(
            finding(FindingKind.TIME, part.name, hits, len(timed), scope, f"{known}began {part.wording}"),
            _at_least(on, len(occasions), part.share),
            _stands_out(on, len(occasions)),
        )


def bursts(group: pd.DataFrame, scope: Scope, span_days: int) -> Iterator[Candidate]:
    """The fullest stretches of a few days. One test covers the search for the fullest."""
    if span_days < MIN_SPAN_DAYS:
        return
    total, rest = len(group), group
    for place in range(3):
        days = rest["day"]
        sizes = days.searchsorted(days + pd.Timedelta(days=BURST_DAYS)) - days.searchsorted(days)
        start = days.iloc[int(sizes.argmax())]
        inside = days.between(start, start + pd.Timedelta(days=BURST_DAYS - 1))
        hits, rest, count = rest[inside], rest[~inside], int(inside.sum())
        first, last = day(start), day(hits["day"].iloc[-1])
        when = f"on {first}" if first == last else f"within {BURST_DAYS} days, from {first} to {last}"
        p = None
        if place == 0 and total >= MIN_TESTED:
            # Among uniform times, the span of `count` neighbours follows a beta law; any of them could be the first.
            spans = stats.beta.cdf(BURST_DAYS / span_days, count - 1, total - count + 2) if count > 1 else 1
            p = min(1.0, float((total - count + 1) * spans))
        notable = count >= max(MIN_SHOWN, 4 * total * BURST_DAYS / span_days)
        yield Candidate(finding(FindingKind.BURST, first, hits, total, scope, f"came {when}"), p, notable)
        if not notable or rest.empty:
            return


def frequency(group: pd.DataFrame, scope: Scope, start: pd.Timestamp, span_days: int) -> Iterator[Candidate]:
    """The two halves of the log's own span, since silence after its end may only mean that nobody wrote."""
    if span_days < MIN_SPAN_DAYS:
        return
    middle = start + pd.Timedelta(days=span_days // 2)
    later, days = group["day"] >= middle, group["day"].drop_duplicates()
    share = 1 - (span_days // 2) / span_days
    for value, hits, on, chance, lead, half in (
        ("rising", group[later], days >= middle, share, "More frequent:", "second half, from"),
        ("falling", group[~later], days < middle, 1 - share, "Less frequent:", "first half, before"),
    ):
        text = f"came in the log's {half} {day(middle)}"
        yield Candidate(
            finding(FindingKind.FREQUENCY, value, hits, len(group), scope, text, lead),
            _at_least(int(on.sum()), len(days), chance),
            len(days) >= MIN_TESTED and on.mean() >= 0.7,
        )


def severity_trend(group: pd.DataFrame, scope: Scope) -> Iterator[Candidate]:
    if group["day"].nunique() < MIN_TESTED or group["level"].nunique() < 2:
        return
    half = len(group) // 2
    first, last = group.head(half), group.tail(half)
    shift = last["level"].mean() - first["level"].mean()
    daily = group.groupby("day")["level"].mean()
    tau, p = stats.kendalltau(range(len(daily)), daily) if daily.nunique() > 1 else (0, 1)
    # The line between severities that shows the change best.
    level = max((2, 3), key=lambda n: ((last["level"] >= n).sum() - (first["level"] >= n).sum()) * shift)
    hits, earlier = last[last["level"] >= level], int((first["level"] >= level).sum())
    text = (
        f"The {scope.disputes()} grow {'more' if shift > 0 else 'less'} severe: {len(hits)} of the last {half} were "
        f"{'high' if level == 3 else 'medium or high'}, against {earlier} of the first {half}."
    )
    value = "rising" if shift > 0 else "falling"
    yield Candidate(
        Finding(FindingKind.SEVERITY, value, text, len(hits), half, scope, tuple(hits["id"])),
        float(p) if tau * shift > 0 else 1.0,
        abs(shift) >= SHOWN_SEVERITY_SHIFT,
    )


def triggers(
    group: pd.DataFrame, scope: Scope, log: pd.DataFrame, phrases: Mapping[str, frozenset[str]]
) -> Iterator[Candidate]:
    """The log has no quarrel-free days to compare with. So a trigger is tested on whether it goes with one
    topic more than with the others, and on whether it goes with the severe disputes."""
    severe = group[group["level"] == Severity.HIGH.level]
    for phrase, ids in phrases.items():
        hits, worst = group[group["id"].isin(ids)], severe[severe["id"].isin(ids)]
        repeated = len(ids) >= MIN_SHOWN and len(group) >= MIN_TESTED
        text = f"have “{phrase}” in their context"
        if len(worst) == len(hits) == len(severe) < len(group):
            text += ", and they are the only severe ones"
        elif len(worst) > 1:
            text += f", as do {len(worst)} of the {len(severe)} severe ones"
        found = finding(FindingKind.TRIGGER, phrase, hits, len(group), scope, text)
        by_topic = _overlap(hits, log[log["id"].isin(ids)], group, log) if repeated and scope.topic else None
        yield Candidate(found, by_topic, len(hits) >= 2)
        if repeated and 0 < len(severe) < len(group):
            yield Candidate(found, _overlap(worst, hits, severe, group), notable=False)


def _overlap(both: pd.DataFrame, one: pd.DataFrame, other: pd.DataFrame, whole: pd.DataFrame) -> float:
    """Fisher's exact test, one-sided."""
    return float(stats.hypergeom.sf(len(both) - 1, len(whole), len(one), len(other))) if len(both) else 1.0


def _at_least(count: int, total: int, chance: float) -> float | None:
    return float(stats.binom.sf(count - 1, total, chance)) if total >= MIN_TESTED else None


def _stands_out(count: int, total: int) -> bool:
    return count >= MIN_SHOWN and count >= SHOWN_SHARE * total
