"""The allergies, diets, budgets and dislikes among the memories, and what each rules out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kairo.language.amounts import NUMBER_WORDS
from kairo.language.constraints import ATTRIBUTE_OF, Stated, constraints_in
from kairo.language.context import without_context
from kairo.language.labels.constraints import Mark
from kairo.language.lexicon import is_health_word
from kairo.language.negation import denied, is_negative
from kairo.language.quantities import Quantity, figure, prices, quantities
from kairo.language.words import content_words, stems, words
from kairo.memory.foods import (
    FOOD,
    MEDICINE,
    Diet,
    allergens_in,
    foods_holding,
    is_allergen,
    knowledge,
    ruled_out_in,
    sort_of_allergen,
)
from kairo.memory.records import Kind, Memory
from kairo.memory.store.memories import MemoryStore

_NAMED = ("allergy", "diet", "food_rule", "medication", "units")
_BESIDE = ("condition", "reply_language", "reply_format")  # whose memories may tell of a constraint too
_FREE = re.compile(r"[ -]free\b")
_TENS = [word for word in NUMBER_WORDS if word.endswith("ty")]
_SUM_IN_WORDS = " OR ".join(
    f"text LIKE '%{part}%'"
    for part in (*_TENS, "hundred", "thousand", "grand", "dollar", "buck", "quid", "euro")
)
# A memory from an earlier release may lack its attribute, and an allergy must not be lost with it.
_CANDIDATES = f"""status = 'active' AND speaker IS NULL AND (text LIKE '%allerg%' OR text GLOB '*[0-9]*'
    OR {_SUM_IN_WORDS} OR attribute IN {(*_NAMED, *_BESIDE, "likes")})"""


@dataclass(frozen=True)
class Constraint:
    memory: Memory
    kind: str  # an attribute, "dislike", "budget", or a "price" that may be one
    values: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return without_context(self.memory.text) if self.values else self.memory.text

    @property
    def value(self) -> str:
        return " and ".join(self.values)

    @property
    def may_be_the_users(self) -> bool:
        """An allergy can be filed under the doctor who told of it. In doubt, it had better apply."""
        stated = constraints_in(self.text) if self.kind == "allergy" else []
        return any(each.mark is Mark.ALLERGEN and not each.whose for each in stated)

    @property
    def sorts(self) -> set[str]:
        """Of an allergy's allergens. One that names none counts as a food."""
        return set(map(sort_of_allergen, self.values)) or {FOOD}

    @property
    def may_be_to_medicine(self) -> bool:
        """An allergen that is listed nowhere counts as a food, and may be a drug all the same."""
        unlisted = not self.values or not all(map(foods_holding, self.values))
        return MEDICINE in self.sorts or (FOOD in self.sorts and unlisted)

    @property
    def is_shunned(self) -> bool:
        """Whether it rules something out of suggestions other than food, as a dislike or an allergy to wool does."""
        return self.kind == "dislike" or (self.kind == "allergy" and bool(self.sorts - {FOOD, MEDICINE}))

    @property
    def diet(self) -> Diet | None:
        diets = knowledge().diets.items() if self.kind in ("diet", "food_rule") else ()
        said = set(words(self.value))
        return next((diet for names, diet in diets if said.intersection(names.split())), None)

    def named_in(self, text: str) -> list[str]:
        """What a text names that this rules out."""
        if self.diet:
            return ruled_out_in(text, self.diet.without)
        if self.kind == "allergy":
            return sorted(
                {food for value in self.values or (self.text,) for food in allergens_in(text, value)}
            )
        return ruled_out_in(text, self.values) if self.kind in ("dislike", "food_rule") else []

    @property
    def rule(self) -> str:
        """What a reply must be, in words that follow "Make it". Empty where the memory has to speak for itself."""
        if self.diet:
            return self.diet.called
        if self.kind in ("allergy", "dislike", "food_rule"):
            return " and ".join(f"{value}-free" for value in self.values)
        if self.limit:
            return f"something cheap, under {figure(self.limit.value, *self.limit.units)}"
        named = set(words(self.value)) if self.kind == "units" else set()
        return next((units for names, units in knowledge().units.items() if named & set(names.split())), "")

    @property
    def limit(self) -> Quantity | None:
        """A budget's amount. It has no units if no currency was named."""
        if self.kind != "budget":
            return None
        amounts = prices(self.value) or [replace(each, units=()) for each in quantities(self.value)]
        if not any(each.units for each in amounts):  # The currency may stand outside the marked words.
            values = {each.value for each in amounts}
            amounts = [each for each in prices(self.text) if not values or each.value in values] or amounts
        return amounts[0] if len(amounts) == 1 else None


def to_use(bearing: Sequence[Constraint]) -> list[str]:
    """Foods that suit all of these."""
    diets = {each.diet.called: each.diet.use for each in bearing if each.diet}
    foods = [food for use in diets.values() for food in use if all(food in other for other in diets.values())]
    barred = stems(" ".join(e.value or e.text for e in bearing if e.kind in ("allergy", "food_rule")))
    foods += [food for names, use in knowledge().instead.items() if barred & stems(names) for food in use]
    return [food for food in dict.fromkeys(foods) if not any(each.named_in(food) for each in bearing)]


def held_in(memories: MemoryStore) -> list[Constraint]:
    """The latest first."""
    return [each for memory in reversed(memories.select(_CANDIDATES)) for each in _constraints_of(memory)]


def _constraints_of(memory: Memory) -> list[Constraint]:
    """A slot holds one attribute, and "I'm vegan and allergic to soy" has two, so the memory is read as well."""
    attribute, affirmed = memory.slot.attribute, memory.slot.polarity > 0
    values = _things([memory.slot.value or ""])
    if attribute == "likes":
        if affirmed and not is_negative(memory.text):
            return []
        return [Constraint(memory, "dislike", values)] if values else _read(memory)
    if attribute == "medication":
        return _read(memory) or [Constraint(memory, attribute, values)] * affirmed
    if attribute == "food_rule":
        return _read(memory, "food_rule") or [Constraint(memory, attribute)]
    if attribute in _NAMED and affirmed:
        return _merged(_of(memory, attribute, values), _read(memory))
    if attribute == "condition" and affirmed and is_allergen(" ".join(values)):  # coeliac
        return _merged(Constraint(memory, "allergy", values), _read(memory))
    if attribute in (*_NAMED, *_BESIDE) or (attribute is None and "allerg" in memory.text.lower()):
        return _read(memory)
    amounts = quantities(memory.text) if attribute is None else prices(memory.text)
    return [Constraint(memory, "price")] if amounts else []


def _merged(own: Constraint, stated: Sequence[Constraint]) -> list[Constraint]:
    named = stems(own.value)
    more = [
        value for each in stated if each.kind == own.kind for value in each.values if not stems(value) & named
    ]
    others = [each for each in stated if each.kind != own.kind and not stems(each.value) & named]
    return [replace(own, values=(*own.values, *more)), *others]


def _read(memory: Memory, avoided: str = "dislike") -> list[Constraint]:
    def of(stated: Stated) -> Constraint:
        if (attribute := ATTRIBUTE_OF[stated.mark]) is None:
            return Constraint(memory, "budget", stated.values)
        return _of(memory, avoided if stated.mark is Mark.AVOIDED else attribute, _things(stated.values))

    found = map(of, constraints_in(without_context(memory.text)))
    # To have come off a medicine is no taste.
    return [each for each in found if each.kind != "dislike" or not any(map(is_health_word, each.values))]


def _of(memory: Memory, kind: str, values: tuple[str, ...]) -> Constraint:
    """A diet may be told by what it does without, as in "no meat for me" or "dairy free"."""
    found = Constraint(memory, kind, tuple(_FREE.sub("", value) for value in values))
    excluded = _FREE.search(memory.text) or stems(found.value) & denied(memory.text)
    return replace(found, kind="food_rule") if kind == "diet" and not found.diet and excluded else found


def _things(values: Iterable[str]) -> tuple[str, ...]:
    """One for each thing, without "any" or "of" around it."""
    parts = (part for value in values for part in re.split(r", | or | and ", value))
    return tuple(filter(None, (" ".join(content_words(part)) for part in parts)))


def confirmed(constraint: Constraint) -> Constraint | None:
    """Many memories name a number, so only those that bear on a request are read. A lasting price may be a budget."""
    if constraint.kind != "price":
        return constraint
    memory = constraint.memory
    lasts = memory.kind is Kind.SEMANTIC and memory.slot.attribute is None
    may_be = constraint if lasts and prices(memory.text) else None
    return next((each for each in _read(memory) if each.kind == "budget"), may_be)
