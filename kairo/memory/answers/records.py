"""The sentences that bear on a question, and what is made of them."""

from collections.abc import Iterable
from dataclasses import dataclass

from kairo.language.context import without_context
from kairo.language.display import day, quoted
from kairo.language.words import stems
from kairo.memory.records import Memory, Recalled, Source

_QUOTED = 160  # characters


@dataclass(frozen=True)
class Quote:
    note: Recalled  # cut to one sentence
    relevance: float  # the reranker's logit
    message: str  # the id of the message in which it was said, or the memory's if there is none
    memory: Memory | None = None
    covered: bool = False  # it is a memory with the question's keywords, or of the attribute asked for
    before: str = ""  # the sentence before it, which an "it" may stand for
    after: str = ""
    is_withdrawn: bool = False  # edited, replaced or archived since, so that nothing is reckoned from it

    @property
    def text(self) -> str:
        return self.note.text

    @property
    def in_context(self) -> str:
        return f"{self.before} {self.text}".strip()

    @property
    def line(self) -> str:
        return f"{quoted(without_context(self.text), _QUOTED)} ({day(self.note.at)})"


@dataclass(frozen=True)
class Worked:
    """With none of these, nothing that is recorded answers the question."""

    quotes: tuple[Recalled, ...] = ()  # the sources; the model is given them unless there is a result
    result: str = ""  # what code has reckoned, said to the user
    working: str = ""  # shown under the reply
    reply: str = ""  # the whole reply, where the model could only spoil it
    sure: bool = True  # that the quotes hold the answer
    about: str = ""  # the people whom the question names
    dated: bool = False  # it matters when they were said
    answer: str = ""  # the words of a quote that answer, if the extractor has found some

    def leading(self, found: Iterable[Recalled]) -> list[Recalled]:
        """The quotes, and then the other memories that recall found. A whole message is too dear beside them."""
        others = found if self.quotes else ()
        return [*self.quotes, *(note for note in others if note.source is not Source.MESSAGE)]


def notes_of(quotes: Iterable[Quote]) -> tuple[Recalled, ...]:
    return tuple(dict.fromkeys(quote.note for quote in quotes))


def listed(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def distinct(quotes: Iterable[Quote]) -> list[Quote]:
    """A memory and the sentence that it came from say the same."""
    kept: list[Quote] = []
    for quote in quotes:
        own = stems(quote.text)
        if not any(other.message == quote.message and _overlap(own, stems(other.text)) for other in kept):
            kept.append(quote)
    return kept


def _overlap(one: frozenset[str], other: frozenset[str]) -> bool:
    return len(one & other) >= 0.7 * min(len(one), len(other))
