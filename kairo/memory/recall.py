"""Recall: the one path by which the chat, the pages and the interface find what a bank knows."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import numpy as np

from kairo.errors import ModelUnavailableError, VectorsUnavailableError
from kairo.memory import searches
from kairo.memory.ageing import vitality
from kairo.memory.catalogue import Catalogue
from kairo.memory.dates import Period, find_period
from kairo.memory.messages import MessageStore
from kairo.memory.profile import overview
from kairo.memory.question import Question, read_question
from kairo.memory.ranking import rank
from kairo.memory.records import Recalled, Role, Source
from kairo.memory.results import Result, Results, without_repeats
from kairo.memory.store import MemoryStore
from kairo.memory.summary import refresh_summary, summarise
from kairo.memory.text import day, sentences
from kairo.models.reranker import Reranker

log = logging.getLogger(__name__)

# A reply waits for at most this many embeddings, about a second. The worker does the rest.
EMBED_BEFORE_REPLY = 128
RERANKED = 30
OVERVIEW = 15


@dataclass(frozen=True)
class Setting:
    """The conversation that a question is asked in."""

    conversation: str | None = None
    visible: Collection[str] = ()  # messages that the model can see anyway
    previous: str = ""  # the user's message before this one


@dataclass(frozen=True)
class Recollection:
    found: list[Recalled] = field(default_factory=list)
    nothing_for: str | None = None  # the time asked about, in words, when nothing is recorded for it
    warning: str | None = None  # why only keywords were searched
    about_me: bool = False


class Recaller:
    def __init__(
        self, memories: MemoryStore, messages: MessageStore, reranker: Reranker | None = None
    ) -> None:
        self.results = Results(memories, messages)
        self._memories = memories
        self._messages = messages
        self._reranker = reranker
        self._index = memories.index
        self._db = memories.bank.db

    def recall(self, text: str, limit: int, now: datetime, setting: Setting | None = None) -> Recollection:
        """With a `setting`, the results are for a prompt: only what the model cannot see and may rely on."""
        catalogue = Catalogue.of(self._memories.bank)
        question = read_question(text, now, catalogue.speakers, setting.previous if setting else "")
        if question.about_me and (known := self._overview(OVERVIEW if setting else limit)):
            return Recollection(known, about_me=True)
        if question.left_off and question.period is None:
            last = self._last_conversation(now, setting.conversation if setting else None)
            return Recollection(last, None if last else "any earlier conversation")
        if question.is_small_talk:
            return Recollection()

        results: list[Result] = []
        warning = None
        if len(catalogue):
            findings, warning = self.search(catalogue, question, patient=setting is None)
            results = self._usable(
                catalogue, question, findings, max(limit, RERANKED if self._reranker else 0), now, setting
            )
        if self._reranker:
            results = self._rerank(self._reranker, text, results)
        found = [result.recalled for result in results[:limit]]
        period = question.period if question.what_happened or question.about_talk else None
        return Recollection(found, _in_words(period) if period and not found else None, warning)

    def search(
        self, catalogue: Catalogue, question: Question, *, patient: bool = True
    ) -> tuple[searches.Findings, str | None]:
        """Run the four searches. Without vectors the other three still answer, with a warning."""
        warning = None
        similarity = np.zeros(len(catalogue), np.float32)
        try:
            self._index.embed(limit=None if patient else EMBED_BEFORE_REPLY)
            if question.terms:
                similarity = searches.by_vector(self._index, catalogue, question)
        except (VectorsUnavailableError, ModelUnavailableError) as error:
            warning = f"{error} Until then, recall uses keywords only."
            log.warning(warning)
        findings = searches.Findings(
            similarity,
            searches.by_keyword(self._db, catalogue, question),
            *searches.by_entity(self._db, catalogue, question),
            *searches.by_time(catalogue, question),
        )
        return findings, warning

    def _usable(
        self,
        catalogue: Catalogue,
        question: Question,
        findings: searches.Findings,
        limit: int,
        now: datetime,
        setting: Setting | None,
    ) -> list[Result]:
        hits = rank(catalogue, question, findings, count=limit * 4 + 200)
        kept: list[Result] = []
        # Most hits are usable, so text is fetched a page at a time.
        page = limit + 10
        for start in range(0, len(hits), page):
            fetched = self.results.of_hits(hits[start : start + page])
            kept += [_aged(result, now) for result in fetched if _answers(result, question, setting, now)]
            if len(without_repeats(kept)) >= limit:
                break
        return without_repeats(sorted(kept, key=lambda result: -result.recalled.score))

    def _rerank(self, reranker: Reranker, text: str, results: list[Result]) -> list[Result]:
        found = [result.recalled for result in results]
        texts = [f"{item.speaker}: {item.text}" if item.speaker else item.text for item in found]
        scores = reranker.blend(text, texts, [item.score for item in found])
        rescored = [
            replace(r, recalled=replace(r.recalled, score=s)) for r, s in zip(results, scores, strict=True)
        ]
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
    score = result.recalled.score * vitality(result.memory, now)
    return replace(result, recalled=replace(result.recalled, score=score))


def _says_nothing(text: str, now: datetime) -> bool:
    question = read_question(text, now)
    return question.left_off or question.is_small_talk


def _labelled(results: Sequence[Result], search: str) -> list[Recalled]:
    return [replace(result.recalled, score=1.0, found_by=(search,)) for result in results]


def _answers(result: Result, question: Question, setting: Setting | None, now: datetime) -> bool:
    found = result.recalled
    about_the_past = question.looks_back or (question.period is not None and question.period.end <= now)
    if (found.outdated or result.archived) and not about_the_past:
        return False
    if found.source == Source.SUMMARY and not (question.about_talk or question.left_off):
        return False
    if question.period and (question.what_happened or question.about_talk) and not _is_from(result, question):
        return False
    if setting is None:
        return True
    if found.id == setting.conversation or (
        result.messages and result.messages[-1] in setting.visible and not found.outdated
    ):
        return False
    if found.source == Source.MESSAGE and not question.about_talk:
        if found.found_by == ("neighbour",) and found.speaker is None:
            return False
        # An earlier reply may have been wrong, and an earlier question states nothing.
        return found.role == Role.USER and not all(s.endswith(("?", "？")) for s in sentences(found.text))
    return True


def _is_from(result: Result, question: Question) -> bool:
    """Whether a result can speak for the period. An event from another day is a wrong answer."""
    period, found = question.period, result.recalled
    assert period is not None
    if question.about_talk:
        return found.at in period or "time" in found.found_by
    if found.happened_at and found.happened_at in period:
        return True
    if named := find_period(found.text, found.at):
        return named.start < period.end and period.start < named.end
    if result.memory and not result.memory.happened_at and question.terms:
        # A state, such as where the user lived, answers for any time at which it held.
        return found.at < period.end and (result.memory.valid_until or period.end) > period.start
    return found.at in period


def _in_words(period: Period) -> str:
    last = period.end - timedelta(seconds=1)
    return day(last) if last.date() == period.start.date() else f"{day(period.start)} to {day(last)}"
