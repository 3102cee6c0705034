"""Which allergies, diets, budgets and dislikes bear on a request."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kairo.language.context import without_context
from kairo.language.negation import denied, is_negative
from kairo.language.people import USER, mentions, same_subject
from kairo.language.quantities import CURRENCIES, figure, quantities
from kairo.language.words import stem, stems, words
from kairo.memory.foods import Diet, allergens_in, knowledge
from kairo.memory.records import Kind, Memory
from kairo.memory.store.memories import MemoryStore
from kairo.memory.subjects import known_people
from kairo.models.embedder import Embedder, Vectors

# Likeness in meaning, from 0 to 1.
LIKE_AN_OCCASION = 0.25
LIKE_THE_MEMORY = 0.25
_BY_MEANING = ("dislike", "budget", "price")
LIKE_FOOD = 0.15
MAX_CONSTRAINTS = 4
_NAMED = ("allergy", "diet", "food_rule", "medication", "units")


@dataclass(frozen=True)
class Constraint:
    memory: Memory
    kind: str  # an attribute, "dislike", "budget", or a "price" that may be one

    @property
    def text(self) -> str:
        return without_context(self.memory.text) if self.memory.slot.value else self.memory.text

    @property
    def value(self) -> str:
        """Where the reader has found none, the allergens that the memory names."""
        known = stems(" ".join(knowledge().allergens)) if self.kind == "allergy" else frozenset()
        return self.memory.slot.value or " and ".join(
            word for word in words(self.text) if stem(word) in known
        )

    @property
    def diet(self) -> Diet | None:
        diets = knowledge().diets.items() if self.kind in ("diet", "food_rule") else ()
        said = {word for word in words(self.text) if stem(word) not in denied(self.text)}  # not "veggies"
        return next((diet for names, diet in diets if said.intersection(names.split())), None)

    @property
    def rule(self) -> str:
        """What a reply must be, in words that follow "Make it". Empty where the memory has to speak for itself."""
        value = self.value
        if self.kind in ("allergy", "dislike") and value:
            return f"{value}-free"
        if self.kind == "budget" and len(prices := _prices(self.text)) == 1:
            return f"something cheap, under {prices[0]}"
        if self.kind == "units" and self.memory.slot.polarity > 0:
            named = set(words(value))
            return next(
                (units for names, units in knowledge().units.items() if named & set(names.split())), ""
            )
        return self.diet.called if self.diet else ""


def to_use(bearing: Sequence[Constraint]) -> list[str]:
    """Foods that suit all of these."""
    diets = {each.diet.called: each.diet.use for each in bearing if each.diet}
    foods = [food for use in diets.values() for food in use if all(food in other for other in diets.values())]
    ruled_out = [each.value or each.text for each in bearing if each.kind in ("allergy", "dislike")]
    allergies = stems(" ".join(e.value or e.text for e in bearing if e.kind == "allergy"))
    foods += [food for names, use in knowledge().instead.items() if allergies & stems(names) for food in use]
    return [food for food in dict.fromkeys(foods) if not any(allergens_in(food, out) for out in ruled_out)]


def bearing_on(request: str, held: Sequence[Constraint], embedder: Embedder) -> list[Constraint]:
    """Allergies come first."""
    if not held:
        return []
    asked, *said = embedder.embed([request, *(each.text for each in held)])

    def likeness(vectors: Vectors) -> float:
        return embedder.likeness(float(np.max(vectors @ asked)))

    kinds = {
        kind
        for occasion, like in _occasions(embedder)
        if likeness(like) >= LIKE_AN_OCCASION
        for kind in occasion
    }
    bearing = [
        (each.kind != "allergy", each.kind in _BY_MEANING, -likeness(vector), place)
        for place, (each, vector) in enumerate(zip(held, said, strict=True))
        if (each.kind in kinds and (each.kind != "dislike" or _is_food(vector, embedder)))
        or (each.kind in _BY_MEANING and likeness(vector) >= LIKE_THE_MEMORY)
    ]
    return [held[key[-1]] for key in sorted(bearing)[:MAX_CONSTRAINTS]]


def concerning(request: str, memories: MemoryStore) -> list[Constraint]:
    """The user's own, and those of anyone whom the request names."""
    held, known = memories.derived("constraints", _held), known_people(memories)
    # "My daughter" and "Runa" are one person, if a memory says so.
    named = [person for person in known if mentions(request, person)]
    return [
        each
        for each in held
        if (subject := each.memory.slot.subject or USER) == USER
        or any(same_subject(subject, n) for n in named)
    ]


def _held(memories: MemoryStore) -> list[Constraint]:
    """The latest first."""
    candidates = memories.select("status = 'active' AND speaker IS NULL")
    return [Constraint(memory, kind) for memory in reversed(candidates) if (kind := _kind_of(memory))]


def _kind_of(memory: Memory) -> str | None:
    attribute, affirmed = memory.slot.attribute, memory.slot.polarity > 0
    said = stems(without_context(memory.text))
    if attribute == "condition":
        return "allergy" if affirmed and said & stems("coeliac celiac lactose gluten") else None
    if attribute in _NAMED:
        return attribute if affirmed or attribute in ("food_rule", "diet") else None
    if attribute == "likes" and (not affirmed or is_negative(memory.text)):
        return "dislike"
    if any(character.isdigit() for character in memory.text) and _prices(memory.text):
        if said & stems("budget spend afford") or is_negative(memory.text):
            return "budget"
        return "price" if attribute is None and memory.kind is Kind.SEMANTIC else None
    # The reader gives a sentence one attribute at most, and none where it tells of two things.
    if attribute is None and affirmed and not is_negative(memory.text):
        if said & stems("allergic allergy"):
            return "allergy"
        if memory.kind is Kind.SEMANTIC and Constraint(memory, "diet").diet:
            return "diet"
    return None


def _prices(text: str) -> list[str]:
    return [
        figure(each.value, unit) for each in quantities(text) for unit in each.units if unit in CURRENCIES
    ]


def _is_food(vector: Vectors, embedder: Embedder) -> bool:
    return float(np.max(_occasions(embedder)[0][1] @ vector)) - embedder.baseline >= LIKE_FOOD


@functools.lru_cache(maxsize=2)
def _occasions(embedder: Embedder) -> list[tuple[list[str], Vectors]]:
    return [(occasion.attributes, embedder.embed(occasion.like)) for occasion in knowledge().occasion]
