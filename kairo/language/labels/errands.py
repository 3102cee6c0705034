"""What the reader finds for reminders and files. training/reader/errands/LABELS.md defines each label."""

from enum import Enum, auto


class Cue(Enum):
    REMIND = auto()
    LIST = auto()  # of reminders
    CANCEL = auto()
    SUMMARY = auto()  # of a file


class Mark(Enum):
    TASK = auto()  # what a reminder is for
