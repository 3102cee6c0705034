"""Holds a reply about the user to what is recorded. A small model invents, or overlooks what it is given."""

from collections.abc import Iterable, Sequence
from functools import partial

from kairo.chat.brevity import FirstSentences
from kairo.chat.briefing import Briefing
from kairo.chat.pointing import NOT_TOLD
from kairo.chat.screen import Screen, Sentence
from kairo.language.context import without_context
from kairo.language.display import day, quoted
from kairo.language.people import PRONOUNS, mentions
from kairo.language.quantities import quantities
from kairo.language.words import stems, words
from kairo.memory.answers.records import Worked
from kairo.memory.records import Recalled, Role

# The model only words a result, and the longer a small one goes on, the more it adds of its own.
TOKENS_BEFORE_WORKING = 80
_OF_THE_USER = PRONOUNS - {"it", "its"} | {"you", "your", "user", "ai"}


def briefing_for(worked: Worked, question: str, *, in_a_chat: bool) -> Briefing:
    if worked.working:
        return Briefing(
            afterword=partial(_working, worked), screen=FirstSentences(), max_tokens=TOKENS_BEFORE_WORKING
        )
    if worked.quotes and worked.sure:
        return Briefing(afterword=lambda reply: _overlooked(worked.quotes, question, reply))
    # The chat itself may hold the answer, in words that no search finds.
    return Briefing() if in_a_chat else Briefing(screen=_Uninvented(worked, question))


class _Uninvented(Screen):
    """The first thing that is said about the user must be in a quote, or else is replaced by an admission."""

    def __init__(self, worked: Worked, question: str) -> None:
        self._people = worked.about
        self._known = stems(" ".join(quote.text for quote in worked.quotes)) - stems(question)

    def passed(self, sentence: Sentence) -> str:
        if self.trusting or not (_is_about_the_user(sentence.body) or mentions(sentence.body, self._people)):
            return sentence.text
        if stems(sentence.body) & self._known:
            self.trusting = True
            return sentence.text
        self.over = True
        return ""

    def ending(self) -> Iterable[str]:
        return [f" {NOT_TOLD}"] if self.over else []


def _working(worked: Worked, reply: str) -> str:
    """Without the result, if the model has given it."""
    figures = [each.value for each in quantities(worked.result)[:1]]
    given = figures and figures[0] in (each.value for each in quantities(reply))
    return worked.working.removeprefix(worked.result).strip() if given else worked.working


def _overlooked(quotes: Sequence[Recalled], question: str, reply: str) -> str:
    telling = stems(" ".join(without_context(quote.text) for quote in quotes)) - stems(question)
    if not telling or telling & stems(reply) or not _is_about_the_user(reply):
        return ""
    return "\n\n".join(
        f"{'I' if quote.role is Role.ASSISTANT else quote.speaker or 'You'} said on {day(quote.at)}: "
        f"{quoted(quote.text)}"
        for quote in quotes
    )


def _is_about_the_user(text: str) -> bool:
    return not _OF_THE_USER.isdisjoint(words(text))
