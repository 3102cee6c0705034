"""Bringing the cases up to date with a user's message."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from kairo.language.display import shorten
from kairo.language.findings import Findings, findings
from kairo.language.labels.support import Cue
from kairo.language.words import stems, words
from kairo.memory.records import StoredMessage
from kairo.support.closeness import Meaning
from kairo.support.escalation import ASKED
from kairo.support.fixes import Fix, fix_of, steps_meant, steps_named
from kairo.support.phrases import symptom_of
from kairo.support.playbooks import GENERAL, Playbook
from kairo.support.progress import Cases, Tried
from kairo.support.records import MAX_ISSUE, UNDESCRIBED, Case, CaseStatus, Mention, Mood, Need, Outcome
from kairo.support.replies import DID_IT_HELP
from kairo.support.reports import Report, answer_to, whole
from kairo.support.routing import Routed, Router

# Coming back to the same conversation after this long is another contact: a night or a working day has passed.
NEW_CONTACT_AFTER = timedelta(hours=8)
DESCRIBES = 2  # words with a meaning, in a complaint that names no thing; "it does not work" has one


@dataclass(frozen=True)
class Intake:
    store: Cases
    books: Mapping[str, Playbook]
    meaning: Meaning

    def book(self, case: Case) -> Playbook:
        """An operator may have removed the playbook that a case was opened under."""
        return self.books.get(case.playbook, self.books[GENERAL])

    def open(self, text: str, at: datetime) -> Case:
        """A new case from a description, whatever other cases there are."""
        report, router = whole(findings(text)), Router(self.books, self.meaning)
        book = router.playbook(report, text) or self.books[GENERAL]
        tried, _ = self._fixes(Routed(report, book, None))
        with self.store.db.transaction():
            issue = as_line(report.issue if report.complaint else text)
            case = self.store.add(issue, book.id, symptom_of(report.complaint or text, book), at)
            self.store.set_details(case.id, report.details)
            self.store.add_mention(case.id, Mention(at, report.mood, new_contact=True))
            for each in tried:
                case = self.store.note_tried(case, each, Outcome.FAILED, at)
            return self.store.update(case.id, mood=report.mood)

    def read(self, message: StoredMessage) -> Findings:
        """As an answer to the step in hand, or to the question about it: only then is "yes" a success."""
        case = self.store.in_conversation(message.conversation)
        if not case or not case.pending:
            return findings(message.text)
        asked = case.mentions[-1].need == Need.ASK
        return answer_to(DID_IT_HELP if asked else f"**Try this:** {case.pending[-1].wording}", message.text)

    def take(self, message: StoredMessage, *, overheard: bool = False) -> list[Case]:
        """The cases that the message is about. A message counts once, however often it is answered.

        An `overheard` one was said to another persona, and opens a case only if it plainly tells of a fault.
        """
        if known := self.store.of_message(message.id):
            return known
        current = self.store.in_conversation(message.conversation)
        # Everything that needs a model comes first, so that the bank is not locked meanwhile.
        routed = Router(self.books, self.meaning, self.store.all(), current).route(self.read(message))
        if overheard:
            routed = [r for r in routed if (current and r.case == current) or (r.report.complaint and r.book)]
        parts = [(each, *self._fixes(each)) for each in routed]
        with self.store.db.transaction():
            # The case that is mentioned last is the one in hand, and that should be the first problem.
            for each, tried, cures in reversed(parts):
                if case := self._case(each, message.at):
                    self._apply(case, each.report, tried, cures, message)
            self._move_on(message)
            return self.store.of_message(message.id)

    def filed(self, fix: Fix, book: Playbook, case: Case | None, symptom: str | None = None) -> list[Tried]:
        """The user's words for a fix, under the name that it has on the case or in the playbook."""
        steps = steps_meant(fix, book, self.meaning)
        steps = [step for step in steps if step in book.steps_for(case.symptom if case else symptom)] or steps
        for attempt in case.pending if case else ():
            # "I restarted it", of the restart just suggested, is that attempt and not another.
            if not attempt.step and fix.is_plainly(fix_of(attempt.fix)):
                return [Tried(attempt.fix, fix.text)]
        named = [Tried(step.name, fix.text, step.name) for step in steps]
        return named or [Tried(as_line(fix.text), fix.text)]

    def _fixes(self, routed: Routed) -> tuple[list[Tried], list[Tried]]:
        case = routed.case
        book = self.book(case) if case and case.issue != UNDESCRIBED else routed.book or self.books[GENERAL]
        symptom = symptom_of(routed.report.complaint, book)
        known = (
            [f for f in fixes if not f.is_vague or steps_named(f, book)] for fixes in routed.report.fixes
        )
        tried, cures = ([t for fix in fixes for t in self.filed(fix, book, case, symptom)] for fixes in known)
        return tried, cures

    def _case(self, routed: Routed, at: datetime) -> Case | None:
        """The report's case, opened if need be, with whatever the report adds to its description."""
        report, book = routed.report, routed.book or self.books[GENERAL]
        vague = report.outcome == Outcome.FAILED and len(words(report.text)) > 2
        if routed.case:
            case = self.store.get(routed.case.id)
        elif report.complaint or vague or report.says(Cue.PERSON) or report.tried:
            case = self.store.add(UNDESCRIBED, book.id, None, at)
        else:
            return None
        # Once KAIRO has asked what is wrong, a plain remark is the answer.
        remark = case.mentions and not (report.outcome or report.tried or report.says(*Cue))
        told = report.complaint or (report.text.strip() if remark else "")
        named = report.thing or book.id != GENERAL or len(stems(told)) >= DESCRIBES
        if case.issue == UNDESCRIBED and told and named:
            issue = as_line(report.issue if report.complaint else told)
            case = self.store.update(case.id, issue=issue, playbook=book.id, symptom=symptom_of(told, book))
        symptom = case.symptom or symptom_of(report.complaint, self.book(case))
        return self.store.update(case.id, symptom=symptom)

    def _move_on(self, message: StoredMessage) -> None:
        """With one problem solved, turn to another of this conversation's that has had no step yet."""
        about = self.store.of_message(message.id)
        if not about or about[-1].status != CaseStatus.RESOLVED:
            return
        for case in self.store.all():
            here = any(mention.conversation == message.conversation for mention in case.mentions)
            if here and case.status == CaseStatus.OPEN and not case.pending and case.issue != UNDESCRIBED:
                self._mention(case, message, Mood.CALM, Need.STEP, new_contact=False)
                return

    def _apply(
        self, case: Case, report: Report, tried: list[Tried], cures: list[Tried], message: StoredMessage
    ) -> None:
        store = self.store
        seen = [mention for mention in case.mentions if mention.conversation == message.conversation]
        returns = not seen or message.at - case.mentions[-1].at > NEW_CONTACT_AFTER
        outcome = _outcome(case, report, tried, returns=returns)
        if outcome == Outcome.FAILED and case.status == CaseStatus.RESOLVED:
            if not returns:  # "Oh no, it's down again", minutes after "that worked"
                case = store.settle(case, case.cures, Outcome.FAILED)
            case = store.reopen(case, came_back=returns)
        if report.details:
            store.set_details(case.id, (*case.details, *report.details))
        if case.status != CaseStatus.RESOLVED:
            for fixes, result in ((tried, Outcome.FAILED), (cures, Outcome.WORKED)):
                for each in fixes:
                    case = store.note_tried(case, each, result, message.at, message.id)
            if outcome in (Outcome.FAILED, Outcome.SKIPPED) or (report.credits and not cures):
                case = store.settle(case, case.pending, outcome or Outcome.WORKED)
            if outcome == Outcome.WORKED:
                case = store.resolve(case)
        if report.says(Cue.PERSON) and outcome != Outcome.WORKED:
            case = store.escalate(store.reopen(case, came_back=returns), ASKED)
        need = _need(case, report, outcome)
        self._mention(case, message, report.mood, need, new_contact=returns)
        # A plain "no" after an outburst does not mean that the user has calmed down.
        mood = case.mood if report.mood == Mood.CALM else report.mood
        case = store.update(case.id, mood=mood, updated_at=max(message.at, case.updated_at))
        if need != Need.PERSON:
            store.review(case, self.book(case))

    def _mention(self, case: Case, by: StoredMessage, mood: Mood, need: Need, *, new_contact: bool) -> None:
        mention = Mention(by.at, mood, new_contact, case.reopened, need, by.id, by.conversation)
        self.store.add_mention(case.id, mention)


def as_line(text: str) -> str:
    """An issue or a fix, as a case shows it."""
    return shorten(text[:1].upper() + text[1:], MAX_ISSUE)


def _outcome(case: Case, report: Report, tried: list[Tried], *, returns: bool) -> Outcome | None:
    """How the last step went. To make the complaint again is to say that it failed."""
    complains = report.complaint or report.says(Cue.AGAIN)
    if case.status == CaseStatus.RESOLVED and report.outcome != Outcome.WORKED:
        back = complains or (report.outcome == Outcome.FAILED and report.thing)
        return Outcome.FAILED if back and not report.says(Cue.HISTORY) else None  # Not "No, that's all."
    if report.outcome:
        return report.outcome
    if {each.fix for each in tried} & {attempt.fix for attempt in case.pending}:
        return Outcome.FAILED
    if report.says(Cue.HISTORY):
        return None
    if returns:
        return Outcome.FAILED if complains else None
    if report.says(Cue.QUESTION, Cue.PERSON, Cue.OKAY) or set(report.details) - set(case.details):
        return None
    repeats = report.complaint and report.thing and case.playbook != GENERAL
    if repeats or report.mood.level >= Mood.FRUSTRATED.level:
        return Outcome.FAILED
    # Asked once already, and still no word of success: move on rather than ask for ever.
    return Outcome.SKIPPED if case.pending and case.mentions[-1].need == Need.ASK else None


def _need(case: Case, report: Report, outcome: Outcome | None) -> Need:
    question, okay = report.says(Cue.QUESTION), report.says(Cue.OKAY)
    if outcome == Outcome.WORKED:
        return Need.CLOSE
    if report.says(Cue.PERSON):
        return Need.PERSON
    if report.says(Cue.HISTORY) and outcome != Outcome.FAILED:
        return Need.HISTORY
    if case.status == CaseStatus.RESOLVED:
        return Need.ANSWER
    if case.pending:
        return Need.ANSWER if question else Need.REMINDER if outcome == Outcome.PENDING or okay else Need.ASK
    news = outcome or report.complaint or report.tried
    return Need.STEP if news or not (question or okay) else Need.ANSWER
