"""Putting one support reply together. A fix is recorded at the moment it is shown, and not before."""

from collections.abc import Callable, Iterable, Iterator

from kairo.chat.briefing import Briefing, Turn
from kairo.chat.markdown import paragraphs
from kairo.chat.screen import Screen, split
from kairo.errors import ModelUnavailableError, UnusableOutputError
from kairo.language.labels.support import Cue, Mark
from kairo.memory.records import Role, StoredMessage
from kairo.storage.database import new_id
from kairo.support import replies
from kairo.support.escalation import NO_STEP_LEFT
from kairo.support.fixes import fix_of, same_fix, steps_named
from kairo.support.intake import Intake, as_line
from kairo.support.playbooks import GENERAL
from kairo.support.records import UNDESCRIBED, Attempt, Case, CaseStatus, Need, Outcome
from kairo.support.screen import FreshAdvice, OnlySympathy, Suggestion, suggestions
from kairo.support.spent import Spent, next_step, spent

SYMPATHY_TOKENS = 40
ADVICE_TOKENS = 120  # A suggestion is held until the reply ends, so this bounds the wait.
CATCH_UP = 6  # how many messages of a chat with another persona are read on switching to support


class Composer:
    """The reply to one message."""

    def __init__(self, intake: Intake, turn: Turn, handoff: Callable[[str], str]) -> None:
        self._intake = intake
        self._store = intake.store
        self._turn = turn
        self._message = turn.message
        self._handoff = handoff

    def briefing(self) -> Briefing:
        self._catch_up()
        earlier = self._store.in_conversation(self._message.conversation)
        about = self._intake.take(self._message)
        if not about:
            return self._answer(None)
        case = next((case for case in reversed(about) if case.status != CaseStatus.RESOLVED), about[-1])
        mention = next(m for m in reversed(case.mentions) if m.message == self._message.id)
        lead = [replies.also_noted(other) for other in reversed(about) if other.id != case.id]
        turned = earlier and earlier.id != case.id and case.attempts and not mention.new_contact
        if turned or (lead and mention.need == Need.STEP and not case.attempts):
            lead.append(replies.turning_to(case))
        if mention.need == Need.HISTORY:
            return Briefing(answer=replies.history(case))
        if case.status == CaseStatus.RESOLVED:
            if mention.need == Need.ANSWER:
                return self._answer(case)
            waiting = next((c for c in self._store.all() if c.status == CaseStatus.OPEN), None)
            return Briefing(answer=paragraphs(replies.closed(case), replies.still_open(waiting)))
        if mention.need == Need.PERSON:
            ask = replies.WHAT_IS_WRONG if case.issue == UNDESCRIBED else ""
            return Briefing(answer=paragraphs(*lead, self._hand_over(case), ask))
        if case.issue == UNDESCRIBED:
            return Briefing(answer=replies.WHAT_IS_WRONG)
        returned = mention.new_contact and case.contacts > 1
        lead.append(replies.welcome_back(case) if returned else replies.skipping(case, self._message.id))
        waiting_for = self._waiting(case)
        if mention.need == Need.REMINDER and waiting_for:
            step = replies.still_to_try(waiting_for[-1]) if returned else replies.TAKE_YOUR_TIME
            return Briefing(answer=paragraphs(*lead, step, replies.still_needs_person(case)))
        if mention.need == Need.ASK and waiting_for and not (returned and case.escalation):
            # The remark may be a failure in words that were not understood, so the step is not given again.
            return self._sympathise(case, lambda: paragraphs(*lead, replies.DID_IT_HELP))
        if mention.need == Need.ANSWER and not (returned and case.escalation):
            return self._answer(case, lead)
        return self._advance(case, lead)

    def _catch_up(self) -> None:
        """Read what was said to another persona just before, so that its suggestions can fail too."""
        unread: list[StoredMessage] = []
        for message in reversed(self._turn.history[-CATCH_UP:]):
            if message.persona == self._turn.persona.id or self._store.of_message(message.id):
                break
            unread.insert(0, message)
        about: list[Case] = []
        asked = self._message
        for message in unread:
            if message.role == Role.USER:
                asked = message
                about = [] if message.muted else self._intake.take(message, overheard=True)
            elif about and about[-1].status != CaseStatus.RESOLVED:
                self._record_advice(about[-1], suggestions(list(split(message.text))), asked)

    def _advance(self, case: Case, lead: list[str]) -> Briefing:
        """The next step, the hand-off, or both."""
        book, barred = self._intake.book(case), self._spent(case)
        found = next_step(case, self._store.all(), book, barred.attempts + barred.in_hand, barred.meaning)

        def conclude() -> str:
            current = self._store.get(case.id)
            if found is None and current.status == CaseStatus.OPEN:
                if not current.attempts:
                    return replies.TELL_ME_MORE
                current = self._store.escalate(current, NO_STEP_LEFT)
            escalated = current.status == CaseStatus.ESCALATED
            handoff = self._hand_over(current) if escalated else ""
            if found is None:
                return handoff
            self._store.offer(current, found[0], book, self._message.at, self._message.id)
            return paragraphs(handoff, replies.offer(*found, meanwhile=escalated))

        if book.id == GENERAL and case.status == CaseStatus.OPEN and not (found and found[1]):
            fresh = FreshAdvice(barred, self._known(case), limit=1)

            def suggest() -> str:
                self._record_advice(case, fresh.shown, self._message)
                return "" if fresh.shown else conclude()

            context = replies.brief_advice(case, barred.attempts, one_step=True)
            return self._briefing(context, fresh, suggest, ADVICE_TOKENS, opening=paragraphs(*lead))
        return self._sympathise(case, lambda: paragraphs(*lead, conclude()))

    def _answer(self, case: Case | None, lead: Iterable[str] = ()) -> Briefing:
        """A question or a remark, which the model answers in its own words."""
        active = case if case and case.status != CaseStatus.RESOLVED else None
        found = self._intake.read(self._message)
        if case and Cue.OKAY in found:
            return Briefing(answer=paragraphs(replies.ANYTHING_ELSE, replies.still_needs_person(case)))
        barred = self._spent(case)
        fresh = FreshAdvice(barred, self._known(case))

        def conclude() -> str:
            if active:
                self._record_advice(active, fresh.shown, self._message)
            if case is None:
                # A greeting in a new chat is the moment to ask after what is still open.
                unsolved = [other for other in self._store.all() if other.status != CaseStatus.RESOLVED]
                if unsolved and not self._turn.history:
                    return replies.asking_after(unsolved[0])
                return "" if fresh.answered else replies.WHAT_IS_WRONG
            if fresh.answered:
                return ""
            if active and active.pending and Mark.PROBLEM not in found:
                return replies.all_there_is(active.pending[-1])
            return replies.CANNOT_SAY if active else replies.ANYTHING_ELSE

        context = replies.brief_advice(case, barred.attempts, one_step=False)
        return self._briefing(context, fresh, conclude, ADVICE_TOKENS, opening=paragraphs(*lead))

    def _sympathise(self, case: Case, conclude: Callable[[], str]) -> Briefing:
        check = OnlySympathy(self._spent(case), self._known(case))
        return self._briefing(replies.brief_sympathy(case), check, conclude, SYMPATHY_TOKENS)

    def _briefing(
        self, context: str, check: Screen, conclude: Callable[[], str], max_tokens: int, opening: str = ""
    ) -> Briefing:
        """The model's checked words, then code's. A reply that is stopped never reaches `conclude`."""

        def screen(pieces: Iterator[str]) -> Iterator[str]:
            gap, outage = "", None
            try:
                for sentence in check(pieces):
                    gap = "\n\n"
                    yield sentence
            except UnusableOutputError:
                pass
            except ModelUnavailableError as error:
                if self._turn.replacing:
                    raise
                outage = error
            if not self._store.db.value("SELECT 1 FROM messages WHERE id = ?", self._message.id):
                return  # The conversation was deleted while the model was writing.
            # The reply that this one replaces goes now, and so do its suggestions.
            self._store.withdraw_offers(self._message.id)
            if ending := conclude():
                yield gap + ending
            if outage:
                raise outage

        return Briefing(
            context, opening=opening, screen=screen, fallback=replies.WITHOUT_MODEL, max_tokens=max_tokens
        )

    def _waiting(self, case: Case) -> tuple[Attempt, ...]:
        """The steps that were given before this message."""
        return tuple(attempt for attempt in case.pending if attempt.message != self._message.id)

    def _known(self, case: Case | None) -> str:
        """Where the model can have a figure from."""
        facts = [case.issue, *map(str, case.details)] if case else []
        return " ".join([self._message.text, *facts])

    def _spent(self, case: Case | None) -> Spent:
        cases, meaning = self._store.all(), self._intake.meaning
        failed = tuple(attempt for other in cases for attempt in other.failed)
        if case is None:
            return Spent(failed, tuple(self._intake.books.values()), meaning, elsewhere=failed)
        book = self._intake.book(case)
        own = spent(case, cases, book, meaning)
        return Spent(own, (book,), meaning, case.issue, in_hand=self._waiting(case), elsewhere=failed)

    def _hand_over(self, case: Case) -> str:
        return replies.hand_over(case, self._intake.book(case), self._handoff(case.id))

    def _record_advice(self, case: Case, fixes: Iterable[Suggestion], asked: StoredMessage) -> None:
        """The model's suggestions. One that only explains the step in hand is part of that step."""
        book, meaning = self._intake.book(case), self._intake.meaning
        for each in fixes:
            case, fix = self._store.get(case.id), fix_of(each.text)
            steps = [step.name for step in steps_named(fix, book)]
            explains = any(a.step in steps or same_fix(fix, fix_of(a.fix), meaning) for a in case.pending)
            if explains or (case.pending and not steps and not fix.kinds):
                continue
            named: list[tuple[str, str | None]] = [(step, step) for step in steps if book.id != GENERAL]
            for name, step in named or [(as_line(each.name), None)]:
                attempt = Attempt(
                    new_id(), name, Outcome.PENDING, asked.at, True, each.text, step, case.reopened, asked.id
                )
                self._store.add_attempt(case.id, attempt)
