"""Two memories side by side: what they have in common, and which pairs are worth the scorer's time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kairo.language.amounts import amounts, any_of_like_size, of_like_size
from kairo.language.context import without_context
from kairo.language.people import SOMEONE, USER, mentions, relations_in, same_subject
from kairo.language.words import content_words, stems, words
from kairo.memory.records import Kind, Memory, Slot
from kairo.memory.store.slots import Attribute, attribute_of

# The scorer takes about 70 ms a pair on two cores.
MAX_SCORED = 4
# Only one conflict in a hundred of the validation pairs is further apart than this cosine.
UNRELATED = 0.1
SHARED_ATTRIBUTE = 0.3
# Among more than this many candidates, a pair needs a sign besides the scorer's.
FEW = 3
# Smaller numbers are too common to tie two memories together, and so are years.
MIN_SUM = 100
_YEARS = range(1900, 2100)
_VAGUE = stems("week month year day time got one like thing")


@dataclass(frozen=True)
class Note:
    """A memory, or a claim that may become one."""

    text: str
    slot: Slot
    instruction: bool = False
    happened: bool = False  # it tells of something that had taken place when it was said

    @classmethod
    def of(cls, memory: Memory) -> "Note":
        happened = memory.kind is Kind.EPISODIC and (memory.happened_at or memory.said_at) <= memory.said_at
        return cls(memory.text, memory.slot, memory.kind is Kind.PROCEDURAL, happened)

    @property
    def own_words(self) -> str:
        return without_context(self.text)

    @property
    def stands_alone(self) -> bool:
        return self.own_words == self.text

    @property
    def subject(self) -> str:
        return self.slot.subject or USER

    @property
    def attribute(self) -> Attribute:
        return attribute_of(self.slot)


@dataclass(frozen=True)
class Pair:
    older: Note
    newer: Note
    cosine: float  # scaled, so that unrelated texts score 0 with any embedder

    @cached_property
    def same_subject(self) -> bool:
        return same_subject(self.older.subject, self.newer.subject)

    @property
    def same_attribute(self) -> bool:
        return bool(self.older.attribute) and self.older.slot.attribute == self.newer.slot.attribute

    @property
    def names_subject(self) -> bool:
        """Whether one is about someone whom the other mentions: "I have a dog, Rex" and "Rex died"."""
        sides = ((self.older, self.newer), (self.newer, self.older))
        return any(one.subject != USER and mentions(other.text, one.subject) for one, other in sides)

    @property
    def cannot_conflict(self) -> bool:
        """One attribute of two people, or an instruction to the assistant and something that the user did."""
        if self.older.instruction and not self.newer.instruction and not self.same_attribute:
            return bool(self.older.attribute) and not self.shared_words
        subjects = {self.older.subject, self.newer.subject}
        return self.same_attribute and not (self.same_subject or self.names_subject or SOMEONE in subjects)

    @cached_property
    def shared_words(self) -> frozenset[str]:
        return stems(self.older.own_words) & stems(self.newer.own_words) - _VAGUE

    @property
    def linked(self) -> bool:
        """Whether anything but the scorer says that the two are about one thing."""
        return self.same_attribute or bool(self.shared_words)

    @property
    def figure_moved(self) -> bool:
        """Whether the two values are figures, of which one could have become the other."""
        old, new = (amounts(note.slot.value or "") for note in (self.older, self.newer))
        return len(old) == len(new) == 1 and of_like_size(*old, *new)

    @cached_property
    def recounted(self) -> bool:
        """Whether the newer one is the older one's own words with another figure: "my 8 hives"."""
        old, new = self.older.own_words, self.newer.own_words
        counted = {key for key in stems(new) if key.isalpha()}
        if self.older.happened or not (self.same_subject and counted and counted <= self.shared_words):
            return False
        held = amounts(old)
        figures = [each for each in amounts(new) if each not in held and int(each) not in _YEARS]
        return len(figures) == 1 and any_of_like_size(held, figures)

    @property
    def like_sums(self) -> bool:
        old, new = (
            [each for each in amounts(note.own_words) if each >= MIN_SUM and int(each) not in _YEARS]
            for note in (self.older, self.newer)
        )
        return any_of_like_size(old, new)

    @property
    def names_old_value(self) -> bool:
        return not self.shared_words.isdisjoint(stems(self.older.slot.value or ""))

    @property
    def ends_another_value(self) -> bool:
        """Coming off one medicine says nothing of another, though the scorer is sure that it does."""
        old, new, attribute = self.older.slot, self.newer.slot, self.older.attribute
        if not (attribute.careful and self.same_attribute and new.polarity < 0 < old.polarity):
            return False
        # "No allergies" names none, and denies them all.
        named = set(content_words(new.value or "")) - set(words(f"{attribute.label} {attribute.asked_as}"))
        return bool(old.value and named) and not self.names_old_value

    @property
    def drops_someone(self) -> bool:
        """Whether the older one also tells of a relation or a pet, about whom the newer one says nothing."""
        changed = f"{self.newer.text} {self.older.subject} {self.older.slot.value or ''}"
        return bool(self.older.attribute and relations_in(self.older.own_words) - relations_in(changed))

    @property
    def against_profile(self) -> bool:
        return self.same_subject and self.older.attribute.profile

    @property
    def lead(self) -> float:
        """How much it looks worth scoring."""
        return self.cosine + SHARED_ATTRIBUTE * (self.same_attribute and self.same_subject)


def likeliest(pairs: Sequence[Pair]) -> list[int]:
    """The places of the few pairs that are worth judging."""
    least = UNRELATED if len(pairs) > FEW else -1
    worth = [i for i, pair in enumerate(pairs) if pair.lead >= least and not pair.cannot_conflict]
    ranked = sorted(worth, key=lambda i: -pairs[i].lead)
    # A diet or an allergy is seldom the closest to what breaks it, so the last place is kept for those.
    rest = sorted(ranked[MAX_SCORED - 1 :], key=lambda i: not pairs[i].against_profile)
    return ranked[: MAX_SCORED - 1] + rest[:1]
