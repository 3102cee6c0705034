"""What data/constraints.toml knows of diets and allergens, and which of their foods a text names."""

import functools
import re
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from kairo.files.toml import load_toml
from kairo.language.lexicon import ends_like_a_medicine
from kairo.language.words import content_words, fold, stems
from kairo.paths import DATA_DIR

FOOD, MEDICINE = "food", "medicine"  # sorts of allergen

# Words that take a food out, if they stand straight before it or before a list that it is in.
_LEFT_OUT = re.compile(
    r"\b(?:no|not|without|avoid\w*|skip|omit|allergic to|allergy to|free (?:of|from)|instead of|leave out|"
    r"in place of|(?:substitute|replacement|alternative)s? (?:for|to))"
    r"(?: (?:any|all|the|using|adding))? (?:[a-z]+(?: [a-z]+)?(?:,|,? or|,? and) ){0,4}$|\bnon-$"
)
_NOT_AFTER = r"(?![ -]free\b| allerg| substitute| replace| alternative)"


class Occasion(BaseModel):
    attributes: list[str]
    like: list[str]


class Diet(BaseModel):
    called: str
    use: list[str]
    without: list[str]


class Substitutes(BaseModel):
    before: list[str]
    of: list[str]
    imitations: list[str]


class Sort(BaseModel):
    things: list[str]
    asked: list[str] = []


class Knowledge(BaseModel):
    money: list[str]
    occasion: list[Occasion]
    dislikes: dict[str, Sort]
    spending: dict[str, Sort]
    diets: dict[str, Diet]
    units: dict[str, str]
    instead: dict[str, list[str]]
    allergens: dict[str, list[str]]
    not_eaten: dict[str, list[str]]
    groups: dict[str, list[str]]
    substitutes: Substitutes


@functools.cache
def knowledge() -> Knowledge:
    return Knowledge.model_validate(load_toml(DATA_DIR / "constraints.toml"))


def is_allergen(name: str) -> bool:
    return any(name in names.split() for names in knowledge().allergens)


def sort_of_allergen(allergen: str) -> str:
    """A key of `not_eaten`, or "food". Its last word decides: a bee sting is no food, and grass jelly is."""
    last = "".join(content_words(allergen)[-1:])
    if ends_like_a_medicine(last):
        return MEDICINE
    sorts = knowledge().not_eaten.items()
    return next((sort for sort, things in sorts if stems(last) & stems(" ".join(things))), FOOD)


def allergens_in(text: str, allergy: str) -> list[str]:
    """The foods in a text that hold the allergen, unless they are named as something to leave out."""
    return _named(text, foods_holding(allergy) or content_words(allergy), ())


def foods_holding(allergy: str) -> list[str]:
    """Nothing for an allergen that is not listed."""
    groups = knowledge().allergens.items()
    return [food for names, held in groups if stems(allergy) & stems(names) for food in held]


def ruled_out_in(text: str, avoided: Iterable[str]) -> list[str]:
    """The same for what is avoided by choice. Each is a group of foods or a thing, and an imitation passes."""
    things: list[str] = []
    for thing in avoided:
        things += _groups().get(stems(thing)) or filter(stems, [fold(thing)])
    return _named(text, things, knowledge().substitutes.imitations)


@functools.cache
def _groups() -> dict[frozenset[str], list[str]]:
    groups = knowledge().allergens | knowledge().groups
    return {stems(name): held for names, held in groups.items() for name in names.split()}


def _named(text: str, foods: Iterable[str], imitations: Sequence[str]) -> list[str]:
    substitutes, text, found = knowledge().substitutes, fold(text), set()
    for food in foods:
        others = [*imitations, "free", *substitutes.before] if food in substitutes.of else imitations
        singular = re.escape(re.sub("(?:y|ies|oes|(?<!s)s)$", "", food))
        for named in re.finditer(rf"\b{singular}(?:s|es|y|ies|o|oes)?\b{_NOT_AFTER}", text):
            before = text[max(0, named.start() - 100) : named.start()]
            if not _LEFT_OUT.search(before) and not before.endswith(tuple(f"{other} " for other in others)):
                found.add(food)
    return sorted(found)
