"""Advice for a part of the log, and warnings of what is coming."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from kairo.chat.personas import Persona
from kairo.language.display import day
from kairo.language.phrases import mentioned
from kairo.language.words import content_words
from kairo.mediator.knowledge import knowledge
from kairo.mediator.recommending import Situation, recommend
from kairo.mediator.records import (
    Advice,
    Dispute,
    Finding,
    FindingKind,
    Forecast,
    Outcome,
    Report,
    Scope,
    Severity,
    Verdict,
    full_stop,
)
from kairo.mediator.week import WEEKDAYS, WEEKEND, in_words
from kairo.memory.records import Memory

MAX_RECOMMENDATIONS = 3
MAX_EVIDENCE = 5
# In choosing what to advise on, a dispute counts half as much after a month.
HALF_LIFE = timedelta(days=30)
# A pattern whose last dispute is older than this no longer gives warnings.
STALE = timedelta(days=90)
LOOK_AHEAD = timedelta(days=7)
# The plain counts that serve as evidence, the most telling first.
_CITED = (
    FindingKind.SEVERITY,
    FindingKind.BURST,
    FindingKind.FREQUENCY,
    FindingKind.WEEKDAY,
    FindingKind.TIME,
)


def pressing_topics(log: Sequence[Dispute], scope: Scope, agreed: Sequence[Outcome]) -> list[str]:
    """The topics in scope, by how many, severe and recent their disputes are. Settled ones come last."""
    weights: dict[str, float] = {}
    inside = [dispute for dispute in log if dispute in scope]
    for dispute in inside:
        weight = dispute.severity.level * 0.5 ** ((inside[-1].at - dispute.at) / HALF_LIFE)
        weights[dispute.topic] = weights.get(dispute.topic, 0) + weight
    return sorted(weights, key=lambda topic: (_settled(replace(scope, topic=topic), agreed), -weights[topic]))


def involved(disputes: Sequence[Dispute]) -> list[str]:
    return sorted({name for dispute in disputes for name in dispute.people})


def advise_on(
    scope: Scope,
    log: Sequence[Dispute],
    report: Report,
    remembered: Sequence[str],
    agreed: Sequence[Outcome],
    persona: Persona,
) -> Advice:
    """`scope` has a topic with at least one dispute, and `report` is narrowed to it."""
    disputes = [dispute for dispute in log if dispute in scope]
    people = involved(disputes)
    whose = replace(scope, people=tuple(people)) if len(people) == 2 else scope
    agreed = [outcome for outcome in agreed if outcome.agreement.scope.overlaps(whose)]
    findings = [*report.patterns, *report.counts]
    triggers = [f for f in findings if f.kind == FindingKind.TRIGGER][:2]
    evidence = [
        _share(scope, log, disputes),
        *(f for f in report.patterns if f.kind != FindingKind.TRIGGER),
        *(f for kind in _CITED for f in report.counts if f.kind == kind and f.scope == scope),
    ]
    situation = _situation(scope.topic, disputes, report, triggers, remembered, agreed)
    recommendations, set_aside = recommend(situation, persona)
    return Advice(
        scope,
        tuple(evidence[:MAX_EVIDENCE]),
        tuple(triggers),
        tuple(remembered),
        tuple(agreed),
        tuple(recommendations[:MAX_RECOMMENDATIONS]),
        tuple(set_aside),
    )


def forecasts(
    report: Report, log: Sequence[Dispute], agreed: Sequence[Outcome], plans: Sequence[Memory], now: datetime
) -> list[Forecast]:
    """A weekday pattern that falls today or tomorrow, and a trigger that a remembered plan names."""
    times = {dispute.id: dispute.at for dispute in log}
    found = []
    for finding in (*report.patterns, *report.counts):
        if finding.kind not in (FindingKind.WEEKDAY, FindingKind.TRIGGER) or _settled(finding.scope, agreed):
            continue
        if now - max(times[dispute] for dispute in finding.disputes) > STALE:
            continue
        if finding.kind == FindingKind.TRIGGER:
            terms = content_words(finding.value)
            found += [
                Forecast(f"Coming up on {day(plan.happened_at)}: “{plan.text}” {finding.text}", finding)
                for plan in plans
                if plan.happened_at
                and now.date() <= plan.happened_at.date() <= (now + LOOK_AHEAD).date()
                and 2 * len(mentioned(plan.text, terms)) > len(terms)
            ][:1]
        elif finding.p is not None:
            names = WEEKDAYS[5:] if finding.value == WEEKEND else (finding.value,)
            near = {"Today": WEEKDAYS[now.weekday()], "Tomorrow": WEEKDAYS[(now.weekday() + 1) % 7]}
            if lead := next((word for word, name in near.items() if name in names), None):
                what = "the weekend" if finding.value == WEEKEND else finding.value
                counted = f"{finding.count} of your {finding.total} {finding.scope.disputes()}"
                found.append(Forecast(f"{lead} is {what}, when {counted} began.", finding))
    return found


def _settled(scope: Scope, agreed: Sequence[Outcome]) -> bool:
    verdicts = [
        outcome.verdict
        for outcome in agreed
        if outcome.agreement.scope.topic == scope.topic and outcome.agreement.scope.overlaps(scope)
    ]
    return verdicts[-1:] == [Verdict.WORKING]


def _share(scope: Scope, log: Sequence[Dispute], disputes: Sequence[Dispute]) -> Finding:
    wider = Scope(people=scope.people)
    count, total = len(disputes), sum(dispute in wider for dispute in log)
    text = f"{count} of {total} {wider.disputes(total)} {'is' if count == 1 else 'are'} about {scope.topic}."
    return Finding(FindingKind.TOPIC, scope.topic, text, count, total, wider, tuple(d.id for d in disputes))


def _situation(
    topic: str,
    disputes: Sequence[Dispute],
    report: Report,
    triggers: Sequence[Finding],
    remembered: Sequence[str],
    agreed: Sequence[Outcome],
) -> Situation:
    people = involved(disputes)
    timing = [f for f in report.patterns if f.kind in (FindingKind.WEEKDAY, FindingKind.TIME)]
    schedule = [text for text in remembered if mentioned(text, knowledge().schedule)]
    recent = disputes[-3:]
    severe = sum(dispute.severity == Severity.HIGH for dispute in recent)
    failed = sum(outcome.verdict == Verdict.FAILED for outcome in agreed)
    mild = len(disputes) < 3 and all(dispute.severity == Severity.LOW for dispute in disputes)
    needs = {
        "timing": timing[0].text if timing else "",
        "trigger": triggers[0].text if triggers else "",
        "schedule": "It uses what is remembered about a schedule." if schedule else "",
        "heated": f"High severity in {severe} of the last {len(recent)}." if severe else "",
        "mild": "No dispute on it was above low severity." if mild else "",
        "stuck": f"{failed} agreements have failed." if failed > 1 else "",
    }
    blanks = {
        "people": " and ".join(people) if len(people) == 2 else "everyone involved",
        "topic": topic,
        "when": in_words(timing[0].value) if timing else "",
        "trigger": triggers[0].value if triggers else "",
        "schedule": full_stop(schedule[0]) if schedule else "",
    }
    known = knowledge().topic_in(topic) or knowledge().topic_in(" ".join(d.description for d in recent))
    return Situation(known.family if known else "", {k: v for k, v in needs.items() if v}, blanks, agreed)
