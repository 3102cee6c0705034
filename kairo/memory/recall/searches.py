"""The four searches. Each gives a score for every position of the catalogue."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kairo.language.labels.questions import Cue
from kairo.language.names import candidate_keys
from kairo.language.questions import Question
from kairo.memory.recall.catalogue import Catalogue
from kairo.memory.recall.meanings import Meanings, Scores
from kairo.memory.recall.synonyms import forms
from kairo.memory.store.index import SearchIndex, quoted
from kairo.models.embedder import Vectors
from kairo.storage.database import Database, json_list

NEAREST = 100
# An entity in more items than this links everything to everything.
HOP_LIMIT = 12
# People tell of an event in the days after it: a message this much later counts half.
TELLING_DAYS = 4
DAY = 86_400


@dataclass(frozen=True)
class Findings:
    similarity: Scores  # 0 for unrelated text and 1 for the same, whatever the embedder
    terms: Scores  # a row for each term: the share of the question's weight where an item holds it
    entity: Scores
    hop: Scores
    in_period: Scores
    after_period: Scores
    meanings: Callable[[NDArray[np.int64]], Meanings] | None = None  # of the items with these ids

    @functools.cached_property
    def coverage(self) -> Scores:
        """The share of the question's keywords, by weight, that each item holds."""
        return np.asarray(self.terms.sum(axis=0), np.float32)

    @functools.cached_property
    def background(self) -> float:
        """The similarity that the items beyond the nearest can be taken to have."""
        scored = self.similarity[self.similarity > 0]
        return float(scored.min()) if len(scored) >= NEAREST // 2 else 0.0


def by_vector(index: SearchIndex, catalogue: Catalogue, asked: Vectors) -> Scores:
    among = None if catalogue.hidden is None else catalogue["id"][~catalogue.hidden]
    found = index.nearest(asked, NEAREST, among)
    scores = np.zeros(len(catalogue), np.float32)
    if found:
        positions, listed = catalogue.positions(np.fromiter(found, np.int64))
        scores[positions] = index.embedder.likeness(np.fromiter(found.values(), np.float32)[listed])
    return np.maximum(scores, 0)


def meanings_of(index: SearchIndex, asked: Vectors, items: NDArray[np.int64]) -> Meanings:
    return Meanings(asked, index.item_vectors(items, len(asked)), index.embedder.baseline)


def by_keyword(db: Database, catalogue: Catalogue, question: Question) -> Scores:
    """BM25's term weights over FTS5's postings.

    FTS5's own bm25() cannot say which terms matched, and weighs every term at zero in a small bank.
    """
    terms = np.zeros((len(question.terms), len(catalogue)), np.float32)
    total = 0.0
    for row, term in zip(terms, question.terms, strict=True):
        postings = db.value(
            "SELECT group_concat(rowid) FROM search_words WHERE search_words MATCH ?",
            " OR ".join(map(quoted, forms(term))),
        )
        positions = _positions(catalogue, postings)
        row[positions] = weight = _rarity(max(len(positions), 1), catalogue.shown)
        total += weight
    return terms / np.float32(total or 1)


def by_entity(db: Database, catalogue: Catalogue, question: Question) -> tuple[Scores, Scores]:
    """Items that name an entity of the question, and items that share a rare entity with those."""
    direct, hop = np.zeros((2, len(catalogue)), np.float32)
    postings = (
        "SELECT entity, group_concat(item) FROM search_entities"
        " WHERE entity IN (SELECT value FROM json_each(?)) GROUP BY entity"
    )
    top = _rarity(1, max(catalogue.shown, 1))
    seen, seeds = set(), []
    for entity, items in db.rows(postings, json_list(candidate_keys(question.text))):
        positions = _positions(catalogue, items)
        direct[positions] = np.maximum(direct[positions], _rarity(len(positions), catalogue.shown) / top)
        seen.add(entity)
        if len(positions) <= HOP_LIMIT:
            seeds += catalogue["id"][positions].tolist()
    if seeds:
        linked = db.column(
            "SELECT DISTINCT entity FROM search_entities AS seed WHERE item IN (SELECT value FROM"
            " json_each(?))"
            " AND NOT EXISTS (SELECT 1 FROM search_entities WHERE entity = seed.entity LIMIT 1 OFFSET ?)",
            *(json_list(seeds), HOP_LIMIT),
        )
        for _, items in db.rows(postings, json_list(set(linked) - seen)):
            positions = _positions(catalogue, items)
            hop[positions] = np.maximum(hop[positions], _rarity(len(positions), catalogue.shown) / top)
    return direct, hop * (direct == 0)


def by_time(catalogue: Catalogue, question: Question) -> tuple[Scores, Scores]:
    """Items from the question's period, and, fading, items from soon after it."""
    if question.period is None:
        return np.zeros(len(catalogue), np.float32), np.zeros(len(catalogue), np.float32)
    start, end = question.period.start.timestamp(), question.period.end.timestamp()
    undated = np.isnan(catalogue["happened"]) | question.has(Cue.TALK)
    at = np.where(undated, catalogue["at"], catalogue["happened"])
    days_after = np.clip((at - end) / DAY, 0, 100)
    after = (undated & (at >= end)) * 0.5 ** (days_after / TELLING_DAYS)
    return ((at >= start) & (at < end)).astype(np.float32), after.astype(np.float32)


def _positions(catalogue: Catalogue, items: str | None) -> NDArray[np.intp]:
    return catalogue.positions(np.fromstring(items or "", dtype=np.int64, sep=","))[0]


def _rarity(matches: int, items: int) -> float:
    return math.log(1 + (items - matches + 0.5) / (matches + 0.5))
