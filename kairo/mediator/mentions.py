"""The people, topics, times and severities that the reader marks in a message, as the log spells them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Self

from kairo.language.dates.past import moment_in
from kairo.language.findings import Findings, Marked, findings
from kairo.language.labels.household import Cue, Mark
from kairo.language.lexicon import listed
from kairo.language.people import FIRST_PERSON, PRONOUNS
from kairo.language.phrases import mentioned
from kairo.language.prose import Stretch, blanked
from kairo.language.words import STOP_WORDS, fold, tokens, words
from kairo.mediator.entries import MAX_NAME, capitalised, person_key
from kairo.mediator.knowledge import knowledge
from kairo.mediator.records import MAX_TEXT, TEXT_FIELDS, Scope, Severity
from kairo.memory.records import StoredMessage

_ASKS = (Cue.ENTRIES, Cue.PATTERNS, Cue.AGREEMENTS, Cue.ADVICE, Cue.BLAME)
_DETERMINERS = ("my", "our", "the", "a", "an", "his", "her", "their")
_SPEAKER = re.compile(
    r"(?:^|(?<=[.!?\"”]) +|\n)\s*([^\W\d_]{1,30}(?: [A-Z]\w+)?)(?: (?:says|said))?(?:: *|(?<=says|said),? (?=[\"“]))"
)


@dataclass(frozen=True)
class Cast:
    """Who and what the log knows already."""

    user: str  # as the log spells them
    people: Sequence[str] = ()
    topics: Sequence[str] = ()

    def person(self, said: str) -> str:
        """Empty for "he" or "she"."""
        name = _bare(said)
        if not name or fold(name) in PRONOUNS:
            return ""
        if words(name)[0] in {*FIRST_PERSON, "myself"}:
            return self.user
        known = (person for person in (self.user, *self.people) if person_key(person) == person_key(name))
        return next(known, capitalised(name))

    def topic(self, said: str) -> str:
        """A topic of the log that `said` speaks of, or else a common one."""
        if own := mentioned(said, self.topics):
            return max(own, key=len)
        known = knowledge().topic_in(said)
        return next((t for t in self.topics if knowledge().topic_in(t) == known), known.name) if known else ""


@dataclass(frozen=True)
class Mentions:
    found: Findings
    cast: Cast
    now: datetime
    text: str  # the message, with spaces in place of the parts that are left out

    @property
    def asks(self) -> Cue | None:
        return max((cue for cue in _ASKS if cue in self.found), key=self.found.chance, default=None)

    def runs(self, mark: Mark) -> list[Marked]:
        return [run for run in self.found.runs(mark) if self.text[run.start : run.end].strip()]

    def marked(self, mark: Mark) -> str:
        return " ".join(run.text for run in self.runs(mark))

    def only(self, start: int, end: int) -> Self:
        return self._blanked([(0, start), (end, len(self.text))])

    def without(self, *marks: Mark) -> Self:
        return self._blanked((run.start, run.end) for mark in marks for run in self.runs(mark))

    def each(self, mark: Mark) -> list[Self]:
        return [self.only(run.start, run.end) for run in self.runs(mark)]

    def parties(self, earlier: Sequence[str] = ()) -> list[str]:
        """The marked people, in order. "She" is the last of `earlier` who is not among them."""
        named = [self.cast.person(run.text) for run in self.runs(Mark.PARTY)]
        meant = next((name for name in reversed(earlier) if name not in (self.cast.user, *named)), "")
        return list(filter(None, dict.fromkeys(name or meant for name in named)))

    def people(self, earlier: Sequence[str] = ()) -> list[str]:
        """The parties, and after them anyone else of the log. "Will" and "Do" are names only if they are marked."""
        said = f" {' '.join(words(self.text))} "
        known = [
            n for n in self.cast.people if f" {' '.join(words(n))} " in said and fold(n) not in STOP_WORDS
        ]
        return list(dict.fromkeys([*self.parties(earlier), *known]))

    def topics(self) -> list[str]:
        """Known topics come first, and then the other words, the likeliest first."""
        runs = self.runs(Mark.TOPIC)
        others = sorted((run for run in runs if not self.cast.topic(run.text)), key=lambda run: -run.chance)
        marked = [self.cast.topic(run.text) for run in runs] + [_bare(run.text).lower() for run in others]
        unmarked = [] if marked else [self.cast.topic(self.without(Mark.CONTEXT, Mark.PARTY).text)]
        return list(filter(None, dict.fromkeys(marked + unmarked)))

    def scope(self) -> Scope:
        people = self.people()
        return Scope(next(iter(self.topics()), ""), tuple(sorted(people)) if len(people) <= 2 else ())

    def severities(self) -> list[Severity]:
        """The likeliest first. A severity that is called by its name is taken at its word."""
        runs = [run for level in Severity for run in self.runs(Mark[level.name])]
        named = [word for run in runs for word in words(run.text) if word in Severity.__members__.values()]
        likeliest = {run.start: run.mark.name.lower() for run in sorted(runs, key=lambda run: run.chance)}
        return list(dict.fromkeys(map(Severity, named or [*likeliest.values()][::-1])))

    def moment(self, known: date | None = None) -> datetime | date | None:
        rest = self.without(Mark.TOPIC, Mark.PARTY, Mark.SIDE).text
        return moment_in(self.marked(Mark.WHEN), self.now, known) or moment_in(rest, self.now, known)

    def _blanked(self, stretches: Iterable[Stretch]) -> Self:
        return replace(self, text=blanked(self.text, stretches, ""))


def claims_of(message: StoredMessage) -> list[tuple[str, str]]:
    """What each person says, in a message such as `Ines: I need quiet. Tomas: I drum at eleven.`"""
    if message.speaker:
        return [(message.speaker, message.text)]
    text = message.text[:MAX_TEXT]
    labels = list(_SPEAKER.finditer(text))
    people = findings(text).runs(Mark.PARTY) if labels else []
    # "Context:" and "Question:" have the same form.
    headings = {*listed("common"), *STOP_WORDS, *TEXT_FIELDS}
    labels = [
        found
        for found in labels
        if any(run.start <= found.start(1) < run.end for run in people)
        or (found[1].istitle() and found[1].lower() not in headings)
    ]
    ends = [*(found.start() for found in labels[1:]), len(text)]
    claims = [(m[1], text[m.end() : end].strip(' \n"“”')) for m, end in zip(labels, ends, strict=False)]
    return [(name, said) for name, said in claims if said]


def _bare(said: str) -> str:
    """ "my flatmate's" as "flatmate"."""
    parts = [token[0] for token in tokens(said, "'’-")]
    kept = parts[1:] if len(parts) > 1 and parts[0].lower() in _DETERMINERS else parts
    return " ".join(kept).removesuffix("'s").removesuffix("’s")[:MAX_NAME]
