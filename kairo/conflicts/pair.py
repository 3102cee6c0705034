"""A clause of an older memory beside a clause of a newer one, and what the two have in common."""

from dataclasses import dataclass
from functools import cached_property

from kairo.conflicts.meaning import Meaning
from kairo.conflicts.statement import ANNOUNCING, Part, When, mentions, senses
from kairo.conflicts.values import differing
from kairo.memory.clauses import SOMEONE, USER
from kairo.memory.wording import stem

# From here up, two words are taken to name the same thing: "hens" and "chickens", but not "cat" and "dog".
SAME_THING = 0.68


@dataclass(frozen=True)
class Pair:
    old: Part
    new: Part
    cosine: float  # of the two memories, scaled
    meaning: Meaning

    @cached_property
    def same_subject(self) -> bool:
        old, new = self.old.subject.split(), self.new.subject.split()
        if SOMEONE in new:
            return old != [USER] or self.corrects
        if len(old) == len(new) > 1:
            return old == new or (old[0] == new[0] and self.corrects)
        return not set(old).isdisjoint(new) or any(stem(one) in senses(other) for one in new for other in old)

    @cached_property
    def names_subject(self) -> bool:
        """Whether one is about someone whom the other mentions: "I have a dog, Rex" and "Rex died"."""
        return any(
            senses(word) & frozenset().union(*map(senses, mentions(other).values()))
            for part, other in ((self.new, self.old), (self.old, self.new))
            for word in part.subject.split()
            if word != USER
        )

    @property
    def corrects(self) -> bool:
        return "correction" in self.new.cues

    @property
    def announces(self) -> bool:
        """Whether the newer one says that something has changed."""
        return not self.new.cues.isdisjoint(ANNOUNCING)

    @property
    def adds(self) -> bool:
        return "addition" in self.new.cues and "replacement" not in self.new.cues

    @cached_property
    def real(self) -> bool:
        """Whether both speak of how things are, and not of the distant past or of a wish."""
        if self.new.when is When.UNREAL:
            return False
        return self.corrects or not {self.old.when, self.new.when} & {When.FORMERLY, When.UNREAL}

    @property
    def lasting(self) -> bool:
        """Whether both go on holding, unlike one occasion or a trip."""
        return self.corrects or (self.real and self.old.when is self.new.when is When.NOW)

    @cached_property
    def other_setting(self) -> bool:
        """Whether each is limited to circumstances of its own: at work and at home."""
        old, new = self.old.settings, self.new.settings
        return bool(old and new and not (old <= new or new <= old)) and not self.announces

    @property
    def narrowed(self) -> bool:
        """Whether only the newer one is limited to some circumstances."""
        return bool(self.new.settings - mentions(self.old).keys()) and not self.announces

    @cached_property
    def old_frame(self) -> dict[str, float]:
        """The older clause's words other than its values, each with its closest match in the newer."""
        return self.meaning.matches(_frame(self.old), self.new.words)

    @cached_property
    def new_frame(self) -> dict[str, float]:
        return self.meaning.matches(_frame(self.new), self.old.words)

    @cached_property
    def old_words(self) -> dict[str, float]:
        return self.meaning.matches(self.old.words, self.new.words)

    @cached_property
    def new_words(self) -> dict[str, float]:
        return self.meaning.matches(self.new.words, self.old.words)

    @cached_property
    def other_values(self) -> frozenset[str]:
        """The sorts of value in which they differ."""
        sorts = differing(self.old.values, self.new.values)
        if "name" in sorts and any(
            stem(one) in senses(other) or stem(other) in senses(one)
            for one in self.old.values["name"] - self.new.values["name"]
            for other in self.new.values["name"]
        ):
            return sorts - {"name"}
        return sorts


def _frame(part: Part) -> frozenset[str]:
    given = {stem(value) for values in part.values.values() for value in values}
    return frozenset(word for word in part.words if stem(word) not in given)


def share(matches: dict[str, float]) -> float:
    """The share of words that have a match."""
    return sum(score >= SAME_THING for score in matches.values()) / len(matches) if matches else 0.0
