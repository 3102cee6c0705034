"""What a question asks for, read from its words."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from kairo.language.dates import Period, find_period
from kairo.language.names import find_entities
from kairo.language.words import content_words, words

MAX_TERMS = 24
MAX_QUIZ = 240  # characters


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{source})\b", re.IGNORECASE)


_ABOUT_ME = _pattern(
    r"(?:know|remember|learn(?:ed|t)?|got|have|tell me(?: \w+)?|stored|saved) (?:so far )?"
    r"(?:about|on|of) (?:me|myself)"
    r"(?! and)|who am i|describe me|what do you remember(?=\W*$)|wei(?:ß|ss)t du (?:\w+ )?über mich"
    r"|sabes (?:de|sobre) m[ií]"
    r"|sais-tu (?:de|sur) moi"
)
_LEFT_OFF = _pattern(
    r"(?:we|i) (?:left|leave|leaving) (?:it |things )?off|where were we"
    r"|(?:last|previous|earlier) (?:chat|conversation)"
    r"|we (?:\w+ ){0,3}last time|last time we|what (?:did|were) we (?:just |last )?"
    r"(?:talk|discuss|chat)\w*(?: about)?(?=\W*$)"
)
_ABOUT_TALK = _pattern(
    r"(?:you|we) (?:\w+ )?(?:said|told|suggested|recommended|mentioned|gave|wrote|listed|talked"
    r"|discussed|spoke|chatted"
    r"|explained|decided)|did (?:you|we) (?:say|tell|suggest|recommend|mention|give|write|list|talk"
    r"|discuss|chat|decide)"
    r"|were we (?:talking|discussing)|did i ask|i asked|your (?:advice|suggestions?|recommendations?|answer)"
)
_LOOKS_BACK = _pattern(
    r"(?:did|was|were|had)\b.{0,80}\bbefore|before(?=\W*$)|previous(?:ly)?|(?<!get )(?<!am )used to"
    r"|did \w+ use to|former(?:ly)?|originally|at first|in the past|back then|my old|initially|früher"
    r"|antes"
)
_WHAT_HAPPENED = _pattern(r"(?:did|was|were|had|have) (?:i|we|you)|what happened|what (?:i|we) (?:did|said)")
# The whole message is one short question about the past, so "nothing is recorded" is a complete answer.
_ASKS_FOR_RECORD = re.compile(
    r"\W*(?:(?:and|so|remind me|tell me)\W+)?(?:(?:what|where|who|which \w+) (?:did|was|were|have) "
    r"(?:i|we)|did (?:i|we)"
    r"|what (?:happened|(?:i|we) did))(?: [^\s?!]+){0,8}\W*",
    re.IGNORECASE,
)
# A question that only the user's own words can answer, unlike one for advice or for how to do a thing.
_QUIZ = re.compile(
    r"(?:^|[.!?,] )\W*(?:(?:and|so|but|ok|okay|hey|now|please|quick)\W+)*"
    r"(?:what|where|when|who|which|how (?!do i|to)|do|did|am|is|was|have|remind me|tell me"
    r"|can you (?:remind|tell) me)"
    r"[^.!?]{0,120}\b(?:i|my|we|our)\b",
    re.IGNORECASE,
)
_BRIEF = re.compile(
    r"(?:and )?(?:what|where|when|who|which|how (?:old|long|many|much))\b[^.!?]{0,80}\??", re.IGNORECASE
)
_FOR_ADVICE = _pattern(
    r"should|shall|would|might|ought|(?:can|could) (?:i|we|my)|need to|have to|how to|why|if|best way"
    r"|good|better|safe"
    r"|recommend|suggest|ideas?|tips?|advice|think|wrong|(?<!to )help|mean"
)
_PERSONAL = frozenset("i me my mine we us our ich mein meine mir je mon ma mes yo mi mis meu minha".split())  # noqa: SIM905
_AHEAD = _pattern(r"will|going to|planned|plans?|upcoming|coming|scheduled|am i|are we|do i have|what's on")
_WANTS_TIME = _pattern(r"when|how long|(?:what|which) (?:date|day|month|year|time)")
_WANTS_NUMBER = _pattern(r"how (?:many|much|old|often|long|far)")
_CONTINUES = re.compile(r"\W*(?:and|but|also|what about|how about|und|et|y)\b", re.IGNORECASE)
_PRONOUNS = frozenset(
    {"he", "she", "him", "his", "her", "hers", "they", "them", "their", "it", "its", "there"}
)

# Words of asking and of courtesy. They say nothing about what is wanted.
_FILLER = frozenset(
    """hi hey hello hiya yo thanks thank thx cheers ok okay yes yeah yep nope sure please sorry bye goodbye lol haha
    hmm mm oh wow well right tell remind remember recall know say said mention mentioned told kind type sort many
    happen happened really actually btw kairo""".split()  # noqa: SIM905
)
_PLEASANTRIES = frozenset(
    """good great nice cool fine awesome perfect lovely morning afternoon evening night day today going doing see later
    soon lot sounds got makes sense helpful help helps alright things welcome take care talk new hope""".split()  # noqa: SIM905
)
_TALK_WORDS = frozenset(
    {"talk", "talked", "talking", "discuss", "discussed", "discussing", "chat", "ask", "asked"}
)


@dataclass(frozen=True)
class Question:
    text: str  # what is embedded
    terms: tuple[str, ...]  # what is looked up as keywords
    speakers: tuple[str, ...] = ()  # known speakers that it names, in order
    period: Period | None = None
    about_me: bool = False  # "what do you know about me?"
    left_off: bool = False  # "where did we leave off?"
    about_talk: bool = False  # about what was said, by either side
    looks_back: bool = False  # about what used to be true
    what_happened: bool = False  # about the user's own past, so an answer from another day is wrong
    asks_for_record: bool = False  # and asks for nothing else
    personal: bool = True  # about the user or their people, not about the world
    quiz: bool = False  # asks for a fact about the user: "how tall am I?"
    asks_briefly: bool = False  # one short question of fact
    wants_time: bool = False
    wants_number: bool = False

    @property
    def is_small_talk(self) -> bool:
        asks_about_a_time = self.period is not None and (
            self.what_happened or self.about_talk or not self.terms
        )
        return not (self.terms or self.speakers or self.about_me or self.left_off or asks_about_a_time)


def read_question(text: str, now: datetime, speakers: Collection[str] = (), previous: str = "") -> Question:
    """`previous` is the user's message before this one, whose subject a follow-up borrows."""
    text = text.replace("’", "'")
    what_happened = bool(_WHAT_HAPPENED.search(text))
    period = find_period(text, now, future=not what_happened and bool(_AHEAD.search(text)))
    topic = text.replace(period.text, " ") if period else text
    follows_up = bool(previous) and _is_follow_up(text)
    if follows_up:
        topic = f"{topic} {' '.join(find_entities(previous) or _terms(previous)[:4])}"

    named = _named(topic, speakers)
    name_words = {word for speaker in named for word in words(speaker)}
    about_talk = bool(_ABOUT_TALK.search(text))
    terms = [
        term for term in _terms(topic) if term not in name_words and not (about_talk and term in _TALK_WORDS)
    ]
    if not (named or what_happened or about_talk or _AHEAD.search(text)) and _PLEASANTRIES.issuperset(terms):
        terms, period = [], period if period and text.strip(" ?.") == period.text else None
    return Question(
        text=_without(topic, named),
        terms=tuple(terms[:MAX_TERMS]),
        speakers=named,
        period=period,
        about_me=bool(_ABOUT_ME.search(text)),
        left_off=bool(_LEFT_OFF.search(text)),
        about_talk=about_talk,
        looks_back=bool(_LOOKS_BACK.search(text)),
        what_happened=what_happened,
        asks_for_record=bool(_ASKS_FOR_RECORD.fullmatch(text)),
        personal=not _PERSONAL.isdisjoint(words(text))
        or follows_up
        or about_talk
        or bool(period)
        or not text.isascii(),
        quiz=_is_quiz(text),
        asks_briefly=bool(_BRIEF.fullmatch(text)) and not _FOR_ADVICE.search(text),
        wants_time=bool(_WANTS_TIME.search(text)),
        wants_number=bool(_WANTS_NUMBER.search(text)),
    )


def _is_quiz(text: str) -> bool:
    found = _QUIZ.search(text) if len(text) <= MAX_QUIZ else None
    return found is not None and not _FOR_ADVICE.search(text, found.start())


def _terms(text: str) -> list[str]:
    return [word for word in content_words(text) if word not in _FILLER]


def _is_follow_up(text: str) -> bool:
    found = words(text)
    if len(found) > 12 or find_entities(text) or (_PLEASANTRIES.issuperset(_terms(text)) and "?" not in text):
        return False
    if {"i", "my"} & set(found) and _PRONOUNS.isdisjoint(found):
        return False
    continues = bool(_CONTINUES.match(text))
    return continues or (not _PRONOUNS.isdisjoint(found) and not _PLEASANTRIES & set(found))


def _named(text: str, speakers: Collection[str]) -> tuple[str, ...]:
    if not speakers:
        return ()
    line = f" {' '.join(words(text))} "
    places = {speaker: line.find(f" {next(iter(words(speaker)), '?')} ") for speaker in speakers}
    return tuple(sorted((speaker for speaker, place in places.items() if place >= 0), key=places.__getitem__))


def _without(text: str, speakers: tuple[str, ...]) -> str:
    """People call themselves "I". Left in, a name draws the search to lines that greet its owner."""
    for speaker in speakers[:1]:
        name = rf"\b(?:{re.escape(speaker)}|{re.escape(speaker.split()[0])})"
        text = re.sub(rf"{name}\b", "I", re.sub(rf"{name}'s?(?!\w)", "my", text, flags=re.I), flags=re.I)
    return text
