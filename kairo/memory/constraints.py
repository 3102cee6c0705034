"""Which allergies, diets, budgets and dislikes bear on a request, and whether a reply goes against an allergy."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from kairo.files.toml import load_toml
from kairo.language.context import without_context
from kairo.language.negation import denied, is_negative
from kairo.language.people import SOMEONE, USER, mentions, same_subject
from kairo.language.quantities import CURRENCIES, quantities
from kairo.language.sentences import sentences
from kairo.language.words import stem, stems, words
from kairo.memory.records import Memory, Status
from kairo.memory.store.memories import MemoryStore
from kairo.memory.subjects import people
from kairo.models.embedder import Embedder, Vectors
from kairo.paths import DATA_DIR

# Likeness in meaning, from 0 to 1, chosen on requests other than those of benchmarks/constraints.py.
LIKE_AN_OCCASION = 0.3
LIKE_THE_MEMORY = 0.3
MAX_CONSTRAINTS = 4
_NAMED = ("allergy", "diet", "food_rule", "medication", "units")
_AVOIDING = frozenset(
    {"free", "avoid", "without", "skip", "omit", "instead", "allerg", "allergi", "allergen"}
)


class _Occasion(BaseModel):
    attributes: list[str]
    like: list[str]


class _Substitutes(BaseModel):
    before: list[str]
    of: list[str]


class _Knowledge(BaseModel):
    occasion: list[_Occasion]
    diets: dict[str, str]
    allergens: dict[str, list[str]]
    substitutes: _Substitutes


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
        if self.kind == "allergy" and self.memory.slot.value:
            return f"no {self.memory.slot.value}"
        diets = _knowledge().diets.items() if self.kind in ("diet", "food_rule") else ()
        said = stems(self.text) - denied(self.text)
        return next((rule for names, rule in diets if any(stems(name) <= said for name in names.split())), "")


def bearing_on(request: str, memories: MemoryStore, setting: str = "") -> list[Constraint]:
    """The user's own, and those of anyone whom the request or its `setting` names. Allergies come first."""
    held = [each for each in _held(memories) if _concerns(each.memory, f"{setting} {request}", memories)]
    if not held:
        return []
    embedder = memories.index.embedder
    asked, *said = embedder.embed([request, *(each.text for each in held)])

    def likeness(vectors: Vectors) -> float:
        return float((np.max(vectors @ asked) - embedder.baseline) / (1 - embedder.baseline))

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


def allergies(request: str, memories: MemoryStore) -> list[Constraint]:
    return [
        each
        for each in _held(memories)
        if each.kind == "allergy" and _concerns(each.memory, request, memories)
    ]


def allergens_in(reply: str, allergy: Constraint) -> list[str]:
    """What the reply names that holds the allergen, unless it names it as something to leave out."""
    knowledge = _knowledge()
    named = stems(allergy.memory.slot.value or allergy.text) - denied(allergy.memory.slot.value or "")
    foods = {food for names, held in knowledge.allergens.items() if named & stems(names) for food in held}
    listed = stems(" ".join(knowledge.allergens))
    foods |= {word for word in words(allergy.memory.slot.value or "") if stems(word) - listed - _AVOIDING}
    found = []
    for sentence in sentences(reply):
        said = [stem(word) for word in words(sentence)]
        for food in sorted(foods):
            wanted = [stem(word) for word in food.split()]
            for place in (at for at in range(len(said)) if said[at : at + len(wanted)] == wanted):
                near = said[max(0, place - 3) : place + len(wanted) + 1]
                substitute = (
                    food in knowledge.substitutes.of
                    and place
                    and said[place - 1] in stems(" ".join(knowledge.substitutes.before))
                )
                if not (substitute or _AVOIDING.intersection(near) or wanted[0] in denied(sentence)):
                    found.append(food)
    return list(dict.fromkeys(found))


def _held(memories: MemoryStore) -> Iterator[Constraint]:
    candidates = memories.select(
        "status = 'active' AND speaker IS NULL AND (attribute IN ('allergy', 'diet', 'food_rule', 'medication',"
        " 'units', 'likes', 'condition') OR text LIKE '%budget%' OR text LIKE '%spend%' OR text LIKE '%afford%')"
    )
    for memory in reversed(candidates):
        attribute, affirmed = memory.slot.attribute, memory.slot.polarity > 0
        if attribute == "condition" and stems(memory.text) & stems("coeliac celiac lactose gluten"):
            yield Constraint(memory, "allergy")
        elif attribute in _NAMED and (affirmed or attribute in ("food_rule", "diet")):
            yield Constraint(memory, attribute)
        elif attribute == "likes" and (not affirmed or is_negative(memory.text)):
            yield Constraint(memory, "dislike")
        elif any(unit in CURRENCIES for each in quantities(memory.text) for unit in each.units):
            yield Constraint(memory, "budget")


def _concerns(memory: Memory, request: str, memories: MemoryStore) -> bool:
    subject = memory.slot.subject
    if subject in (None, USER, SOMEONE):
        return subject != SOMEONE
    # "My daughter" and "Mia" are one person, if a memory says so.
    return mentions(request, subject) or any(
        same_subject(subject, known) and mentions(request, known)
        for known in people(memories.all(Status.ACTIVE))
    )


def _is_food(vector: Vectors, embedder: Embedder) -> bool:
    return float(np.max(_occasions(embedder)[0][1] @ vector)) - embedder.baseline >= LIKE_AN_OCCASION / 2


@functools.lru_cache(maxsize=2)
def _occasions(embedder: Embedder) -> list[tuple[list[str], Vectors]]:
    return [(occasion.attributes, embedder.embed(occasion.like)) for occasion in _knowledge().occasion]


@functools.cache
def _knowledge() -> _Knowledge:
    return _Knowledge.model_validate(load_toml(DATA_DIR / "constraints.toml"))
