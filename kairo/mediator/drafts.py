"""The entry that a conversation has described, and that waits for a yes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, Self

from kairo.language.display import shorten
from kairo.language.sentences import sentences
from kairo.mediator import sentences as read
from kairo.mediator.entries import person_key
from kairo.mediator.records import MAX_TEXT, TEXT_FIELDS, Dispute, Severity
from kairo.mediator.safety import signals_danger
from kairo.mediator.sentences import QUARREL, Cast
from kairo.memory.records import StoredMessage

# A correction is short. A longer message has moved on to something else.
MAX_CORRECTION_WORDS = 14

_YES = re.compile(
    r"(?:(?:yes|yeah|yep|yup|y|sure|ok|okay|correct|right|exactly|confirm(?:ed)?|please|thanks"
    r"|thank you|go ahead|do it|do|"
    r"that['’]?s (?:right|correct|it)|(?:looks|sounds) (?:good|right)|(?:log|save|add|record) (?:it"
    r"|that|this))\b\W*)+|👍\W*",
    re.IGNORECASE,
)
_NO = re.compile(
    r"(?:(?:no|nope|nah|n|cancel|never ?mind|not now|thanks|thank you|please|(?:skip|leave|drop|discard) (?:it|that)|"
    r"(?:don['’]?t|do not)(?: (?:log|save|add|record)(?: (?:it|that|this))?)?)\b\W*)+",
    re.IGNORECASE,
)
_ONLY_POLITE = re.compile(r"(?:(?:thanks|thank you|please)\W*)+", re.IGNORECASE)
_ORDER = re.compile(r"\b(?:log|save|add|record) (?:it|that|this|an?|another)\b", re.IGNORECASE)
_ASKS = re.compile(
    r"(?:what|why|how|when(?= d| are| is| was)|who|which|do|does|did|is|are|can|could|should|would"
    r"|show|tell|list|give|any|help|summari[sz]e)\b",
    re.IGNORECASE,
)
_NOT_AN_EVENT = re.compile(
    r"(?:\b(?:no|not|never|without|if|avoid|stop(?:ped)?|prevent|might|will|would|always|often"
    r"|usually|keeps?|tired of|sick of|fewer|less)|n['’]t)"
    r" (?:\w+ ){0,3}$",
    re.IGNORECASE,
)
_AGREED = re.compile(
    r"(?<!n['’]t )(?<!not )(?<!never )\b(?:agreed|decided|settled on|made a deal)\b(?! (?:on )?(?:nothing|with))",
    re.IGNORECASE,
)
_GRIEVANCE = re.compile(r"\bagain\b|\bwithout asking\b|\brefus\w+|\bstill has(?: not|n['’]t)", re.IGNORECASE)
_SIDE = re.compile(r"\b(?:says|said|thinks|feels|claims|insists|side is|according to)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    message: str  # the message that began it
    last: str  # the latest message that added to it
    at: datetime | date
    people: tuple[str, ...] = ()
    topic: str = ""
    severity: Severity = Severity.MEDIUM
    description: str = ""
    context: str = ""
    other_side: str = ""
    agreement: bool = False  # `description` is what was agreed

    @classmethod
    def of(cls, d: Dispute) -> Self:
        at, texts = d.at if d.timed else d.at.date(), (d.description, d.context, d.other_side)
        return cls("", "", at, (d.person_a, d.person_b), d.topic, d.severity, *texts)

    @property
    def arguments(self) -> dict[str, Any]:
        """For `log` and `edit`."""
        first, second = (*self.people, "", "")[:2]
        return {"at": self.at, "person_a": first, "person_b": second} | {
            n: getattr(self, n) for n in TEXT_FIELDS[2:]
        }

    @property
    def complete(self) -> bool:
        return self.agreement or (len(self.people) == 2 and bool(self.topic))


def answer_in(text: str) -> bool | None:
    """True for a plain yes, False for a plain no, and None for anything else."""
    text = text.strip()
    if len(text) > 80 or _ONLY_POLITE.fullmatch(text):
        return None
    return True if _YES.fullmatch(text) else False if _NO.fullmatch(text) else None


def orders_logging(text: str) -> bool:
    return bool(_ORDER.search(text))


def is_question(text: str) -> bool:
    return text.rstrip().endswith("?") or bool(_ASKS.match(text))


def latest_draft(said: Sequence[StoredMessage], answered: Collection[str], cast: Cast) -> Draft | None:
    """`said` is the user's messages in order; `answered` names those whose draft is logged or dismissed."""
    draft: Draft | None = None
    for previous, message in zip([None, *said], said, strict=False):
        follows = draft is not None and previous is not None and draft.last == previous.id
        fresh = _begun(message, None if follows else previous, cast)
        if (
            draft
            and follows
            and draft.message not in answered
            and not (fresh and (fresh.complete or draft.complete))
        ):
            draft = _amended(draft, message, cast)
        else:
            draft = fresh or draft
    return draft


def claims_of(message: StoredMessage) -> list[tuple[str, str]]:
    return [(message.speaker, message.text)] if message.speaker else read.claims_in(message.text[:MAX_TEXT])


def _begun(message: StoredMessage, previous: StoredMessage | None, cast: Cast) -> Draft | None:
    text = message.text[:MAX_TEXT]
    blank = Draft(message.id, message.id, message.at)
    if claims := claims_of(message):
        if len(_speakers(claims, cast)) == 1 and previous:
            claims = claims_of(previous) + claims
        if len(speakers := _speakers(claims, cast)) == 2:
            first, second = (
                shorten(
                    " ".join(f"{name}: “{said}”" for who, said in claims if speaker_named(who, cast) == name),
                    MAX_TEXT,
                )
                for name in speakers
            )
            topic = read.topic_in(" ".join(said for _, said in claims), cast, guess=False)
            return replace(blank, people=tuple(speakers), topic=topic, description=first, other_side=second)
    told = [s for s in sentences(text) if not is_question(s) or _ORDER.search(s)]
    if found := next(filter(None, map(_AGREED.search, told)), None):
        agreed = found.string
        people = read.people_in(agreed, cast, guess=False)
        return replace(
            blank,
            at=read.time_in(agreed[: found.end()], message.at) or message.at,
            people=tuple(people) if len(people) == 2 else (),
            topic=read.topic_in(text, cast, guess=False),
            description=agreed,
            agreement=True,
        )
    event = next((s for s in told if _reports(s, cast)), None)
    if event is None:
        return None
    sides = [s for s in told[told.index(event) + 1 :] if _SIDE.search(s) and not re.match(r"I\b", s)]
    story = " ".join(s for s in told if s not in sides)
    people = read.people_in(event, cast)
    people = (
        people if len(people) > 1 else list(dict.fromkeys([*people, *read.people_in(" ".join(told), cast)]))
    )
    if len(people) == 1 and not QUARREL.search(event):
        people = list(dict.fromkeys([cast.user, *people]))
    return replace(
        blank,
        at=read.time_in(event, message.at) or message.at,
        people=tuple(people[:2]),
        topic=read.topic_in(event, cast) or read.topic_in(story, cast),
        severity=Severity.HIGH
        if signals_danger(text, cast.people)
        else read.severity_in(story) or Severity.MEDIUM,
        description=shorten(story, MAX_TEXT),
        context=read.context_in(story),
        other_side=" ".join(sides),
    )


def _reports(sentence: str, cast: Cast) -> bool:
    if any(not _NOT_AN_EVENT.search(sentence[: found.start()]) for found in QUARREL.finditer(sentence)):
        return True
    if QUARREL.search(sentence) or not read.people_in(sentence, cast):
        return False
    return signals_danger(sentence, cast.people) or bool(
        _GRIEVANCE.search(sentence) and read.topic_in(sentence, cast, guess=False)
    )


def _amended(draft: Draft, message: StoredMessage, cast: Cast) -> Draft:
    text = message.text
    if is_question(text) or answer_in(text) is not None:
        # A yes to a draft that lacks something leaves the question standing.
        return replace(draft, last=message.id) if answer_in(text) and not draft.complete else draft
    if _SIDE.search(text) and not draft.agreement and draft.complete and not re.match(r"I\b", text):
        return replace(draft, last=message.id, other_side=shorten(f"{draft.other_side} {text}", MAX_TEXT))
    if len(text.split()) > MAX_CORRECTION_WORDS:
        return draft
    # "It was Tomas, not Ines" names what is right first.
    right, _, wrong = re.sub(r"^(?:no|yes|actually)\W+", "", text, flags=re.IGNORECASE).partition(" not ")
    named, me = read.people_in(right, cast), cast.user
    if len(draft.people) < 2 or len(named) == 2:
        people = tuple(named[:2] if len(named) > 1 else dict.fromkeys([*draft.people, *named]))
        people = (
            (me, *people) if len(people) == 1 and named and me not in people and not draft.people else people
        )
    else:
        swapped = [name for name in read.people_in(wrong, cast) if name in draft.people] if named else []
        people = tuple(dict.fromkeys(named[0] if [name] == swapped[:1] else name for name in draft.people))
    at, severity = read.time_in(right, message.at), read.severity_in(text)
    topic = read.topic_in(right, cast, guess=True)
    if not (topic or draft.topic or at or severity) and len(draft.people) == 2 and len(right.split()) <= 3:
        topic, people = re.sub(r"^(?:the|a|an) ", "", right.lower().strip(" .!")), draft.people
    amended = replace(
        draft,
        at=at or draft.at,
        people=people,
        topic=topic or draft.topic,
        severity=severity or draft.severity,
        context=read.context_in(right) or draft.context,
    )
    return draft if amended == draft else replace(amended, last=message.id)


def speaker_named(name: str, cast: Cast) -> str:
    known = {person_key(person): person for person in cast.people}
    return (
        cast.user if name.lower() in ("i", "me") else known.get(person_key(name), name[0].upper() + name[1:])
    )


def _speakers(claims: Sequence[tuple[str, str]], cast: Cast) -> list[str]:
    return list(dict.fromkeys(speaker_named(name, cast) for name, _ in claims))
