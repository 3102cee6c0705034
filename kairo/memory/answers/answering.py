"""Chooses the way of answering that suits a question."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from kairo.errors import ModelUnavailableError
from kairo.language.display import day, quoted
from kairo.language.labels.questions import Cue
from kairo.language.questions import MAX_QUIZ, Question, is_english
from kairo.memory.agenda import coming_up
from kairo.memory.answers import ahead, durations, earlier, facts, slots, standing, totals
from kairo.memory.answers.inquiry import Inquiry
from kairo.memory.answers.records import Worked
from kairo.memory.recall.recaller import Recaller, Recollection
from kairo.memory.recall.selection import Setting
from kairo.memory.reflections.records import Answer
from kairo.memory.store.memories import MemoryStore
from kairo.memory.subjects import known_people, subjects
from kairo.models.extractor import Extractor
from kairo.models.reranker import Reranker

_OF_REFLECTIONS = (Cue.ABOUT_STYLE, Cue.ABOUT_PERSONA, Cue.ABOUT_TOPIC, Cue.ABOUT_THREAD)


@dataclass(frozen=True)
class Answering:
    memories: MemoryStore
    recaller: Recaller
    reranker: Reranker | None
    extractor: Extractor
    reflect: Callable[[str], Answer]

    def answer(
        self,
        question: Question,
        recollection: Recollection,
        now: datetime,
        setting: Setting,
        withheld: Collection[str],
        doubted: Collection[str],
    ) -> Worked | None:
        """None for a message that asks for no fact about the user, or for one that the recalled notes serve best."""
        if question.has(*_OF_REFLECTIONS) and not question.has(Cue.QUIZ, Cue.GENERAL, Cue.ADVICE):
            return self._reflected(question)
        if recollection.nothing_for:
            return Worked(reply=f"I have nothing recorded for {recollection.nothing_for}.")
        # The reader can take a sum in the user's life for one in the world. Then the evidence decides.
        maybe = (
            recollection.found
            and question.has(Cue.NUMBER, Cue.COUNT, Cue.NAMED)
            and len(question.text) <= MAX_QUIZ
        )
        if not (recollection.quiz or maybe) or recollection.about_me:
            return None
        reranker = self.reranker
        if (
            reranker
            and is_english(question.text)
            and reranker.available()
            and self.extractor.encoder.available()
        ):
            hidden = {*withheld, *doubted}
            with suppress(ModelUnavailableError):  # The embedder is down, and recall has said so.
                models = (reranker, self.extractor, self.memories.index.embedder)
                known = known_people(self.memories)
                inquiry = Inquiry(question, now, setting, hidden, self.recaller, *models, known)
                worked = self._worked(inquiry)
                if doubted and not (worked and worked.working) and not question.has(Cue.REPLY):
                    worked = facts.in_doubt(replace(inquiry, hidden=withheld), doubted) or worked
                personal = question.personal or (bool(inquiry.people) and not question.has(Cue.GENERAL))
                worked = worked and replace(worked, about=" ".join(inquiry.people))
                if not recollection.quiz:
                    return worked if worked and worked.quotes and worked.sure else None
                if worked is None or (worked.quotes and (worked.sure or personal)):
                    return worked
                if question.has(Cue.REPLY) and len(setting.visible) <= 1:
                    return Worked(reply=earlier.NOTHING)
                return None if doubted or recollection.warning or not personal else worked
        return Worked(tuple(recollection.answers)) if recollection.answers or recollection.unknown else None

    def _reflected(self, question: Question) -> Worked:
        answer = self.reflect(question.text)
        sources = [f"{n}. {quoted(each.text)} ({day(each.at)})" for n, each in enumerate(answer.evidence, 1)]
        return Worked(reply="\n\n".join(filter(None, [answer.text, "\n".join(sources)])))

    def _worked(self, inquiry: Inquiry) -> Worked | None:
        question = inquiry.question
        if question.has(Cue.TALK) and not question.has(Cue.STATE) and not question.terms:
            return None  # A day's summary answers it.
        if question.has(Cue.REPLY):
            return earlier.said_earlier(inquiry)
        looks_ahead = question.has(Cue.AHEAD, Cue.TIME) or question.period
        coming = coming_up(self.memories, inquiry.now) if looks_ahead else []
        coming = [each for each in coming if each.memory.id not in inquiry.hidden]
        worked = (
            ahead.countdown(inquiry, coming)
            or ahead.agenda(inquiry, coming)
            or ahead.age(inquiry)
            or durations.duration(inquiry)
            or durations.order(inquiry)
            or totals.total(inquiry)
            or (question.has(Cue.STATE) and standing.standing(inquiry, subjects(self.memories)))
            or slots.held(inquiry, self.memories)
            or facts.fact(inquiry)
        )
        if question.has(Cue.TALK) and not (worked.quotes and worked.sure):
            said = earlier.said_earlier(inquiry)
            return said if said.quotes else worked if worked.quotes else None
        return worked
