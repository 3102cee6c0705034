"""What the analysis of a message finds in it: the user's claims, and their requests to the memory."""

from dataclasses import dataclass
from enum import StrEnum

from kairo.language.labels import Act, Trait
from kairo.language.rules.books import Language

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
