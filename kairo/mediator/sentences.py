"""Reading the parts of a dispute out of a sentence: who, about what, when and how bad."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from kairo.language.dates import find_period
from kairo.language.words import STOP_WORDS, fold
from kairo.mediator.entries import MAX_NAME, person_key
from kairo.mediator.knowledge import knowledge, mentioned
from kairo.mediator.records import Severity
from kairo.mediator.week import WEEKDAYS


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


QUARREL = _pattern(
    r"\b(?:argu(?:e[ds]?|ing|ments?)|f(?:ights?|ighting|ought)|disputes?|quarrel\w*|disagree\w*|bicker\w*|squabbl\w+|"
    r"clash\w*|fell out|falling[ -]out|(?:an?|another|big|huge|blazing) (?:row|spat|tiff|blow-?up"
    r"|conflict)|rowed|had words|"
    r"(?:yell|shout|scream|snapp?|swor|swear)\w* (?:at|match)|complain(?:ed|s|ing)|got into it"
    r"|had a go at|confronted|accused|"
    r"(?:angry|upset|annoyed|furious|mad|cross) (?:at|with))\b"
)
_RELATION = (
    r"(?:room|flat|house)mate|(?:girl|boy)friend|wife|husband|partner|sister|brother|mum|mom|mother|dad|father|son|"
    r"daughter|landlord|landlady|neighbou?r|lodger|cousin"
)
_PERSON = re.compile(
    rf"(?P<own>(?i:\bmy (?:\w+ )?(?P<relation>{_RELATION})\b),? ?)|(?P<word>[^\W\d_]+(?:-[^\W\d_]+)?)"
)
_ME = frozenset({"i", "me", "we", "us", "my", "myself"})
_NOT_NAMES = STOP_WORDS | frozenset(
    """today yesterday tonight tomorrow last next earlier later please log add record note hi hello hey well ok okay yes
    yeah sorry actually ugh oh another big huge small minor things everyone nobody someone honestly apparently then
    kairo christmas easter netflix wifi wi-fi tv january february march july september october november december
    severity context topic description low medium high make change set remember thanks got one two three pm""".split()  # noqa: SIM905
    + [name.lower() for name in WEEKDAYS]
)
_ACTS = _pattern(
    r"(?:['’]s\b|,| (?:and|&|vs|had|has|is|was|says?|said|keeps?|left|ate|took|fought|fell|got|hit|threw|\w+ed)\b)"
)
_UNTIL = (
    r"(?=\s*(?:[,.;:!?()\n]|$| - )| (?:again|yesterday|today|tonight|last|this|on|at|in|after|before"
    r"|because|when|while|"
    r"during|with|and|but|so|which|that|since|earlier|\d+|\w+ (?:days?|weeks?) ago)\b)"
)
_ABOUT = _pattern(
    r"\b(?:about|over|regarding|topic(?: is| was|:| to)) (?!it\b|that\b|this\b|\d)(?:(?:the|a|an|my"
    rf"|our|his|her|their|\w+['’]s) )?([^,.;:!?()\n]{{2,80}}?){_UNTIL}"
)
_CONTEXT = _pattern(
    r"\b(?:context(?: is| was|:) ?([^.;!?\n]+)|((?:after|during|before|while) (?!\d|(?:ten|eleven"
    r"|midnight|that|all|it)\b)[^,.;:!?\n]{3,80}?)"
    r"(?=\s*(?:[,.;:!?\n]|$)| (?:about|over|and|but|because|yesterday|last night|today|at \d)\b))"
)
_CLOCK = _pattern(
    r"\b(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b|\b(\d\d?):(\d\d)\b|\b(?:at|around) (\d\d?)\b(?![.,/]\d| ?(?:%|degrees))"
)
_LATE = _pattern(r"\b(?:night|tonight|evening|afternoon)\b")
_SEVERITIES = (
    (Severity.LOW, _pattern(
r"\b(?:minor|small|little|tiny|brief|mild|slight|petty|silly|bicker\w*|tiff|spat|(?:no|not a"
    r"|n['’]t a) big|(?:not|nothing|n['’]t) (?:\w+ )?(?:serious|bad|major))\b"
)),
    (Severity.HIGH, _pattern(
r"\b(?:huge|big|massive|major|serious|severe|terrible|awful|nasty|heated|blazing|worst|furious"
    r"|really bad|scream\w+|yell\w+|shout\w+|stormed|slammed|tears)\b"
)),
)  # fmt: skip
_STATED = _pattern(
    r"\b(?:severity(?: is| was| to|:)?|make (?:it|that)|it was|it['’]s|mark it(?: as)?) (low|medium"
    r"|high)\b|\b(low|medium|high)[ -]severity"
    r"|(?:^|, )(low|medium|high)\W*$"
)
_CLAIM = re.compile(
    r"(?:^|(?<=[.!?\"”]) +|\n)\s*([^\W\d_]{2,30}(?: [A-Z]\w+)?)(?: (?:says|said))?(?:: *|(?<=says|said),? (?=[\"“]))"
)


@dataclass(frozen=True)
class Cast:
    """Who and what the log knows already."""

    user: str  # as the log spells them
    people: Sequence[str] = ()
    topics: Sequence[str] = ()


def people_in(text: str, cast: Cast, *, guess: bool = True) -> list[str]:
    """In order of mention. With `guess`, new names count too, and the user does when fewer than two are named."""
    known = {person_key(name): name for name in (cast.user, *cast.people)}
    for name in known.values():  # A name of several words is one person.
        if " " in name:
            text = re.sub(re.escape(name), name.replace(" ", "-"), text, flags=re.IGNORECASE)
    known |= {key.replace(" ", "-"): name for key, name in known.items()}
    found: dict[str, None] = {}
    speaks = False
    for match in _PERSON.finditer(text):
        before, after = text[max(0, match.start() - 30) : match.start()], text[match.end() : match.end() + 30]
        word = match["word"] or ""
        if match["own"]:
            speaks = True
            relation = match["relation"].lower()
            if (guess or relation in known) and not re.match(r"[A-ZÀ-Þ][^\W\d_]", after):
                found[known.get(relation, relation.capitalize())] = None
        elif fold(word) in _ME:
            speaks = True
        elif fold(word) in known and (word[0].isupper() or fold(word) not in STOP_WORDS):
            found[known[fold(word)]] = None
        elif guess and _is_name(word, before, after):
            found[word[0].upper() + word[1:]] = None
    me = cast.user
    paired = re.search(r"\b(?:and (?:I|me)|(?:I|me) and)\b", text, re.IGNORECASE)
    if me not in found and ((paired and len(found) < 2) or (guess and speaks and len(found) < 2)):
        return [me, *found]
    if (
        paired
        and me not in found
        and re.match(r"\W*(?:\w+ ){0,3}and (?:I|me)\b|\W*(?:I|me) and", text, re.IGNORECASE)
    ):
        return [me, *found]
    return list(found)


def _is_name(word: str, before: str, after: str) -> bool:
    if (
        fold(word) in _NOT_NAMES
        or not 1 < len(word) <= MAX_NAME
        or QUARREL.match(word)
        or knowledge().topic_in(word)
    ):
        return False
    if re.search(r"\b(?:the|an?|about|over|in|on) $", before, re.IGNORECASE):
        return False
    if word[0].isupper():
        opens = not before.strip() or before.rstrip()[-1] in '.!?:"“'
        return not opens or bool(_ACTS.match(after)) or not after.strip(" .!")
    # Typed without capitals, a name shows only by its place.
    beside = re.search(
        r"(?:(?:argued|argument|fight|fought|row|out) with|between|\bme and|^\w+ and) $",
        before,
        re.IGNORECASE,
    )
    return bool(beside or re.match(r" and (?:i|me|\w+ (?:argued|fought|had an?))\b", after, re.IGNORECASE))


def topic_in(text: str, cast: Cast, *, guess: bool = True) -> str:
    """A topic of the log, else a common one, else with `guess` the words after "about"."""
    phrase = about[1] if (about := _ABOUT.search(text)) else ""
    for part in (phrase, text):
        if own := mentioned(part, cast.topics):
            return max(own, key=len)
        if known := knowledge().topic_in(part):
            return next((t for t in cast.topics if knowledge().topic_in(t) == known), known.name)
        if guess and phrase and len(phrase.split()) <= 4:
            return phrase.lower()[:MAX_NAME]
    return ""


def time_in(text: str, now: datetime) -> datetime | date | None:
    """A date alone when the sentence gives a day but no hour."""
    period = find_period(text, now)
    on = period.start.date() if period and period.start <= now else None
    clock = _CLOCK.search(text)
    if clock is None:
        return on
    hour, minute = int(clock[1] or clock[4] or clock[6]), int(clock[2] or clock[5] or 0)
    late = clock[3].lower() == "p" if clock[3] else bool(_LATE.search(text)) and hour > 4
    if hour > 23 or minute > 59 or (clock[6] and hour < 13 and not late and "morning" not in text.lower()):
        return on
    if hour <= 12 and (clock[3] or late):
        hour = hour % 12 + 12 * late
    at = now.replace(hour=hour, minute=minute, second=0, microsecond=0)
    if on is None:
        return at if at <= now else at - timedelta(days=1)
    small_hours = "last night" in text.lower() and hour < 5
    return at if small_hours else at.replace(on.year, on.month, on.day)


def severity_in(text: str) -> Severity | None:
    if stated := _STATED.search(text):
        return Severity((stated[1] or stated[2] or stated[3]).lower())
    return next((severity for severity, pattern in _SEVERITIES if pattern.search(text)), None)


def context_in(text: str) -> str:
    return (found[1] or found[2]).strip() if (found := _CONTEXT.search(text)) else ""


def claims_in(text: str) -> list[tuple[str, str]]:
    """What each person says, in a message such as `Ines: I need quiet. Tomas: I drum at eleven.`"""
    marks = [mark for mark in _CLAIM.finditer(text) if fold(mark[1]) not in _NOT_NAMES - _ME]
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    claims = [(m[1], text[m.end() : end].strip(' \n"“”')) for m, end in zip(marks, ends, strict=False)]
    return [
        (name, said)
        for name, said in claims
        if said and not QUARREL.match(name) and not knowledge().topic_in(name)
    ]
