"""Where a conversation with the mediator stands. It is read from the latest messages each time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kairo.language.findings import LIKELY, findings
from kairo.language.labels.household import ALARMED, ASKED_WHAT, ASKED_WHO, LOGGED, OFFERED, Cue, Mark
from kairo.mediator.drafts import Draft, amended, between_speakers, picked, reported
from kairo.mediator.mentions import Cast, Mentions
from kairo.mediator.records import MAX_TEXT, Severity
from kairo.mediator.safety import signals_danger
from kairo.mediator.store import DraftAnswer
from kairo.memory.records import StoredMessage

# A draft that has had no answer for this many messages has been passed over.
MESSAGES = 8


class Dialogue:
    said: list[Mentions]
    drafts: list[Draft]  # the latest that were offered together
    alarmed = False  # a message told of danger, and that has not been taken back
    involved: frozenset[str] = frozenset()  # whom such messages name
    # Of the last message:
    dangerous = False
    calms = False  # it takes back the danger that a message told of
    in_hand = False  # it is about the drafts
    offers = False  # and leaves them unanswered
    corrects = False  # it changes what is logged already
    verdict: tuple[list[Draft], bool] | None = None  # the drafts that it answers, and whether with a yes

    def __init__(self, cast: Cast, answers: Mapping[str, DraftAnswer]) -> None:
        self.said, self.drafts = [], []
        self._cast, self._answers = cast, answers
        self._heard: list[StoredMessage] = []

    @property
    def answer(self) -> DraftAnswer | None:
        return self._answers.get(self.drafts[0].message) if self.drafts else None

    def hear(self, message: StoredMessage, *, warned: bool) -> None:
        """`warned` is whether the reply before it pointed to help."""
        settled = self.answer is not None and self.answer.answered_in in (None, *(m.id for m in self._heard))
        text = message.text[:MAX_TEXT]
        found = findings(text, f"{ALARMED if warned else ''} {self._question(settled)}".strip())
        said = Mentions(found, self._cast, message.at, text)
        fresh = between_speakers(message, self._heard[-1:] if not self.in_hand else [], self._cast)
        fills = not said.asks and any(
            said.topics() if len(d.people) == 2 else said.people() for d in self._lacking()
        )
        amends = self.in_hand and (fills or Cue.AMEND in found or Mark.SIDE in found)
        if not fresh and not (amends and found.chance(Cue.AMEND) > found.chance(Mark.DISPUTE)):
            fresh = reported(said, message, [name for each in self.said for name in each.people()])
        self.said.append(said)
        self._heard.append(message)
        self._weigh_danger(said, message.text)
        if amends := amends and not fresh:
            meant = picked(self.drafts, said) if Mark.WHICH in found else self._lacking() or self.drafts
            self.drafts = [amended(draft, self.said) if draft in meant else draft for draft in self.drafts]
        waiting, self.corrects, self.verdict = self.in_hand and not settled, amends and settled, None
        # "Log it" reaches back to an earlier draft, unless a new one comes with it.
        ordered = Cue.LOG in found and bool(self.drafts) and not fresh
        answers = (ordered or (waiting and Cue.LOG not in found)) and self._decide(said, amends, settled)
        if fresh:
            kept = [d for d in self.drafts if waiting and not answers and not _retold(d, fresh)]
            self.drafts = [replace(draft, message=message.id) for draft in (*kept, *fresh)]
        self.in_hand = bool(fresh) or amends or answers or (self.calms and waiting)
        self.offers = self.in_hand and not self.answer and (bool(fresh) or not self.verdict)
        self.drafts = [replace(draft, last=message.id) if self.in_hand else draft for draft in self.drafts]

    def _weigh_danger(self, said: Mentions, whole: str) -> None:
        found = said.found
        # "It was a joke, he never hit me" repeats the words that alarmed, so a clear dismissal outweighs them.
        dismisses = Cue.FALSE_ALARM in found and found.chance(Mark.DANGER) < LIKELY
        self.dangerous = not dismisses and (Mark.DANGER in found or signals_danger(whole))
        self.calms = dismisses and self.alarmed
        self.alarmed = self.dangerous or (self.alarmed and not dismisses)
        if self.dangerous:
            self.involved |= {said.cast.user, *said.people()}
            self.drafts = [replace(draft, harmless=False) for draft in self.drafts]
        elif self.calms and self.in_hand:
            self.drafts = [replace(draft, harmless=True, severity=Severity.MEDIUM) for draft in self.drafts]

    def _decide(self, said: Mentions, amends: bool, settled: bool) -> bool:
        found = said.found
        yes = found.chance(Cue.CONFIRM) > found.chance(Cue.DECLINE)
        if (Cue.CONFIRM if yes else Cue.DECLINE) not in found or (amends and not yes):
            return False
        if settled and not yes and (not self.in_hand or Mark.WHICH in found):
            return False  # Only the next message can undo, and only as a whole.
        meant = self.drafts if amends else picked(self.drafts, said)
        if not yes and (rest := [draft for draft in self.drafts if draft not in meant]):
            self.drafts = rest
            return True
        self.drafts = meant
        # A yes to a draft that lacks something leaves the question standing.
        self.verdict = None if yes and self._lacking() else (meant, yes)
        return True

    def _lacking(self) -> list[Draft]:
        return [draft for draft in self.drafts if not draft.complete][:1]

    def _question(self, settled: bool) -> str:
        if settled or not self.in_hand:
            return LOGGED if self.in_hand else ""
        return next((ASKED_WHO if len(d.people) < 2 else ASKED_WHAT for d in self._lacking()), OFFERED)


def _retold(draft: Draft, fresh: Sequence[Draft]) -> bool:
    """One that was left incomplete gives way too."""
    return not draft.complete or any(
        set(new.people) <= set(draft.people) and new.topic == draft.topic for new in fresh
    )
