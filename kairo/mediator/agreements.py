"""Whether disputes fell after an agreement."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from kairo.mediator.records import Agreement, Dispute, Outcome, Verdict

# Eight weeks hold several turns of a weekly dispute, and still describe the household as it is.
WINDOW = timedelta(weeks=8)
# Two weeks are the least in which a weekly dispute can fail to come back.
SETTLING = timedelta(weeks=2)
# The rate afterwards, as a share of the rate before. Between the two, a few disputes cannot tell.
WORKING_UP_TO = 0.5
FAILED_FROM = 0.75
# One slip is not a failure.
FAILED_COUNT = 2

_READINGS = {
    Verdict.TOO_EARLY: "It is too early to tell",
    Verdict.WORKING: "Disputes fell",
    Verdict.UNCLEAR: "There is no clear change",
    Verdict.FAILED: "Disputes did not clearly fall",
}


def outcomes(agreements: Sequence[Agreement], log: Sequence[Dispute], now: datetime) -> list[Outcome]:
    """Each agreement answers for the time until the next one on the same matter."""
    results = []
    for agreement in agreements:
        # Steps agreed within days of each other are one plan, and are judged together.
        later = [
            other.at
            for other in agreements
            if other.scope == agreement.scope and other.at - agreement.at > SETTLING / 2
        ]
        results.append(_outcome(agreement, log, max(agreement.at, min([now, *later]))))
    return results


def _outcome(agreement: Agreement, log: Sequence[Dispute], end: datetime) -> Outcome:
    at = agreement.at
    times = [dispute.at for dispute in log if dispute in agreement.scope]
    # Time before the log began is not time without disputes.
    start = min(at - SETTLING / 2, max(at - WINDOW, log[0].at if log else at))
    before, days_before = sum(start <= t <= at for t in times), _days(at - start)

    def judge(since: datetime, until: datetime) -> tuple[Verdict, int, int]:
        after, days = sum(since < t <= until for t in times), _days(until - since)
        expected = before * days / days_before
        if after >= FAILED_COUNT and after >= FAILED_FROM * expected:
            return Verdict.FAILED, after, days
        if until - since < SETTLING:
            return Verdict.TOO_EARLY, after, days
        fell = expected >= 1 and after <= WORKING_UP_TO * expected
        return Verdict.WORKING if fell else Verdict.UNCLEAR, after, days

    verdict, after, days_after = judge(at, min(end, at + WINDOW))
    period = f"in the {_in_days(days_after)} after"
    lately = judge(end - WINDOW, end)
    if verdict != Verdict.FAILED and end - at > WINDOW and lately[0] == Verdict.FAILED:
        verdict, after, days_after = lately
        period = f"in its last {_in_days(days_after)}"
    if end - at < timedelta(days=1):
        period = "since"
    reading = _READINGS[verdict]
    if agreement.worked is not None:
        verdict = Verdict.WORKING if agreement.worked else Verdict.FAILED
        reading = f"You said that it {'works' if agreement.worked else 'failed'}. Disputes"
    text = f"{reading}: {before} in the {_in_days(days_before)} before, {after} {period}."
    return Outcome(agreement, verdict, text, before, days_before, after, days_after)


def _days(span: timedelta) -> int:
    return max(1, round(span / timedelta(days=1)))


def _in_days(days: int) -> str:
    return "day" if days == 1 else f"{days} days"
