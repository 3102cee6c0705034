"""Recall: the one path by which the chat, the pages and the interface find what a bank knows."""

import functools
import itertools
import logging
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import numpy as np

from kairo.errors import ModelUnavailableError, StorageError
from kairo.language.dates import Period
from kairo.language.display import day
from kairo.language.labels import Flag
from kairo.language.labels.questions import Cue
from kairo.language.questions import Question, cues_in, read_question
from kairo.language.sentences import sentences
from kairo.memory.curating.ageing import vitality
from kairo.memory.recall import searches
from kairo.memory.recall.answers import answering
from kairo.memory.recall.catalogue import Catalogue
from kairo.memory.recall.profile import overview
from kairo.memory.recall.ranking import Hit, rank
from kairo.memory.recall.results import Result, Results, without_repeats
from kairo.memory.recall.selection import Setting, answers, worth_a_place
from kairo.memory.records import Recalled, Role, Source, Status
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.sight import narrowed, seeing
from kairo.memory.store.summary import refresh_summary, summarise
from kairo.models.reranker import Reranker

log = logging.getLogger(__name__)

# A reply waits for at most this many embeddings, about a second. The worker does the rest.
EMBED_BEFORE_REPLY = 128
RERANKED = 30
OVERVIEW = 15
MAX_WHOLE = 12_000  # characters


@dataclass(frozen=True)
class Recollection:
    found: list[Recalled] = field(default_factory=list)
    nothing_for: str | None = None  # the time asked about, in words, when nothing is recorded for it
    warning: str | None = None  # why only keywords were searched
    about_me: bool = False
    quiz: bool = False  # a fact about the user is asked for, so the reply must keep to what they said
    answers: list[Recalled] = field(default_factory=list)  # what plainly answers it, visible or not
    unknown: bool = False  # nothing at all bears on it

    def without(self, withheld: Container[str], doubted: Container[str]) -> "Recollection":
        """Without some records altogether, and with others no longer among the answers."""
        return replace(
            self,
            found=[note for note in self.found if note.id not in withheld],
            answers=[note for note in self.answers if note.id not in withheld and note.id not in doubted],
        )


class Recaller:
    def __init__(
        self,
        memories: MemoryStore,
        messages: MessageStore,
        reranker: Reranker | None = None,
        analyses: Analyses | None = None,
    ) -> None:
        self.results = Results(memories, messages)
        self._memories = memories
        self._messages = messages
        self._reranker = reranker
        self._analyses = analyses or Analyses(messages)
        self._index = memories.index
        self._db = memories.bank.db

    def read(self, text: str, now: datetime, setting: Setting | None = None) -> Question:
        speakers = Catalogue.of(self._memories.bank).speakers
        return read_question(text, now, speakers, setting.previous if setting else "")

    def recall(self, text: str, limit: int, now: datetime, setting: Setting | None = None) -> Recollection:
        """With a `setting`, the results are for a prompt: only what the model cannot see and may rely on."""
        with seeing(self._memories.bank, narrowed(self._memories.bank)):
            return self._recall(text, limit, now, setting)

    def _recall(self, text: str, limit: int, now: datetime, setting: Setting | None) -> Recollection:
        catalogue, question = Catalogue.of(self._memories.bank), self.read(text, now, setting)
        if question.has(Cue.ABOUT_ME) and (
            known := self._overview(max(OVERVIEW, limit) if setting else limit)
        ):
            return Recollection(known, about_me=True, quiz=True)
        if question.has(Cue.LEFT_OFF) and question.period is None:
            last = self._last_conversation(now, setting.conversation if setting else None)
            return Recollection(last, None if last else "any earlier conversation")
        if question.is_small_talk:
            return Recollection()

        results: list[Result] = []
        warning = None
        # A reply does not wait for it. Where it matters, for a question about the user, it reads sentences.
        reranker = None if setting else self._reranker
        if catalogue.shown:
            findings, warning = self.search(catalogue, question, patient=setting is None)
            wanted = max(limit, RERANKED if reranker else 0)
            results = self._usable(rank(catalogue, question, findings), question, wanted, now, setting)
        if reranker:
            results = self._rerank(reranker, text, results)
        if question.period and question.asks_for_record and not results:
            return Recollection([], _in_words(question.period), warning)
        # "Who is Mira?" has no "I" or "my", and is about the user all the same.
        known_name = any("entity" in result.recalled.found_by for result in results)
        quiz = question.has(Cue.QUIZ) or (question.has(Cue.NAMED) and known_name)
        if setting:
            results = [result for result in results if self._is_evidence(result, question, quiz=quiz)]
        placed = worth_a_place(results, question, setting) if setting else results
        return Recollection(
            [result.recalled for result in placed[:limit]],
            warning=warning,
            quiz=quiz,
            answers=answering(results, question, self.source_of) if quiz else [],
            unknown=quiz and not results and not warning,
        )

    def evidence(self, question: Question, limit: int, now: datetime, setting: Setting) -> list[Result]:
        """What an answer may be worked out from, whether or not the model can see it."""
        if not (catalogue := Catalogue.of(self._memories.bank)).shown:
            return []
        findings, _ = self.search(catalogue, question, patient=False)
        everything = replace(setting, visible=())
        results = self._usable(rank(catalogue, question, findings), question, limit, now, everything)
        return [result for result in results[:limit] if self._is_evidence(result, question, quiz=True)]

    def text_of(self, result: Result) -> str:
        """The whole of a message, of which a result may be one passage."""
        message = self._messages.get(result.recalled.id)
        return message.text if message and len(message.text) <= MAX_WHOLE else result.recalled.text

    def answered_by(self, result: Result) -> str:
        """The user's message before a reply."""
        reply = self._messages.get(result.recalled.id)
        asked = self._analyses.said_before(reply) if reply and reply.role is Role.ASSISTANT else None
        return asked.text if asked and not asked.muted else ""

    def search(
        self, catalogue: Catalogue, question: Question, *, patient: bool = True
    ) -> tuple[searches.Findings, str | None]:
        """Run the four searches. Without vectors the other three still answer, with a warning."""
        warning = meanings = None
        similarity = np.zeros(len(catalogue), np.float32)
        try:
            self._index.embed(limit=None if patient else EMBED_BEFORE_REPLY)
            if question.terms:
                asked = self._index.embedder.vector(question.text)
                similarity = searches.by_vector(self._index, catalogue, asked)
                meanings = functools.partial(searches.meanings_of, self._index, asked)
        except (StorageError, ModelUnavailableError) as error:
            warning = f"{error} Until then, recall uses keywords only."
            log.warning(warning)
        findings = searches.Findings(
            similarity,
            searches.by_keyword(self._db, catalogue, question),
            *searches.by_entity(self._db, catalogue, question),
            *searches.by_time(catalogue, question),
            meanings,
        )
        return findings, warning

    def _usable(
        self, hits: Iterator[Hit], question: Question, limit: int, now: datetime, setting: Setting | None
    ) -> list[Result]:
        kept: list[Result] = []
        unseen = 0
        # Most hits are usable, so text is fetched a page at a time.
        while unseen < limit and (page := list(itertools.islice(hits, limit + 5))):
            fetched = [
                _aged(result, now)
                for result in self.results.of_hits(page)
                if answers(result, question, now, setting)
            ]
            kept = without_repeats(sorted(kept + fetched, key=lambda result: -result.recalled.score))
            unseen = sum(setting is None or not setting.shows(result) for result in kept)
        return kept

    def source_of(self, result: Result) -> str:
        """The message behind a memory, unless something that it taught has been changed since."""
        message = self._messages.get(result.messages[-1]) if result.memory and result.messages else None
        if message is None or message.muted:
            return ""
        for memory in self._memories.from_message(message.id):
            edited = any(change.previous_text for change in self._memories.history(memory.id))
            if edited or memory.status is not Status.ACTIVE:
                return ""
        analysis = self._analyses.of(message)
        jokes = [analysis.text[start:end] for start, end in analysis.jokes]
        return " ".join(said for said in analysis.own_sentences if not any(joke in said for joke in jokes))

    def _is_evidence(self, result: Result, question: Question, *, quiz: bool) -> bool:
        """A question, with or without its mark, says nothing about the user. Nor does a letter, a play or a joke."""
        found = result.recalled
        message = self._messages.get(found.id) if found.source == Source.MESSAGE else None
        if message is None or message.role is not Role.USER:
            return True
        if not result.taught and len(sentences(message.text)) == 1 and Cue.QUIZ in cues_in(message.text):
            return bool(self._analyses.of(message).asserted)
        if not quiz or question.has(Cue.TALK):
            return True
        analysis = self._analyses.of(message)
        if not (result.taught or analysis.clauses or analysis.remarks) and Flag.ASK in analysis.flags:
            return False
        passages = (
            analysis.text[start:end]
            for start, end in (*analysis.borrowed, *analysis.jokes * (not result.taught))
        )
        return not any(sentence in found.text for passage in passages for sentence in sentences(passage))

    def _rerank(self, reranker: Reranker, text: str, results: list[Result]) -> list[Result]:
        found = [result.recalled for result in results]
        texts = [f"{item.speaker}: {item.text}" if item.speaker else item.text for item in found]
        scores = reranker.blend(text, texts, [item.score for item in found])
        rescored = map(Result.with_score, results, scores)
        return sorted(rescored, key=lambda result: -result.recalled.score)

    def _overview(self, limit: int) -> list[Recalled]:
        records = [(Source.MEMORY, memory.id, 0) for memory in overview(self._memories, limit)]
        return _labelled(self.results.of_records(records), "profile")

    def _last_conversation(self, now: datetime, current: str | None) -> list[Recalled]:
        for conversation in self._messages.conversations(limit=50):
            if conversation.id == current or conversation.started_at > now:
                continue
            said = [m for m in self._messages.in_conversation(conversation.id) if m.role == Role.USER]
            # A conversation that only asked this same question is not where the user left off.
            if summarise(said) and not all(_says_nothing(message.text, now) for message in said):
                refresh_summary(self._messages, conversation.id)
                return _labelled(self.results.of_records([(Source.SUMMARY, conversation.id, 0)]), "time")
        return []


def _aged(result: Result, now: datetime) -> Result:
    if result.memory is None or result.recalled.score <= 0:
        return result
    return result.with_score(result.recalled.score * vitality(result.memory, now))


def _says_nothing(text: str, now: datetime) -> bool:
    question = read_question(text, now)
    return question.has(Cue.LEFT_OFF) or question.is_small_talk


def _labelled(results: Sequence[Result], search: str) -> list[Recalled]:
    return [replace(result.recalled, score=1.0, found_by=(search,)) for result in results]


def _in_words(period: Period) -> str:
    last = period.end - timedelta(seconds=1)
    return day(last) if last.date() == period.start.date() else f"{day(period.start)} to {day(last)}"
