"""Which kind of problem a message is about, and which case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from kairo.language.display import shorten
from kairo.language.sentences import sentences
from kairo.language.wording import stem, words
from kairo.support.details import IDENTIFYING, find_details
from kairo.support.fixes import symptom_of
from kairo.support.meaning import Meaning
from kairo.support.playbooks import GENERAL, Playbook
from kairo.support.reading import Reading, is_acknowledgement, is_complaint, read
from kairo.support.records import Case, CaseStatus, Detail, Outcome
from kairo.support.tried import apart_from_attempts, tells_of_attempt
from kairo.support.vocabulary import DEVICES, canonical, either, gist, has_phrase, terms

MAX_ISSUE = 200
UNDESCRIBED = "Not described yet"

# Closeness to a playbook's examples, chosen on the complaints in tests/support/test_routing.py.
KEYWORD_BONUS = 0.25
BELONGS = 0.45
COMPLAINT_BONUS = 0.2  # for choosing the sentence that states the issue
SAME_PROBLEM = 0.4  # closeness to a case's issue, outside the playbooks
NEAR = 0.3  # closeness to anything said in a case, for a complaint that is not a case of its own
NEAR_IF_AGAIN = 0.15
# The examples' score from which a message tells of a problem, chosen on the same complaints.
PROBLEM_WITH_COMPLAINT = 0.35
PROBLEM = 0.55
PROBLEM_IN_QUESTION = 0.65
MAX_CLAUSES = 8

_ANOTHER = either(
    r"also|separately|unrelated|by the way|btw|on top of that|while i am (?:here|at it)|as well",
    r"(?:another|different|new|second|separate|other) (?:problem|issue|thing|matter|question)",
)
_TURN = re.compile(
    r"(?<=[.!?;])\s+|\n+|,? (?=(?:and|but|plus) (?:also|now|i|my|our|the)\b)|, (?=(?:my|our|also)\b)",
    re.IGNORECASE,
)
_JOINT = re.compile(
    r"(?i)^(?:(?:and|but|plus|also|by the way|btw|separately),? |[\w ]{0,12}(?:things|problems|issues): )+|[,;]$"
)
_GREETING = re.compile(
    r"(?i)^(?:(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there| again)?[,.!]+ *)+"
)
_NAMED = re.compile(r"\b(?:my|our|the) (\w+(?: (?!is|was|has|does|did|will|keeps)\w+)?)")
_CLIENTS = gist("computer phone tablet app browser tv console").devices
# Words that any complaint may hold, and which so say nothing about its subject.
_VAGUE = frozenset(
    map(
        stem,
        """wrong broken same happen hello hi hey unfortunately change different joy dice good better worse month came
        come return error third fourth fifth person human agent real speak talk someone somebody manager case ticket
        frustrate annoy ridiculous fed sick tired angry furious unacceptable joke ugh seriously persist remain continue
        right fine exactly told said far status news hand escalate guess look show trouble fail stuck sadly afraid
        suggestion advice idea tip solution trick instruction link page light message number""".split(),  # noqa: SIM905
    )
)


@dataclass(frozen=True)
class Topic:
    playbook: str | None  # None when the message does not say
    symptom: str | None
    problem: bool  # describes something that is wrong
    issue: str
    subjects: frozenset[str]
    named: frozenset[str]  # the subjects that follow "my" or "the"
    hints: frozenset[str]  # the playbooks that know one of its words as a symptom
    details: tuple[Detail, ...]


def find_topic(reading: Reading, books: Mapping[str, Playbook], meaning: Meaning) -> Topic:
    parts = sentences(reading.text)
    # "I restarted the router" says nothing about a bill that will not load.
    telling = apart_from_attempts(reading.text) or parts
    complaints = [part for part in telling if is_complaint(part)] or [p for p in parts if is_complaint(p)]
    # A playbook may know a sentence that holds no word of complaint: "My router blinks. It is no good."
    candidates = list(dict.fromkeys([*complaints, *telling]))[:MAX_CLAUSES]
    scored = [(*_best_book(part, books, meaning), part) for part in candidates]
    score, playbook, issue = max(
        scored,
        key=lambda entry: entry[0] + COMPLAINT_BONUS * (entry[2] in complaints),
        default=(0.0, GENERAL, reading.text),
    )
    if score < BELONGS and len(parts) > 1:
        score, playbook = _best_book(" ".join(telling), books, meaning)
    said = gist(" ".join(telling))
    subjects = (said.devices | said.things) - _VAGUE
    known = playbook if score >= BELONGS and subjects else GENERAL if said.devices else None
    return Topic(
        playbook=known,
        symptom=symptom_of(reading.text, books[known or GENERAL]),
        problem=reading.outcome != Outcome.WORKED and _sounds_wrong(reading, issue, bool(known), meaning),
        issue=_title(issue),
        subjects=subjects,
        named=frozenset(stem(word) for word in words(" ".join(_NAMED.findall(canonical(issue))))) & subjects,
        hints=frozenset(key for key, book in books.items() if symptom_of(reading.text, book)),
        details=tuple(find_details(reading.text)),
    )


def _title(sentence: str) -> str:
    text = shorten(_GREETING.sub("", sentence) or sentence, MAX_ISSUE)
    return text[:1].upper() + text[1:]


def _sounds_wrong(reading: Reading, issue: str, known: bool, meaning: Meaning) -> bool:
    if is_acknowledgement(reading.text):
        return False
    if reading.problem and (known or reading.persists or reading.rejects):
        return True
    scores = meaning.scores(issue, "opening")
    if not scores:
        return reading.problem
    needed = (
        PROBLEM_WITH_COMPLAINT if reading.problem else PROBLEM_IN_QUESTION if reading.question else PROBLEM
    )
    return scores["problem"] >= needed


def split_problems(text: str, books: Mapping[str, Playbook], meaning: Meaning) -> list[str]:
    """The message, cut wherever it turns to another problem: "That worked. Now my bill is wrong." """
    starts = [0, *(turn.end() for turn in islice(_TURN.finditer(text), MAX_CLAUSES))]
    cuts = [0]
    for start, end in pairwise([*starts[1:], len(text)]):
        if _turns(text[cuts[-1] : start], text[start:end], books, meaning):
            cuts.append(start)
    parts = [text[start:end].strip() for start, end in pairwise([*cuts, len(text)])]
    return [_JOINT.sub("", part) or part for part in parts] if len(parts) > 1 else [text]


def _turns(before: str, clause: str, books: Mapping[str, Playbook], meaning: Meaning) -> bool:
    found, devices = terms(clause), gist(clause).devices
    has_keyword = any(has_phrase(found, keyword) for book in books.values() for keyword in book.keywords)
    announced = bool(_ANOTHER.search(clause) or re.match(r"(?i)(?:and |but )?now\b", clause))
    # "My laptop cannot load anything" is how a connection or a sign-in fails, not a second fault.
    if tells_of_attempt(clause) or not (announced or has_keyword or devices - _CLIENTS):
        return False
    first, second = read(before), read(clause)
    topic = find_topic(second, books, meaning)
    if not topic.problem or not (topic.playbook or (announced and topic.named)):
        return False
    earlier = find_topic(first, books, meaning)
    if not (earlier.problem and (earlier.playbook or earlier.named)):
        return bool(first.outcome and announced and not second.persists)
    if (earlier.playbook or GENERAL) != (topic.playbook or GENERAL):
        return bool(earlier.playbook) or announced
    known = earlier.subjects | gist(before).devices
    return (
        topic.playbook in (None, GENERAL)
        and not known & (devices or topic.named)
        and bool(announced or gist(before).devices)
    )


def choose_case(
    reading: Reading, topic: Topic, current: Case | None, cases: Sequence[Case], meaning: Meaning
) -> Case | None:
    """The case that a message continues. `current` is its conversation's, and `cases` come newest first."""
    if current and not _leaves(current, reading, topic, cases, meaning):
        return current
    another = bool(_ANOTHER.search(reading.text)) and not reading.persists
    if topic.playbook and topic.playbook != GENERAL:
        alike = [case for case in cases if case.playbook == topic.playbook]
        fitting = [case for case in alike if not _differs(case, topic)]
        if another and current:
            fitting = [case for case in fitting if case.id != current.id]
        found = fitting or (alike if reading.persists or not topic.problem else [])
        return max(found, key=lambda case: len(set(case.details) & set(topic.details)), default=None)
    close = [(_closeness(case, topic, meaning), case) for case in cases if not _differs(case, topic)]
    score, best = max(close, key=lambda pair: pair[0], default=(0.0, None))
    if best and score >= SAME_PROBLEM and (topic.playbook is None or best.playbook == GENERAL):
        return best
    if another or not (reading.outcome or reading.wants_person or reading.wants_history):
        return None
    usable = [
        c for c in cases if reading.persists or reading.wants_history or c.status != CaseStatus.RESOLVED
    ]
    if topic.problem and (topic.named or topic.playbook):
        usable = [case for case in usable if _may_continue(case, reading, topic, meaning)]
    # "It's down again" names no subject: its words decide, then what is still open, then what is newest.
    said = gist(reading.text).things
    return max(
        usable,
        key=lambda case: (
            bool(said & gist(case.issue).things) or case.playbook in topic.hints,
            case.status != CaseStatus.RESOLVED,
        ),
        default=None,
    )


def _may_continue(case: Case, reading: Reading, topic: Topic, meaning: Meaning) -> bool:
    """Whether a complaint that names a thing can be this case's, told anew or about the fix in hand."""
    told = [case.issue, *(attempt.wording for attempt in case.attempts)]
    known = gist(" ".join(told))
    devices = topic.subjects & DEVICES
    if devices & known.devices or topic.named & known.things:
        return True
    if devices and (case.playbook == GENERAL or devices - _CLIENTS):
        return False
    if devices and reading.persists and case.playbook in topic.hints:
        return True
    return meaning.closest(topic.issue, told) >= (NEAR_IF_AGAIN if reading.persists else NEAR)


def _best_book(text: str, books: Mapping[str, Playbook], meaning: Meaning) -> tuple[float, str]:
    found = terms(text)

    def score(book: Playbook) -> float:
        close = meaning.closest(text, book.examples)
        if not any(has_phrase(found, keyword) for keyword in book.keywords):
            return close
        return close + KEYWORD_BONUS if book.examples and meaning.available else BELONGS + KEYWORD_BONUS

    return max((score(book), book.id) for book in books.values())


def _leaves(current: Case, reading: Reading, topic: Topic, cases: Sequence[Case], meaning: Meaning) -> bool:
    """Whether a message turns from its conversation's case to another problem."""
    if current.issue == UNDESCRIBED or not topic.subjects:
        return False
    answers = re.match(r"(?i)\W*(?:no|nope|nah|same|that|it|tried|did|done)\b", reading.text)
    waiting = [case for case in cases if case.status != CaseStatus.RESOLVED and case.id != current.id]
    in_hand = gist(" ".join([current.issue, *(attempt.wording for attempt in current.pending)]))
    for other in waiting:
        issue = gist(other.issue)
        if other.playbook == GENERAL:
            meant = bool(topic.subjects & (issue.devices - in_hand.devices))
        else:
            meant = topic.playbook == other.playbook != current.playbook
        if meant and (not answers or topic.named & (issue.things | issue.devices)):
            return True
    if not topic.problem:
        return False
    if (
        _ANOTHER.search(reading.text)
        and (topic.playbook or topic.named)
        and not reading.persists
        and not answers
    ):
        return topic.playbook != current.playbook or _differs(current, topic) or topic.playbook == GENERAL
    if current.status == CaseStatus.RESOLVED and not reading.persists and not answers:
        return True
    if answers:
        return False
    if topic.playbook not in (None, GENERAL):
        return topic.playbook != current.playbook and not topic.named & (in_hand.things | in_hand.devices)
    # Outside the playbooks, only a plain "my X" that has nothing to do with this case starts another.
    if (
        reading.persists
        or not re.search(r"(?i)\b(?:my|our)\b", topic.issue)
        or re.search(r"(?i)\b(?:same|either)\b", reading.text)
    ):
        return False
    return bool(topic.named) and not _may_continue(current, reading, topic, meaning)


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
