"""Work out a tidy-up, one message or replacement at a time. Models run here, and only the plan is written."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kairo.conflicts import Conflict, Conflicts
from kairo.conflicts.detect import by_slots
from kairo.conflicts.pairs import Note, Pair
from kairo.conflicts.records import Finding
from kairo.conflicts.resolve import winner
from kairo.conflicts.store import ConflictStore
from kairo.language.analysis import Analysis, analyse
from kairo.language.clauses import Clause
from kairo.language.labels import Act
from kairo.language.secrets import GAP
from kairo.memory.forgetting.columns import forgettings
from kairo.memory.learning import Learner
from kairo.memory.learning.kinds import describe
from kairo.memory.learning.restating import with_context
from kairo.memory.records import Memory, Role, Slot, Status, StoredMessage
from kairo.memory.store.analyses import Analyses
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.slots import read_slot, slot_of
from kairo.storage.database import Database, new_id
from kairo.tidying import matching
from kairo.tidying.records import Action, Plan, Step, item_id
from kairo.tidying.standing import Standing
from kairo.tidying.store import TidyStore

# The job gives way to other work after whichever comes first.
BATCH = 25
BATCH_SECONDS = 2.0
SECOND_LOOKS = 3  # sentences of one message

_TO_READ = {
    "messages": "role = 'user' AND (learned OR id IN (SELECT message FROM memory_sources))",
    "conflicts": "automatic AND choice = 'newer'",
}


@dataclass(frozen=True)
class Rereader:
    db: Database
    memories: MemoryStore
    messages: MessageStore
    analyses: Analyses
    learner: Learner
    conflicts: Conflicts
    rows: ConflictStore
    standing: Standing
    store: TidyStore

    def begin(self) -> Plan:
        """A plan for what the bank holds now. What comes later is learned by today's reader anyway."""
        (messages, last_message), (conflicts, last_conflict) = (
            self.db.rows(f"SELECT count(*), coalesce(max(rowid), 0) FROM {table} WHERE {wanted}")[0]
            for table, wanted in _TO_READ.items()
        )
        total = messages + conflicts
        return Plan(new_id(), (0, last_message), (0, last_conflict), total, ready=not total)

    def read_batch(self) -> None:
        deadline, set_aside = time.monotonic() + BATCH_SECONDS, self.standing.set_aside()
        for _ in range(BATCH):
            plan = self.store.plan()
            if plan is None or plan.ready or time.monotonic() > deadline:
                return
            forgotten = forgettings(self.memories.bank)
            after, steps = self._advance(plan, set_aside)
            with self.db.transaction():
                if self.store.plan() != plan or forgettings(self.memories.bank) != forgotten:
                    return
                for step in steps:
                    if step.message is None or self.messages.get(step.message):
                        self.store.put(plan, step)
                self.store.save_plan(after)

    def _advance(self, plan: Plan, set_aside: Sequence[set[str]]) -> tuple[Plan, list[Step]]:
        done = min(plan.done + 1, plan.total)
        if row := self._next("messages", plan.messages):
            message = self.messages.get(row[1])
            steps = list(self._from_message(plan, message, set_aside)) if message else []
            return replace(plan, messages=(row[0], plan.messages[1]), done=done), steps
        if row := self._next("conflicts", plan.conflicts):
            found = self.rows.select("id = ?", row[1])
            steps = [step for conflict in found if (step := self._restoring(plan, conflict))]
            return replace(plan, conflicts=(row[0], plan.conflicts[1]), done=done), steps
        return replace(plan, done=plan.total, ready=True), []

    def _next(self, table: str, between: tuple[int, int]) -> tuple[int, str] | None:
        sql = f"SELECT rowid, id FROM {table} WHERE rowid > ? AND rowid <= ? AND {_TO_READ[table]}"
        row = self.db.row(f"{sql} ORDER BY rowid LIMIT 1", *between)
        return (row[0], row[1]) if row else None

    def _from_message(
        self, plan: Plan, message: StoredMessage, set_aside: Sequence[set[str]]
    ) -> Iterator[Step]:
        with self.db.snapshot():
            taught = self.memories.from_message(message.id)
            stamps = self.standing.stamps(memory.id for memory in taught)
            judged = [m for m in taught if m.status is Status.ACTIVE and not self.standing.is_spared(m)]
        replaced: dict[str, str] = {}
        for addition, fragments in self._additions(plan, message, taught, judged, set_aside):
            yield replace(addition, stamps={memory.id: stamps[memory.id] for memory in fragments})
            replaced |= dict.fromkeys((memory.id for memory in fragments), addition.id)
        for memory in judged:
            stamp = {memory.id: stamps[memory.id]}
            if memory.id in replaced:
                yield Step(Action.ARCHIVE, memory.id, message.id, stamp, needs=replaced[memory.id])
            elif memory.sources[0] != message.id:
                continue
            elif not self._is_supported(memory):
                yield Step(Action.ARCHIVE, memory.id, message.id, stamp)
            elif slot := self._corrected_slot(memory):
                yield Step(Action.REFILE, memory.id, message.id, stamp, slot=slot)

    def _additions(
        self,
        plan: Plan,
        message: StoredMessage,
        taught: Sequence[Memory],
        replaceable: Sequence[Memory],
        set_aside: Sequence[set[str]],
    ) -> Iterator[tuple[Step, list[Memory]]]:
        """Each with the fragments that it replaces."""
        if not self.standing.may_teach(message):
            return
        missed: dict[Clause, list[Memory]] = {}
        for claim in self.learner.clauses(message):
            fragments = [memory for memory in replaceable if matching.is_fragment_of(memory, claim)]
            others = [memory for memory in taught if memory not in fragments]
            if not (
                matching.covers(self.standing.wordings(others), claim)
                or any(matching.gives_value_of(memory, claim) for memory in others)
                or any(matching.keys(claim.text) <= said for said in set_aside)
                or (not claim.leans and self.standing.is_known(claim, message))
            ):
                missed[claim] = fragments
        if not missed or self._was_taken_back(message):
            return
        for worded, fragments in zip(self.learner.worded(list(missed)), missed.values(), strict=True):
            claim = with_context(worded)
            says_more = all(matching.keys(claim.text) - matching.keys(memory.text) for memory in fragments)
            if not says_more or GAP in claim.text or self.standing.is_known(claim, message):
                continue
            gist = matching.gist(describe(claim, message.at), message.speaker)
            step = Step(Action.ADD, new_id(), message.id, claim=claim, gist=gist)
            # What was said twice is added once, as of the later time: it may have been untrue in between.
            if twin := self.store.addition(plan, gist):
                said = self.messages.get(twin.message or "")
                step = twin if said and said.at > message.at else replace(step, subject=twin.subject)
            yield step, fragments

    def _was_taken_back(self, message: StoredMessage) -> bool:
        """By a request that went unnoticed at the time, in the message itself or in the next."""
        following = self.messages.select(
            "rowid = (SELECT min(rowid) FROM messages WHERE conversation = ?1 AND role = ?3 AND speaker IS ?4"
            " AND rowid > (SELECT rowid FROM messages WHERE id = ?2))",
            *(message.conversation, message.id, Role.USER, message.speaker),
        )
        return any(
            self.analyses.of(each).request(act)
            for each in (message, *following)
            for act in (Act.NOSTORE, Act.FORGET, Act.WIPE)
        )

    def _is_supported(self, memory: Memory) -> bool:
        analyses = [self.analyses.of(source) for source in self.messages.get_many(memory.sources)]
        # A bare "remember that" is the source of what it points to, and holds none of its words.
        return any(
            analysis.request(Act.REMEMBER) or any(matching.supports(c, memory) for c in analysis.clauses)
            for analysis in analyses
        ) or any(_has_sentence_for(analysis, memory) for analysis in analyses)

    def _corrected_slot(self, memory: Memory) -> Slot | None:
        in_message = slot_of(with_context(self.analyses.behind(memory)))
        return matching.corrected_slot(memory.slot, read_slot(memory.text), in_message)

    def _restoring(self, plan: Plan, conflict: Conflict) -> Step | None:
        older, newer = conflict.older, conflict.newer
        with self.db.snapshot():
            stamps = self.standing.stamps([older.id, newer.id])
            unchanged = self.rows.select("id = ?", conflict.id) == [conflict]
        was_active = self.rows.undo_notes(conflict.id).get("older", Status.ACTIVE) == Status.ACTIVE
        if not (unchanged and was_active) or [c.id for c in self.rows.lost_by(older.id)] != [conflict.id]:
            return None
        spared = self.standing.is_spared(older)
        if not spared and not self._is_supported(older):
            return None
        slot = None if spared else self._corrected_slot(older)
        older = replace(older, slot=slot or older.slot)
        step = Step(Action.RESTORE, older.id, stamps=stamps, slot=slot, conflict=conflict.id)
        # Leeds stays replaced by Lisbon, even if what came between them was no move.
        for successor in self._successors(conflict):
            archiving = self.store.step(plan, item_id(Action.ARCHIVE, successor.id))
            refiling = self.store.step(plan, item_id(Action.REFILE, successor.id))
            successor = replace(successor, slot=(refiling and refiling.slot) or successor.slot)
            clashes = self._clashes(older, successor)
            if not (any(each.plain for each in clashes) or self.conflicts.would_replace(older, successor)):
                step = replace(step, asks=bool(clashes)) if successor.id == newer.id else step
            elif archiving:
                step = replace(step, needs=archiving.id)
            elif self.standing.is_spared(successor) or self._is_supported(successor):
                return None
        return step

    def _clashes(self, older: Memory, newer: Memory) -> list[Finding]:
        """By each claim behind the newer one: "I live in Porto" may be an old rewording of "I moved to Porto"."""
        pair = Pair(Note.of(older), Note.of(newer), cosine=1.0)
        claims = [
            claim
            for source in self.messages.get_many(newer.sources[:1])
            for claim in self.analyses.of(source).asserted
            if matching.supports(claim, newer)
        ]
        return [found for c in (self.analyses.behind(newer), *claims) if (found := by_slots(pair, c))]

    def _successors(self, conflict: Conflict) -> Iterator[Memory]:
        """Its winner, what replaced that, and so on."""
        seen: set[str] = set()
        lost = [conflict]
        while lost and (kept := winner(lost[0])) and kept.id not in seen:
            seen.add(kept.id)
            yield kept
            lost = self.rows.lost_by(kept.id)


def _has_sentence_for(analysis: Analysis, memory: Memory) -> bool:
    """A second look before archiving: among several sentences the reader misses claims that it finds alone."""
    if analysis.playing or len(analysis.own_sentences) < 2:
        return False
    alike = [each for each in analysis.own_sentences if matching.overlap(each, memory.text)]
    return any(
        matching.supports(claim, memory) for each in alike[:SECOND_LOOKS] for claim in analyse(each).asserted
    )
