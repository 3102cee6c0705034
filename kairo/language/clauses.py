"""What the analysis of a message finds in it: the user's claims, and their requests to the memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from kairo.language.labels import Act, Trait
from kairo.language.people import FIRST_PERSON, USER, subject_of
from kairo.language.rules.books import Language, english
from kairo.language.words import stem, words

MAX_CLAUSE = 400  # characters; anything longer is not one fact
LEANING = frozenset({Trait.ANSWER, Trait.BACK, Trait.PART})


class Basis(StrEnum):
    """Why a clause counts as the user's claim."""

    STATED = "stated"  # "I keep bees."
    CLIPPED = "clipped"  # "yes, two", "she starts in May"
    MENTIONED = "mentioned"  # "... for my six-year-old son?"
    INSTRUCTION = "instruction"  # "Always answer in metric."
    COMMANDED = "commanded"  # "Remember that ..."
    IMPERSONAL = "impersonal"  # a statement that a rule file keeps for its number or date
    DOUBTFUL = "doubtful"  # more likely chatter than a claim


@dataclass(frozen=True)
class Clause:
    """One claim in the user's own words, tidied into a sentence."""

    text: str
    basis: Basis
    language: Language
    context: str = ""  # the words that it leans on, if it cannot be read alone
    act: Act = Act.FACT
    traits: frozenset[Trait] = frozenset()
    attribute: str | None = None
    value: str = ""
    who: str = ""  # the words for whom it is about; none for the user
    setting: str = ""  # the user's words around it, if there are any: its sentence, or all of a short message

    @property
    def leans(self) -> bool:
        return not self.traits.isdisjoint(LEANING)


@dataclass(frozen=True)
class Request:
    act: Act
    about: tuple[str, ...] = ()  # what to remember or forget; none when it is what was last said


def with_subjects(clauses: Sequence[Clause]) -> list[Clause]:
    """In "my sister is vegan, lives in Derry" the second claim has lost its subject, and is not the user's."""
    found: list[Clause] = []
    for clause in clauses:
        before = next((each for each in reversed(found) if each.who or not each.leans), clause)
        said = words(clause.text)
        is_bare = clause.attribute and not clause.who and FIRST_PERSON.isdisjoint(said)
        follows = (
            before.who and subject_of(before.who) != USER and clause.traits.isdisjoint(LEANING - {Trait.BACK})
        )
        if is_bare and follows and clause.language is english() and _is_third_person(said[0] if said else ""):
            text = f"{before.who[:1].upper()}{before.who[1:]} {clause.text[:1].lower()}{clause.text[1:]}"
            clause = replace(clause, text=text, who=before.who)
            if Trait.BACK in before.traits and not clause.leans:  # "She" needs the same words to explain it.
                clause = replace(clause, traits=clause.traits | {Trait.BACK}, context=before.context)
        found.append(clause)
    return found


def _is_third_person(word: str) -> bool:
    is_bent = word.endswith("s") and stem(word) != word
    return word in ("is", "has", "does") or (is_bent and stem(word) in map(stem, english().words("verb")))
