"""The sentences that code puts in a support reply, and what it tells the model."""

from kairo.chat.markdown import as_typed, listed
from kairo.language.display import count, day, shorten
from kairo.support.escalation import ASKED
from kairo.support.handoff import attempt_line
from kairo.support.playbooks import Playbook, Step
from kairo.support.records import Attempt, Case, CaseStatus

WHAT_IS_WRONG = "What is going wrong? Tell me what you see, and anything that you have already tried."
TELL_ME_MORE = "I have noted this as a case. Tell me more, or ask for a person and I will write a hand-off."
DID_IT_HELP = "Did the last step solve it?"
TAKE_YOUR_TIME = "Take your time, and tell me how it goes."
NOTHING_SENT = "I cannot send anything, issue refunds or contact anyone, so nothing has been passed on."
CANNOT_SAY = "I have no new answer to that. Ask for a person and I will write a hand-off for you."
ANYTHING_ELSE = "Tell me if you need anything else."
WITHOUT_MODEL = "*The chat model is not answering, so this reply comes from your cases and the playbooks.*"

_LIMITS = "You cannot see accounts, send anything, refund or contact anyone."
# The model is shown the latest few failures, to save it from wasting its reply. The screen knows them all.
_FAILURES_SHOWN = 6


def brief_sympathy(case: Case) -> str:
    task = "Reply with one short sentence of sympathy for it. Give no advice and ask nothing."
    return f"The user's problem: {_quoted(case)} {task}"


def brief_advice(case: Case | None, spent: tuple[Attempt, ...], *, one_step: bool) -> str:
    lines = [f"The user's problem: {_quoted(case)}"] if case and case.status != CaseStatus.RESOLVED else []
    if case and case.pending and not one_step:
        lines.append(f"The step that they are trying now: {case.pending[-1].wording}")
    if case and spent:
        failed = "; ".join(shorten(attempt.fix.rstrip("."), 70) for attempt in spent[-_FAILURES_SHOWN:])
        lines.append(f"These did not work, so never suggest them: {failed}.")
    task = "Suggest one new, specific thing that they can try." if one_step else "Answer briefly."
    return " ".join([*lines, _LIMITS, task])


def welcome_back(case: Case) -> str:
    """What KAIRO remembers. Failed fixes are counted and not named, so that none can read as advice."""
    details = ", ".join(f"{detail.label.lower()} {detail.value}" for detail in case.details[:3])
    text = f"I have your case from {day(case.opened_at)}: {_quoted(case)}"
    text += f" ({as_typed(details)})." if details else "."
    if case.contacts > 2:
        text += f" You have now been in touch about it {case.contacts} times."
    if case.failed:
        failed, them = count(len(case.failed), "fix has", "fixes have"), "them" if case.failed[1:] else "it"
        text += f" So far {failed} failed, and I will not suggest {them} again."
    return text


def skipping(case: Case, message: str) -> str:
    tried = any(not attempt.suggested and attempt.message == message for attempt in case.failed)
    return "I will leave out what you have already tried." if tried else ""


def also_noted(other: Case) -> str:
    if other.status == CaseStatus.RESOLVED:
        return f"I have marked {_quoted(other)} as resolved."
    return f"I am keeping {_quoted(other)} as a separate case, and we will come to it."


def turning_to(case: Case) -> str:
    return f"Let us look at {_quoted(case)}."


def asking_after(case: Case) -> str:
    question = "How did the last step go?" if case.pending else "Tell me if that is what you have come about."
    return f"Your case {_quoted(case)} is not resolved yet. {question}"


def still_open(other: Case | None) -> str:
    return f"Your other case, {_quoted(other)}, is still open." if other else ""


def all_there_is(attempt: Attempt) -> str:
    return f"I have no more on that than the step itself: {attempt.wording}"


def still_to_try(attempt: Attempt) -> str:
    return f"**Still to try:** {attempt.wording}"


def offer(step: Step, worked: Attempt | None, *, meanwhile: bool = False) -> str:
    if worked:
        return f"**This worked on {day(worked.at)}, so start here:** {as_typed(step.say)}"
    return f"**{'In the meantime' if meanwhile else 'Try this'}:** {step.say}"


def closed(case: Case) -> str:
    if not case.cures:
        return "I have marked the case as resolved. Tell me if it comes back."
    cure = "If it comes back, I will start with what worked."
    return f"I am glad that it is sorted, and I have marked the case as resolved. {cure}"


def hand_over(case: Case, book: Playbook, handoff: str) -> str:
    why = "Of course." if case.escalation == ASKED else f"This needs a person, because {case.escalation}."
    where = book.contact or "Copy or download it, and give it to the company's support team."
    lines = map(as_typed, handoff.splitlines())
    body = "\n".join(
        f"**{line[:-1]}**" if line[:1].isalpha() and line.endswith(":") else line for line in lines
    )
    return (
        f"{why} Here is a hand-off, so that you do not have to explain it all again. "
        f"**I have not sent it to anyone.** {where}\n\n{body}"
    )


def still_needs_person(case: Case) -> str:
    return "Your hand-off is up to date on the case. I have not sent it to anyone." if case.escalation else ""


def history(case: Case) -> str:
    state = "needs a person" if case.status == CaseStatus.ESCALATED else f"is {case.status}"
    tried = listed(map(attempt_line, case.attempts))
    heading = f"Your case from {day(case.opened_at)}, {_quoted(case)}, {state}."
    return f"{heading}\n\n{tried or 'Nothing has been tried yet.'}\n\n{NOTHING_SENT}"


def _quoted(case: Case) -> str:
    return f"“{as_typed(case.issue.rstrip('.'))}”"
