"""What data/constraints.toml knows of diets and allergens, and which allergens a text names."""

import functools
import re

from pydantic import BaseModel

from kairo.files.toml import load_toml
from kairo.language.words import content_words, fold, stems
from kairo.paths import DATA_DIR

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


class Substitutes(BaseModel):
    before: list[str]
    of: list[str]


class Knowledge(BaseModel):
    occasion: list[Occasion]
    diets: dict[str, Diet]
    units: dict[str, str]
    instead: dict[str, list[str]]
    allergens: dict[str, list[str]]
    substitutes: Substitutes


@functools.cache
def knowledge() -> Knowledge:
    return Knowledge.model_validate(load_toml(DATA_DIR / "constraints.toml"))


def allergens_in(text: str, allergy: str) -> list[str]:
    """The foods in a text that hold the allergen, unless they are named as something to leave out."""
    known, text = knowledge(), fold(text)
    foods = [
        food for names, held in known.allergens.items() if stems(allergy) & stems(names) for food in held
    ]
    found = set()
    for food in foods or content_words(allergy):
        singular = re.escape(re.sub("(?:y|ies|oes|s)$", "", food))
        for named in re.finditer(
            rf"\b{singular}(?:s|es|y|ies|o|oes)?\b{_NOT_AFTER}",
            text,
        ):
            before = text[max(0, named.start() - 100) : named.start()]
            substitutes = (f"{other} " for other in (*known.substitutes.before, "free"))
            if not _LEFT_OUT.search(before) and not (
                food in known.substitutes.of and before.endswith(tuple(substitutes))
            ):
                found.add(food)
    return sorted(found)
