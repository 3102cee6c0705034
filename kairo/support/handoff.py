"""The summary that the user can give to a person. It is made from the case alone, never from other memories."""

from collections.abc import Sequence

from kairo.language.display import count, day
from kairo.support.playbooks import GENERAL
from kairo.support.records import Attempt, Case, CaseStatus, Mood, Outcome

_OUTCOMES = {
    Outcome.FAILED: "did not work",
    Outcome.WORKED: "worked at the time",
    Outcome.PENDING: "no result yet",
    Outcome.SKIPPED: "skipped",
}


def write_handoff(case: Case, cases: Sequence[Case], customer: str) -> str:
    related = [c for c in cases if c.id != case.id and c.playbook == case.playbook != GENERAL]
    history = f"First reported on {day(case.opened_at)}; {count(max(case.contacts, 1), 'contact')}"
    if case.reopened:
        history += f"; came back {count(case.reopened, 'time')} after being resolved"
    sections = {
        "Customer": [customer or "Name not given"],
        "Known issues": [
            case.issue,
            *map(str, case.details),
            history,
            *(f"Related case ({other.status}, {day(other.opened_at)}): {other.issue}" for other in related),
        ],
        "Previous attempts": [
            *map(attempt_line, case.attempts),
            *(f"In a related case: {attempt_line(attempt)}" for other in related for attempt in other.failed),
        ]
        or ["None so far"],
        "Sentiment": [_sentiment(case)],
        "Resolution": [_resolution(case)],
    }
    return "\n\n".join(
        "\n".join([f"{title}:", *(f"- {line}" for line in lines)]) for title, lines in sections.items()
    )


def attempt_line(attempt: Attempt) -> str:
    source = "suggested" if attempt.suggested else "customer's own, reported"
    return f"{attempt.fix.rstrip('.')}: {_OUTCOMES[attempt.outcome]} ({source} {day(attempt.at)})"


def keep_edits(base: str, edited: str, fresh: str) -> str:
    """The user's version of `base`, with the lines that have changed in `fresh` since brought up to date."""
    old, new = base.splitlines(), fresh.splitlines()
    lines = [line for line in edited.splitlines() if line in new or line not in old]
    position = 0
    for line in filter(None, new):
        if line in lines:
            position = lines.index(line) + 1
        elif line not in old:
            lines.insert(position or len(lines), line)
            position += bool(position)
    return "\n".join(lines)


def _sentiment(case: Case) -> str:
    moods = [mention.mood for mention in case.mentions] or [case.mood]
    worst = max(moods, key=lambda mood: mood.level)
    notes = [f"{moods[0]} at first"] if moods[0] != case.mood else []
    if worst.level > max(case.mood.level, moods[0].level, Mood.CALM.level):
        notes.append(f"{worst} at worst")
    return case.mood.capitalize() + (f" ({', '.join(notes)})" if notes else "")


def _resolution(case: Case) -> str:
    if case.status == CaseStatus.RESOLVED:
        return f"Resolved: {case.resolution}" if case.resolution else "Resolved"
    return f"Unresolved; needs a person because {case.escalation}" if case.escalation else "Unresolved"
