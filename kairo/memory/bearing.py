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
LIKE_A_SORT, AS_GOOD = (
    0.3,
    0.05,
)  # Any request for ideas is somewhat like every sort's, so only the best count.
_BY_MEANING = {"dislike": 0.2, "budget": 0.25, "price": 0.25}
# A rare word is like nothing, and had better count as a food, so that sort has a start.
FOOD, FOOD_MARGIN = "food", 0.07
MAX_CONSTRAINTS = 20


def bearing_on(
    request: str, held: Sequence[Constraint], embedder: Embedder, *, for_food: bool
) -> list[Constraint]:
    """Allergies come first."""
    if not held:
        return []
    # "I can't stand" is most of a dislike's sentence, and says nothing of when it matters.
    matters = [each.value if each.kind == "dislike" else each.text for each in held]
    asked, *said = map(embedder.vector, [request, *matters])

    def likeness(vectors: Vectors) -> float:
        return embedder.likeness(float(np.max(vectors @ asked)))

    kinds = {
        kind
        for occasion, like in _occasions(embedder)
        if likeness(like) >= LIKE_AN_OCCASION or (for_food and "diet" in occasion)
        for kind in occasion
    }

    def is_occasion(constraint: Constraint, vector: Vectors) -> bool:
        if constraint.kind != "dislike" or (sort := _sort_of(vector, embedder)) == FOOD:
            return constraint.kind in kinds
        fits = {name: likeness(like) for name, (_, like) in _sorts(embedder).items() if len(like)}
        return fits.get(sort, 0) >= max(LIKE_A_SORT, max(fits.values()) - AS_GOOD)

    bearing = [
        (each.kind != "allergy", each.kind in _BY_MEANING, -likeness(vector), place)
        for place, (each, vector) in enumerate(zip(held, said, strict=True))
        if is_occasion(each, vector) or likeness(vector) >= _BY_MEANING.get(each.kind, np.inf)
    ]
    return [each for key in sorted(bearing)[:MAX_CONSTRAINTS] if (each := confirmed(held[key[-1]]))]


def concerning(request: str, memories: MemoryStore) -> list[Constraint]:
    """The user's own, and those of anyone whom the request names."""
    held, known = memories.derived("constraints", held_in), known_people(memories)
    # "My daughter" and "Runa" are one person, if a memory says so.
    named = [person for person in known if mentions(request, person)]
    names = " ".join(word for word in content_words(request) if not is_everyday(word, english()))
    return [
        each
        for each in held
        if (subject := each.memory.slot.subject or USER) == USER
        or any(same_subject(subject, n) for n in named)
        or mentions(names, _names_in(each))
    ]


def _names_in(constraint: Constraint) -> str:
    """The words beside a relation. The subject of "my flatmate yara is home, shes vegan" may lack her name."""
    subject = words(constraint.memory.slot.subject or "")
    pairs = list(pairwise(word for word in words(constraint.memory.text) if word not in ("my", "in", "law")))
    pairs += [(second, first) for first, second in pairs]
    return " ".join(name for word, name in pairs if relations_in(word) or word in subject)


def _sort_of(thing: Vectors, embedder: Embedder) -> str:
    closeness = {name: float(np.max(things @ thing)) for name, (things, _) in _sorts(embedder).items()}
    return max(closeness, key=lambda name: closeness[name] + FOOD_MARGIN * (name == FOOD))


@functools.lru_cache(maxsize=2)
def _sorts(embedder: Embedder) -> dict[str, tuple[Vectors, Vectors]]:
    sorts = knowledge().dislikes.items()
    return {name: (embedder.embed(sort.things), embedder.embed(sort.asked)) for name, sort in sorts}


@functools.lru_cache(maxsize=2)
def _occasions(embedder: Embedder) -> list[tuple[list[str], Vectors]]:
    return [(occasion.attributes, embedder.embed(occasion.like)) for occasion in knowledge().occasion]
