"""Which constraints bear on a request."""

import functools
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kairo.language.lexicon import is_everyday
from kairo.language.people import USER, mentions, relations_in, same_subject
from kairo.language.rules.books import english
from kairo.language.words import content_words, words
from kairo.memory.constraints import Constraint, confirmed, held_in
from kairo.memory.foods import knowledge
from kairo.memory.store.memories import MemoryStore
from kairo.memory.subjects import known_people
from kairo.models.embedder import Embedder, Vectors

# Likeness in meaning, from 0 to 1.
LIKE_AN_OCCASION = 0.25
_BY_MEANING = {"dislike": 0.2, "budget": 0.25, "price": 0.25}
# By this a thing is more like a food than like anything else. A rare word is near 0, and had better count as food.
FOOD_MARGIN = -0.07
MAX_CONSTRAINTS = 20


def bearing_on(
    request: str, held: Sequence[Constraint], embedder: Embedder, *, for_food: bool
) -> list[Constraint]:
    """Allergies come first."""
    if not held:
        return []
    # "I can't stand" is most of a dislike's sentence, and says nothing of when it matters.
    matters = [each.value if each.kind == "dislike" else each.text for each in held]
    asked, *said = embedder.embed([request, *matters])

    def likeness(vectors: Vectors) -> float:
        return embedder.likeness(float(np.max(vectors @ asked)))

    kinds = {
        kind
        for occasion, like in _occasions(embedder)
        if likeness(like) >= LIKE_AN_OCCASION or (for_food and "diet" in occasion)
        for kind in occasion
    }
    bearing = [
        (each.kind != "allergy", each.kind in _BY_MEANING, -likeness(vector), place)
        for place, (each, vector) in enumerate(zip(held, said, strict=True))
        if (each.kind in kinds and (each.kind != "dislike" or _is_food(vector, embedder)))
        or likeness(vector) >= _BY_MEANING.get(each.kind, np.inf)
    ]
    return [each for key in sorted(bearing)[:MAX_CONSTRAINTS] if (each := confirmed(held[key[-1]]))]


def concerning(request: str, memories: MemoryStore) -> list[Constraint]:
    """The user's own, and those of anyone whom the request names."""
    held, known = memories.derived("constraints", held_in), known_people(memories)
    # "My daughter" and "Runa" are one person, if a memory says so.
    named = [person for person in known if mentions(request, person)]
    names = {word for word in content_words(request) if not is_everyday(word, english())}
    return [
        each
        for each in held
        if (subject := each.memory.slot.subject or USER) == USER
        or any(same_subject(subject, n) for n in named)
        or not names.isdisjoint(_names_in(each))
    ]


def _names_in(constraint: Constraint) -> set[str]:
    """The word after a relation. The subject of "my flatmate yara is home, shes vegan" may lack her name."""
    return {name for relation, name in pairwise(words(constraint.memory.text)) if relations_in(relation)}


def _is_food(vector: Vectors, embedder: Embedder) -> bool:
    food, other = (float(np.max(like @ vector)) for like in _sorts(embedder))
    return food - other >= FOOD_MARGIN


@functools.lru_cache(maxsize=2)
def _sorts(embedder: Embedder) -> tuple[Vectors, Vectors]:
    return embedder.embed(knowledge().dislikes.food), embedder.embed(knowledge().dislikes.other)


@functools.lru_cache(maxsize=2)
def _occasions(embedder: Embedder) -> list[tuple[list[str], Vectors]]:
    return [(occasion.attributes, embedder.embed(occasion.like)) for occasion in knowledge().occasion]
