"""What the reader can say about a message. training/reader/LABELS.md defines each label."""

from enum import StrEnum


class Act(StrEnum):
    """What a run of words is."""

    FACT = "fact"
    EVENT = "event"
    PLAN = "plan"
    RULE = "rule"
    REMEMBER = "remember"
    FORGET = "forget"
    NOSTORE = "nostore"
    WIPE = "wipe"
    WRONG = "wrong"
    PASTED = "pasted"
    DRAFTED = "drafted"
    FICTION = "fiction"
    JOKE = "joke"
    ONCE = "once"


CLAIMS = (Act.FACT, Act.EVENT, Act.PLAN, Act.RULE)
REQUESTS = (Act.REMEMBER, Act.FORGET, Act.NOSTORE, Act.WIPE, Act.WRONG)
BORROWED = (Act.PASTED, Act.DRAFTED, Act.FICTION)


class Trait(StrEnum):
    """What may be true of a claim. It can have several."""

    ANSWER = "answer"
    BACK = "back"
    PART = "part"
    NOT = "not"
    NEW = "new"
    FIX = "fix"
    PAST = "past"
    MAYBE = "maybe"


class Flag(StrEnum):
    """What may be true of a whole message."""

    ASK = "ask"
    PLAY = "play"
    STOP = "stop"
    YES = "yes"
    NO = "no"


# The reader's weights fix this list and its order. data/attributes.toml says how each is treated.
ATTRIBUTES = tuple(
    """name pronouns age birthday birth_year birthplace origin residence dwelling tenure household address time_zone
    email phone_number occupation employer employment work_place work_hours work_load manager salary rent
    professional studies school relationship partner children siblings pet allergy diet food_rule medication
    condition blood_type handedness height weight religion native_language language car commute phone computer
    operating_system editor browser bank team favourite chronotype temperament reply_length reply_tone
    reply_format reply_language units likes""".split()  # noqa: SIM905
)
