"""Which ranked results may answer a question, and which of those are worth a place in a prompt."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from kairo.language.dates import find_period
from kairo.language.labels.questions import Cue
from kairo.language.questions import Question, is_english, only_asks
from kairo.memory.recall.results import Result
from kairo.memory.records import Role, Source

# A new note makes the model read the conversation again, so one far behind the best is not worth it.
SHARE_OF_BEST = 0.55
# A message that is not about its writer needs a memory only when the match is this close.
IMPERSONAL_SIMILARITY = 0.45
# And one that only tells of something. Each note costs a slow machine a second.
REMARK_SIMILARITY = 0.3


@dataclass(frozen=True)
class Setting:
    """The conversation that a question is asked in."""

    conversation: str
    message: str  # the question's own id
    visible: Collection[str] = ()  # messages that the model can see anyway
    previous: str = ""  # the user's message before this one

    def shows(self, result: Result) -> bool:
        if result.recalled.outdated:
            return False
        return result.recalled.id == self.conversation or any(m in self.visible for m in result.messages[-1:])


def answers(result: Result, question: Question, now: datetime, setting: Setting | None) -> bool:
    found = result.recalled
    about_the_past = question.has(Cue.FORMER) or (question.period is not None and question.period.end <= now)
    if (found.outdated or result.archived) and not about_the_past:
        return False
    if found.source == Source.SUMMARY and not question.has(Cue.TALK, Cue.LEFT_OFF):
        return False
    if question.period and question.has(Cue.PAST, Cue.TALK) and not _is_from(result, question):
        return False
    if setting is None:
        return True
    if found.id == setting.message:
        return False
    if found.source != Source.MESSAGE or question.has(Cue.TALK):
        return True
    # An earlier reply may have been wrong, and an earlier question states nothing.
    return (
        found.role == Role.USER
        and (found.found_by != ("neighbour",) or found.speaker is not None)
        and (bool(result.taught) or not only_asks(found.text))
    )


def worth_a_place(results: Sequence[Result], question: Question, setting: Setting) -> list[Result]:
    best = max((result.recalled.score for result in results), default=0)
    only_tells = not question.cues and "?" not in question.text and is_english(question.text)
    return [
        result
        for result in results
        if not setting.shows(result)
        and result.recalled.score >= min(best, SHARE_OF_BEST * best)
        and (
            (question.personal and (not only_tells or _is_near(result)))
            or result.similarity >= IMPERSONAL_SIMILARITY
            or "entity" in result.recalled.found_by
            or result.coverage > 0.6
        )
    ]


def _is_near(result: Result) -> bool:
    return result.similarity >= REMARK_SIMILARITY or "keyword" in result.recalled.found_by


def _is_from(result: Result, question: Question) -> bool:
    """Whether a result can speak for the period. An event from another day is a wrong answer."""
    period, found = question.period, result.recalled
    assert period is not None
    if question.has(Cue.TALK):
        return found.at in period or "time" in found.found_by
    if found.happened_at and found.happened_at in period:
        return True
    if named := find_period(found.text, found.at):
        return named.start < period.end and period.start < named.end
    if found.happened_at:
        return False
    if result.memory and question.terms:
        # A state, such as where the user lived, answers for any time at which it held.
        return found.at < period.end and (result.memory.valid_until or period.end) > period.start
    return found.at in period
