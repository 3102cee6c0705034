"""Turns ranked items into results, leaving out what is outdated or said twice."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from kairo.inputs import local
from kairo.language.context import without_context
from kairo.memory.recall.echoes import withdrawn, without_echoes
from kairo.memory.recall.ranking import Hit
from kairo.memory.records import Memory, Recalled, Role, Source, Status
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.passages import cited_passages
from kairo.memory.store.sight import in_sight
from kairo.storage.database import json_list

_IN = "IN (SELECT value FROM json_each(?))"
_PASSAGE = "SELECT text FROM search_items WHERE record = ? ORDER BY id LIMIT 1 OFFSET ?"


@dataclass(frozen=True)
class Result:
    recalled: Recalled
    messages: tuple[str, ...] = ()  # the message itself, or a memory's sources
    memory: Memory | None = None
    taught: tuple[str, ...] = ()  # the memories learned from a message
    archived: bool = False
    coverage: float = 0.0
    similarity: float = 0.0

    def with_score(self, score: float) -> "Result":
        return replace(self, recalled=replace(self.recalled, score=score))


class Results:
    def __init__(self, memories: MemoryStore, messages: MessageStore) -> None:
        self._memories = memories
        self._messages = messages
        self._db = memories.bank.db

    def of_hits(self, hits: Sequence[Hit]) -> list[Result]:
        rows = self._db.rows(
            "SELECT id, source, record, text, (SELECT count(*) FROM search_items AS earlier"
            " WHERE earlier.record = item.record AND earlier.id < item.id) AS part FROM search_items"
            f" AS item WHERE id {_IN}",
            json_list(hit.item for hit in hits),
        )
        items = {row["id"]: row for row in rows}
        whole = self._load([(Source(row["source"]), row["record"]) for row in rows])
        results = []
        for hit in hits:
            if (row := items.get(hit.item)) and (result := whole.get((row["source"], row["record"]))):
                text = row["text"] if row["source"] == Source.MESSAGE else result.recalled.text
                recalled = replace(
                    result.recalled, text=text, part=row["part"], score=hit.score, found_by=hit.found_by
                )
                results.append(
                    replace(result, recalled=recalled, coverage=hit.coverage, similarity=hit.similarity)
                )
        return results

    def of_records(self, records: Sequence[tuple[Source, str, int]]) -> list[Result]:
        """As they are now, given as (source, id, part). Those that are gone are left out."""
        whole = self._load([(source, record) for source, record, _ in records])
        results = []
        for source, record, part in records:
            if result := whole.get((source, record)):
                is_message = source == Source.MESSAGE
                text = self._db.value(_PASSAGE, record, part) if is_message else result.recalled.text
                if text:
                    results.append(replace(result, recalled=replace(result.recalled, text=text, part=part)))
        return results

    def still_hold(self, notes: Collection[Recalled]) -> bool:
        """Whether notes, which may be cut to a sentence, have not been changed, replaced or erased since."""
        whole = self._load([(note.source, note.id) for note in notes])
        muted = {
            message.id for message in self._messages.get_many(note.id for note in notes) if message.muted
        }
        return all(
            (now := whole.get((note.source, note.id)))
            and not (now.archived or note.id in muted)
            and now.recalled.outdated == note.outdated
            and (
                note.text in (now.recalled.text, without_context(now.recalled.text))
                if now.memory
                else set(note.text.split()) <= set(now.recalled.text.split())
            )
            for note in notes
        )

    def _load(self, records: Collection[tuple[Source, str]]) -> dict[tuple[Source, str], Result]:
        def ids(source: Source) -> list[str]:
            return [record for kind, record in records if kind == source]

        results = self._of_memories(ids(Source.MEMORY)) + self._of_messages(ids(Source.MESSAGE))
        results += map(Result, cited_passages(self._memories.bank, ids(Source.FILE)))
        chats = self._messages.get_conversations(ids(Source.SUMMARY))
        gone = withdrawn(self._memories) if chats else []
        for chat in chats:
            if summary := without_echoes(chat.summary, chat.updated_at, gone):
                results.append(Result(Recalled(chat.id, Source.SUMMARY, summary, chat.updated_at)))
        # The mediator keeps disputes, so they are read from the index. The first passage comes last, and so counts.
        outside = in_sight(self._memories.bank, "NULL")
        indexed = (
            f"SELECT record, text, at FROM search_items WHERE record {_IN} AND {outside} ORDER BY id DESC"
        )
        for record, text, stamp in self._db.rows(indexed, json_list(ids(Source.DISPUTE))):
            at = local(datetime.fromtimestamp(0, UTC) + timedelta(seconds=stamp))
            results.append(Result(Recalled(record, Source.DISPUTE, text, at, happened_at=at)))
        return {(result.recalled.source, result.recalled.id): result for result in results}

    def _of_memories(self, ids: list[str]) -> list[Result]:
        if not ids:
            return []
        memories = self._memories.get_many(ids)
        sources = self._messages.get_many(memory.sources[-1] for memory in memories if memory.sources)
        refs = {message.id: message.ref for message in sources}
        results = []
        for memory in memories:
            recalled = Recalled(
                *(memory.id, Source.MEMORY, memory.text, memory.said_at),
                ref=refs.get(memory.sources[-1]) if memory.sources else None,
                speaker=memory.speaker,
                outdated=memory.status == Status.SUPERSEDED,
                happened_at=memory.happened_at,
            )
            archived = memory.status == Status.ARCHIVED
            results.append(Result(recalled, memory.sources, memory, archived=archived))
        return results

    def _of_messages(self, ids: list[str]) -> list[Result]:
        if not ids:
            return []
        taught: dict[str, dict[str, str]] = {}
        # The message behind an edited memory still holds the wording that the user corrected.
        for message_id, memory_id, status in self._db.rows(
            "SELECT message, memory, iif(EXISTS (SELECT 1 FROM memory_changes WHERE memory = memories.id"
            " AND action = 'edited'), 'superseded', status)"
            f" FROM memory_sources JOIN memories ON id = memory WHERE message {_IN}",
            json_list(ids),
        ):
            taught.setdefault(message_id, {})[memory_id] = status
        messages = self._messages.get_many(ids)
        replies = any(message.role == Role.ASSISTANT for message in messages)
        gone = withdrawn(self._memories) if replies else []
        results = []
        for message in messages:
            learned = taught.get(message.id, {})
            archived = set(learned.values()) == {Status.ARCHIVED}
            echoes = message.role == Role.ASSISTANT and any(w.is_in(message.text, message.at) for w in gone)
            recalled = Recalled(
                *(message.id, Source.MESSAGE, message.text, message.at),
                ref=message.ref,
                speaker=message.speaker,
                role=message.role,
                outdated=Status.SUPERSEDED in learned.values() or echoes,
            )
            results.append(Result(recalled, (message.id,), taught=tuple(learned), archived=archived))
        return results


def without_repeats(results: Sequence[Result]) -> list[Result]:
    """One result for each record and each text. A message gives way to a memory of it that matches as well."""
    memories = {result.recalled.id: result for result in results if result.memory}
    kept: dict[tuple[str | None, ...], Result] = {}
    records = set()
    for result in results:
        learned = [memories[memory] for memory in result.taught if memory in memories]
        if learned and (best := max(learned, key=lambda r: r.coverage)).coverage >= result.coverage - 1e-6:
            result = best.with_score(max(best.recalled.score, result.recalled.score))
        found = result.recalled
        if (found.source, found.id) not in records:
            records.add((found.source, found.id))
            kept.setdefault((found.text, found.speaker, found.ref, str(found.at.date())), result)
    return list(kept.values())
