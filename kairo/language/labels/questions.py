"""What the reader finds for recall and reflections. training/reader/questions/LABELS.md defines each label."""

from enum import Enum, auto


class Cue(Enum):
    # What sort of message it is
    SMALL_TALK = auto()  # nothing but a greeting, thanks or a reaction
    GENERAL = auto()  # a question or task that needs nothing about the user
    ADVICE = auto()  # asks for advice, an opinion, or something made to suit the user
    QUIZ = auto()  # asks for a fact from the user's own life or chats
    NAMED = auto()  # asks for a fact about someone named, whom the user may know
    LEFT_OFF = auto()  # asks where the last conversation ended
    FOLLOW_UP = auto()  # its subject is in the message before

    # What a question of fact wants
    NUMBER = auto()
    COUNT = auto()  # a number that has to be counted or summed
    TIME = auto()  # a date, a duration or an order
    SEVERAL = auto()  # a list, or more than one fact
    STATE = auto()  # how a topic stands
    TALK = auto()  # what was said, by either side
    REPLY = auto()  # what the assistant said
    PAST = auto()  # what happened
    AHEAD = auto()  # what is planned
    FORMER = auto()  # what used to be true

    # What KAIRO has made of the user
    ABOUT_ME = auto()
    ABOUT_STYLE = auto()
    ABOUT_PERSONA = auto()
    ABOUT_TOPIC = auto()
    ABOUT_THREAD = auto()

    # How the user asks to be answered. The styles are those of data/reflections/styles.toml.
    SHORTER = auto()
    LONGER = auto()
    SIMPLER = auto()
    TECHNICAL = auto()
    EXAMPLES = auto()
    STEPS = auto()
    BULLETS = auto()
    PROSE = auto()
    NO_EMOJI = auto()
    NEEDS_ROOM = auto()  # a text, a list or a plan, which must not be cut short


class Mark(Enum):
    OPEN = auto()  # a matter of the user's that is not settled
    CLOSED = auto()  # one that now is


# Small talk recalls nothing, so it must be plain. Only the bank can tell a friend's name from a famous one.
THRESHOLDS = {Cue.SMALL_TALK: 0.7, Cue.NAMED: 0.3}
