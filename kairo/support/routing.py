"""Which kind of problem a message is about, and which case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kairo.memory.text import sentences, shorten
from kairo.memory.wording import stem
from kairo.support.details import IDENTIFYING, find_details
from kairo.support.meaning import Meaning
from kairo.support.playbooks import GENERAL, Playbook
from kairo.support.reading import Reading, is_complaint, read
from kairo.support.records import Case, CaseStatus, Detail, Outcome
from kairo.support.tried import tells_of_attempt
from kairo.support.vocabulary import either, gist, has_phrase, terms

MAX_ISSUE = 200
UNDESCRIBED = "Not described yet"

# Closeness to a playbook's examples, chosen on the complaints in tests/support/test_routing.py.
KEYWORD_BONUS = 0.25
BELONGS = 0.45
SOUNDS_LIKE_PROBLEM = 0.6  # enough to open a case with no word of complaint in the message
SAME_PROBLEM = 0.5  # closeness to a case's issue, outside the playbooks

_ANOTHER = either(
    r"also|separately|unrelated|by the way|btw|on top of that|while i am (?:here|at it)|as well",
    r"(?:another|different|new|second|separate|other) (?:problem|issue|thing|matter|question)",
)
_TURN = re.compile(
    r"(?<=[.!?])\s+|\n+|,? (?=(?:and|but) (?:also|now|(?:i|my \w+)(?: \w+)? also)\b)", re.IGNORECASE
)
# Words that any complaint may hold, and which so say nothing about its subject.
_VAGUE = frozenset(
    map(
        stem,
        """wrong broken same happen hello hi hey unfortunately change different joy dice good better worse month came
        come return error third fourth fifth person human agent real speak talk someone somebody manager case ticket
        frustrate annoy ridiculous fed sick tired angry furious unacceptable joke ugh seriously persist remain continue
        right fine exactly told said far status news hand escalate guess look show trouble fail stuck sadly afraid""".split(),  # noqa: SIM905
    )
)


@dataclass(frozen=True)
class Topic:
    playbook: str | None  # None when the message does not say
    symptom: str | None
    problem: bool  # describes something that is wrong
    issue: str
    subjects: frozenset[str]
    details: tuple[Detail, ...]


def find_topic(reading: Reading, books: Mapping[str, Playbook], meaning: Meaning) -> Topic:
    parts = sentences(reading.text)
    # "I restarted the router" says nothing about a bill that will not load.
    telling = [part for part in parts if not tells_of_attempt(part)]
    candidates = [part for part in telling if is_complaint(part)] or [p for p in parts if is_complaint(p)]
    scored = [(*_best_book(part, books, meaning), part) for part in (candidates or telling or parts)[:6]]
    score, playbook, issue = max(scored, key=lambda entry: entry[0], default=(0.0, GENERAL, reading.text))
    if score < BELONGS and len(parts) > 1:
        score, playbook = _best_book(" ".join(telling or parts), books, meaning)
    said = gist(" ".join(telling or parts))
    subjects = (said.devices | said.things) - _VAGUE
    known = playbook if score >= BELONGS and subjects else GENERAL if said.devices else None
    sounds_wrong = (
        not reading.question and score - KEYWORD_BONUS * (playbook != GENERAL) >= SOUNDS_LIKE_PROBLEM
    )
    return Topic(
        playbook=known,
        symptom=symptom_of(reading.text, books[known or GENERAL]),
        problem=reading.outcome != Outcome.WORKED and (reading.problem or sounds_wrong),
        issue=shorten(issue, MAX_ISSUE),
        subjects=subjects,
        details=tuple(find_details(reading.text)),
    )


def symptom_of(text: str, book: Playbook) -> str | None:
    found = terms(text)
    return next(
        (name for name, phrases in book.symptoms.items() if any(has_phrase(found, p) for p in phrases)), None
    )


def split_problems(text: str, books: Mapping[str, Playbook], meaning: Meaning) -> list[str]:
    """The message, cut in two where it turns to another problem: "That worked. Now my bill is wrong." """
    for turn in list(_TURN.finditer(text))[:8]:
        before, after = text[: turn.start()], text[turn.end() :]
        opening = next(iter(sentences(after)), "")
        if not _ANOTHER.search(opening) and not re.match(r"(?i)(?:and |but )?now\b|but\b", opening):
            continue
        first, second = read(before), read(after)
        topic = find_topic(second, books, meaning)
        if topic.problem and topic.playbook and not tells_of_attempt(opening) and not second.persists:
            earlier = find_topic(first, books, meaning)
            if (
                first.outcome or (earlier.problem and earlier.playbook)
            ) and earlier.playbook != topic.playbook:
                return [before, re.sub(r"(?i)^(?:and|but) ", "", after)]
    return [text]


def choose_case(
    reading: Reading, topic: Topic, current: Case | None, cases: Sequence[Case], meaning: Meaning
) -> Case | None:
    """The case that a message continues. `current` is its conversation's, and `cases` come newest first."""
    if current and not _leaves(current, reading, topic, meaning):
        return current
    another = bool(_ANOTHER.search(reading.text)) and not reading.persists
    if topic.playbook and topic.playbook != GENERAL:
        alike = [case for case in cases if case.playbook == topic.playbook]
        fitting = [case for case in alike if not _differs(case, topic)]
        if another and current:
            fitting = [case for case in fitting if case.id != current.id]
        if fitting or alike:
            found = fitting or (alike if reading.persists or not topic.problem else [])
            return max(found, key=lambda case: len(set(case.details) & set(topic.details)), default=None)
    close = [(_closeness(case, topic, meaning), case) for case in cases if not _differs(case, topic)]
    if topic.playbook in (None, GENERAL):
        score, best = max(close, key=lambda pair: pair[0], default=(0.0, None))
        if score >= SAME_PROBLEM and best and (topic.playbook is None or best.playbook == GENERAL):
            return best
    refers_back = reading.outcome or reading.wants_person or reading.wants_history
    if topic.playbook or another or not refers_back:
        return None
    if (
        topic.problem
        and len(topic.subjects) > 1
        and not reading.rejects
        and not re.search(r"(?i)\b(?:it|its|that|this|same)\b", reading.text)
    ):
        return None
    # "It's wrong again" names no subject: a shared word decides, then what is still open, then what is newest.
    said = gist(reading.text).things
    usable = [
        c for c in cases if reading.persists or reading.wants_history or c.status != CaseStatus.RESOLVED
    ]
    return max(
        usable,
        key=lambda case: (bool(said & gist(case.issue).things), case.status != CaseStatus.RESOLVED),
        default=None,
    )


def _best_book(text: str, books: Mapping[str, Playbook], meaning: Meaning) -> tuple[float, str]:
    found = terms(text)

    def score(book: Playbook) -> float:
        close = meaning.closest(text, book.examples)
        if not any(has_phrase(found, keyword) for keyword in book.keywords):
            return close
        return close + KEYWORD_BONUS if book.examples and meaning.available else BELONGS + KEYWORD_BONUS

    return max((score(book), book.id) for book in books.values())


def _leaves(current: Case, reading: Reading, topic: Topic, meaning: Meaning) -> bool:
    """Whether a message turns from its conversation's case to another problem."""
    if current.issue == UNDESCRIBED or not topic.problem or not topic.subjects:
        return False
    if _ANOTHER.search(reading.text) and topic.playbook and not reading.outcome:
        return topic.playbook != current.playbook or _differs(current, topic) or topic.playbook == GENERAL
    if current.status == CaseStatus.RESOLVED and not reading.persists and not reading.rejects:
        return True
    if topic.playbook is None or re.match(r"(?i)\W*(?:no|nope|nah|same|that|tried|did)\b", reading.text):
        return False
    if topic.playbook != GENERAL:
        return topic.playbook != current.playbook
    # A fault in "the laptop" may be the old problem told anew, and one in a thing just suggested surely is.
    known = gist(" ".join([current.issue, *(attempt.wording for attempt in current.pending)]))
    if reading.persists or topic.subjects & known.devices:
        return False
    return _closeness(current, topic, meaning) < SAME_PROBLEM / 2


def _differs(case: Case, topic: Topic) -> bool:
    if set(case.details) & {detail for detail in topic.details if detail.label in IDENTIFYING}:
        return False
    labels = {detail.label for detail in case.details} & {detail.label for detail in topic.details}
    return bool(labels & set(IDENTIFYING)) or bool(
        case.symptom and topic.symptom and topic.playbook and case.symptom != topic.symptom
    )


def _closeness(case: Case, topic: Topic, meaning: Meaning) -> float:
    if set(case.details) & set(topic.details):
        return 1.0
    if not topic.subjects:
        return 0.0
    devices, named = gist(case.issue).devices, gist(topic.issue).devices
    if devices and named and case.playbook == GENERAL:
        return float(bool(devices & named))
    return meaning.closest(topic.issue, [case.issue])
