"""Holds a reply about the user to what is recorded. A small model invents, or overlooks what it is given."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from kairo.chat.brevity import FirstSentences
from kairo.chat.briefing import Briefing
from kairo.chat.pointing import NOT_TOLD
from kairo.chat.screen import Screen, Sentence
from kairo.chat.system_message import RULE
from kairo.language.context import without_context
from kairo.language.display import day, quoted
from kairo.language.people import PRONOUNS, mentions
from kairo.language.quantities import quantities
from kairo.language.words import stems, words
from kairo.memory.answers.records import Worked
from kairo.memory.records import Role

# The model only words a result, and the longer a small one goes on, the more it adds of its own.
TOKENS_BEFORE_WORKING = 80
# How a model begins when it declines, or recites its instructions. Only these are held back, so no other reply waits.
_EVASIONS = (
    "I'm sorry for any",
    "I'm sorry, but",
    "I apologize",
    "As an AI",
    RULE.partition(" from")[0],
    NOT_TOLD[:-1],
)
_OF_THE_USER = PRONOUNS - {"it", "its"} | {"you", "your", "user", "ai"}


def briefing_for(worked: Worked, question: str, *, in_a_chat: bool) -> Briefing:
    if worked.working:
        return Briefing(
            afterword=partial(_working, worked), screen=FirstSentences(), max_tokens=TOKENS_BEFORE_WORKING
        )
    if worked.quotes and worked.sure:
        return Briefing(screen=partial(_unrefused, worked), afterword=partial(_overlooked, worked, question))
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
    given = set(_figures(worked.result)[:1]).intersection(_figures(reply))
    return worked.working.removeprefix(worked.result).strip() if given else worked.working


def _figures(text: str) -> list[float]:
    return [each.value for each in quantities(text)]


def _unrefused(worked: Worked, pieces: Iterator[str]) -> Iterator[str]:
    """A model that says it cannot know what it has just been given is replaced by the quotes."""
    begun = ""
    for piece in pieces:
        begun += piece
        if begun.lstrip().startswith(_EVASIONS):
            yield _cited(worked)
            return
        if not any(evasion.startswith(begun.lstrip()) for evasion in _EVASIONS):
            break
    yield from filter(None, chain([begun], pieces))


def _overlooked(worked: Worked, question: str, reply: str) -> str:
    said = " ".join(without_context(quote.text) for quote in worked.quotes)
    telling = stems(worked.answer) - stems(question) or stems(said) - stems(question)
    heeded = (not telling or telling & stems(reply)) and not _has_other_figures(reply, worked.answer)
    return "" if heeded or not _is_about_the_user(reply) or reply == _cited(worked) else _cited(worked)


def _has_other_figures(reply: str, answer: str) -> bool:
    """A figure that is made up comes with the right unit, so the words that they share prove nothing."""
    given, right = set(_figures(reply)), set(_figures(answer))
    return bool(given and right) and given.isdisjoint(right)


def _cited(worked: Worked) -> str:
    return "\n\n".join(
        f"{'I' if quote.role is Role.ASSISTANT else quote.speaker or 'You'} said on {day(quote.at)}: "
        f"{quoted(quote.text)}"
        for quote in worked.quotes
    )


def _is_about_the_user(text: str) -> bool:
    return not _OF_THE_USER.isdisjoint(words(text))
