"""When a case needs a person."""

from kairo.language.display import count
from kairo.support.playbooks import Thresholds
from kairo.support.records import Case

ASKED = "one was asked for"
NO_STEP_LEFT = "no untried step is left"


def reason_to_escalate(case: Case, limits: Thresholds) -> str | None:
    """Failures, contacts and moods count from when the case was last reopened."""
    # What the user tried before coming does not count, or a thorough user would get no step at all.
    failures = sum(attempt.suggested and attempt.round == case.reopened for attempt in case.failed)
    mentions = [mention for mention in case.mentions if mention.round == case.reopened]
    contacts = sum(mention.new_contact for mention in mentions)
    if failures >= limits.failures:
        return f"{count(failures, 'suggested fix')} failed"
    if contacts >= limits.contacts:
        return f"it is unresolved after {count(contacts, 'contact')}"
    if case.reopened >= limits.returns:
        return f"it has come back {count(case.reopened, 'time')}"
    # One cross message at the start is not a rise, but a second one is.
    if len(mentions) > 1 and mentions[-1].mood.level >= limits.mood.level:
        return "frustration is rising"
    return None
