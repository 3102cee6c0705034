"""One question, and the ways of looking for the sentences that bear on it."""

import functools
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from kairo.language.analysis import analyse
from kairo.language.labels import Act, Flag, Trait
from kairo.language.labels.questions import Cue
from kairo.language.people import FIRST_PERSON, PRONOUNS, USER, mentions, relations_in
from kairo.language.questions import Question, only_asks
from kairo.language.sentences import sentences
from kairo.language.words import fold, stems, tokens, words
from kairo.memory.answers.records import Quote
from kairo.memory.recall.recaller import Recaller
from kairo.memory.recall.results import Result
from kairo.memory.recall.selection import Setting
from kairo.memory.records import Recalled, Role, Slot, Source
from kairo.models.embedder import Embedder
from kairo.models.extractor import Extract, Extractor, as_question
from kairo.models.reranker import Reranker

# Each result costs 10 to 30 ms, which the first token waits for.
RESULTS = 6
RESULTS_FOR_SEVERAL = 14
SENTENCES = 8  # of one message
MAX_SENTENCE = 400  # characters
COVERAGE = 0.6  # "What's my sister's name?" shares half its words with "My name is Noor."
_AND = re.compile(r",? and |, ", re.IGNORECASE)
_ASKING = frozenset(words("what whats which who where when how why"))


@dataclass(frozen=True)
class Inquiry:
    question: Question
    now: datetime
    setting: Setting
    hidden: Container[str]  # records that must not be the answer
    recaller: Recaller
    reranker: Reranker
    extractor: Extractor
    embedder: Embedder
    known: Sequence[str]  # the people and pets of whom there are memories
    _extracts: dict[tuple[str, str], Extract] = field(default_factory=dict)

    @functools.cached_property
    def asked(self) -> str:
        """The question itself, without what leads up to it, and written as the extractor knows questions."""
        said = sentences(self.question.text) or [""]
        last = next((each for each in reversed(said) if each.endswith("?")), " ".join(said))
        if len(stems(last)) < 2:
            last = " ".join(said)
        return as_question(last)

    @functools.cached_property
    def gist(self) -> str:
        """The question without its courtesies: all from its first word that is worth looking up."""
        starts = [found.start() for found in tokens(self.asked) if fold(found[0]) in _ASKING]
        matter = [found.start() for found in tokens(self.asked) if fold(found[0]) in self.question.terms]
        rest = self.asked[min([*starts, *matter], default=0) :]
        return (
            rest if starts and min(starts) <= min(matter, default=len(self.asked)) else f"What is the {rest}"
        )

    @functools.cached_property
    def parts(self) -> list[str]:
        """What lies between its commas and "and"s."""
        return [part for part in _AND.split(self.asked.rstrip("?")) if stems(part)] or [self.asked]

    @functools.cached_property
    def people(self) -> list[str]:
        """Those of the known ones whom it names."""
        return [person for person in self.known if mentions(self.question.text, person)]

    @functools.cached_property
    def words(self) -> list[str]:
        return words(self.asked)

    @functools.cached_property
    def quotes(self) -> list[Quote]:
        """The user's own statements, the most relevant first."""
        several = self.question.has(Cue.COUNT, Cue.SEVERAL, Cue.STATE)
        return self._quotes(self.question, RESULTS_FOR_SEVERAL if several else RESULTS)

    def about(self, part: str) -> list[Quote]:
        """The same, for one of several things that the question names."""
        terms = tuple(term for term in self.question.terms if term in words(part))
        return self._quotes(replace(self.question, text=part, terms=terms, period=None), RESULTS)

    def results(self, question: Question, limit: int) -> list[Result]:
        found = self.recaller.evidence(question, limit, self.now, self.setting)
        return [result for result in found if result.recalled.id not in self.hidden]

    def is_about(self, subject: str | None) -> bool:
        if subject in (None, USER):
            return (
                not FIRST_PERSON.isdisjoint(self.words) and not self.people and not relations_in(self.asked)
            )
        return mentions(self.asked, subject or "")

    def likeness(self, one: str, other: str) -> float:
        """In meaning, from about 0 to 1."""
        first, second = map(self.embedder.vector, (one, other))
        return self.embedder.likeness(float(first @ second))

    def extract(self, text: str, question: str = "") -> Extract:
        pair = question or self.asked, text
        if pair not in self._extracts:
            self._extracts[pair] = self.extractor.extract(*pair)
        return self._extracts[pair]

    def answer_in(self, text: str, question: str = "") -> str:
        found = self.extract(text, question)
        return text[found.start : found.end] if found.margin > 0 else ""

    def _quotes(self, question: Question, limit: int) -> list[Quote]:
        found: dict[tuple[str, frozenset[str]], Quote] = {}
        for result in self.results(question, limit):
            for quote in self._sentences(result):
                if (key := (quote.message, stems(quote.text))) not in found:
                    leans = not PRONOUNS.isdisjoint(words(quote.text))
                    read = f"{quote.note.speaker}: " * bool(quote.note.speaker) + quote.text
                    relevance = self.reranker.logit(question.text, read)
                    if leans and quote.before:
                        # Its context alone would score as much, so that counts for half.
                        relevance = max(
                            relevance, (relevance + self.reranker.logit(question.text, quote.in_context)) / 2
                        )
                    withdrawn = result.archived or result.recalled.outdated
                    found[key] = replace(quote, relevance=relevance, is_withdrawn=withdrawn)
        return sorted(found.values(), key=lambda quote: -quote.relevance)

    def _sentences(self, result: Result) -> Iterator[Quote]:
        found, origin = result.recalled, (*result.messages[-1:], result.recalled.id)[0]
        slot = result.memory.slot if result.memory else Slot()
        another = slot.attribute and slot.subject not in (None, USER)
        if another and len(self.question.terms) < 2 and self.is_about(USER):
            return  # Where the user's mother lives is not where they do.
        if result.memory or found.source is Source.DISPUTE:
            yield Quote(found, 0, origin, result.memory, result.coverage >= COVERAGE)
        if found.role is not Role.USER or origin in self.hidden:
            return
        if result.memory:  # Its message may hold a detail that it lacks.
            said = sentences(self.recaller.source_of(result))
            found = Recalled(
                origin, Source.MESSAGE, "", found.at, found.score, found.found_by, speaker=found.speaker
            )
        else:
            said = sentences(found.text) if found.source is Source.MESSAGE else []
        for place, sentence in enumerate(said[:SENTENCES]):
            if _may_state(sentence):
                before, after = (" ".join(said[max(0, at) : at + 1]) for at in (place - 1, place + 1))
                note = replace(found, text=sentence[:MAX_SENTENCE])
                yield Quote(note, 0, origin, before=before[:MAX_SENTENCE], after=after[:MAX_SENTENCE])


def _may_state(sentence: str) -> bool:
    """A question or a request may hold a claim. With a full stop it is taken to, which spares the reader a pass."""
    if not stems(sentence) or sentence.endswith((".", "!")):
        return bool(stems(sentence))
    analysis = analyse(sentence)
    return bool(analysis.asserted) or not (only_asks(sentence) or Flag.ASK in analysis.flags)


def has_not_happened(quote: Quote) -> bool:
    """Whether it tells only of plans, or of what was not done. It runs the reader."""
    clauses = analyse(quote.text).clauses
    return bool(clauses) and all(clause.act is Act.PLAN or Trait.NOT in clause.traits for clause in clauses)
