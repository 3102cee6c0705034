"""What the reader finds for the support desk. training/reader/support/LABELS.md defines each label."""

from enum import Enum, auto

# Given as the turn before, it tells the reader that a text is the assistant's, or the name of a fix.
REPLY = "Reply:"


class Cue(Enum):
    ANOTHER = auto()  # brings up a problem besides one that is already in play
    AGAIN = auto()  # speaks of a problem as one that is known
    PERSON = auto()  # asks for a human
    HISTORY = auto()  # asks how a case stands
    QUESTION = auto()  # asks for an explanation or for information
    OKAY = auto()  # thanks, agreement or a goodbye, and nothing else
    ANNOYED = auto()
    FRUSTRATED = auto()
    ANGRY = auto()
    # Of the assistant's words:
    SYMPATHY = auto()  # a courtesy, and nothing else
    CLAIM = auto()  # says that something was or will be done for the user


class Mark(Enum):
    PROBLEM = auto()  # a fault that is there now
    THING = auto()  # what is at fault, or reported on
    EXPECTED = auto()  # the sum that it should have been
    # How it went:
    WORKED = auto()
    FAILED = auto()
    ITSELF = auto()  # it is over, and no fix has the credit
    LATER = auto()  # the step is still to be tried
    CANNOT = auto()  # the step will not be tried
    # A fix:
    TRIED = auto()  # done without success
    CURE = auto()  # done, and credited
    ADVICE = auto()  # proposed by the assistant
    PART = auto()  # what it acts on
    # Its kind:
    RESTART = auto()
    REINSTALL = auto()
    PASSWORD = auto()
    UPDATE = auto()
    RECONNECT = auto()
    CLEAN = auto()
    REPLACE = auto()
    CHECK = auto()
    CONTACT = auto()


KINDS = frozenset(
    {Mark.RESTART, Mark.REINSTALL, Mark.PASSWORD, Mark.UPDATE, Mark.RECONNECT}
    | {Mark.CLEAN, Mark.REPLACE, Mark.CHECK, Mark.CONTACT}
)
# Dropping one of the model's sentences costs little, and a repeated fix or a false promise costs much.
THRESHOLDS = {
    Mark.ADVICE: 0.3,
    Cue.CLAIM: 0.4,
    Cue.SYMPATHY: 0.7,
    Cue.PERSON: 0.65,
    Mark.THING: 0.35,
} | dict.fromkeys(KINDS, 0.35)
