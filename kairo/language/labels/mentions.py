"""What the reader finds for forgetting and masking. training/reader/mentions/LABELS.md defines each label."""

from enum import Enum, auto


class Cue(Enum):
    """None: both questions are about single words."""


class Mark(Enum):
    KNOWN = auto()  # the name of a person or a pet in the speaker's own life
    SECRET = auto()  # the value of a password, a passphrase or a code
