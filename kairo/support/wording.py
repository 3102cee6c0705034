"""The sentences that code puts in a support reply, and what it tells the model."""

import re

from kairo.memory.text import day, shorten
from kairo.support.escalation import ASKED, counted
from kairo.support.handoff import attempt_line
from kairo.support.playbooks import Playbook, Step
from kairo.support.records import Attempt, Case, CaseStatus

WHAT_IS_WRONG = "What is going wrong? Tell me what you see, and anything that you have already tried."
TELL_ME_MORE = "I have noted this as a case. Tell me more about what happens, or ask for a person and I will write a hand-off."
DID_IT_HELP = "Did the last step solve it?"
TAKE_YOUR_TIME = "Take your time, and tell me how it goes."
NOTHING_SENT = "I cannot send anything, issue refunds or contact anyone, so nothing has been passed on."
CANNOT_SAY = "I have no new answer to that. Ask for a person and I will write a hand-off for you."
ANYTHING_ELSE = "Tell me if anything else goes wrong."

WITHOUT_MODEL = (
    "*The chat model is not answering, so this reply comes from your cases and the playbooks alone.*"
)

_LIMITS = "You cannot see accounts, send anything, refund or contact anyone."


def brief_sympathy(case: Case) -> str:
    return f'The user\'s problem: "{case.issue}" Reply with one short sentence of sympathy for it. Give no advice and ask nothing.'


def brief_advice(case: Case | None, spent: tuple[Attempt, ...], *, one_step: bool) -> str:
    lines = [f'The user\'s problem: "{case.issue}"'] if case and case.status != CaseStatus.RESOLVED else []
    if case and case.pending and not one_step:
        lines.append(f"The step that they are trying now: {case.pending[-1].wording}")
    if case and spent:
        failed = "; ".join(shorten(attempt.fix.rstrip("."), 70) for attempt in spent[-6:])
        lines.append(f"These did not work, so never suggest them: {failed}.")
    task = "Suggest one new, specific thing that they can try." if one_step else "Answer briefly."
    return " ".join([*lines, _LIMITS, task])


def welcome_back(case: Case) -> str:
    """What KAIRO remembers. Failed fixes are counted and not named, so that none can read as advice."""
    details = (
        f" ({', '.join(str(detail).replace(':', '', 1) for detail in case.details[:3])})"
        if case.details
        else ""
    )
    text = f"I have your case from {day(case.opened_at)}: “{case.issue}”{details}"
    text += "." if details or case.issue[-1] not in ".!?" else ""
    if case.contacts > 2:
        text += f" You have now come about it {case.contacts} times."
    if case.failed:
        them = "it" if len(case.failed) == 1 else "them"
        text += f" So far {counted(len(case.failed), 'fix has', 'fixes have')} failed, and I will not suggest {them} again."
    return as_typed(text)


def skipping(case: Case, message: str) -> str:
    tried = any(not attempt.suggested and attempt.message == message for attempt in case.failed)
    return "I will leave out what you have already tried." if tried else ""


def also_noted(other: Case) -> str:
    if other.status == CaseStatus.RESOLVED:
        return as_typed(f"I have marked “{other.issue}” as resolved.")
    return as_typed(f"I am keeping “{other.issue}” as a separate case, and we will come to it.")


def turning_to(case: Case) -> str:
    return as_typed(f"For “{case.issue}”:")


def all_there_is(attempt: Attempt) -> str:
    return f"I have no more on that than the step itself: {attempt.wording}"


def still_open(other: Case | None) -> str:
    return as_typed(f"Your other case is still open: “{other.issue}”") if other else ""


def still_to_try(attempt: Attempt) -> str:
    return f"**Still to try:** {attempt.wording}"


def offer(step: Step, worked: Attempt | None, *, meanwhile: bool = False) -> str:
    if worked:
        return f"**This worked on {day(worked.at)}, so start here:** {step.say}"
    return f"**{'In the meantime' if meanwhile else 'Try this'}:** {step.say}"


def closed(case: Case) -> str:
    cure = " If it comes back, I will start with what worked." if case.worked else ""
    return f"I am glad that it is sorted, and I have marked the case as resolved.{cure}"


def hand_over(case: Case, book: Playbook, handoff: str) -> str:
    why = "Of course." if case.escalation == ASKED else f"This needs a person, because {case.escalation}."
    where = book.contact or "Copy or download it, and give it to the company's support team."
    body = re.sub(r"(?m)^(\w[\w ]+):$", r"**\1**", as_typed(handoff))
    return f"{why} Here is a hand-off, so that you do not have to explain it all again. **I have not sent it to anyone.** {where}\n\n{body}"


def still_needs_person(case: Case) -> str:
    return "Your hand-off is up to date on the case. I have not sent it to anyone." if case.escalation else ""


def history(case: Case) -> str:
    state = "needs a person" if case.status == CaseStatus.ESCALATED else f"is {case.status}"
    lines = [f"Your case from {day(case.opened_at)}, “{case.issue}”, {state}.", ""]
    lines += [f"- {attempt_line(attempt)}" for attempt in case.attempts] or ["Nothing has been tried yet."]
    return as_typed("\n".join(lines)) + f"\n\n{NOTHING_SENT}"


def as_typed(text: str) -> str:
    """A reply is Markdown, and the user's words in it must not become a link, an image or a tag."""
    return re.sub(r"(?<=\])(?=\()|(?<=<)(?=[\w/!])", " ", text)
