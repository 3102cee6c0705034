"""Check memories against the bank. The models run first, and only what they found is written under the lock."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from kairo.conflicts.candidates import BankVectors, near
from kairo.conflicts.corrections import adds_to, corrected, updated
from kairo.conflicts.detect import judge
from kairo.conflicts.pairs import Note, Pair, likeliest
from kairo.conflicts.records import Choice, Conflict, ConflictKind, ConflictStatus, Finding, Proposal
from kairo.conflicts.resolve import Resolver
from kairo.conflicts.store import ConflictStore
from kairo.errors import NotFoundError
from kairo.language.analysis import read_statement
from kairo.language.clauses import Clause
from kairo.language.labels import Act, Trait
from kairo.memory.learning.kinds import time_of
from kairo.memory.records import NOTE, Memory, Source, Status, StoredMessage
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.sight import Sight, seeing
from kairo.memory.store.slots import read_slot, slot_of
from kairo.models.embedder import Embedder, Vectors
from kairo.models.scorer import Scorer
from kairo.storage.jobs import Priority

# One memory opens at most this many questions, so that a vague remark cannot flood the queue.
MAX_QUESTIONS = 2


@dataclass(frozen=True)
class Found:
    older: Memory
    newer: Memory
    finding: Finding
    corrected: Clause | None = None  # the older memory with the newer one's value in it


@dataclass(frozen=True)
class Checker:
    memories: MemoryStore
    store: ConflictStore
    resolver: Resolver
    analyses: Analyses
    embedder: Embedder
    scorer: Scorer

    def check(self, memory_id: str, bank: BankVectors, *, receipt: bool = True) -> list[Conflict]:
        self.scorer.fetch()
        with seeing(self.memories.bank, None), suppress(NotFoundError):  # It was forgotten meanwhile.
            memory = self.memories.get(memory_id)
            slot = memory.slot if memory.slot.subject else read_slot(memory.text)
            if slot != memory.slot:
                memory = self.memories.set_slot(memory, slot)
            current = memory.status is not Status.SUPERSEDED and memory.origin != NOTE
            involved = self.store.involving(memory.id)
            # An edit may have removed what an open conflict was about.
            over = [
                c for c in involved if c.status is ConflictStatus.OPEN and not self.finding(c.older, c.newer)
            ]
            known = {side.id for conflict in involved for side in (conflict.older, conflict.newer)}
            found = self._find(memory, {memory.id, *known}, bank) if current else []
            with self.memories.bank.db.transaction():
                if self.memories.get(memory.id).text != memory.text:
                    return []
                self.store.mark_checked(memory.id)
                self._review(involved, over)
                return self._record(found, memory.sources[-1] if memory.sources and receipt else None)
        return []

    def finding(self, older: Memory, newer: Memory) -> Finding | None:
        """What the two come to as a pair on their own."""
        [pair] = self._pairs([(older, newer)])
        if pair.cannot_conflict or older.project != newer.project:
            return None
        return judge([(pair, self.analyses.behind(newer))], self.scorer, 1)[0]

    def replaces(self, older: Memory, newer: Memory) -> bool:
        """Whether the newer one plainly takes the older one's place, and leaves nothing of it to keep."""
        self.scorer.fetch()
        finding = self.finding(older, newer)
        if finding is None or not finding.plain:
            return False
        claim = self.analyses.behind(newer)
        return Trait.FIX in claim.traits or _keeping_details(older, claim, finding) is None

    def contradicts(self, text: str, message: StoredMessage) -> bool:
        if not self.memories.count(Status.ACTIVE):
            return False
        self.scorer.fetch()
        claim = read_statement(text)
        note, [vector] = Note(text, slot_of(claim)), self.embedder.embed([text])
        bank = self.memories.index.vectors(Source.MEMORY)
        nearby = near(self.memories, note, vector, message.speaker, bank)
        # Chatter resembles a clash with a vague memory far too often.
        clear = [o for o in nearby if o.slot.attribute and Note.of(o).stands_alone]
        others = [o for o in clear if o.said_at <= message.at and message.id not in o.sources]
        vectors = self._vectors(others)
        pairs = [Pair(Note.of(other), note, self._scaled(vectors[other.id], vector)) for other in others]
        return any(judge([(pairs[i], claim) for i in likeliest(pairs)], self.scorer, len(nearby)))

    def _find(self, memory: Memory, known: set[str], bank: BankVectors) -> list[Found]:
        """Its conflicts that have no record yet: the plain ones first, then the closest."""
        vector = self._vectors([memory])[memory.id]
        with seeing(self.memories.bank, Sight.only(self.memories.bank, memory.project)):
            nearby = near(self.memories, Note.of(memory), vector, memory.speaker, bank)
        # Whoever says two things in one breath means both.
        others = [o for o in nearby if o.id not in known and set(o.sources).isdisjoint(memory.sources)]
        if not others:
            return []
        if (fix := self._bare_correction(memory, others)) is not None:
            return [fix]
        as_said = self.memories.get_many(each.id for each in (memory, *others))
        order = {each.id: place for place, each in enumerate(as_said)}
        sides = [(o, memory) if order.get(o.id, 0) < order[memory.id] else (memory, o) for o in others]
        pairs = self._pairs(sides)
        chosen = [(*sides[i], pairs[i], self.analyses.behind(sides[i][1])) for i in likeliest(pairs)]
        findings = judge([(pair, claim) for *_, pair, claim in chosen], self.scorer, len(pairs))
        # What is merged into a memory is erased with it: "delete my old number, the new one is ...".
        apart = any(findings) and self.analyses.came_with(memory, Act.FORGET)
        found = [
            Found(older, newer, finding, None if apart else _keeping_details(older, claim, finding))
            for (older, newer, _, claim), finding in zip(chosen, findings, strict=True)
            if finding
        ]
        return sorted(found, key=lambda each: not each.finding.plain)

    def _bare_correction(self, memory: Memory, others: Sequence[Memory]) -> Found | None:
        """ "Sorry, the 16th" corrects what the message before it taught, however little they have in common."""
        claim = self.analyses.behind(memory)
        if Trait.FIX not in claim.traits or not claim.leans:
            return None
        finding = Finding(ConflictKind.CORRECTION, "The newer one corrects the older one.", plain=True)
        told = [other for other in others if self.analyses.directly_before(other, memory)]
        fitting = [
            Found(o, memory, finding, fixed) for o in told if (fixed := _keeping_details(o, claim, finding))
        ]
        return fitting[0] if len(fitting) == 1 else None

    def _record(self, found: Sequence[Found], message: str | None) -> list[Conflict]:
        recorded: list[Conflict] = []
        for each in found:
            now = {memory.id: memory for memory in self.memories.get_many([each.older.id, each.newer.id])}
            if not all(_still_holds(side, now.get(side.id)) for side in (each.older, each.newer)):
                continue
            older, newer = now[each.older.id], now[each.newer.id]
            # A memory that was pinned, or said again after the other, is not plainly the outdated one.
            settles = each.finding.plain and not older.pinned and older.confirmed_at <= newer.said_at
            # What lies in the archive replaces nothing, and is not worth a question.
            if newer.status is Status.ARCHIVED or (older.status is Status.ARCHIVED and not settles):
                continue
            questions = sum(conflict.resolution is None for conflict in recorded)
            if self.store.select("older = ? AND newer = ?", older.id, newer.id) or (
                not settles and (questions >= MAX_QUESTIONS or self._asked_already(older, newer))
            ):
                continue
            conflict = self.store.add(older, newer, each.finding, message)
            if settles and (fixed := each.corrected):
                when = time_of(fixed, older.said_at) if older.happened_at else None
                self.resolver.correct(conflict, fixed.text, slot_of(fixed), when, message)
            elif settles:
                self.resolver.settle(conflict, Proposal(Choice.NEWER), automatic=True, message=message)
            else:
                priority = Priority.SOON if message else Priority.IDLE
                self.memories.bank.jobs.add("debate", conflict.id, priority)
            recorded.append(self.store.get(conflict.id))
        return recorded

    def _asked_already(self, older: Memory, newer: Memory) -> bool:
        """One message raises one question about a memory, however many claims it makes."""
        rivals = (c.newer for c in self.store.involving(older.id) if c.older.id == older.id)
        return any(not set(rival.sources).isdisjoint(newer.sources) for rival in rivals)

    def _review(self, involved: Sequence[Conflict], over: Sequence[Conflict]) -> None:
        jobs = self.memories.bank.jobs
        for conflict in involved:
            if not self.store.select("id = ? AND choice IS NULL", conflict.id):
                continue
            if conflict in over:
                self.store.delete(conflict.id)
            elif not conflict.transcript and not jobs.get("debate", conflict.id):
                jobs.add("debate", conflict.id, Priority.IDLE)

    def _pairs(self, sides: Sequence[tuple[Memory, Memory]]) -> list[Pair]:
        vectors = self._vectors([memory for pair in sides for memory in pair])
        return [
            Pair(Note.of(old), Note.of(new), self._scaled(vectors[old.id], vectors[new.id]))
            for old, new in sides
        ]

    def _vectors(self, memories: Sequence[Memory]) -> dict[str, Vectors]:
        texts = {memory.id: memory.text for memory in memories}
        vectors = dict(zip(*self.memories.index.vectors(Source.MEMORY, list(texts)), strict=True))
        missing = [memory_id for memory_id in texts if memory_id not in vectors]
        return vectors | dict(zip(missing, self.embedder.embed([texts[i] for i in missing]), strict=True))

    def _scaled(self, one: Vectors, other: Vectors) -> float:
        return self.embedder.likeness(float(one @ other))


def _still_holds(judged: Memory, now: Memory | None) -> bool:
    return now is not None and now.text == judged.text and now.status is not Status.SUPERSEDED


def _keeping_details(older: Memory, claim: Clause, finding: Finding) -> Clause | None:
    fixes = Trait.FIX in claim.traits
    if not finding.plain or not (fixes or finding.kind is ConflictKind.NEW_VALUE):
        return None
    text = (corrected if fixes else updated)(Note.of(older), claim)
    if text is None or not adds_to(text, claim):
        return None
    ahead = older.happened_at is not None and older.happened_at > older.said_at
    return replace(read_statement(text), act=Act.PLAN if ahead else Act.EVENT)
