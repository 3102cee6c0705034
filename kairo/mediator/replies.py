"""The parts of a mediator's reply that code writes, in Markdown."""

from collections.abc import Sequence
from datetime import datetime

from kairo.chat.markdown import as_typed, listed, paragraphs
from kairo.language.display import day, shorten
from kairo.mediator.drafts import Draft
from kairo.mediator.records import (
    Advice,
    Dispute,
    Finding,
    FindingKind,
    Forecast,
    Outcome,
    Recommendation,
    Report,
    Scope,
    full_stop,
)

MAX_LISTED = 4
NO_PATTERN = "No clear pattern yet."
HOW_TO_LOG = "Tell me who disagreed and about what, and I will offer to log it."


def offer(draft: Draft) -> str:
    if len(draft.people) < 2 and not draft.agreement:
        return "I can log that dispute. " + (
            f"Who was it between, besides {as_typed(draft.people[0])}?"
            if draft.people
            else "Who was it between?"
        )
    if not draft.complete:
        return f"I can log that dispute between {as_typed(' and '.join(draft.people))}. What was it about?"
    at = draft.at
    when = f"{at:%A} {at.day} {at:%B %Y}" + (f" at {at:%H:%M}" if isinstance(at, datetime) else "")
    if draft.agreement:
        watched = Scope(draft.topic, draft.people).disputes()
        return (
            f"Shall I record that as an agreement of {when}? I will then show whether {as_typed(watched)} fall. "
            "Say **yes** or **no**."
        )
    parts = [
        f"{' and '.join(draft.people)}, about {draft.topic}",
        when,
        f"{draft.severity.capitalize()} severity",
        draft.context and f"Context: {draft.context}",
        draft.other_side and f"The other side: {shorten(draft.other_side, 200)}",
    ]
    return paragraphs(
        "Shall I log this dispute?", listed(filter(None, parts)), "Say **yes**, or tell me what to change."
    )


def logged(dispute: Dispute, report: Report) -> str:
    """`report` is about the dispute's topic."""
    scope = Scope(dispute.topic)
    tally = (
        f"That makes {report.total} {scope.disputes()}."
        if report.total > 1
        else f"It is the first about {dispute.topic}."
    )
    return as_typed(
        " ".join(
            ["Logged.", tally, *(f.text for f in report.patterns[:1]), "Ask me what to try, if you like."]
        )
    )


def nothing_logged(scope: Scope) -> str:
    return f"The log has no {as_typed(scope.disputes())} yet. {HOW_TO_LOG}"


def findings(report: Report, scope: Scope, first: Sequence[FindingKind] = ()) -> str:
    """`first` is the kinds of count that were asked for."""
    asked = [f for f in (*report.patterns, *report.counts) if f.kind in first][:MAX_LISTED]
    total = f"The log has {report.total} {as_typed(scope.disputes(report.total))}."
    if asked and all(f.p is None for f in asked):
        return paragraphs(total, listed(f.text for f in asked), "These are plain counts, and may be chance.")
    patterns = [f for f in asked if f.p is not None] or report.patterns[:MAX_LISTED]
    counts = [f for f in asked if f.p is None] or _one_of_each(report.counts)
    return paragraphs(
        f"{total} {'These patterns are too strong for chance:' if patterns else NO_PATTERN}",
        listed(f.text for f in patterns),
        "Plain counts, which may be chance:" if counts else "",
        listed(f.text for f in counts),
    )


def entries(disputes: Sequence[Dispute], scope: Scope, period: str) -> str:
    total = (
        f"The log has {len(disputes) or 'no'}"
        f" {as_typed(scope.disputes(len(disputes)))}{period and f' for {as_typed(period)}'}."
    )
    if not disputes:
        return total
    lead = "" if len(disputes) <= MAX_LISTED else " The latest:"
    return paragraphs(total + lead, listed(shorten(d.text, 240) for d in reversed(disputes[-MAX_LISTED:])))


def agreements(agreed: Sequence[Outcome]) -> str:
    if not agreed:
        return "No agreement is recorded yet. Tell me what you agreed, and I will show whether disputes fall."
    return listed(map(outcome, reversed(agreed[-MAX_LISTED:])))


def outcome(agreed: Outcome) -> str:
    return f"Agreed on {day(agreed.agreement.at)}: “{full_stop(shorten(agreed.agreement.text, 160))}” {agreed.text}"


def evidence(advice: Advice) -> str:
    lines = [f.text for f in advice.evidence[:3]]
    lines += [f"A likely trigger: {f.text}" for f in advice.triggers[:1]]
    lines += [f"I remember: “{quote}”" for quote in advice.remembered[:2]]
    return paragraphs("Here is what the log shows:", listed([*lines, *map(outcome, advice.agreements[-2:])]))


def steps(recommendations: Sequence[Recommendation]) -> str:
    if not recommendations:
        return "Every step that I know for this has been tried, or is ruled out."
    first, *others = recommendations
    return paragraphs(
        f"**{first.title}.** {as_typed(first.text)}",
        f"Other options: {'; '.join(other.title.lower() for other in others)}." if others else "",
    )


def ahead(forecasts: Sequence[Forecast]) -> str:
    return " ".join(as_typed(forecast.text) for forecast in forecasts[:2])


def _one_of_each(counts: Sequence[Finding]) -> list[Finding]:
    kinds = (
        FindingKind.TRIGGER,
        FindingKind.SEVERITY,
        FindingKind.PERSON,
        FindingKind.TOPIC,
        FindingKind.PAIR,
    )
    firsts = (next((f for f in counts if f.kind == kind), None) for kind in kinds)
    return [f for f in firsts if f][:MAX_LISTED]
