"""How far one forgetting reaches: which other memories say the same, which words go on sight, what stays."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kairo.language.inflections import placed_words
from kairo.memory.forgetting.passages import Cut, Passages
from kairo.memory.forgetting.redaction import Redactor
from kairo.memory.forgetting.senses import Place, Readings, Senses
from kairo.memory.forgetting.traces import Matcher, Trace, Weight, trace
from kairo.memory.records import Memory, Role, StoredMessage
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.storage.database import json_list

# A word goes on sight while at most this many conversations use it without having been told the memory.
# Past that it has a life of its own, and goes only where the memory is repeated. The limits are judgements.
OTHER_CONVERSATIONS = {Weight.DETAIL: 3, Weight.VALUE: 20}


@dataclass(frozen=True)
class Request:
    """One forgetting, as it is put to the bank and to each of its snapshots."""

    memories: Sequence[Memory]
    wordings: Mapping[str, Sequence[str]]  # all that each has had, by its id
    everywhere: bool
    choices: Mapping[str, bool]
    readings: Readings
    texts: Mapping[str, str] = field(default_factory=dict)  # of messages, as another bank has left them
    spared: Collection[str] = ()  # the messages that it has left as they were


def wordings_of(memories: MemoryStore, memory_id: str) -> list[str]:
    earlier = (change.previous_text for change in memories.history(memory_id))
    return [*(memory.text for memory in memories.get_many([memory_id])), *filter(None, earlier)]


class Scope:
    """It reads the bank once, before anything is changed."""

    def __init__(self, memories: MemoryStore, messages: MessageStore, request: Request) -> None:
        asked, everywhere = request.memories, request.everywhere
        self.passages = Passages(request.choices)
        self._request = request
        self._memories = memories
        self._db = memories.bank.db
        self.bank_before = memories.all()
        self.going = list(asked)
        self._traces = [each for memory in asked for each in self._wordings(memory)]
        self._repeating: dict[str, list[Trace]] = {}
        self._find_repeats(asked)
        self._match = Matcher(self._traces)
        self._weights: dict[str, Weight] = {}
        for each in self._traces:
            self._weights |= {
                w: max(weight, self._weights.get(w, weight)) for w, weight in each.weights.items()
            }
        self._still_there: set[str] = set()
        self._going_ids = going = {memory.id for memory in self.going}

        self._taught: dict[str, set[str]] = defaultdict(set)
        for message, memory_id in self._db.rows("SELECT message, memory FROM memory_sources"):
            self._taught[message].add(memory_id)
        self._told: dict[str, set[str]] = defaultdict(set)  # by conversation
        self.messages = [
            (message, place, answers)
            for message, place, answers in self._place(messages.select())
            if place.knew or place.taught or self.has_words(message.text)
        ]

        others = [memory for memory in self.bank_before if memory.id not in going]
        found = {memory.id: self._match.found_in(memory.text) for memory in others}
        shared = {word for memory in others if memory.id not in self._repeating for word in found[memory.id]}
        beside = {memory_id for _, place, _ in self.messages for memory_id in place.taught}
        signs = {word for word, weight in self._weights.items() if weight}
        staying = [self._remainder(m) for m in others if m.id in beside or found[m.id] & signs]
        senses = Senses(self._traces, (s.text for s in staying), request.readings, everywhere)
        self._redactor = Redactor(self._traces, staying, self._loose(shared, everywhere), shared, senses)

    def redact(self, text: str, label: str, place: Place | None = None, *, loose_only: bool = False) -> str:
        text = self.passages.apply(
            text, self._redactor.cuts(text, place or Place(), loose_only=loose_only), label
        )
        self._still_there |= self._match.found_in(text)
        return text

    def emptied(self, text: str, label: str) -> str:
        """Nothing but a gap, unless the user keeps it."""
        whole = (0, len(text))
        return self.passages.apply(text, [Cut(whole, [whole])], label)

    def reworded(self, memory: Memory) -> str:
        """A memory that stays loses only what it repeats."""
        if repeated := self._repeating.get(memory.id):
            return self.redact(memory.text, "memory", Place({memory.id, *(each.memory for each in repeated)}))
        return self.redact(memory.text, "memory", loose_only=True)

    def place_of_title(self, conversation: str) -> Place:
        return Place(knew=self._told[conversation])

    def taught_only_this(self, message: StoredMessage) -> bool:
        """Whether a message in which nothing was recognised is a source all the same, and of nothing else."""
        taught = self._taught.get(message.id)
        return bool(taught and taught <= self._going_ids and not self._match.found_in(message.text))

    def kept(self) -> list[str]:
        """The uncommon words that are still in some text that has been through this scope."""
        spelling = {
            t.word: each.text[t.start : t.end] for each in self._traces for t in placed_words(each.text)
        }
        left = (word for word, weight in self._weights.items() if weight >= Weight.DETAIL)
        return [spelling.get(word, word) for word in left if word in self._still_there]

    def has_words(self, text: str) -> bool:
        """Whether it may hold any of the memories. One of emoji has no words to look for."""
        return bool(self._match.found_in(text)) or not all(each.weights for each in self._traces)

    def _wordings(self, memory: Memory) -> list[Trace]:
        texts = [
            memory.text,
            *self._request.wordings.get(memory.id, ()),
            *wordings_of(self._memories, memory.id),
        ]
        return [trace(memory, text) for text in dict.fromkeys(texts)]

    def _find_repeats(self, asked: Sequence[Memory]) -> None:
        """Another memory that holds a forgotten one is reworded, or goes too if it holds nothing more."""
        match = Matcher(self._traces)
        by_id = {memory.id: memory for memory in asked}
        by_point = defaultdict(list)
        for each in self._traces:
            if each.points and each.text == by_id[each.memory].text:
                by_point[min(each.points)].append(each)
        for other in self.bank_before:
            found = frozenset() if other.id in by_id else match.found_in(other.text)
            held = [t for w in found for t in by_point.get(w, ()) if _holds(other, found, by_id[t.memory], t)]
            if not held:
                continue
            said = {word for each in held for word in each.weights}
            more = [weight for word, weight in trace(other).weights.items() if match(word).isdisjoint(said)]
            # "I moved to Porto" has a word more than "I live in Porto", and the same value.
            same = other.slot.value and any(other.slot == by_id[each.memory].slot for each in held)
            if any(more) or len(more) > bool(same):
                self._repeating[other.id] = held
            else:
                self.going.append(other)
                self._traces += self._wordings(other)

    def _remainder(self, memory: Memory) -> Trace:
        """What a memory that stays has a claim to."""
        own = trace(memory)
        lost = {word for each in self._repeating.get(memory.id, ()) for word in each.points}
        weights = {word: weight for word, weight in own.weights.items() if self._match(word).isdisjoint(lost)}
        return Trace(own.memory, own.text, own.language, weights)

    def _place(self, messages: Sequence[StoredMessage]) -> Iterator[tuple[StoredMessage, Place, str | None]]:
        """Each message with its closeness to the forgotten memories and, for a reply, what it answers."""
        sources = {
            m: taught & self._going_ids for m, taught in self._taught.items() if taught & self._going_ids
        }
        given: dict[str, set[str]] = defaultdict(set)
        for reply, record in self._db.rows(
            "SELECT reply, record FROM reply_context WHERE record IN (SELECT value FROM json_each(?))",
            json_list([*self._going_ids, *sources]),
        ):
            given[reply] |= sources.get(record, {record})
        last: dict[str, str] = {}
        for message in messages:
            is_reply = message.role is Role.ASSISTANT
            if not is_reply:
                last[message.conversation] = message.id
            asked = last.get(message.conversation)
            told = self._told[message.conversation]
            told |= sources.get(message.id, set())
            taught = self._taught[asked] if asked in sources else ()
            knew = frozenset(told | given.get(message.id, set()))
            yield message, Place(taught, knew, is_reply), asked if is_reply else None

    def _loose(self, shared: set[str], everywhere: bool) -> set[str]:
        used_in = defaultdict(set)
        for message, place, _ in self.messages:
            if not place.knew:
                for word in self._match.found_in(message.text):
                    used_in[word].add(message.conversation)
        return {
            word
            for word, weight in self._weights.items()
            if weight is Weight.UNIQUE
            or (everywhere and weight >= Weight.DETAIL)
            or (weight is Weight.PRIVATE and word not in shared)
            or (word not in shared and len(used_in[word]) <= OTHER_CONVERSATIONS.get(weight, -1))
        }


def _holds(other: Memory, found: frozenset[str], memory: Memory, each: Trace) -> bool:
    """Whether `other`, in which the words `found` stand, says what `memory` says."""
    if other.speaker == memory.speaker and f" {memory.text.rstrip('.')}." in f" {other.text.rstrip('.')}.":
        return True  # as a merge does
    if not each.points <= found or (other.speaker, other.slot.subject) != (
        memory.speaker,
        memory.slot.subject,
    ):
        return False
    if other.happened_at and memory.happened_at and other.happened_at.date() != memory.happened_at.date():
        return False
    if other.slot.attribute and memory.slot.attribute:
        return other.slot.attribute == memory.slot.attribute and (
            not each.is_plain or other.slot.value == memory.slot.value
        )
    # "I run" is not in "I run a bakery".
    return found.issuperset(each.weights) and (
        not each.is_plain or len(trace(other).weights) == len(each.weights)
    )
