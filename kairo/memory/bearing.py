"""Which constraints bear on a request."""

import functools
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kairo.language.lexicon import is_everyday
from kairo.language.names import find_entities
from kairo.language.people import SOMEONE, USER, mentions, relations_in, same_subject
from kairo.language.rules.books import english
from kairo.language.words import content_words, words
from kairo.memory.constraints import Constraint, confirmed, held_in
from kairo.memory.foods import FOOD, knowledge
from kairo.memory.records import Source
from kairo.memory.store.index import SearchIndex
from kairo.memory.store.memories import MemoryStore
from kairo.memory.subjects import known_people
from kairo.models.embedder import Embedder, Vectors, normalised

# Likeness in meaning, from 0 to 1.
LIKE_AN_OCCASION = 0.25
# Any plan or "how do I make" is a little like a meal. It takes this much to overrule the reader.
LIKE_A_MEAL = 0.4
# Any request for ideas is somewhat like every sort's, so only the best count.
LIKE_A_SORT, AS_GOOD = 0.3, 0.05
LIKE_A_DISLIKE, LIKE_A_BUDGET = 0.2, 0.22
_OF_MONEY = ("budget", "price")
# A rare word is like nothing, and had better count as a food, so that sort has a start.
FOOD_MARGIN = 0.07
MAX_CONSTRAINTS = 20
_EATING = "diet"  # the attribute that only an occasion of food brings up

_Sorts = dict[str, tuple[Vectors, Vectors]]  # the things of each sort, and the requests that it bears on


def bearing_on(
    request: str, held: Sequence[Constraint], index: SearchIndex, *, for_food: bool, maybe_food: bool
) -> list[Constraint]:
    """Allergies come first. The last two say whether the reader takes it for a request for food, or doubts."""
    if not held:
        return []
    embedder = index.embedder
    asked = embedder.vector(request)
    wanted = _but_for_money(asked, embedder)

    def likeness(vectors: Vectors) -> float:
        return _closest(asked, vectors, embedder)

    def fitting(sorts: _Sorts) -> set[str]:
        fits = {name: likeness(like) for name, (_, like) in sorts.items() if len(like)}
        return {name for name, fit in fits.items() if fit >= max(LIKE_A_SORT, max(fits.values()) - AS_GOOD)}

    def arises(occasion: Sequence[str], like: Vectors) -> bool:
        if _EATING not in occasion:
            return likeness(like) >= LIKE_AN_OCCASION
        return for_food or likeness(like) >= (LIKE_AN_OCCASION if maybe_food else LIKE_A_MEAL)

    kinds = {kind for occasion, like in _occasions(embedder) if arises(occasion, like) for kind in occasion}
    dislikes, spending = _sorts(embedder)
    disliked, bought = fitting(dislikes), fitting(spending)

    def is_occasion(constraint: Constraint, vector: Vectors) -> bool:
        if constraint.kind in _OF_MONEY:
            return any(_closest(vector, spending[sort][0], embedder) >= LIKE_A_SORT for sort in bought)
        if constraint.kind == "allergy":
            sorts = constraint.sorts
            taken = "medication" in kinds and constraint.may_be_to_medicine
            return taken or (FOOD in sorts and _EATING in kinds) or bool(sorts & disliked)
        if constraint.kind == "dislike":
            sorts = {_sort_of(embedder.vector(value), dislikes) for value in constraint.values}
            return bool(sorts & disliked) or (FOOD in sorts and constraint.kind in kinds)
        return constraint.kind in kinds

    def is_alike(constraint: Constraint, vector: Vectors) -> bool:
        if constraint.kind in _OF_MONEY:
            return float(_but_for_money(vector, embedder) @ wanted) >= LIKE_A_BUDGET
        return constraint.kind == "dislike" and likeness(vector) >= LIKE_A_DISLIKE

    bearing = [
        (each.kind != "allergy", each.kind in ("dislike", *_OF_MONEY), -likeness(vector), place)
        for place, (each, vector) in enumerate(zip(held, _vectors(held, index), strict=True))
        if is_occasion(each, vector) or is_alike(each, vector)
    ]
    return [each for key in sorted(bearing)[:MAX_CONSTRAINTS] if (each := confirmed(held[key[-1]]))]


def touches_on_allergens(request: str, embedder: Embedder) -> bool:
    """Whether it is at all like a request for food or a medicine, if only by asking what is in one."""
    like = np.concatenate([like for occasion, like in _occasions(embedder) if "allergy" in occasion])
    return _closest(embedder.vector(request), like, embedder) >= LIKE_AN_OCCASION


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
        or each.may_be_the_users
        or (subject == SOMEONE and _share_a_person(request, named, each.memory.text))
    ]


def _share_a_person(request: str, known: Sequence[str], told: str) -> bool:
    """The subject of "his peanut allergy" is only "someone". Who he is stands in the words around it."""
    named = any(mentions(told, name) for name in (*known, *find_entities(request)))
    return named or bool(relations_in(request) & relations_in(told))


def _names_in(constraint: Constraint) -> str:
    """The words beside a relation. The subject of "my flatmate yara is home, shes vegan" may lack her name."""
    subject = words(constraint.memory.slot.subject or "")
    pairs = list(pairwise(word for word in words(constraint.memory.text) if word not in ("my", "in", "law")))
    pairs += [(second, first) for first, second in pairs]
    return " ".join(name for word, name in pairs if relations_in(word) or word in subject)


def _vectors(held: Sequence[Constraint], index: SearchIndex) -> list[Vectors]:
    """Many memories name a number, and the index has their vectors already."""
    priced = [each.memory.id for each in held if each.kind == "price"]
    stored = dict(zip(*index.vectors(Source.MEMORY, priced), strict=True))
    # "I can't stand" is most of a dislike's sentence, and says nothing of when it matters.
    return [
        stored[each.memory.id]
        if each.memory.id in stored
        else index.embedder.vector(each.value if each.kind == "dislike" else each.text)
        for each in held
    ]


def _but_for_money(vector: Vectors, embedder: Embedder) -> Vectors:
    """Else a limit for a laptop is like any request that asks for prices."""
    axes = _money(embedder)
    return normalised(vector - axes @ (vector @ axes))


def _closest(vector: Vectors, others: Vectors, embedder: Embedder) -> float:
    """Its likeness to the nearest of them."""
    return embedder.likeness(float(np.max(others @ vector)))


def _sort_of(thing: Vectors, sorts: _Sorts) -> str:
    closeness = {name: float(np.max(things @ thing)) for name, (things, _) in sorts.items()}
    return max(closeness, key=lambda name: closeness[name] + FOOD_MARGIN * (name == FOOD))


@functools.lru_cache(maxsize=2)
def _sorts(embedder: Embedder) -> list[_Sorts]:
    """Of dislikes, and of what a budget is for."""
    return [
        {name: (embedder.embed(sort.things), embedder.embed(sort.asked)) for name, sort in sorts.items()}
        for sorts in (knowledge().dislikes, knowledge().spending)
    ]


@functools.lru_cache(maxsize=2)
def _money(embedder: Embedder) -> Vectors:
    """Columns of length 1, at right angles to each other."""
    return np.asarray(np.linalg.qr(embedder.embed(knowledge().money).T)[0], np.float32)


@functools.lru_cache(maxsize=2)
def _occasions(embedder: Embedder) -> list[tuple[list[str], Vectors]]:
    return [(occasion.attributes, embedder.embed(occasion.like)) for occasion in knowledge().occasion]
