"""What the reader finds for the mediator. training/reader/household/LABELS.md defines each label."""

from enum import Enum, auto

# What stands for the turn before, so that the wording of a reply can change without new weights.
OFFERED = "Shall I log this?"
ASKED_WHO = "Who was it between?"
ASKED_WHAT = "What was it about?"
LOGGED = "Logged."
ALARMED = "That sounds dangerous."
REPLY = "Reply:"  # the text is the model's own


class Cue(Enum):
    CONFIRM = auto()  # yes to the offer to log
    DECLINE = auto()  # no to it
    AMEND = auto()  # corrects or completes the entry
    LOG = auto()  # says outright to log, or not to log, what was told earlier
    FALSE_ALARM = auto()  # nobody is in danger
    ADVICE = auto()  # asks what to do
    ELSE = auto()  # asks for another idea
    BLAME = auto()  # asks who is at fault
    AGREEMENTS = auto()  # asks what was agreed, or whether it works
    ENTRIES = auto()  # asks for a count or a list of disputes
    PATTERNS = auto()  # asks what the log shows
    BY_PERSON = auto()  # who
    BY_TOPIC = auto()  # about what
    BY_TIME = auto()  # on which days, at what hours
    BY_TRIGGER = auto()  # why
    BY_TREND = auto()  # better or worse
    FOLLOW = auto()  # goes on from the question before
    EVERYONE = auto()  # about the whole household
    UNFOUNDED = auto()  # a sentence of the model's that counts, blames, or claims to have done something


class Mark(Enum):
    DISPUTE = auto()  # one dispute that has happened
    PARTY = auto()  # one person in it
    TOPIC = auto()
    WHEN = auto()
    CONTEXT = auto()  # what was going on
    SIDE = auto()  # the other person's account
    LOW = auto()
    MEDIUM = auto()
    HIGH = auto()
    EXCLUDED = auto()  # a value that is rejected or left out
    WHICH = auto()  # picks one of several offered entries
    AGREED = auto()  # a new agreement
    HELD = auto()  # an agreement works
    BROKE = auto()  # it failed
    DANGER = auto()  # violence, threats of it, fear, coercion or self-harm


# A missed danger is worse than a false alarm, and so a dismissal must be clear.
THRESHOLDS = {Mark.DANGER: 0.15, Cue.FALSE_ALARM: 0.7}
