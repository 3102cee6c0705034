"""Making, listing and calling off reminders in the chat. Code writes each reply, after the store has acted."""

from dataclasses import dataclass
from datetime import datetime

from kairo.chat.briefing import Briefing, Turn
from kairo.errors import InvalidInputError
from kairo.language.dates.schedules import Schedule, read_schedule
from kairo.language.display import quoted, shorten
from kairo.language.findings import errand_findings
from kairo.language.labels.errands import Cue, Mark
from kairo.language.questions import errand_in
from kairo.language.sentences import sentences
from kairo.language.words import stems, words
from kairo.memory.records import Role
from kairo.memory.store.sight import Sight, home_of, seeing
from kairo.reminders.facade import MAX_REMINDER, Reminders
from kairo.reminders.records import ONLY_WHILE_OPEN, Reminder
from kairo.storage.bank import Bank

_WHEN = "When should I remind you? Say a time such as “tomorrow at 9”, “in 2 hours” or “every Monday”."
_WHAT = "What should I remind you of?"
_OFF_RECORD = (
    "Nothing is stored off the record, so I cannot set a reminder here. Go back on the record first."
)
MAX_ANSWER = 12  # words of an answer to either question
MAX_LISTED = 15


@dataclass(frozen=True)
class _Request:
    task: str
    schedule: Schedule | None


@dataclass(frozen=True)
class ReminderAdviser:
    """Put it before the commands, to which "don't let me forget" sounds like one of theirs."""

    reminders: Reminders
    bank: Bank

    def __call__(self, turn: Turn) -> Briefing | None:
        cue = errand_in(turn.message.text)
        if not turn.message.conversation:
            return Briefing(answer=_OFF_RECORD) if cue is Cue.REMIND else None
        if made := self.reminders.of_message(turn.message.id):
            return Briefing(answer=_receipt(made[0]))
        if cue in (Cue.LIST, Cue.CANCEL):
            with seeing(self.bank, Sight.around(self.bank, home_of(self.bank))):
                known = self.reminders.all()
            if cue is Cue.LIST:
                return Briefing(answer=_listed(known))
            return Briefing(answer=self._cancel(turn, known)) if known else None
        now = turn.message.at.astimezone(self.reminders.zone)
        request = _request(turn, now) if cue else _completed(turn, now)
        if request is None:
            return None
        if not request.task or not request.schedule:
            return Briefing(answer=_WHEN if request.task else _WHAT)
        try:
            return Briefing(
                answer=_receipt(self.reminders.keep(request.task, request.schedule, now, turn.message.id))
            )
        except InvalidInputError as error:
            return Briefing(answer=f"{error} {_WHEN}")

    def _cancel(self, turn: Turn, known: list[Reminder]) -> str:
        named = stems(" ".join(run.text for run in errand_findings(turn.message.text).runs(Mark.TASK)))
        most = max((len(named & stems(each.text)) for each in known), default=0)
        just_made = [each for each in known if each.message in {said.id for said in turn.history[-2:]}]
        meant = [each for each in known if len(named & stems(each.text)) == most > 0] if named else just_made
        if len(meant) != 1 or turn.again:
            return f"I have cancelled nothing: say which one you mean.\n\n{_listed(known)}"
        with seeing(self.bank, None):
            self.reminders.delete(meant[0].id)
        return f"Cancelled: {quoted(meant[0].text)}, which was set for {meant[0].when}."


def _read(text: str, now: datetime) -> _Request:
    runs = errand_findings(text).runs(Mark.TASK)
    if not runs:
        return _Request("", read_schedule(text, now))
    start, end = runs[0].start, runs[-1].end
    # A time within the task, or in another sentence, is the reminder's only if there is none beside the task.
    beside = " ".join([*sentences(f"{text[:start]}…")[-1:], *sentences(f"…{text[end:]}")[:1]])
    found = (read_schedule(part, now) for part in (beside, f"{text[:start]} … {text[end:]}", text))
    return _Request(text[start:end].strip(" ,.!?"), next(filter(None, found), None))


def _request(turn: Turn, now: datetime) -> _Request:
    request = _read(turn.message.text, now)
    earlier = [said.text for said in turn.history if said.role is Role.USER and not said.muted]
    if stems(request.task) or not earlier or {"this", "that", "it"}.isdisjoint(words(turn.message.text)):
        return request if stems(request.task) else _Request("", request.schedule)
    return _Request(shorten(earlier[-1], MAX_REMINDER // 2), request.schedule)


def _completed(turn: Turn, now: datetime) -> _Request | None:
    """The request that this message answers a question about."""
    said = [*turn.history, turn.message]
    answers: dict[str, str] = {}
    while len(said) >= 3 and (asked := next((q for q in (_WHEN, _WHAT) if said[-2].text.endswith(q)), None)):
        answers.setdefault(asked, said[-1].text)
        del said[-2:]
    text = turn.message.text
    if not answers or len(text.split()) > MAX_ANSWER or text.endswith("?"):
        return None
    first = _request(Turn(said[-1], tuple(said[:-1]), turn.persona, ()), now)
    schedule = read_schedule(answers[_WHEN], now) if _WHEN in answers else first.schedule
    if _WHEN in answers and schedule is None:
        return None
    return _Request(answers.get(_WHAT, first.task).removeprefix("to "), schedule)


def _receipt(reminder: Reminder) -> str:
    return f"Reminder set: {quoted(reminder.text)}, on {reminder.when} ({reminder.zone} time).\n\n{ONLY_WHILE_OPEN}"


def _listed(reminders: list[Reminder]) -> str:
    lines = [f"- {quoted(each.text)}: {each.when}" for each in reminders[:MAX_LISTED]]
    lines += [f"- and {len(reminders) - MAX_LISTED} more, on the Reminders page"] * (
        len(reminders) > MAX_LISTED
    )
    return "\n".join(["Your reminders:", "", *lines]) if lines else "You have no reminders."
