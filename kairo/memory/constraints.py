"""Which allergies, diets, budgets and dislikes bear on a request."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kairo.language.context import without_context
from kairo.language.negation import denied, is_negative
from kairo.language.people import USER, mentions, same_subject
from kairo.language.quantities import CURRENCIES, figure, quantities
from kairo.language.words import stem, stems, words
from kairo.memory.foods import knowledge
from kairo.memory.records import Memory
from kairo.memory.store.memories import MemoryStore
from kairo.memory.subjects import known_people
from kairo.models.embedder import Embedder, Vectors

# Likeness in meaning, from 0 to 1.
LIKE_AN_OCCASION = 0.3
LIKE_THE_MEMORY = 0.3
MAX_CONSTRAINTS = 4
_NAMED = ("allergy", "diet", "food_rule", "medication", "units")


@dataclass(frozen=True)
class Constraint:
    memory: Memory
    kind: str  # an attribute, "dislike" or "budget"

    @property
    def text(self) -> str:
        return without_context(self.memory.text) if self.memory.slot.value else self.memory.text

    @property
    def rule(self) -> str:
        """What it means for a reply, where a small model would not see that."""
        if self.kind in ("allergy", "dislike") and self.memory.slot.value:
            return f"no {self.memory.slot.value}"
        if self.kind == "budget" and len(prices := _prices(self.text)) == 1:
            return f"nothing over {prices[0]}"
        diets = knowledge().diets.items() if self.kind in ("diet", "food_rule") else ()
        said = {word for word in words(self.text) if stem(word) not in denied(self.text)}  # not "veggies"
        return next((rule for names, rule in diets if said.intersection(names.split())), "")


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
        (each.kind != "allergy", each.kind in ("dislike", "budget"), -likeness(vector), place)
        for place, (each, vector) in enumerate(zip(held, said, strict=True))
        if (each.kind in kinds and (each.kind != "dislike" or _is_food(vector, embedder)))
        or (each.kind in ("dislike", "budget") and likeness(vector) >= LIKE_THE_MEMORY)
    ]
    return [held[key[-1]] for key in sorted(bearing)[:MAX_CONSTRAINTS]]


def concerning(request: str, memories: MemoryStore) -> list[Constraint]:
    """The user's own, and those of anyone whom the request names."""
    held, known = list(_held(memories)), known_people(memories)
    # "My daughter" and "Runa" are one person, if a memory says so.
    named = [person for person in known if mentions(request, person)]
    return [
        each
        for each in held
        if (subject := each.memory.slot.subject or USER) == USER
        or any(same_subject(subject, n) for n in named)
    ]


def _held(memories: MemoryStore) -> Iterator[Constraint]:
    candidates = memories.select(
        "status = 'active' AND speaker IS NULL AND (attribute IN ('allergy', 'diet', 'food_rule', 'medication',"
        " 'units', 'likes', 'condition') OR text LIKE '%budget%' OR text LIKE '%spend%' OR text LIKE '%afford%')"
    )
    for memory in reversed(candidates):
        attribute, affirmed = memory.slot.attribute, memory.slot.polarity > 0
        if attribute == "condition":
            if affirmed and stems(memory.text) & stems("coeliac celiac lactose gluten"):
                yield Constraint(memory, "allergy")
        elif attribute in _NAMED and (affirmed or attribute in ("food_rule", "diet")):
            yield Constraint(memory, attribute)
        elif attribute == "likes" and (not affirmed or is_negative(memory.text)):
            yield Constraint(memory, "dislike")
        elif _prices(memory.text):
            yield Constraint(memory, "budget")


def _prices(text: str) -> list[str]:
    return [
        figure(each.value, unit) for each in quantities(text) for unit in each.units if unit in CURRENCIES
    ]


def _is_food(vector: Vectors, embedder: Embedder) -> bool:
    return float(np.max(_occasions(embedder)[0][1] @ vector)) - embedder.baseline >= LIKE_AN_OCCASION / 2


@functools.lru_cache(maxsize=2)
def _occasions(embedder: Embedder) -> list[tuple[list[str], Vectors]]:
    return [(occasion.attributes, embedder.embed(occasion.like)) for occasion in knowledge().occasion]
