"""The present state of each person, pet and running topic. It is made afresh from the memories, and never stored."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from kairo.language.context import without_context
from kairo.language.findings import question_findings
from kairo.language.labels.questions import Mark
from kairo.language.names import entity_key
from kairo.language.people import SOMEONE, USER, relations_in, same_subject
from kairo.language.words import stems, words
from kairo.memory.agenda import Coming, among
from kairo.memory.records import Kind, Memory
from kairo.memory.store.memories import MemoryStore
from kairo.storage.database import json_list

# A name that is no person's is a running topic once it is in this many memories.
LEAST_FOR_A_TOPIC = 2
_RELATIONS = ("partner", "children", "siblings", "pet", "manager", "professional")
MAX_READ = 30  # of a subject's memories, the latest. Each costs a pass of the reader.


@dataclass(frozen=True)
class Subject:
    name: str
    is_someone: bool  # a person or a pet, and not a topic
    memories: tuple[Memory, ...]  # the latest first

    @property
    def last_mentioned(self) -> datetime:
        return max(memory.confirmed_at for memory in self.memories)


@dataclass(frozen=True)
class State:
    """Each part has the latest first, but for what is coming, which has the soonest."""

    holds: tuple[Memory, ...]
    decided: tuple[Memory, ...]
    open: tuple[Memory, ...]
    coming: tuple[Coming, ...]
    happened: tuple[Memory, ...]


def subjects(store: MemoryStore) -> list[Subject]:
    """The one that came up last is first."""
    memories = store.select("status = 'active' AND kind != 'procedural' AND speaker IS NULL")
    known = _people(memories)
    names = {entity_key(name): name for memory in memories for name in memory.entities if not name.islower()}
    taken = {word for person in known for word in person.split()}
    topics = [key for key in names if taken.isdisjoint(key.split())]
    holding: dict[str, list[Memory]] = defaultdict(list)
    for memory in memories:
        for form in {form for word in words(memory.text) for form in (word, word.removesuffix("s"))}:
            holding[form].append(memory)
        for relation in relations_in(memory.text):
            holding[f"my {relation}"].append(memory)

    found = []
    for person in known:
        relations = relations_in(person)
        own = [word for word in person.split() if not relations_in(word)]
        alone = [r for r in relations if sum(r in relations_in(other) for other in known) == 1]
        about = [m for key in (*own[:1], *(f"my {relation}" for relation in alone)) for m in holding[key]]
        about += [memory for memory in memories if memory.slot.subject == person]
        # A flatmate and a sister may have the same name.
        namesakes = [other for other in known if other != person and set(own) & set(other.split())]
        about = [memory for memory in about if memory.slot.subject not in namesakes]
        title = " ".join(own).title() + "".join(f" ({relation})" for relation in sorted(relations))
        found.append(Subject(title if own else person.capitalize(), True, _latest_first(about)))
    for key in topics:
        about = [m for m in holding[key.split()[0]] if f" {key}" in f" {' '.join(words(m.text))}"]
        if len(about) >= LEAST_FOR_A_TOPIC:
            found.append(Subject(names[key], False, _latest_first(about)))
    return sorted(
        (each for each in found if each.memories), key=lambda each: each.last_mentioned, reverse=True
    )


def state_of(memories: Iterable[Memory], now: datetime) -> State:
    """It runs the reader, so call it outside a transaction."""
    latest = _latest_first(memories)[:MAX_READ]
    coming = among(latest, now)
    read = {memory.id: question_findings(without_context(memory.text)) for memory in latest}
    rest = [memory for memory in latest if memory.id not in {each.memory.id for each in coming}]
    decided = [memory for memory in rest if Mark.CLOSED in read[memory.id]]
    raised = [memory for memory in rest if memory not in decided and Mark.OPEN in read[memory.id]]
    others = [memory for memory in rest if memory not in decided and memory not in raised]
    return State(
        holds=tuple(memory for memory in others if memory.kind is Kind.SEMANTIC),
        decided=tuple(decided),
        open=tuple(matter for matter in raised if not any(_settles(each, matter) for each in decided)),
        coming=tuple(coming),
        happened=tuple(memory for memory in others if memory.kind is Kind.EPISODIC),
    )


def known_people(store: MemoryStore) -> list[str]:
    """The subjects of the people and pets in a bank."""
    of_someone = "status = 'active' AND (subject != 'user' OR attribute IN (SELECT value FROM json_each(?)))"
    return store.derived("people", lambda store: _people(store.select(of_someone, json_list(_RELATIONS))))


def _people(memories: list[Memory]) -> list[str]:
    """ "sister" and "ana" are both "sister ana", once a memory has said so."""
    named = {memory.slot.subject for memory in memories if memory.slot.subject} - {USER, SOMEONE}
    for memory in memories:
        relations = relations_in(without_context(memory.text))
        names = [name for name in memory.entities if not name.islower()]
        for relation, name in pairwise(without_context(memory.text).split()):
            if name.strip(".,") in names and relations_in(relation):  # "my daughter Runa"
                named.add(f"{min(relations_in(relation))} {entity_key(name)}")
        valued = [name for name in names if entity_key(name) in entity_key(memory.slot.value or "")]
        if memory.slot.attribute in _RELATIONS and len(names := valued or names) == 1:
            named.add(" ".join([*sorted(relations)[:1], entity_key(names[0])]))
    fullest = sorted(named, key=lambda person: (-len(person.split()), person))
    kept: list[str] = []
    for person in fullest:
        if not any(same_subject(person, other) for other in kept):
            kept.append(person)
    return kept


def _settles(decision: Memory, matter: Memory) -> bool:
    names = stems(" ".join(matter.entities[:1]))
    return decision.said_at >= matter.said_at and bool((stems(decision.text) & stems(matter.text)) - names)


def _latest_first(memories: Iterable[Memory]) -> tuple[Memory, ...]:
    return tuple(
        sorted({m.id: m for m in memories}.values(), key=lambda memory: memory.said_at, reverse=True)
    )
