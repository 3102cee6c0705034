"""Carry out a plan, and take it back. Each call belongs inside one transaction, and runs no model."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from kairo.conflicts import Choice, Conflict, ConflictStatus
from kairo.conflicts.resolve import Resolver, losers
from kairo.conflicts.store import OPEN, ConflictStore
from kairo.inputs import moment
from kairo.language.secrets import GAP
from kairo.memory.curating.ageing import is_spent
from kairo.memory.learning import Learner
from kairo.memory.records import Memory, Slot, Status
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.slots import still_in
from kairo.storage.database import Database, json_list, new_id
from kairo.storage.jobs import Priority
from kairo.tidying.records import IN_ORDER, Action, Journal, Outcome, Step
from kairo.tidying.standing import Standing
from kairo.tidying.store import TidyStore

# A conflict's row without its debate, which quotes the user.
_COLUMNS = ("id", "older", "newer", "kind", "reason", "found_at", "choice", "automatic", "settled_at", "undo")
_IN = "id IN (SELECT value FROM json_each(?))"
_OVER_ANY = "(older IN (SELECT value FROM json_each(?1)) OR newer IN (SELECT value FROM json_each(?1)))"


@dataclass(frozen=True)
class Changer:
    """A conflict that a tidy-up closes is settled as "both" at the journal's very time, by which it is known.

    Its row stays, so that no scan takes up the same pair again.
    """

    db: Database
    memories: MemoryStore
    messages: MessageStore
    learner: Learner
    release: Callable[[str], None]  # settles the conflicts of a memory that is about to go
    conflicts: ConflictStore
    standing: Standing
    store: TidyStore

    def apply(self, steps: Sequence[Step], wanted: int) -> Outcome:
        """`steps` are those of the `wanted` number whose memories have not changed."""
        journal, done = Journal(new_id(), moment()), set[str]()
        slots: dict[str, Slot] = {}
        # All are checked before any is carried out, since closing a conflict spares its memories.
        steps = [step for step in steps if self._holds(step)]
        for action in IN_ORDER:
            for step in steps:
                due = step.action is action and (step.needs is None or step.needs in done)
                if due and self._carry_out(step, journal, slots):
                    done.add(step.id)
        for conflict in self.conflicts.select(f"{OPEN} AND {_OVER_ANY}", json_list(journal.archived)):
            self._note(conflict.id, journal)
            self._close(conflict.id, journal)
        if done:
            self.store.save_journal(journal, slots)
            self._queue_upkeep()
        return journal.outcome(skipped=wanted - len(done))

    def keep_out(self, journal: Journal) -> None:
        """A scan compares with archived memories too. Junk must neither raise a question nor replace anything."""
        for conflict in reversed(self.conflicts.select(_OVER_ANY, json_list(journal.archived))):
            sides = (conflict.older, conflict.newer)
            if (
                conflict.found_at >= journal.at
                and any(side.id in journal.archived and side.status is Status.ARCHIVED for side in sides)
                and not _is_closed(conflict, journal)
                and self._is_unasked(conflict, journal)
                and self._unsettle(conflict)
            ):
                self._close(conflict.id, journal)

    def undo(self, journal: Journal) -> Outcome:
        later = self._found_since(journal)
        decided = {
            side
            for conflict in (*later, *self.conflicts.select(_IN, json_list(journal.conflicts)))
            if not self._is_unasked(conflict, journal)
            for side in _sides(conflict)
        }
        added, archived, restored = (
            self._untouched(stamps, journal) - decided
            for stamps in (journal.added, journal.archived, journal.restored)
        )
        self._take_back_scan(later, added | archived | restored, archived, journal)
        for memory in self.memories.get_many(added):
            # What the user has said since may have replaced it, and never met what it had replaced.
            for conflict in self.conflicts.involving(memory.id):
                self.conflicts.check_again(conflict.newer.id)
            self.release(memory.id)
            self.memories.delete(memory.id)
        archived = {m.id for m in self.memories.get_many(archived) if m.status is Status.ARCHIVED}
        for memory_id in archived:
            self._put_back(memory_id, Status.ACTIVE)
        restored = {m.id for m in self.memories.get_many(restored) if self._replace_again(m, journal)}
        self._reopen(journal, archived)
        refiled = {memory_id for memory_id in journal.refiled if self._file_back(memory_id, journal)}
        for memory_id in restored:
            self._file_back(memory_id, journal)
        self.store.drop_journal()
        self._queue_upkeep()
        archives, adds, restores, refiles = map(len, (archived, added, restored, refiled))
        skipped = journal.outcome().total - archives - adds - restores - refiles
        return Outcome(moment(), archives, adds, restores, refiles, skipped)

    def _holds(self, step: Step) -> bool:
        if step.action is Action.ADD:
            message = self.messages.get(step.message or "")
            return message is not None and self.standing.may_teach(message)
        if step.action is Action.RESTORE:
            return bool(self.conflicts.select("id = ? AND automatic AND choice = 'newer'", step.conflict))
        return not self.standing.is_spared(self.memories.get(step.subject))

    def _carry_out(self, step: Step, journal: Journal, slots: dict[str, Slot]) -> bool:
        if step.claim:
            [message] = self.messages.get_many([step.message or ""])
            # Storing a repeat would strengthen the other memory, which the user was not shown.
            known = self.standing.is_known(step.claim, message)
            added = [] if known else self.learner.store(message, [step.claim])
            journal.added |= self.standing.stamps(memory.id for memory in added)
            return bool(added)
        memory = self.memories.get(step.subject)
        if step.slot:
            slots[memory.id] = memory.slot
            self.memories.set_slot(memory, step.slot)
        if step.action is Action.ARCHIVE:
            self.memories.set_status(memory.id, Status.ARCHIVED)
        elif step.conflict:
            self._restore(memory, self.conflicts.get(step.conflict), step.asks, journal)
        noted = {Action.ARCHIVE: journal.archived, Action.RESTORE: journal.restored}
        noted.get(step.action, journal.refiled).update(self.standing.stamps([memory.id]))
        return True

    def _restore(self, memory: Memory, conflict: Conflict, asks: bool, journal: Journal) -> None:
        self._note(conflict.id, journal)
        until = memory.valid_until.isoformat() if memory.valid_until else None
        journal.replaced[memory.id] = conflict.id, until
        self.memories.set_status(memory.id, Status.ACTIVE)
        if asks:
            self.conflicts.reopen(conflict.id)
            self.memories.bank.jobs.add("debate", conflict.id, Priority.IDLE)
        else:
            self._close(conflict.id, journal)
        # Nothing that was learned while it was superseded has been compared with it.
        self.conflicts.check_again(memory.id)

    def _note(self, conflict_id: str, journal: Journal) -> None:
        [row] = self.db.rows(f"SELECT {', '.join(_COLUMNS)} FROM conflicts WHERE id = ?", conflict_id)
        journal.conflicts.setdefault(conflict_id, dict(row))

    def _close(self, conflict_id: str, journal: Journal) -> None:
        self.conflicts.settle(conflict_id, Choice.BOTH, {}, automatic=False)
        self.db.run("UPDATE conflicts SET settled_at = ? WHERE id = ?", journal.at.isoformat(), conflict_id)

    def _found_since(self, journal: Journal) -> list[Conflict]:
        # Roughly in SQL, whose times are good to a millisecond only.
        found = self.conflicts.select("julianday(found_at) >= julianday(?) - 1", journal.at.isoformat())
        return [conflict for conflict in found if conflict.found_at >= journal.at]

    def _is_unasked(self, conflict: Conflict, journal: Journal) -> bool:
        """Whether the user has had no say in how it stands."""
        if conflict.resolution is None:
            return not conflict.older_holds
        merged = conflict.resolution.merged
        actions = {change.action for change in self.memories.history(merged.id)} if merged else set()
        return _is_closed(conflict, journal) or (
            conflict.resolution.automatic and actions <= {"learned", "superseded"}
        )

    def _untouched(self, stamps: dict[str, str], journal: Journal) -> set[str]:
        """Those of the memories that only scans and ageing have changed."""

        def untouched(memory: Memory) -> bool:
            actions = [a for a in self.standing.since(memory, stamps[memory.id]) if a != "superseded"]
            aged = memory.id in journal.added and is_spent(memory, moment(), journal.at)
            return not actions or (aged and actions == ["archived"])

        return {memory.id for memory in self.memories.get_many(stamps) if untouched(memory)}

    def _take_back_scan(
        self, later: Sequence[Conflict], going: set[str], archived: Collection[str], journal: Journal
    ) -> None:
        """Remove what scans made of the tidy-up, the latest first. What the user has said since stands."""
        caused, reached = [], set(going)
        for conflict in later:
            said_since = max(conflict.older.said_at, conflict.newer.said_at) > journal.at
            ours = _is_closed(conflict, journal) or (not said_since and self._is_unasked(conflict, journal))
            if ours and reached & _sides(conflict):
                caused.append(conflict.id)
                if conflict.resolution and conflict.resolution.merged:
                    reached.add(conflict.resolution.merged.id)
        for conflict_id in reversed(caused):
            for conflict in self.conflicts.select("id = ?", conflict_id):
                if self._unsettle(conflict):
                    self.conflicts.delete(conflict.id)
                    if _sides(conflict).isdisjoint(journal.added):
                        for side in _sides(conflict).intersection(archived):
                            self.conflicts.check_again(side)

    def _unsettle(self, conflict: Conflict) -> bool:
        """Leave no trace of its settling. False if its merged memory has been replaced since."""
        if conflict.resolution is None:
            return True
        if conflict.resolution.merged and conflict.resolution.merged.status is Status.SUPERSEDED:
            return False
        Resolver(self.conflicts, self.memories, self.messages).undo(conflict)
        lost = losers(conflict, conflict.resolution.choice)
        for memory in self.memories.get_many(loser.id for loser in lost.values()):
            before = [change.action for change in self.memories.history(memory.id)[-2:-1]]
            if memory.status is not Status.SUPERSEDED and before == ["superseded"]:
                self._strike_last_two(memory.id)
        return True

    def _replace_again(self, memory: Memory, journal: Journal) -> bool:
        conflict_id, until = journal.replaced[memory.id]
        row = journal.conflicts[conflict_id]
        winners = self.memories.get_many([row["newer"]])
        reworded = any(
            change.action == "edited" and change.at > journal.at
            for change in self.memories.history(row["newer"])
        )
        if memory.status is not Status.ACTIVE or not winners or reworded:
            return False
        self._put_back(memory.id, Status.SUPERSEDED, datetime.fromisoformat(until) if until else None)
        self._write_back(row)
        return True

    def _reopen(self, journal: Journal, unarchived: set[str]) -> None:
        """The questions that were closed with junk, unless that stays in the archive."""
        for conflict in self.conflicts.select(_IN, json_list(journal.conflicts)):
            row, junk = journal.conflicts[conflict.id], _sides(conflict).intersection(journal.archived)
            if row["choice"] is None and _is_closed(conflict, journal) and junk <= unarchived:
                self._write_back(row)
                if self.conflicts.get(conflict.id).status is ConflictStatus.OPEN and not conflict.transcript:
                    self.memories.bank.jobs.add("debate", conflict.id, Priority.IDLE)

    def _write_back(self, row: dict[str, object]) -> None:
        # A scan deletes an open conflict in which it finds nothing, so the row may be gone.
        self.db.run(
            f"INSERT INTO conflicts ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
            " ON CONFLICT DO UPDATE SET choice = excluded.choice, automatic = excluded.automatic,"
            " settled_at = excluded.settled_at, undo = excluded.undo",
            *(row[column] for column in _COLUMNS),
        )

    def _file_back(self, memory_id: str, journal: Journal) -> bool:
        slot, stamp = self.store.earlier_slot(journal, memory_id), journal.refiled.get(memory_id)
        for memory in self.memories.get_many([memory_id]):
            if slot and not (stamp and "edited" in self.standing.since(memory, stamp)):
                self.memories.set_slot(memory, still_in(slot, memory.text) if GAP in memory.text else slot)
                return True
        return False

    def _put_back(self, memory_id: str, status: Status, until: datetime | None = None) -> None:
        self.memories.set_status(memory_id, status, until=until)
        self._strike_last_two(memory_id)

    def _strike_last_two(self, memory_id: str) -> None:
        """A change and its undoing. Left in the history, they would pass for the user's own, and spare it."""
        self.db.run(
            "DELETE FROM memory_changes WHERE rowid IN"
            " (SELECT rowid FROM memory_changes WHERE memory = ? ORDER BY rowid DESC LIMIT 2)",
            memory_id,
        )

    def _queue_upkeep(self) -> None:
        self.memories.bank.jobs.add("scan", priority=Priority.IDLE)
        self.memories.bank.jobs.add("reflect")


def _sides(conflict: Conflict) -> set[str]:
    return {conflict.older.id, conflict.newer.id}


def _is_closed(conflict: Conflict, journal: Journal) -> bool:
    return conflict.resolution is not None and conflict.resolution.at == journal.at
