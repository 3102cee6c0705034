"""What someone must keep to. training/reader/constraints/LABELS.md defines each label."""

from enum import Enum, auto


class Cue(Enum):
    FOOD = auto()  # asks for something to eat or drink


class Mark(Enum):
    CONSTRAINT = auto()  # the whole clause, with one of the others inside it
    ALLERGEN = auto()
    DIET = auto()
    SOBER = auto()
    AVOIDED = auto()
    BUDGET = auto()
    UNITS = auto()
    WHOSE = auto()  # the person or pet who has it, unless that is the user


# Inside a constraint's clause, an amount can be little else.
THRESHOLDS = {Mark.BUDGET: 0.25}
