"""Give an English clause the subject that its writer left out or put as "he" or "she"."""

import re

from kairo.memory.learning.language import english

_ADVERBS = r"(?:<adverb> )*"
_NOT_A_GERUND = (
    r"(?:morning|evening|nothing|something|everything|anything|spring|during|thing|wedding|meeting"
    r"|interesting|amazing|exciting|inspiring|wishing|sending)\b"
)
# What to put before a clause that begins in each of these ways.
_DROPPED = (
    ("I've", rf"{_ADVERBS}(?:been|gone|given|taken|done|become)\b"),
    ("I was", r"(?:born|raised|diagnosed|promoted|laid off|made redundant)\b"),
    (
        "I'm",
        rf"{_ADVERBS}(?:no longer |not )?(?:allergic|vegan|vegetarian|pescatarian|pregnant|single"
        r"|married"
        r"|divorced|engaged|retired|based|originally|off to"
        r"|(?:a |much of a )?(?:big |huge )?fan of"
        r"|back (?:in|on|to|at)|lactose|\d+ (?:years old|weeks pregnant))\b",
    ),
    ("I'm", rf"{_ADVERBS}(?:no longer |not )?(?!{_NOT_A_GERUND})\w{{2,}}ing (?!of\b)"),
    (
        "I",
        rf"{_ADVERBS}(?:<past>|(?!need|\w+eed\b)\w{{2,}}ed|am|used to|no longer \w+|can't \w+"
        r"|haven't"
        r"|didn't) ",
    ),
    (
        "I",
        rf"{_ADVERBS}(?:love|hate|prefer|live|work (?:as|at|for|in|from)"
        r"|have (?!an? (?:\w+ )?(?:day|look|night|one|weekend|go)\b)"
        r"(?:an?|\d+|<number>)"
        r"|don't (?:eat|drink|like|have|own|drive|smoke|live|work))\b",
    ),
)
_FINITE = (
    r"^(?:(?!\b(?:and|but|which|that|who|it|so|because|when)\b)[^,;])*?\b"
    r"(?:is|are|was|were|has|makes|helps|keeps|gives|takes|can|will|I|(?:does|do|is|are)n't(?<!^don't)"
    r"|\w+(?<! to)(?<! with)(?<! for) me)\b"
)
# In "Painting and music are my escape" the first word is the subject.
_GERUND_SUBJECT = (
    r"\w+ing [^,;—]*?(?<!\bit)(?<!\bhe)(?<!\bshe)(?<!\bthat)(?<!\bwhich)(?<!\bwho)(?<!\bthey)(?<!\bthere)(?<!\bI)"
    r" (?:is|are|was|makes|looks|sounds|feels|helps|keeps)\b"
)
_BEING = (
    r"\b(?:(?:my|our) |(?:I|we)(?:'ve)? (?:\w+ )?(?:have|got|adopted|own) (?:an?|\w+) )"
    r"(?P<kind>(?:[\w-]+ ){0,2}?)(?P<noun><female>|<male>|<person>|<pet>)(?![\w-])"
    r"(?! (?:<pet>|<person>)\b)"
)
_NAMED = r"(?:'s name is| is called| is named| called| named|,)? (?P<name>(?-i:(?!I\b)[A-Z][^\W\d_]+))"
_MOTION = r"mov(?:e|ed|ing)|go(?:ing)?|went|fl(?:y|ew|ying)|heading|travell?(?:ing|ed)?|driving|been"
_STAY = r"liv(?:e|ed|ing)|work(?:ed|ing)?|stud(?:y|ied|ying)|born|grew up|stay(?:ed|ing)?|be"


def with_subject(text: str) -> str | None:
    """ "Moved house" as "I moved house", or None when `text` does not begin with the user's own verb."""
    find = english().regex
    text = re.sub(r"^([\w-]+) here(?=$|,)", r"\1", text)  # "Vegetarian here"
    if find(_FINITE).search(text) and not re.match(r"\w+ (?:out|that) ", text):
        return None
    if find(_GERUND_SUBJECT).match(text) and not find(r"\b(?:and|but|so) <possessive>\b").search(text):
        return None
    for subject, opening in _DROPPED:
        if find(opening).match(text):
            return f"{subject} {text[0].lower()}{text[1:]}"
    return None


def with_referent(text: str, before: str) -> str | None:
    """ "She is a vet" as "My sister Ana is a vet", when `before` names exactly one such person or pet."""
    pronoun = re.match(r"(?:(she|he)(?:'s)?|(her|his))(?= )", text, re.IGNORECASE)
    if not pronoun:
        return _with_group(text, before)
    language = english()
    other_sex = language.words("male" if (pronoun[1] or pronoun[2]).lower() in ("she", "her") else "female")
    names: dict[str, str] = {}
    for match in language.regex(f"{_BEING}(?:{_NAMED})?").finditer(before):
        noun = match["noun"].lower()
        if noun not in other_sex and not re.search(r"(?:[^s]s|children)$", noun):
            kind = re.match(r"(?:best|older|younger|oldest|youngest|eldest|little|big|twin) |", match["kind"])
            noun = f"{kind[0] if kind else ''}{noun}"
            names[noun] = match["name"] or names.get(noun, "")
    if len(names) != 1:
        return None
    ((noun, name),) = names.items()
    rest = text[pronoun.end() :]
    if pronoun[2]:
        return f"My {noun}'s{rest}"
    if pronoun[0].endswith("'s"):
        rest = (" has" if re.match(r" (?:just )?(?:got|been|had|moved|started)\b", rest) else " is") + rest
    return f"My {noun} {name}".strip() + rest


def _with_group(text: str, before: str) -> str | None:
    """ "They're seven" as "My twins are seven"."""
    they = re.match(r"they(?:'re| are)(?= )", text, re.IGNORECASE)
    nouns = {match["noun"].lower() for match in english().regex(_BEING).finditer(before)} if they else set()
    if not they or len(nouns) != 1 or not re.search(r"(?:[^s]s|children)$", noun := nouns.pop()):
        return None
    return f"My {noun} are{text[they.end() :]}"


def with_place(text: str, before: str) -> str | None:
    """ "I'm moving there" as "I'm moving to Tartu", when `before` holds exactly one name."""
    language = english()
    there = language.regex(
        rf"\b(?:(?P<motion>{_MOTION})|{_STAY}) (?P<there>t?here)\b(?! for (?:me|us)\b)"
    ).search(text)
    names = (
        re.findall(r"(?<=[\w,] )(?!I\b)[A-Z][^\W\d_]+(?: (?!I\b)[A-Z][^\W\d_]+)*", before) if there else []
    )
    greeted = re.findall(r"(?:,|\b(?i:hey|hi|hello|thanks)) ([A-Z]\w+)(?=[!,.?]|$)", before)
    places = {name for name in names if not language.finds("time", name) and name not in greeted}
    if not there or len(places) != 1 or re.search(r"(?:ish|ese|ian|French|German|Greek)$", *places):
        return None
    preposition = "to" if there["motion"] else "at" if re.search(r"\b(?:at|for) [A-Z]", before) else "in"
    return f"{text[: there.start('there')]}{preposition} {places.pop()}{text[there.end() :]}"
