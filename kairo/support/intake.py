"""Bringing the cases up to date with a user's message."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from kairo.memory.records import StoredMessage
from kairo.support import progress
from kairo.support.escalation import ASKED
from kairo.support.fixes import same_words, symptom_of
from kairo.support.meaning import Meaning
from kairo.support.playbooks import GENERAL, Playbook
from kairo.support.reading import Reading, is_acknowledgement, read
from kairo.support.records import Case, CaseStatus, Mention, Mood, Need, Outcome
from kairo.support.routing import UNDESCRIBED, Topic, choose_case, find_topic, split_problems
from kairo.support.store import CaseStore
from kairo.support.tried import Tried, find_tried
from kairo.support.verdict import verdict
from kairo.support.vocabulary import either, gist

# Coming back to the same conversation after this long is another contact: a night or a working day has passed.
NEW_CONTACT_AFTER = timedelta(hours=8)

_REFERS = either("that|it|this|suggest\\w*|advice|idea|tip|fix|steps?")


@dataclass(frozen=True)
class _Part:
    """What a message says about one problem."""

    reading: Reading
    topic: Topic
    case: Case | None
    tried: list[Tried]


@dataclass(frozen=True)
class Intake:
    store: CaseStore
    books: Mapping[str, Playbook]
    meaning: Meaning

    def book(self, case: Case) -> Playbook:
        """An operator may have removed the playbook that a case was opened under."""
        return self.books.get(case.playbook, self.books[GENERAL])

    def open(self, text: str, at: datetime) -> Case:
        """A new case from a description, whatever other cases there are."""
        reading = read(text)
        topic = find_topic(reading, self.books, self.meaning)
        book = self.books[topic.playbook or GENERAL]
        tried = find_tried(reading.text, book, self.meaning)
        with self.store.db.transaction():
            case = self.store.add(topic.issue, book.id, topic.symptom, at)
            self.store.set_details(case.id, topic.details)
            self.store.add_mention(case.id, Mention(at, reading.mood, new_contact=True))
            for each in tried:
                case = progress.note_tried(self.store, case, each, Outcome.FAILED, at)
            return self.store.update(case.id, mood=reading.mood)

    def take(self, message: StoredMessage, *, overheard: bool = False) -> list[Case]:
        """The cases that the message is about. A message counts once, however often it is answered.

        An `overheard` one was said to another persona, and opens a case only if it plainly tells of a fault.
        """
        if known := self.store.of_message(message.id):
            return known
        current, cases = self.store.in_conversation(message.conversation), self.store.all()
        # Everything that needs the embedder comes first, so that the bank is not locked meanwhile.
        texts = split_problems(read(message.text).text, self.books, self.meaning)
        parts = [self._part(text, current, cases) for text in texts]
        if overheard:
            parts = [
                p for p in parts if (current and p.case == current) or (p.topic.problem and p.topic.playbook)
            ]
        if len(parts) > 1 and all(part.case and part.case == parts[0].case for part in parts):
            parts = [self._part(" ".join(texts), parts[0].case, cases)]
        with self.store.db.transaction():
            # The case that is mentioned last is the one in hand, and that should be the first problem.
            for part in reversed(parts):
                if case := self.store.get(part.case.id) if part.case else self._open(part, message):
                    self._apply(case, part, message)
            self._move_on(message)
            return self.store.of_message(message.id)

    def _part(self, text: str, current: Case | None, cases: list[Case]) -> _Part:
        reading = read(text)
        topic = find_topic(reading, self.books, self.meaning)
        case = choose_case(reading, topic, current, cases, self.meaning)
        waiting = next((case for case in cases if case.pending), None)
        if case and case.pending:
            reading = self._judged(reading)
        elif waiting and not case and not topic.playbook and not topic.named and _REFERS.search(text):
            reading = self._judged(reading)
            case = waiting if reading.outcome else None
        book = self.book(case) if case else self.books[topic.playbook or GENERAL]
        return _Part(reading, topic, case, find_tried(text, book, self.meaning))

    def _judged(self, reading: Reading) -> Reading:
        outcome = verdict(reading, self.meaning)
        return replace(
            reading, outcome=outcome, mood=Mood.SATISFIED if outcome == Outcome.WORKED else reading.mood
        )

    def _move_on(self, message: StoredMessage) -> None:
        """With one problem solved, turn to another of this conversation's that has had no step yet."""
        about = self.store.of_message(message.id)
        if not about or about[-1].status != CaseStatus.RESOLVED:
            return
        for case in self.store.all():
            here = any(mention.conversation == message.conversation for mention in case.mentions)
            if here and case.status == CaseStatus.OPEN and not case.pending and case.issue != UNDESCRIBED:
                turn = Mention(
                    message.at, Mood.CALM, False, case.reopened, Need.STEP, message.id, message.conversation
                )
                self.store.add_mention(case.id, turn)
                return

    def _open(self, part: _Part, message: StoredMessage) -> Case | None:
        reading, topic = part.reading, part.topic
        described = bool(topic.subjects) and (topic.problem or (reading.persists and bool(topic.playbook)))
        if reading.wants_person and not topic.playbook:
            described = False
        vague = not described and topic.problem and not reading.question and len(reading.text.split()) > 2
        if not (described or vague or reading.wants_person):
            return None
        issue = topic.issue if described else UNDESCRIBED
        return self.store.add(issue, topic.playbook or GENERAL, topic.symptom, message.at)

    def _apply(self, case: Case, part: _Part, message: StoredMessage) -> None:
        store, reading, topic = self.store, part.reading, part.topic
        last = case.mentions[-1] if case.mentions else None
        seen = [mention for mention in case.mentions if mention.conversation == message.conversation]
        returns = not last or not seen or message.at - last.at > NEW_CONTACT_AFTER
        outcome = _outcome(case, part, returns=returns)
        if outcome == Outcome.FAILED and case.status == CaseStatus.RESOLVED:
            if not returns:  # "Oh no, it's down again", minutes after "that worked"
                cures = [attempt for attempt in case.worked if attempt.round == case.reopened]
                case = progress.settle(store, case, cures, Outcome.FAILED)
            case = progress.reopen(store, case, came_back=returns)
        case = self._describe(case, part)
        case = self._record_outcome(case, part, outcome, message)
        if reading.wants_person:
            case = progress.escalate(store, progress.reopen(store, case, came_back=returns), ASKED)
        need = _need(case, reading, outcome, described=topic.problem or bool(part.tried))
        store.add_mention(
            case.id,
            Mention(message.at, reading.mood, returns, case.reopened, need, message.id, message.conversation),
        )
        # A plain "no" after an outburst does not mean that the user has calmed down.
        mood = case.mood if reading.mood == Mood.CALM else reading.mood
        case = store.update(case.id, mood=mood, updated_at=max(message.at, case.updated_at))
        if not reading.wants_person:
            progress.review(store, case, self.book(case))

    def _describe(self, case: Case, part: _Part) -> Case:
        topic = part.topic
        if (
            case.issue == UNDESCRIBED
            and topic.subjects
            and (topic.problem or topic.playbook)
            and case.mentions
        ):
            case = self.store.update(case.id, issue=topic.issue, playbook=topic.playbook or GENERAL)
        if topic.details:
            self.store.set_details(case.id, (*case.details, *topic.details))
        symptom = case.symptom or (None if part.tried else symptom_of(part.reading.text, self.book(case)))
        return self.store.update(case.id, symptom=symptom)

    def _record_outcome(
        self, case: Case, part: _Part, outcome: Outcome | None, message: StoredMessage
    ) -> Case:
        store, pending = self.store, case.pending
        if case.status == CaseStatus.RESOLVED:
            return case
        # "I restarted it", of the restart just suggested, is that attempt and not another.
        own = [
            tried
            for tried in part.tried
            if not any(
                tried.step == attempt.step
                if tried.step and attempt.step
                else same_words(gist(tried.wording), gist(attempt.wording))
                for attempt in pending
            )
        ]
        cure = own[-1] if outcome == Outcome.WORKED and own and own[-1] == part.tried[-1] else None
        for tried in own:
            result = Outcome.WORKED if tried == cure else Outcome.FAILED
            case = progress.note_tried(store, case, tried, result, message.at, message.id)
        if outcome in (Outcome.FAILED, Outcome.SKIPPED) or (outcome == Outcome.WORKED and not cure):
            case = progress.settle(store, case, pending, outcome)
        return progress.resolve(store, case) if outcome == Outcome.WORKED else case


def _outcome(case: Case, part: _Part, *, returns: bool) -> Outcome | None:
    """How the last step went. To make the complaint again is to say that it failed."""
    reading, topic = part.reading, part.topic
    if case.status == CaseStatus.RESOLVED and not returns and not reading.persists and not topic.problem:
        return None  # "No, that's all."
    if reading.outcome:
        return reading.outcome
    asked = bool(case.pending) and not returns and case.mentions[-1].need == Need.ASK
    if reading.assents:
        return Outcome.WORKED if asked else None
    if reading.wants_history:
        return None
    if returns:
        return Outcome.FAILED if topic.problem else None
    adds_detail = not set(topic.details) <= set(case.details)
    if topic.problem and topic.playbook == case.playbook != GENERAL and reading.problem and not adds_detail:
        return Outcome.FAILED if not reading.question or reading.text.lower().startswith("why") else None
    if reading.question or reading.wants_person or is_acknowledgement(reading.text):
        return None
    if reading.mood.level >= Mood.FRUSTRATED.level:
        return Outcome.FAILED
    # Asked once already, and still no word of success: move on rather than ask for ever.
    return Outcome.SKIPPED if asked and not adds_detail else None


def _need(case: Case, reading: Reading, outcome: Outcome | None, *, described: bool) -> Need:
    if reading.wants_person:
        return Need.PERSON
    if outcome == Outcome.WORKED:
        return Need.CLOSE
    if reading.wants_history and outcome != Outcome.FAILED:
        return Need.HISTORY
    if case.status == CaseStatus.RESOLVED or (not case.pending and is_acknowledgement(reading.text)):
        return Need.ANSWER
    if case.pending and reading.question:
        return Need.ANSWER
    if case.pending:
        return Need.REMINDER if outcome == Outcome.PENDING or is_acknowledgement(reading.text) else Need.ASK
    return Need.STEP if outcome or described or not reading.question else Need.ANSWER
