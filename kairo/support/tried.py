"""The fixes that a user says they have tried on their own."""

import re
from dataclasses import dataclass

from kairo.language.display import shorten
from kairo.language.sentences import sentences
from kairo.language.wording import spell_out
from kairo.support.fixes import assumed_symptom, steps_meant, steps_named, symptom_of
from kairo.support.meaning import Meaning
from kairo.support.playbooks import GENERAL, Playbook
from kairo.support.vocabulary import WHOLE_ACTIONS, either, gist

MAX_FIX = 120

_PAST = (
    r"(?:\w{2,}ed|reset|ran|did|done|took|put|went|gone|made|gave|given|shut|rang|spoke|cut|left|got|forgot)"
)
_GERUND = r"(?!(?:no|some|any|every)thing|morning|evening|billing|during)\w{3,}ing"
_ADVERBS = r"(?:(?:have|had|also|even|just|already|since|then|both|literally|obviously) )*"
# In these frames whatever follows is an attempt. In the looser ones it must name a repair.
_SURE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:do not|stop|no need to|before you) (?:tell\w* me|ask\w*(?: me)?|suggest\w*|say\w*)(?: to)? (?P<fix>.+)",
        r"\b(?:tried|attempted)(?: to|:)? (?P<fix>.+)",
        r"\b(?:neither|nor) (?:did|does|has) (?P<fix>.+)",
        rf"\balready (?P<fix>(?:power[- ])?{_PAST}\b.*)",
        r"\b(?:even after|despite|in spite of) (?:i |we |having )?(?P<fix>.+)",
        rf"^(?P<fix>(?:{_GERUND}|an?|neither) .*?|{_GERUND}) (?:(?:did|does|has) not (?:help|work|fix"
        r"|do|change|make)|did nothing|made no|changed nothing|had no|helped|fixed|worked|solved"
        r"|did the trick)",
    )
]
_LOOSE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:\b(?:i|we|s?he|wife|husband|son|daughter|partner) |^(?:yes,? "
        rf"|and )?){_ADVERBS}(?P<fix>(?:power[- ])?{_PAST}\b.*)",
        rf"\b(?:keep|kept|been|after) (?P<fix>{_GERUND}\b.*)",
        rf"^(?P<fix>.+ (?:has|have|was|were) (?:already )?(?:been )?{_PAST}\b.*)",
        r"\b(?P<fix>(?:in|on|with|from) .+?),? (?:either|too|as well)\W*$",
        r"^(?P<fix>.+?) (?:(?:did|does|has) not (?:help|work|fix|change)|did nothing|made no|changed nothing)",
    )
]
_NOT_AN_ATTEMPT = either(
    r"(?:not|never) (?:\w+ )?(?:tried|\w+ed|reset)|(?:should|shall|could|can|do|if|will) i|i (?:will|could|might)",
    r"(?:since|when|whenever|because) (?:i|we)|(?<!even )after (?:i|we)|last (?:time|year)",
)
_CAUSE = re.compile(
    r"\b(?:and|but) (?:now|since then|ever since)\b(?!.*\b(?:works|fine|fixed))", re.IGNORECASE
)
_CLAUSE = re.compile(
    r";|\s[-–]\s|—|,? \b(?:but|so|yet|though)\b |,? and (?=(?:it|that|i|we|the \w+ is|still|nothing"
    r"|no|now|there|neither|nor|my \w+ is)\b)|, (?=(?:it|i|nor|still|no|same|nothing|did not)\b)",
    re.IGNORECASE,
)
_AND = re.compile(
    r",? (?:and|or|nor|then|plus) (?!(?:then )?(?:back|on|in|off|plug\w*|(?:turn|switch|log"
    r"|sign)\w*(?: \w+)? (?:back|on|in)|wait\w*|cookies)\b)|, (?!(?:wait|plug)\w*)",
    re.IGNORECASE,
)
_TAIL = re.compile(
    r"(?:\W+(?:already|twice|again|too|as well|myself|first|earlier|today|yesterday|this morning"
    r"|last night|(?:\w+ ){1,3}times"
    r"|(?:with|to) no \w+|without \w+|(?:like|as) you \w+))*\W*$",
    re.IGNORECASE,
)
_NO_FIX = re.compile(
    r"(?i)(?:all |both )?(?:of )?(?:that|this|it|them|those|everything|what|your|again)\b(?! (?:in|on|with|from) )"
    r"|(?:(?:did|done) (?:that|this|it|what|as|all|everything)|told|said|asked you|explained|mentioned|paid|been)\b"
    r"|(?:log|sign|pay|print|connect|open|access|send|upload|export)\w*(?: ?in| ?on)?\b(?!.* (?:out"
    r"|off|another|different|from|with)\b)"
)


@dataclass(frozen=True)
class Tried:
    fix: str
    wording: str
    step: str | None = None


def find_tried(text: str, book: Playbook, meaning: Meaning) -> list[Tried]:
    found: dict[str, Tried] = {}
    for phrase, sure in _phrases(text):
        said = gist(phrase)
        named = steps_named(phrase, book)
        repairs = said.actions & WHOLE_ACTIONS or (said.actions and (said.things or said.devices))
        if not named and (_NO_FIX.match(phrase) or not (repairs or (sure and (said.things or said.devices)))):
            continue
        if not named and not sure and book.id != GENERAL:
            continue  # "I moved house", "I upgraded my plan": background, where the playbook knows the repairs.
        steps = named or steps_meant(phrase, book, meaning)
        if len(steps) > 1 and len({step.symptoms for step in steps}) > 1:
            symptom = symptom_of(text, book) or assumed_symptom(book)
            steps = [step for step in steps if not step.symptoms or symptom in step.symptoms] or steps
        for step in steps:
            found.setdefault(step.name, Tried(step.name, phrase, step.name))
        if not steps:
            fix = shorten(phrase[0].upper() + phrase[1:], MAX_FIX)
            found.setdefault(fix, Tried(fix, phrase))
    return list(found.values())


def apart_from_attempts(text: str) -> list[str]:
    """The sentences and clauses that tell of something other than a fix."""
    parts = []
    for sentence in sentences(text):
        clauses = _CLAUSE.split(sentence) if tells_of_attempt(sentence) else [sentence]
        parts += [clause.strip() for clause in clauses if clause.strip() and not tells_of_attempt(clause)]
    return parts


def tells_of_attempt(sentence: str) -> bool:
    return any(sure or gist(phrase).actions for phrase, sure in _phrases(sentence))


def _phrases(text: str) -> list[tuple[str, bool]]:
    """Each thing that the user did, and whether they called it an attempt."""
    phrases = []
    # "I have tried:" may head a list, one item to a line.
    text = re.sub(r"\n\s*(?:[-*•]|\d+[.)])\s+", ", ", text).replace(":,", ":")
    for sentence in map(spell_out, sentences(text)):
        for clause in _CLAUSE.split(sentence):
            if _NOT_AN_ATTEMPT.search(clause):
                continue
            frames = _SURE if _CAUSE.search(sentence) else [*_SURE, *_LOOSE]
            for frame in frames:
                if match := frame.search(clause.strip()):
                    parts = [_TAIL.sub("", part.strip()) for part in _AND.split(match["fix"])]
                    phrases += [(part, frame in _SURE) for part in _with_verbs(parts)]
                    break
    return phrases


def _with_verbs(parts: list[str]) -> list[str]:
    """ "Restarted the router and the laptop" is two restarts."""
    whole: list[str] = []
    for part in filter(None, parts):
        bare = re.fullmatch(r"(?i)(?:the|my|our) \w+(?: \w+)?", part)
        verb = whole[-1].split()[0] if whole else ""
        whole.append(f"{verb} {part}" if bare and gist(verb).actions else part)
    return whole
