"""Fuses what the searches found into one order. Pure arithmetic.

Rank fusion loses to keywords alone here, because it forgets by how much one result beat the next.
So each candidate gets a weighted sum of its own scores, its neighbouring turns' and its conversation's.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kairo.language.labels.questions import Cue
from kairo.language.questions import Question
from kairo.memory.recall.catalogue import Catalogue
from kairo.memory.recall.meanings import Scores, commonplace, like_the_leaders
from kairo.memory.recall.searches import Findings
from kairo.memory.store.index import Trait

# Fitted by benchmarks/tune_recall.py. An entity lets a result in, and adds nothing to its keyword's weight.
WEIGHTS = {
    "vector": 1.29,
    "keyword": 1.23,
    "keyword_by_length": 0.5,
    "in_period": 6.77,
    "after_period": 6.81,
    "window": 2.8,
    "vector_asked": 1.55,
    "keyword_asked": 0.67,
    "vector_before": 0.94,
    "vector_before2": 1.41,
    "vector_after2": 0.7,
    "keyword_after2": 0.43,
    "conversation_vector": 0.3,
    "conversation_keyword": 2.88,
    "speaker": 1.7,
    "first_speaker": 0.75,
    "length": -0.06,
    "opens": 0.27,
    "asks": -0.48,
    "first_person": 0.22,
    "names": 0.33,
    "dated": 0.41,
    "dated_when_asked": 1.81,
    "number_when_asked": 1.49,
    "speaker_for_several": 0.95,
    "conversation_for_several": -1.62,
    "window_for_several": -1.28,
    "vector_apart": 2.14,
    "vector_in_context": 3.03,
    "commonplace": -2.0,
    "vector_of_leaders": 0.5,
    "vector_of_leaders_for_several": 1.75,
}
# The fitting data holds only people's messages. A memory is a message without the noise; a reply may be wrong.
MEMORY_BONUS = 1.5
REPLY_PENALTY = 1.5

# The relevance floor: a result must pass one of these, name an entity, or be from the time asked about.
SIMILARITY_FLOOR = 0.21
COVERAGE_FLOOR = 0.3
SEEDS = 150

Positions = NDArray[np.intp]


@dataclass(frozen=True)
class Hit:
    item: int
    score: float
    found_by: tuple[str, ...]
    coverage: float  # the share of the question's keywords that it holds
    similarity: float


def rank(catalogue: Catalogue, question: Question, found: Findings) -> Iterator[Hit]:
    """The items above the relevance floor, the best first; of two equals, the newer."""
    if not len(places := candidates(catalogue, question, found)):
        return
    values = features(catalogue, question, found, places)
    scores = MEMORY_BONUS * catalogue["is_memory"][places] - REPLY_PENALTY * catalogue["is_reply"][places]
    scores += _weighted(values)

    relevant, how = _relevance(catalogue, question, found, places)
    order = np.flatnonzero(relevant)
    for i in order[np.lexsort((-places[order], -scores[order]))]:
        yield Hit(
            item=int(catalogue["id"][places[i]]),
            score=float(scores[i]),
            found_by=tuple(name for name, marks in how.items() if marks[i]),
            coverage=float(found.coverage[places[i]]),
            similarity=float(found.similarity[places[i]]),
        )


def candidates(catalogue: Catalogue, question: Question, found: Findings) -> Positions:
    """The items that any search scored best, and the two turns on each side of them."""
    timely = found.in_period + found.after_period
    rough = found.similarity + found.coverage + 0.2 * found.entity + 0.1 * found.hop + 0.4 * timely
    if not question.terms and question.speakers:
        rough = rough + 0.1 * (catalogue["speaker"] == catalogue.speakers[question.speakers[0]])
    best = np.flatnonzero(rough if catalogue.hidden is None else rough * ~catalogue.hidden)
    if len(best) > SEEDS:
        best = best[np.argpartition(-(rough[best] + 0.1 * catalogue["is_memory"][best]), SEEDS)[:SEEDS]]
    around = np.unique(np.concatenate([best, *_neighbours(catalogue, best)]))
    return around[around >= 0]


def features(
    catalogue: Catalogue, question: Question, found: Findings, places: Positions
) -> dict[str, Scores]:
    before, before2, after, after2 = _neighbours(catalogue, places)
    traits = catalogue["traits"][places]
    conversation = catalogue["conversation"][places]
    vector = np.maximum(found.similarity - found.background, 0)
    asked = (before >= 0) & (catalogue["traits"][before] & Trait.ASKS > 0)
    length = np.log1p(catalogue["length"][places]) - 5

    def of(scores: Scores, where: Positions) -> Scores:
        return np.where(where >= 0, scores[..., where], np.float32(0))

    def has(trait: Trait) -> NDArray[np.bool_]:
        return np.asarray(traits & trait.value > 0)

    def best_in_conversation(scores: Scores) -> Scores:
        _, group = np.unique(conversation, return_inverse=True)
        best = np.zeros(len(places), np.float32)
        np.maximum.at(best, group, scores)
        return best[group]

    terms_around = [of(found.terms, where) for where in (places, before, before2, after)]
    window = np.maximum.reduce(terms_around).sum(axis=0)
    named = [catalogue.speakers[speaker] for speaker in question.speakers]
    speaker = catalogue["speaker"][places]
    values = {
        "vector": vector[places],
        "keyword": found.coverage[places],
        "keyword_by_length": found.coverage[places] * length,
        "in_period": found.in_period[places],
        "after_period": found.after_period[places],
        "window": window,
        "vector_asked": of(vector, before) * asked,
        "keyword_asked": of(found.coverage, before) * asked,
        "vector_before": of(vector, before),
        "vector_before2": of(vector, before2),
        "vector_after2": of(vector, after2),
        "keyword_after2": of(found.coverage, after2),
        "conversation_vector": best_in_conversation(vector[places]),
        "conversation_keyword": best_in_conversation(window),
        "speaker": np.isin(speaker, named),
        "first_speaker": np.isin(speaker, named[:1]),
        "length": np.minimum(length, 1) * ~catalogue["is_memory"][places],
        "opens": before2 < 0,
        "asks": has(Trait.ASKS),
        "first_person": has(Trait.FIRST_PERSON),
        "names": has(Trait.NAMES),
        "dated": has(Trait.DATED),
        "dated_when_asked": has(Trait.DATED) & question.has(Cue.TIME),
        "number_when_asked": has(Trait.NUMBER) & question.has(Cue.NUMBER),
    }
    several = question.has(Cue.SEVERAL, Cue.COUNT)
    values |= {
        "speaker_for_several": values["speaker"] & several,
        "conversation_for_several": values["conversation_keyword"] * several,
        "window_for_several": window * several,
    }
    if found.meanings and found.similarity.any():
        meanings = found.meanings(catalogue["id"][places])
        values["vector_apart"], mutual = meanings.apart()
        values["vector_in_context"] = meanings.in_context(_rows(places, before), _rows(places, after))
        values["commonplace"] = commonplace(mutual)
        values["vector_of_leaders"] = second = like_the_leaders(mutual, _weighted(values))
        values["vector_of_leaders_for_several"] = second * several
    return {name: np.asarray(value, np.float32) for name, value in values.items()}


def _weighted(values: Mapping[str, Any]) -> Scores:
    return np.asarray(sum(WEIGHTS[name] * value for name, value in values.items()), np.float32)


def _rows(places: Positions, wanted: Positions) -> Positions:
    """Where in `places` each wanted position is, or -1."""
    rows = np.minimum(np.searchsorted(places, wanted), len(places) - 1)
    return np.where(places[rows] == wanted, rows, -1)


def _relevance(
    catalogue: Catalogue, question: Question, found: Findings, places: Positions
) -> tuple[NDArray[np.bool_], dict[str, NDArray[np.bool_]]]:
    """Which candidates pass the floor, and which searches found each."""
    about_a_time = bool(question.has(Cue.PAST, Cue.TALK) or question.speakers or not question.terms)
    timely = found.in_period + found.after_period >= 0.5

    def passes(where: Positions) -> NDArray[np.bool_]:
        return (where >= 0) & (
            (found.similarity[where] >= SIMILARITY_FLOOR)
            | (found.coverage[where] >= COVERAGE_FLOOR)
            | (found.entity[where] > 0)
            | (about_a_time & timely[where])
        )

    own = passes(places)
    # "Since May" answers the turn before it. Notes that merely follow each other are not an exchange.
    before, before2, after, _ = _neighbours(catalogue, places)
    voice = catalogue["speaker"][places] * 2 + catalogue["is_reply"][places]

    def exchange(where: Positions) -> NDArray[np.bool_]:
        other = catalogue["speaker"][where] * 2 + catalogue["is_reply"][where]
        return np.asarray((where >= 0) & (other != voice))

    neighbour = (
        exchange(before) & (passes(before) | (passes(before2) & (catalogue["speaker"][places] >= 0)))
    ) | (exchange(after) & passes(after))
    speaker = np.isin(catalogue["speaker"][places], [catalogue.speakers[name] for name in question.speakers])
    hop = (found.hop[places] > 0) & (
        catalogue["is_memory"][places] | (found.similarity[places] >= SIMILARITY_FLOOR / 2)
    )
    return own | neighbour | speaker | hop, {
        "vector": found.similarity[places] >= SIMILARITY_FLOOR,
        "keyword": found.coverage[places] > 0,
        "entity": (found.entity[places] > 0) | hop | speaker,
        "time": timely[places],
        "neighbour": neighbour & ~own,
    }


def _neighbours(catalogue: Catalogue, places: Positions) -> tuple[Positions, Positions, Positions, Positions]:
    """One and two turns before, then one and two after; -1 where there is none."""
    before, after = catalogue["before"][places], catalogue.after[places]
    return (
        before,
        np.where(before >= 0, catalogue["before"][before], -1),
        after,
        np.where(after >= 0, catalogue.after[after], -1),
    )
