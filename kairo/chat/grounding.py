"""Holds a reply about the user to what is recorded. A small model invents, or overlooks what it is given."""

from collections.abc import Iterable, Sequence

from kairo.chat.brevity import FirstSentences
from kairo.chat.briefing import Briefing
from kairo.chat.pointing import NOT_TOLD
from kairo.chat.screen import Screen, Sentence
from kairo.language.context import without_context
from kairo.language.display import day, quoted
from kairo.language.people import PRONOUNS
from kairo.language.words import stems, words
from kairo.memory.answers.records import Worked
from kairo.memory.records import Recalled, Role

# The model only words a result, and the longer a small one goes on, the more it adds of its own.
TOKENS_BEFORE_WORKING = 80
_OF_THE_USER = PRONOUNS - {"it", "its"} | {"you", "your", "user", "ai"}


def briefing_for(worked: Worked, question: str, *, in_a_chat: bool) -> Briefing:
    if worked.working:
        return Briefing(closing=worked.working, screen=FirstSentences(), max_tokens=TOKENS_BEFORE_WORKING)
    if worked.quotes and worked.sure:
        return Briefing(afterword=lambda reply: _overlooked(worked.quotes, question, reply))
    # The chat itself may hold the answer, in words that no search finds.
    return Briefing() if in_a_chat else Briefing(screen=_Uninvented(worked.quotes, question))


class _Uninvented(Screen):
    """The first thing that is said about the user must be in a quote, or else is replaced by an admission."""

    def __init__(self, quotes: Sequence[Recalled], question: str) -> None:
        self._asked = stems(question)
        self._known = stems(" ".join(quote.text for quote in quotes)) - self._asked

    def passed(self, sentence: Sentence) -> str:
        if self.trusting or not _is_about_the_user(sentence.body):
            return sentence.text
        if stems(sentence.body) & self._known:
            self.trusting = True
            return sentence.text
        self.over = True
        return ""

    def ending(self) -> Iterable[str]:
        return [f" {NOT_TOLD}"] if self.over else []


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
