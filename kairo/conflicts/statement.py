"""Reads one memory into the facts that detection weighs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache

from kairo.conflicts.knowledge import broader, consumes, implications
from kairo.conflicts.values import Values, read_values
from kairo.memory.clauses import MAX_CHARACTERS, Clause, Span, clauses
from kairo.memory.patterns import cue, kinds, value
from kairo.memory.slots import Claim, attributes, claims
from kairo.memory.wording import FUNCTION_WORDS, NUMBER_WORDS, spell_out, stem, stems, words

# The cues of data/cues.toml that are noted for each clause.
CUES = (
    *("replacement", "change", "outcome", "addition", "total", "exclusive", "habit", "today", "completion"),
    *("past", "former", "having", "for_good", "still", "for_others", "comparison", "definite"),
)
# These are often in the part of a message that learning leaves out: "Sorry, I meant ...".
MESSAGE_CUES = ("correction", "second_thought", "replacement", "change", "addition")
ANNOUNCING = frozenset({"replacement", "change", "correction", "ending"})


class When(StrEnum):
    NOW = "now"  # a state or a habit, or an event whose result still holds
    ONCE = "once"  # one recent occasion
    PLAN = "plan"
    BRIEFLY = "briefly"  # a trip, a loan, this week
    FORMERLY = "formerly"
    UNREAL = "unreal"


@dataclass(frozen=True)
class Part:
    """One clause of a memory."""

    text: str
    subject: str
    when: When
    cues: frozenset[str]
    claims: tuple[Claim, ...]
    said: frozenset[str]  # the telling words that it affirms
    denied: frozenset[str]  # those that it denies or ends
    ended: frozenset[str]
    feeling: int  # 1 for liking, -1 for disliking
    values: Values
    settings: frozenset[str]  # the circumstances to which it is limited
    states: frozenset[str]  # keys of data/implications.toml that it gives
    breaks: frozenset[str]  # and those that it speaks against
    consumes: bool

    @property
    def words(self) -> frozenset[str]:
        return self.said | self.denied


@dataclass(frozen=True)
class Statement:
    text: str
    parts: tuple[Part, ...]

    @property
    def topics(self) -> frozenset[str]:
        """The keys under which later memories look for this one."""
        return self._keys("gives", "breaks")

    @property
    def rivals(self) -> frozenset[str]:
        """The topics of memories that this one could conflict with."""
        return self._keys("breaks", "gives")

    @property
    def careful(self) -> bool:
        """Whether it bears on health, where a wrong guess does harm."""
        return any(attributes()[claim.attribute].careful for part in self.parts for claim in part.claims)

    @property
    def announces(self) -> bool:
        """Whether it says in so many words that something has changed."""
        return any(part.cues & ANNOUNCING and part.when in (When.NOW, When.ONCE) for part in self.parts)

    def _keys(self, of_states: str, of_breaks: str) -> frozenset[str]:
        keys = {claim.attribute for part in self.parts for claim in part.claims}
        keys |= {f"{of_states} {key}" for part in self.parts for key in part.states}
        keys |= {f"{of_breaks} {key}" for part in self.parts for key in part.breaks}
        if of_states == "breaks" and any(part.consumes for part in self.parts):
            keys.add("allergy")
        return frozenset(keys)


@lru_cache(maxsize=4096)
def read_statement(text: str, source: str = "") -> Statement:
    """`source` is the user's own wording around the memory."""
    around = spell_out(f"{source[:MAX_CHARACTERS]} . {text[:MAX_CHARACTERS]}")
    shared = {name for name in MESSAGE_CUES if cue(name).search(around)}
    parts: list[Part] = []
    for clause in clauses(text):
        parts.append(_part(clause, shared, parts[-1] if parts else None))
    return Statement(text, tuple(parts))


def _part(clause: Clause, shared: set[str], previous: Part | None) -> Part:
    text = clause.text
    cues = {name for name in CUES if cue(name).search(text)}
    feeling, felt = _feeling(clause)
    spent = felt + [found.span() for name in ("ending", "ended", "denial") for found in cue(name).all(text)]
    placed = [(found[0], found.start()) for found in re.finditer(r"[^\W_]+(?:[.,:/]\d+)*[+#]*", text)]
    telling = [(word.casefold(), at) for word, at in placed if is_telling(word) and not _inside(at, spent)]
    denied = {word for word, at in telling if clause.denies(at)}
    ended = {word for word, at in telling if _inside(at, clause.ended)}
    if clause.ended and not ended and previous:
        # "I had a scooter, but I sold it."
        denied = ended = set(previous.said)
    return Part(
        text=text,
        subject=clause.subject,
        when=_when(clause, cues, previous),
        cues=frozenset(cues | shared | ({"ending"} if clause.ended else set())),
        claims=claims(clause),
        said=frozenset(word for word, at in telling if not clause.denies(at)),
        denied=frozenset(denied),
        ended=frozenset(ended),
        feeling=feeling,
        values=read_values(clause),
        settings=frozenset().union(*(stems(value(found)) for found in cue("setting").all(text))),
        states=frozenset(key for key, implied in implications().items() if implied.holds(clause)),
        breaks=frozenset(key for key, implied in implications().items() if implied.is_broken(clause)),
        consumes=consumes(clause),
    )


def _when(clause: Clause, cues: set[str], previous: Part | None) -> When:
    text = clause.text
    if cue("unreal").search(text) and not (clause.denied or cue("real").search(text)):
        return When.UNREAL
    lasting = bool(cues & {"replacement", "outcome"} or clause.ended)
    if cue("past_state").search(text) or cue("long_ago").search(text):
        return When.FORMERLY
    if cues >= {"former", "past"} and not lasting:
        return When.FORMERLY
    if cue("temporary").search(text):
        return When.BRIEFLY
    if cue("plan").search(text):
        return When.PLAN
    if cues & {"past", "today"} and not lasting and not cues & {"habit", "change"}:
        return When.FORMERLY if previous and previous.when is When.FORMERLY else When.ONCE
    return When.NOW


def _feeling(clause: Clause) -> tuple[int, list[Span]]:
    """The clause's attitude, and where its words for that are."""
    disliked = cue("disliking").all(clause.text)
    spans = [found.span() for found in disliked]
    liked = [found for found in cue("liking").all(clause.text) if not _inside(found.start(), spans)]
    signs = [
        -sign if clause.denies(found.end() - 1) and not (sign > 0 and disliked) else sign
        for sign, matches in ((-1, disliked), (1, liked))
        for found in matches
    ]
    return min(signs, default=0), spans + [found.span() for found in liked]


def _inside(position: int, spans: Iterable[Span]) -> bool:
    return any(start <= position < end for start, end in spans)


@cache
def _filler() -> frozenset[str]:
    return frozenset(stem(word) for word in kinds()["filler"])


def is_telling(word: str) -> bool:
    """Whether a word says something of the topic."""
    word = word.casefold()
    return (
        len(word) > 1
        and word not in FUNCTION_WORDS
        and word not in NUMBER_WORDS
        and not word[0].isdigit()
        and stem(word) not in _filler()
    )


@lru_cache(maxsize=16384)
def senses(word: str) -> frozenset[str]:
    """The word's stem, and the stems of what it is a kind of."""
    return broader(word) | {stem(word)}


def mentions(part: Part) -> Mapping[str, str]:
    """Every word of the clause by its stem, telling or not."""
    return {stem(word): word for word in words(part.text)}
