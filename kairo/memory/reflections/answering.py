"""Answering a question about the user from reflections and memories. Code writes it, so every line has a source."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from kairo.errors import ModelUnavailableError
from kairo.inputs import moment
from kairo.language.dates import find_period
from kairo.language.display import shorten
from kairo.language.questions import only_asks
from kairo.language.rules.books import language_of
from kairo.memory.recall.profile import overview
from kairo.memory.recall.recaller import Recaller
from kairo.memory.records import Memory, Recalled, Role, Source
from kairo.memory.reflections.mentions import meaning_of
from kairo.memory.reflections.phrases import asked_for, say
from kairo.memory.reflections.records import Answer, Evidence, Insight, ReflectionKind
from kairo.memory.reflections.service import Reflections
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.slots import attribute_of

CITED = 3  # for each insight
QUOTED = 5
QUOTE_LENGTH = 200
# How close a text must be to the words of the question that it lacks, by the default embedder:
# "pets" is 0.4 from a dog, and "colour" 0.1 from a favourite food.
NEAR = 0.25

_SUBJECTS = {f"about_{kind}": kind for kind in ReflectionKind}

_Line = tuple[str, Sequence[Evidence]]


@dataclass(frozen=True)
class Answerer:
    reflections: Reflections
    memories: MemoryStore
    messages: MessageStore
    recaller: Recaller

    def answer(self, question: str) -> Answer:
        about = asked_for(question, [*_SUBJECTS, "about_me"])
        language = language_of(question).code
        kinds = {kind for name, kind in _SUBJECTS.items() if name in about}
        insights = self.reflections.insights()
        if kinds:
            wanted = kinds | {ReflectionKind.PERSONA} if ReflectionKind.STYLE in kinds else kinds
            stated = self.reflections.instructions()[-QUOTED:] if ReflectionKind.STYLE in kinds else []
            lines = self._inferred([each for each in insights if each.kind in wanted], language)
            lines += _quoted(map(Evidence.of_memory, stated), language)
        elif about:
            lines = [*_quoted(map(Evidence.of_memory, overview(self.memories, QUOTED)), language)]
            lines += self._inferred([each for each in insights if each.established], language)
        else:
            asked = meaning_of(question)
            lines = [*_quoted(self._bearing_on(question), language)]
            topics = [t for t in insights if t.kind is ReflectionKind.TOPIC and asked & meaning_of(t.key)]
            lines += self._inferred(topics, language)
        return _cited(lines) if lines else Answer(say("nothing", language), [])

    def _inferred(self, insights: Sequence[Insight], language: str) -> list[_Line]:
        status = {reflection.id: reflection.status for reflection in self.reflections.all()}
        return [
            (
                f"{each.text} ({say(status.get(each.id, 'tentative'), language)})",
                [Evidence.of_message(message) for message in each.evidence[-CITED:]],
            )
            for each in insights
        ]

    def _bearing_on(self, question: str) -> list[Evidence]:
        """Recall is generous, since a model reads what it finds. An answer quotes only what is to the point."""
        found = self.recaller.recall(question, 2 * QUOTED, moment()).found
        memories = {memory.id: memory for memory in self.memories.get_many(item.id for item in found)}
        quoted = {source for memory in memories.values() for source in memory.sources}
        found = [item for item in found if _is_a_statement(item) and item.id not in quoted]
        lacking = {item.id: _lacking(question, item, memories.get(item.id)) for item in found}
        chosen = [item for item in found if not lacking[item.id]]
        evidence = []
        for item in chosen or [item for item in found if self._is_near(lacking[item.id], item.text)]:
            if memory := memories.get(item.id):
                evidence.append(Evidence.of_memory(memory))
            elif message := self.messages.get(item.id):
                evidence.append(Evidence.of_message(replace(message, text=item.text)))
        return evidence[:QUOTED]

    def _is_near(self, words: str, text: str) -> bool:
        with suppress(ModelUnavailableError):
            wanted, said = self.memories.index.embedder.embed([words, text])
            return float(wanted @ said) >= NEAR
        return False


def _lacking(question: str, item: Recalled, memory: Memory | None) -> str:
    """The words of the question that a result does not have."""
    asked_as = attribute_of(memory.slot).asked_as if memory else ""
    language = language_of(question)
    has = meaning_of(f"{item.text} {item.speaker or ''} {asked_as}", language)
    if "time" in item.found_by and (period := find_period(question, moment())):
        question = question.replace(period.text, " ")
    return " ".join(word for word in question.split() if meaning_of(word, language) - has)


def _is_a_statement(item: Recalled) -> bool:
    if item.source is not Source.MESSAGE:
        return item.source is Source.MEMORY
    return item.role is Role.USER and not only_asks(item.text)


def _quoted(evidence: Iterable[Evidence], language: str) -> Iterator[_Line]:
    for each in evidence:
        quote = shorten(each.text, QUOTE_LENGTH)
        yield f"{each.speaker}: “{quote}”" if each.speaker else say("said", language, quote), [each]


def _cited(lines: Sequence[_Line]) -> Answer:
    evidence = {each.id: each for _, sources in lines for each in sources}
    number = {key: f"[{n}]" for n, key in enumerate(evidence, 1)}
    cited = (f"{text} {''.join(number[each.id] for each in sources)}" for text, sources in lines)
    return Answer("\n".join(cited), list(evidence.values()))
