"""The parts of a mediator's reply that code writes, in Markdown."""

from collections.abc import Mapping, Sequence

from kairo.chat.markdown import as_typed, listed, paragraphs
from kairo.language.display import day, shorten
from kairo.mediator.drafts import Draft
from kairo.mediator.knowledge import knowledge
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
    spoken,
)

MAX_LISTED = 4
_SHOWN = (FindingKind.TRIGGER, FindingKind.SEVERITY, FindingKind.PERSON, FindingKind.TOPIC, FindingKind.PAIR)
NO_PATTERN = "No clear pattern yet."
NO_SIDE = "I take no side, and I cannot know anyone's motives."
RECORDED = "Recorded. In two weeks the Household page can show whether disputes fell."
HOW_TO_LOG = "Tell me who disagreed and about what, and I will offer to log it."


def offer(drafts: Sequence[Draft]) -> str:
    if draft := next((draft for draft in drafts if not draft.complete), None):
        which = "that dispute" if len(drafts) == 1 else f"“{as_typed(shorten(draft.description, 80))}”"
        names = as_typed(" and ".join(draft.people))
        if len(draft.people) == 2:
            return f"I can log {which} between {names}. What was it about?"
        return f"I can log {which}. Who was it between{names and f', besides {names}'}?"
    count = sum(not draft.agreement for draft in drafts)
    opening = "Shall I log this dispute?" if count == 1 else f"Shall I log these {count} disputes?"
    rows = [_rows(draft) for draft in drafts if not draft.agreement]
    parts = [opening, listed(rows[0] if count == 1 else map("; ".join, rows))] if rows else []
    parts += [
        f"Shall I record “{as_typed(draft.description)}” as an agreement of {spoken(draft.at)}?"
        f" I will then show whether {as_typed(Scope(draft.topic, draft.people).disputes())} fall."
        for draft in drafts
        if draft.agreement
    ]
    return paragraphs(*parts, "Say **yes**, or tell me what to change.")


def logged(reports: Mapping[str, Report]) -> str:
    """`reports` has one for the topic of each dispute."""
    lines = ["Logged."]
    for topic, report in reports.items():
        tally = f"That makes {report.total} {Scope(topic).disputes()}."
        lines += [tally if report.total > 1 else f"It is the first about {topic}."]
        lines += [pattern.text for pattern in report.patterns[:1]]
    return as_typed(" ".join([*lines, "Ask me what to try, if you like."]))


def changed(disputes: Sequence[Dispute]) -> str:
    rows = listed("; ".join(_rows(Draft.of(dispute))) for dispute in disputes)
    return paragraphs("Changed. The log now has:", rows) if rows else "I changed nothing. What should it say?"


def warning(pointer: str | None) -> str:
    """`pointer` ends with the help text, and may quote entries before it."""
    if not pointer:
        return ""
    leads = map(as_typed, pointer.removesuffix(knowledge().help).splitlines())
    return paragraphs(*leads, knowledge().help, "If I have misread this, say **false alarm**.")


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


def entries(disputes: Sequence[Dispute], out_of: int, filters: Sequence[str], unread: str) -> str:
    which = f"{', '.join(filters)} (out of {out_of})" if filters else "in all"
    total = as_typed(f"The log has {len(disputes) or 'no'} {Scope().disputes(len(disputes))} {which}.")
    total += f" I could not read “{as_typed(unread)}” as a date, and left it out." if unread else ""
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
        return "I have no further step to suggest for this."
    first, *others = recommendations
    return paragraphs(
        f"**{first.title}.** {as_typed(first.text)}",
        f"Other options: {'; '.join(other.title.lower() for other in others)}." if others else "",
    )


def ahead(forecasts: Sequence[Forecast]) -> str:
    return " ".join(as_typed(forecast.text) for forecast in forecasts[:2])


def _rows(draft: Draft) -> list[str]:
    rows = [
        f"{' and '.join(draft.people)}, about {draft.topic}",
        spoken(draft.at),
        f"{draft.severity.capitalize()} severity",
        draft.context and f"Context: {draft.context}",
        draft.other_side and f"The other side: {shorten(draft.other_side, 200)}",
    ]
    return list(filter(None, rows))


def _one_of_each(counts: Sequence[Finding]) -> list[Finding]:
    firsts = (next((f for f in counts if f.kind == kind), None) for kind in _SHOWN)
    return [f for f in firsts if f][:MAX_LISTED]
