"""The log and the agreements of one user, and what follows from them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from kairo.chat.personas import Persona, Personas
from kairo.errors import InvalidInputError, NotFoundError
from kairo.inputs import checked_text, moment
from kairo.language.display import day
from kairo.mediator import advice
from kairo.mediator.agreements import outcomes
from kairo.mediator.entries import Spellings, as_severity, prose, when
from kairo.mediator.files import as_csv, read_log
from kairo.mediator.knowledge import knowledge
from kairo.mediator.records import (
    MAX_TEXT,
    TEXT_FIELDS,
    Advice,
    Agreement,
    Dispute,
    Forecast,
    Imported,
    Outcome,
    Report,
    Scope,
    Severity,
)
from kairo.mediator.remembered import bearing_on
from kairo.mediator.safety import BATCH, pointer
from kairo.mediator.store import DisputeStore
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.records import Status
from kairo.memory.store.memories import MemoryStore
from kairo.storage.database import new_id

People = Sequence[str]


class Household:
    """`people` is one name, a pair, or none for everyone. Names and topics match in any case."""

    def __init__(self, memories: MemoryStore, personas: Personas, user: str) -> None:
        self._store = DisputeStore(memories.index)
        self._memories = memories
        self._personas = personas
        self._user = user
        self._alarms = self._store.alarms
        self._analysed: list[tuple[list[Dispute], Report]] = []

    def log(
        self,
        person_a: str,
        person_b: str,
        topic: str,
        severity: str = Severity.MEDIUM,
        description: str = "",
        context: str = "",
        at: datetime | date | None = None,
        other_side: str = "",
    ) -> Dispute:
        """`at` is now unless given, and a plain date when the time is not known."""
        at, timed = _past(at)
        entry = Dispute(
            "", at, person_a, person_b, topic, as_severity(severity), description, context, other_side, timed
        )
        return self._store.save(entry)

    def disputes(self, people: People = (), topic: str | None = None) -> list[Dispute]:
        """The oldest first."""
        log, scope = self._scoped(people, topic)
        return [dispute for dispute in log if dispute in scope]

    def people(self) -> list[str]:
        """Everyone in the log, in alphabetical order."""
        return advice.involved(self._store.all())

    def topics(self) -> list[str]:
        return sorted({dispute.topic for dispute in self._store.all()})

    def get(self, dispute_id: str) -> Dispute:
        return self._store.get(dispute_id)

    def edit(self, dispute_id: str, **changes: Any) -> Dispute:
        """Takes the arguments of `log`."""
        if unknown := set(changes) - {"at", *TEXT_FIELDS}:
            raise InvalidInputError(f"A dispute has no {min(unknown)}. It has: at, {', '.join(TEXT_FIELDS)}.")
        with self._store.db.transaction():
            if "at" in changes:
                changes["at"], changes["timed"] = _past(changes["at"])
            return self._store.save(replace(self.get(dispute_id), **changes))

    def delete(self, dispute_id: str) -> None:
        self._store.delete(dispute_id)

    def import_file(
        self,
        file: bytes | Path | str,
        day_first: bool | None = None,
        *,
        date_column: str | None = None,
        year: int | None = None,
    ) -> Imported:
        """Add a CSV file or a workbook, whole or not at all. `day_first` settles dates such as 03/04/2026,
        `date_column` is the title of the dates to use, and `year` the newest entry's, for dates without one."""
        file = Path(file) if isinstance(file, str) else file
        log = read_log(file, day_first, date_column=date_column, year=year)
        added = self._store.add_new(log.disputes)
        self.unread()
        return Imported(added, len(log.disputes) - added, tuple(log.notes))

    def last_import(self) -> list[Dispute]:
        """What `undo_import` would remove: the latest import's entries, but for those edited since."""
        return self._store.last_import()

    def undo_import(self) -> int:
        """Returns how many entries went. Called again, it undoes the import before."""
        if not (entries := self.last_import()):
            raise NotFoundError("There is no import to undo.")
        self._store.delete(*(dispute.id for dispute in entries))
        return len(entries)

    def export_csv(self) -> bytes:
        return as_csv(self._store.all())

    def patterns(self, people: People = (), topic: str | None = None) -> Report:
        return self._report(*self._scoped(people, topic))

    def advise(
        self,
        people: People = (),
        topic: str | None = None,
        persona: Persona | str | None = None,
        now: datetime | None = None,
    ) -> Advice:
        """Without a topic it takes the most pressing one. Without a persona, the mediator last used."""
        now, persona = moment(now), self._persona(persona)
        log, scope = self._scoped(people, topic)
        flagged = self._alarms.raised(log)
        instead = pointer(_bearing(flagged, log, scope))
        # After violence between two people no topic of theirs gets a compromise.
        pairs = {dispute.people for dispute in flagged}
        agreed = outcomes(self._store.agreements(), log, now)
        log = [dispute for dispute in log if dispute.people not in pairs]
        topics = advice.pressing_topics(log, scope, agreed)
        if not topics:
            return Advice(scope, help=instead)
        scope = replace(scope, topic=topics[0])
        involved = advice.involved([dispute for dispute in log if dispute in scope])
        held = self._memories.select("status = ? AND project IS NULL", Status.ACTIVE)
        remembered = bearing_on(held, involved, scope.topic, self._user, now)
        given = advice.advise_on(scope, log, self._report(log, scope), remembered, agreed, persona)
        return replace(given, other_topics=tuple(topics[1:]), help=instead)

    def help_for(self, scope: Scope) -> str | None:
        """The pointer to real help, when these people's entries speak of threats or violence."""
        return pointer(self.alarms(scope.people, scope.topic))

    def alarms(self, people: People = (), topic: str | None = None) -> list[Dispute]:
        """The entries that speak of threats or violence, of every pair that has a dispute in this scope."""
        log, scope = self._scoped(people, topic)
        return _bearing(self._alarms.raised(log), log, scope)

    def unread(self) -> int:
        """How many entries are left to a background job to read for danger. A few are read when they are needed."""
        if (count := len(self._alarms.unread(self._store.all()))) <= BATCH:
            return 0
        if not self._memories.bank.jobs.get("read_log"):
            self._memories.bank.jobs.add("read_log")
        return count

    def read_some(self) -> None:
        """That job."""
        unread = self._alarms.unread(self._store.all())
        self._alarms.read(unread[-BATCH:])
        if len(unread) > BATCH:
            self._memories.bank.jobs.add("read_log")

    def dismiss_alarm(self, dispute_id: str) -> None:
        """This entry speaks of no danger. It alarms again if its words change."""
        self._alarms.dismiss(self.get(dispute_id))

    def warnings(self, now: datetime | None = None) -> list[Forecast]:
        now, log = moment(now), self._store.all()
        if not log:
            return []
        plans = self._memories.select("status = 'active' AND happened_at IS NOT NULL AND project IS NULL")
        agreed = outcomes(self._store.agreements(), log, now)
        return advice.forecasts(self._report(log, Scope()), log, agreed, plans, now)

    def agree(
        self,
        text: str,
        people: People = (),
        topic: str | None = None,
        at: datetime | date | None = None,
        action: str | None = None,
    ) -> Agreement:
        """`action` is that of the recommendation that was taken up, if one was."""
        if action is not None and action not in (ids := [known.id for known in knowledge().actions]):
            raise InvalidInputError(f"There is no action {action!r}. Choose from: {', '.join(ids)}.")
        text = prose(checked_text(text, MAX_TEXT, "agreement"), "agreement")
        agreement = Agreement(new_id(), _past(at)[0], text, self._scoped(people, topic)[1], action)
        return self._store.add_agreement(agreement)

    def agreements(self, now: datetime | None = None) -> list[Outcome]:
        """The oldest first, each with whether disputes fell afterwards."""
        return outcomes(self._store.agreements(), self._store.all(), moment(now))

    def judge(self, agreement_id: str, worked: bool | None) -> Agreement:
        """The user's own verdict, which outranks the counts. None takes it back."""
        return self._store.judge(agreement_id, worked)

    def delete_agreement(self, agreement_id: str) -> None:
        self._store.delete_agreement(agreement_id)

    def mediators(self) -> list[Persona]:
        return [persona for persona in self._personas.all() if persona.role == "mediator"]

    def erasable(self) -> list[TextColumns]:
        return self._store.erasable()

    def reindex(self) -> None:
        """Put every dispute back in the search index."""
        self._store.reindex()

    def _persona(self, persona: Persona | str | None) -> Persona:
        if persona is None:
            current = self._personas.current
            return current if current.role == "mediator" else self._personas.get("mediator")
        return self._personas.get(persona) if isinstance(persona, str) else persona

    def _scoped(self, people: People, topic: str | None) -> tuple[list[Dispute], Scope]:
        log = self._store.all()
        return log, Spellings(log).scope(people, topic) if people or topic else Scope()

    def _report(self, log: list[Dispute], scope: Scope) -> Report:
        # pandas and scipy take a second to import, which a plain chat should not pay.
        from kairo.mediator.significance import analyse, narrowed

        # Two are kept: the whole log, and the log without the pairs that alarm.
        report = next((report for known, report in self._analysed if known == log), None)
        if report is None:
            self._analysed = [*self._analysed[-1:], (log, report := analyse(log))]
        return narrowed(report, log, scope)


def _bearing(flagged: Sequence[Dispute], log: Sequence[Dispute], scope: Scope) -> list[Dispute]:
    pairs = {dispute.people for dispute in log if dispute in scope} | {scope.people}
    return [dispute for dispute in flagged if dispute.people in pairs]


def _past(at: datetime | date | None) -> tuple[datetime, bool]:
    at, timed = when(at)
    if at > moment() + timedelta(days=1):
        raise InvalidInputError(f"{day(at)} is in the future.")
    return at, timed
