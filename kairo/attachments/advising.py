"""Gives a reply the passages of its files that the message needs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise, zip_longest

from kairo.attachments import quoting
from kairo.attachments.excerpts import excerpts
from kairo.attachments.store import File, FileStore
from kairo.chat.briefing import Briefing, Turn
from kairo.chat.budget import Budget, tokens
from kairo.chat.citing import EXCERPTS, citation
from kairo.errors import ModelUnavailableError, StorageError
from kairo.files.documents import Document
from kairo.language.display import escaped
from kairo.language.findings import errand_findings
from kairo.language.labels import errands
from kairo.language.labels.questions import Cue
from kairo.language.questions import Question, ends_of, is_english, read_question
from kairo.language.sentences import sentence_spans, sentences
from kairo.language.words import stems
from kairo.memory.records import Recalled, Role
from kairo.memory.store.passages import passage
from kairo.memory.store.sight import home_of
from kairo.models.extractor import Extractor, as_question
from kairo.models.reranker import Reranker

PER_SEARCH = 8
# The reranker's logits. Below the first, a message is on another matter than the files.
RELEVANT = -6.0
WITHIN_OF_BEST = 10.0
COVERAGE = 0.4  # of the message's keywords, which also shows that it is on them
PASSAGES = 3  # on a slow machine
_LONGEST_TOKEN = 8  # characters. It spares reading a file that cannot fit.


@dataclass(frozen=True)
class _Shelf:
    """The files of one turn: those in the bank, and those that are lent for it."""

    store: FileStore
    stored: Sequence[File]
    turn: Turn

    def each(self) -> list[tuple[File | Document, list[Recalled]]]:
        return [*((file, self.store.passages([file])) for file in self.stored), *self._lent()]

    def size(self) -> int:
        return self.store.size(self.stored) + sum(
            len(p.text) for each in self.turn.lent for p in each.passages
        )

    def candidates(self, question: Question) -> list[Recalled]:
        """The best of each search in turn."""
        asked = stems(" ".join(question.terms))
        shared = {p: asked & stems(p.text) for _, passages in self._lent() for p in passages}
        rarity = {word: 1 / max(1, sum(word in own for own in shared.values())) for word in asked}
        found = [sorted(shared, key=lambda p: -sum(rarity[word] for word in shared[p]))[: 2 * PER_SEARCH]]
        if self.stored:
            found.append(self.store.by_keyword(self.stored, question.terms, PER_SEARCH))
            with suppress(StorageError, ModelUnavailableError):  # Recall has said so.
                found.append(self.store.by_meaning(self.stored, question.text, PER_SEARCH))
        return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*found)))))

    def following(self, own: Recalled) -> list[Recalled]:
        lent = [after for _, passages in self._lent() for each, after in pairwise(passages) if each == own]
        return lent or self.store.following(own.id)

    def _lent(self) -> list[tuple[Document, list[Recalled]]]:
        at = self.turn.message.at
        return [
            (
                each,
                [
                    passage(f"lent {n} {m}", p.text, at, each.name, p.place)
                    for m, p in enumerate(each.passages)
                ],
            )
            for n, each in enumerate(self.turn.lent)
        ]


@dataclass(frozen=True)
class FileAdviser:
    store: FileStore
    reranker: Reranker | None
    extractor: Extractor
    budget: Callable[[], Budget]

    def __call__(self, turn: Turn) -> Briefing | None:
        message, budget = turn.message, self.budget()
        own = self.store.select(
            "message IN (SELECT id FROM messages WHERE conversation = ?)", message.conversation
        )
        shared = (
            self.store.select("project = ?", home_of(self.store.index.bank)) if message.conversation else []
        )
        fresh = [file for file in own if file.message == message.id]
        if not (own or shared or turn.lent):
            return None
        previous = next((said.text for said in reversed(turn.history) if said.role is Role.USER), "")
        question = read_question(ends_of(message.text), message.at, previous=previous)
        pointed_at = bool(fresh or turn.lent)
        named = [file for file in (*own, *shared) if file.name.casefold() in message.text.casefold()]
        latest = [file for file in own if file.message == own[-1].message]
        meant = _Shelf(self.store, fresh or named or latest or shared, turn)
        # A long paste is what "summarise this" means, unless a file came with it.
        is_brief = pointed_at or message.text == ends_of(message.text)
        if is_brief and errands.Cue.SUMMARY in errand_findings(ends_of(message.text)):
            return _whole(meant, budget.file_tokens) or _summarised(meant, budget.file_tokens)
        if pointed_at and (whole := _whole(meant, budget.file_tokens)):
            return whole
        if question.is_small_talk and not fresh:
            return None
        shelf = meant if fresh or named else _Shelf(self.store, [*own, *shared], turn)
        chosen, relevant = self._best(question, shelf.candidates(question), budget)
        if (
            not relevant
            and own
            and question.has(Cue.FOLLOW_UP)
            and (whole := _whole(meant, budget.file_tokens))
        ):
            return whole
        if not chosen or not (relevant or fresh or named):
            return None
        # An answer often runs on past a cut, and a small model heeds most what it read last.
        best = [chosen[0], *shelf.following(chosen[0])]
        chosen = [*(each for each in reversed(chosen) if each not in best), *best]
        return Briefing(
            lead=quoting.before_a_question(chosen, self._answering(question, best[0])),
            notes=tuple(chosen),
            decisive=bool(pointed_at or named),
            afterword=partial(quoting.cited, chosen, message.text),
        )

    def _answering(self, question: Question, best: Recalled) -> str:
        if not (self.reranker and is_english(question.text) and self.extractor.encoder.available()):
            return ""
        text = " ".join(best.text.split())
        found = self.extractor.extract(as_question(question.text), text)
        holding = [
            text[start:end] for start, end in sentence_spans(text) if start < found.end and found.start < end
        ]
        return " ".join(holding) if found.margin > 0 else ""

    def _best(self, question: Question, found: list[Recalled], budget: Budget) -> tuple[list[Recalled], bool]:
        """With whether the first of them bears on the question at all."""
        relevant = False
        if found and self.reranker and is_english(question.text) and self.reranker.available():
            # What leads up to a question may be what it is about, or may only mislead the reranker.
            readings = {
                question.text,
                *[said for said in sentences(question.text) if said.endswith("?")][-1:],
            }
            logits = {
                each: max(self.reranker.logit(asked, " ".join(each.text.split())) for asked in readings)
                for each in found
            }
            best = max(logits.values())
            found = sorted((p for p in found if logits[p] >= best - WITHIN_OF_BEST), key=lambda p: -logits[p])
            relevant = best >= RELEVANT
        asked = stems(" ".join(question.terms))
        relevant |= any(
            len(asked & stems(each.text)) >= max(2, COVERAGE * len(asked)) for each in found[:PASSAGES]
        )
        chosen = found[: PASSAGES * budget.scale]
        while len(chosen) > 1 and sum(tokens(each.text) for each in chosen) > budget.file_tokens * 3 // 4:
            chosen.pop()
        return chosen, relevant


def _whole(shelf: _Shelf, room: int) -> Briefing | None:
    if shelf.size() > room * _LONGEST_TOKEN:
        return None
    files = shelf.each()
    passages = [each for _, own in files for each in own]
    if sum(tokens(each.text) for each in passages) > room:
        return None
    return Briefing(
        lead="".join(
            quoting.before_a_task(file.name, "".join(each.text for each in own)) for file, own in files
        ),
        notes=tuple(passages),
        decisive=True,
        afterword=partial(quoting.cited, passages, shelf.turn.message.text),
    )


def _summarised(shelf: _Shelf, room: int) -> Briefing:
    files = shelf.each()
    chosen = [(file, excerpts(own, room // len(files))) for file, own in files if own]
    sources = "; ".join(f"{escaped(file.name)}, {file.extent}" for file, _ in chosen)
    return Briefing(
        lead="".join(
            quoting.before_a_task(
                f"{file.name}, in excerpts from start to end", "\n".join(p.text for p in own)
            )
            for file, own in chosen
        )
        + "Sum up its main points for me: ",
        notes=tuple(each for _, own in chosen for each in own),
        decisive=True,
        closing=citation(EXCERPTS, f"{sources}. Ask about any part for its details."),
    )
