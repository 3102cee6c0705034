"""What a message asks for. It runs the reader, so call it outside a transaction."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from kairo.language.analysis import analyse
from kairo.language.dates import Period, find_period
from kairo.language.findings import errand_findings, question_findings
from kairo.language.labels import Act, errands
from kairo.language.labels.questions import Cue
from kairo.language.lexicon import is_everyday
from kairo.language.names import find_entities
from kairo.language.people import FIRST_PERSON
from kairo.language.prose import prose_of
from kairo.language.rules.books import english, language_of
from kairo.language.sentences import sentences
from kairo.language.words import STOP_WORDS, content_words, words

# A request stands at the start or the end of a message; the middle of a long one is pasted text.
EDGE = 300
MAX_TERMS = 24
MAX_QUIZ = 240  # characters
MAX_BRIEF = 12  # words
MAX_PARTS = 4  # sentences that are also read one by one

# The reader knows little of other languages, so it may widen a search in one but never narrow it.
_IN_ANY_LANGUAGE = frozenset({Cue.ABOUT_ME, Cue.FORMER, Cue.FOLLOW_UP})
_OF_A_REPLY = frozenset({Cue.QUIZ, Cue.TALK, Cue.REPLY, Cue.PAST})
# Words of asking and of courtesy, which are not worth looking up.
_FILLER = frozenset(
    """hi hey hello hiya yo thanks thank thx cheers ok okay yes yeah yep nope sure please sorry bye goodbye lol haha
    hmm mm oh wow well right tell remind remember recall know say said mention mentioned told kind type sort many
    happen happened really actually btw kairo""".split()  # noqa: SIM905
)
_TALK_WORDS = frozenset("talk talked talking discuss discussed discussing chat ask asked".split())  # noqa: SIM905


@dataclass(frozen=True)
class Question:
    text: str  # what is embedded
    terms: tuple[str, ...]  # what is looked up as keywords
    cues: frozenset[Cue]
    speakers: tuple[str, ...]  # known speakers that it names, in order
    period: Period | None
    personal: bool  # about the user or their people, not about the world
    asks_for_record: bool  # only asks what happened, so "nothing is recorded" is a complete answer

    def has(self, *cues: Cue) -> bool:
        """Whether it has any of them."""
        return not self.cues.isdisjoint(cues)

    @property
    def is_small_talk(self) -> bool:
        subject = self.terms or self.speakers or self.period or self.has(Cue.ABOUT_ME, Cue.LEFT_OFF)
        return Cue.SMALL_TALK in self.cues or not subject


def ends_of(text: str) -> str:
    """As much of a message as is read for a request."""
    prose = text if len(text) <= 2 * EDGE else " ".join(prose_of(text).split())
    return prose if len(prose) <= 2 * EDGE else f"{prose[:EDGE]} … {prose[-EDGE:]}"


def cues_in(text: str) -> frozenset[Cue]:
    text = ends_of(text)
    found = question_findings(text)
    if not is_english(text):
        return frozenset(cue for cue in _IN_ANY_LANGUAGE if cue in found)
    return frozenset(cue for cue in Cue if cue in found)


def errand_in(text: str) -> errands.Cue | None:
    """What a short message asks about reminders, if anything."""
    if len(text) > 2 * EDGE or not is_english(text):
        return None
    found = errand_findings(text)
    cue = max((errands.Cue.REMIND, errands.Cue.LIST, errands.Cue.CANCEL), key=found.chance)
    return cue if cue in found else None


def is_english(text: str) -> bool:
    return language_of(text) is english() or analyse(text).language is english()


def read_question(text: str, now: datetime, speakers: Collection[str] = (), previous: str = "") -> Question:
    """`previous` is the user's message before this one, whose subject a follow-up borrows."""
    text = text.replace("’", "'")
    cues, said = cues_in(text), words(text)
    if 1 < len(parts := sentences(text)) <= MAX_PARTS and len(text) <= 2 * EDGE:
        # A long lead-up drowns the few words that point to an earlier chat.
        cues |= next(
            (found & _OF_A_REPLY for part in parts if Cue.REPLY in (found := cues_in(part))), frozenset()
        )
    if Cue.REPLY in cues and len(text) <= 2 * EDGE and not cues & {Cue.ADVICE, Cue.NEEDS_ROOM}:
        cues = (cues | _OF_A_REPLY) - {Cue.GENERAL}
    elif len(text) > MAX_QUIZ or Cue.ADVICE in cues:
        cues -= {Cue.QUIZ, Cue.NAMED}
    if not any(is_everyday(word, english()) or word in STOP_WORDS for word in said):
        cues -= {Cue.SMALL_TALK}  # A strange word alone is a search, whatever it sounds like.
    period = find_period(text, now) and find_period(text, now, future=_looks_ahead(text, cues))
    topic = text.replace(period.text, " ") if period else text
    if Cue.FOLLOW_UP in cues and previous:
        topic = f"{topic} {' '.join(find_entities(previous) or _terms(previous)[:4])}"

    named = _named(topic, speakers)
    if named:
        cues -= {Cue.PAST, Cue.TALK, Cue.SMALL_TALK}  # These are of the user's own days and chats.
    idle = {*words(" ".join(named)), *(_TALK_WORDS if Cue.TALK in cues else ())}
    own = FIRST_PERSON.intersection(said) or cues & {Cue.QUIZ, Cue.ADVICE, Cue.FOLLOW_UP}
    return Question(
        text=_as_speaker(topic, named[0]) if named else topic,
        terms=tuple(term for term in _terms(topic) if term not in idle)[:MAX_TERMS],
        cues=cues,
        speakers=named,
        period=period,
        personal=Cue.GENERAL not in cues and bool(own or period or not text.isascii()),
        asks_for_record=cues >= {Cue.QUIZ, Cue.PAST} and len(said) <= MAX_BRIEF and len(sentences(text)) == 1,
    )


def only_asks(text: str) -> bool:
    """By its question marks alone, since every result of a search is checked."""
    return all(sentence.endswith(("?", "？")) for sentence in sentences(text))


def _looks_ahead(text: str, cues: frozenset[Cue]) -> bool:
    if cues & {Cue.PAST, Cue.AHEAD, Cue.ADVICE}:
        return Cue.PAST not in cues
    return any(clause.act is Act.PLAN for clause in analyse(ends_of(text)).asserted)


def _terms(text: str) -> list[str]:
    return [word for word in content_words(text) if word not in _FILLER]


def _named(text: str, speakers: Collection[str]) -> tuple[str, ...]:
    said = words(text)
    first_names = {speaker: next(iter(words(speaker)), "") for speaker in speakers}
    named = [speaker for speaker in speakers if first_names[speaker] in said]
    return tuple(sorted(named, key=lambda speaker: said.index(first_names[speaker])))


def _as_speaker(text: str, speaker: str) -> str:
    """People call themselves "I". Left in, a name draws the search to lines that greet its owner."""
    name = rf"(?i)\b(?:{re.escape(speaker)}|{re.escape(speaker.split()[0])})('s?(?!\w)|\b)"
    return re.sub(name, lambda found: "my" if found[1] else "I", text)
