"""`user.support`: one user's cases. Nothing here needs the chat model."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from kairo.chat.briefing import Adviser, Briefing, Turn
from kairo.errors import InvalidInputError
from kairo.inputs import checked_text, moment
from kairo.memory.store.messages import MessageStore
from kairo.models.embedder import Embedder
from kairo.support import playbooks
from kairo.support.closeness import Meaning
from kairo.support.composer import Composer
from kairo.support.details import MAX_DETAILS, parse_detail
from kairo.support.escalation import ASKED, NO_STEP_LEFT
from kairo.support.fixes import fix_of
from kairo.support.handoff import keep_edits, write_handoff
from kairo.support.intake import Intake
from kairo.support.phrases import symptom_of
from kairo.support.playbooks import Playbook
from kairo.support.progress import Cases
from kairo.support.records import MAX_HANDOFF, MAX_ISSUE, Attempt, Case, CaseStatus, Mood, Outcome
from kairo.support.reports import whole
from kairo.support.spent import next_step, spent
from kairo.support.store import erasable

MAX_LINE = 300  # a fix, a detail or a resolution

_Choice = TypeVar("_Choice", bound=StrEnum)


class Support:
    erasable = staticmethod(erasable)

    def __init__(
        self, messages: MessageStore, embedder: Embedder, *, customer: str, playbooks: Path | None = None
    ) -> None:
        """`customer` is the name on a hand-off; `playbooks` is a folder that replaces the shipped ones."""
        self._bank = messages.bank
        self._store = Cases(messages.bank.db)
        self._embedder = embedder
        self._customer = customer
        self._folder = playbooks

    def advise(self, turn: Turn) -> Briefing:
        """The support persona's part in a turn."""
        return Composer(self._intake(), turn, self.handoff).briefing()

    def beside(self, commands: Adviser, turn: Turn) -> Briefing | None:
        """Stands in for the adviser of memory commands, to which "mark it done" may sound like one."""
        in_hand = self.in_conversation(turn.message.conversation)
        return None if in_hand and whole(self._intake().read(turn.message)).only_closes else commands(turn)

    def cases(self, status: CaseStatus | str | None = None) -> list[Case]:
        """The most recently touched first."""
        wanted = None if status is None else _choice(CaseStatus, status, "status")
        return [case for case in self._store.all() if wanted in (None, case.status)]

    def get(self, case_id: str) -> Case:
        return self._store.get(case_id)

    def in_conversation(self, conversation: str) -> Case | None:
        """The case that a conversation was last about."""
        return self._store.in_conversation(conversation)

    def playbooks(self) -> dict[str, Playbook]:
        return playbooks.load(self._folder)

    def open(self, issue: str, at: datetime | None = None) -> Case:
        """Start a case outside the chat. Its kind, details and tried fixes are read from the text."""
        return self._intake().open(_line(issue, 10 * MAX_ISSUE, "problem"), moment(at))

    def edit(
        self,
        case_id: str,
        *,
        issue: str | None = None,
        details: Iterable[str] | None = None,
        playbook: str | None = None,
        mood: Mood | str | None = None,
        resolution: str | None = None,
    ) -> Case:
        """Change what is given. Each of `details` reads "Label: value", and together they replace the old."""
        case = self.get(case_id)
        changes: dict[str, object] = {}
        if issue is not None:
            changes["issue"] = _line(issue, MAX_ISSUE, "issue")
        if playbook is not None and playbook != case.playbook:
            books = self.playbooks()
            if not isinstance(playbook, str) or playbook not in books:
                raise InvalidInputError(f"The playbook is one of {', '.join(books)}, not {playbook!r}.")
            changes |= {"playbook": playbook, "symptom": symptom_of(issue or case.issue, books[playbook])}
        if mood is not None:
            changes["mood"] = _choice(Mood, mood, "mood")
        if resolution is not None:
            changes["resolution"] = _optional(resolution, "resolution")
        with self._bank.db.transaction():
            if details is not None:
                given = details.splitlines() if isinstance(details, str) else details
                lines = [line for each in given if (line := _optional(each, "detail"))]
                if len(lines) > MAX_DETAILS:
                    raise InvalidInputError(f"A case holds {MAX_DETAILS} details at most, not {len(lines)}.")
                self._store.set_details(case_id, map(parse_detail, lines))
            return self._store.update(case_id, **changes)

    def delete(self, case_id: str) -> None:
        """Remove a case from disk. Its conversations stay."""
        with self._bank.deleting("cases", [self.get(case_id).id]):
            self._store.delete(case_id)

    def suggest(self, case_id: str, at: datetime | None = None) -> Attempt | None:
        """The fix that waits for a result, or else the next untried one. None when no step is left."""
        intake, case = self._intake(), self.get(case_id)
        if case.status == CaseStatus.RESOLVED:
            raise InvalidInputError("This case is resolved. Reopen it to get another step.")
        cases = self._store.all()
        barred = spent(case, cases, intake.book(case), intake.meaning)
        found = next_step(case, cases, intake.book(case), barred, intake.meaning)
        with self._bank.db.transaction():
            case = self.get(case_id)
            if found and not case.pending:
                case = self._store.offer(case, found[0], intake.book(case), moment(at))
            elif barred and not case.pending and case.status == CaseStatus.OPEN:
                self._store.escalate(case, NO_STEP_LEFT)
        return case.pending[-1] if case.pending else None

    def mark(self, attempt_id: str, outcome: Outcome | str) -> Case:
        """Say how a fix went. One that worked resolves its case; failures may escalate it."""
        outcome, intake = _choice(Outcome, outcome, "outcome"), self._intake()
        with self._bank.db.transaction():
            case = self._store.of_attempt(attempt_id)
            attempt = next(attempt for attempt in case.attempts if attempt.id == attempt_id)
            return self._touch(self._store.mark(case, attempt, outcome, intake.book(case)))

    def add_attempt(
        self, case_id: str, fix: str, outcome: Outcome | str = Outcome.FAILED, at: datetime | None = None
    ) -> Case:
        """Record a fix that the user tried on their own."""
        fix, outcome = _line(fix, MAX_LINE, "fix"), _choice(Outcome, outcome, "outcome")
        intake, case = self._intake(), self.get(case_id)
        filed = intake.filed(fix_of(fix), intake.book(case), case)
        with self._bank.db.transaction():
            case = self.get(case_id)
            for tried in filed:
                case = self._store.note_tried(case, tried, outcome, moment(at))
            if outcome == Outcome.WORKED:
                case = self._store.resolve(case)
            return self._touch(self._store.review(case, intake.book(case)), at)

    def remove_attempt(self, attempt_id: str) -> Case:
        """Take back a fix that was recorded by mistake. It may be suggested again."""
        intake = self._intake()
        with self._bank.db.transaction():
            case = self._store.of_attempt(attempt_id)
            self._store.delete_attempt(attempt_id)
            return self._store.reconsider(self.get(case.id), intake.book(case))

    def resolve(self, case_id: str, resolution: str = "") -> Case:
        resolution = _optional(resolution, "resolution")
        with self._bank.db.transaction():
            return self._touch(self._store.resolve(self.get(case_id), resolution))

    def reopen(self, case_id: str) -> Case:
        """The problem has come back, or an escalated case is to go on without a person."""
        with self._bank.db.transaction():
            case = self._store.reopen(self.get(case_id), came_back=True)
            return self._touch(self._store.update(case.id, status=CaseStatus.OPEN, escalation=""))

    def escalate(self, case_id: str) -> Case:
        """Mark the case as needing a person. Nothing is sent to one."""
        with self._bank.db.transaction():
            case = self._store.reopen(self.get(case_id), came_back=False)
            return self._touch(self._store.escalate(case, ASKED))

    def handoff(self, case_id: str) -> str:
        """The summary for a person, with the user's edits and whatever has happened since them."""
        fresh = self._generated(case_id)
        base, edited = self._store.edited_handoff(case_id)
        return keep_edits(base, edited, fresh) if edited else fresh

    def edit_handoff(self, case_id: str, text: str, *, shown: str | None = None) -> str:
        """Keep the user's version. An empty one goes back to the generated hand-off.

        `shown` is the version that they started from, which the case may have outgrown since.
        """
        blank = isinstance(text, str) and not text.strip()
        edited = "" if blank else "\n".join(checked_text(text, MAX_HANDOFF, "hand-off").splitlines())
        with self._bank.db.transaction():
            base, current = self._generated(case_id), self.handoff(case_id)
            if edited == shown:
                return current
            if edited and shown is not None:
                edited = keep_edits(shown, edited, current)
            self._store.update(case_id, handoff=edited, handoff_base=edited and base)
            return self.handoff(case_id)

    def handoff_is_edited(self, case_id: str) -> bool:
        return bool(self._store.edited_handoff(case_id)[1])

    def _generated(self, case_id: str) -> str:
        return write_handoff(self.get(case_id), self._store.all(), self._customer)

    def _intake(self) -> Intake:
        return Intake(self._store, self.playbooks(), Meaning(self._embedder, self._bank))

    def _touch(self, case: Case, at: datetime | None = None) -> Case:
        return self._store.update(case.id, updated_at=max(case.updated_at, moment(at)))


def _line(text: str, limit: int, what: str) -> str:
    return " ".join(checked_text(text, limit, what).split())


def _optional(text: str, what: str) -> str:
    return "" if isinstance(text, str) and not text.strip() else _line(text, MAX_LINE, what)


def _choice(kind: type[_Choice], value: object, what: str) -> _Choice:
    try:
        return kind(str(value).strip().lower())
    except ValueError:
        raise InvalidInputError(f"The {what} is one of {', '.join(kind)}, not {value!r}.") from None
