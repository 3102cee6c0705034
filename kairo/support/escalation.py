"""When a case needs a person."""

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
        return f"{counted(failures, 'suggested fix', 'suggested fixes')} failed"
    if contacts >= limits.contacts:
        return f"it is unresolved after {counted(contacts, 'contact')}"
    if case.reopened >= limits.returns:
        return f"it has come back {counted(case.reopened, 'time')}"
    # One cross message at the start is not a rise, but a second one is.
    if len(mentions) > 1 and mentions[-1].mood.level >= limits.mood.level:
        return "frustration is rising"
    return None


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"
