"""`user.transfer`: import, export, and the learning that follows an import."""

import itertools
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import IO

from kairo.errors import InvalidInputError, ModelUnavailableError, VectorsUnavailableError
from kairo.files.sources import open_parts
from kairo.inputs import moment
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.storage.jobs import Handler, Priority
from kairo.transfer.exporting import json_pieces, write
from kairo.transfer.importing import Importer
from kairo.transfer.markdown import conversation_pieces, markdown_pieces
from kairo.transfer.readers import read_chats
from kairo.transfer.records import Choices, Exported, Imported, Learning
from kairo.transfer.restoring import INDEX_JOB, Forget, Restorer
from kairo.transfer.staging import export_format

# Most messages need no model call and a few need a long one, so a mean of fewer says little.
TIMED_BEFORE_ESTIMATE = 10

File = str | os.PathLike[str] | IO[bytes]


class Transfer:
    def __init__(
        self,
        name: str,
        memories: MemoryStore,
        messages: MessageStore,
        *,
        reindex: Sequence[Callable[[], object]] = (),
        forget: Forget | None = None,
    ) -> None:
        """Each of `reindex` reads one feature's restored records, and indexes any that are searched.

        `forget` erases what an export says has been forgotten.
        """
        self._name = name
        self._memories = memories
        self._messages = messages
        self._restorer = Restorer(memories, messages, reindex, forget)
        self._bank = messages.bank

    def import_file(
        self,
        file: File,
        name: str | None = None,
        *,
        learn: bool = True,
        again: bool = False,
        me: str | None = None,
        day_first: bool | None = None,
        embed: bool = True,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> Imported:
        """Import an export, notes, or a zip or folder of them. It needs no chat model.

        `again` brings back what was imported once and deleted since. Without `embed`, vectors are left
        to the app's worker or the next recall. `progress` is told the step, and how much of it is done.
        """
        saving = partial(progress, "Saving") if progress else None
        with open_parts(file, name) as (name, parts):
            exports = [(part, version) for part in parts if (version := export_format(part))]
            if not exports:
                choices, now = Choices(self._name, me, day_first), moment()
                chats = itertools.chain.from_iterable(read_chats(part, choices, now) for part in parts)
                importer = Importer(self._memories, self._messages, learn=learn, again=again)
                result = importer.run(chats, name, saving)
            elif len(parts) == 1:
                result = self._restorer.restore(*exports[0], again=again, progress=saving)
            else:
                raise InvalidInputError(f"{exports[0][0].name} is a KAIRO export. Import it on its own.")
        try:
            if embed:
                self._messages.index.sync(partial(progress, "Indexing") if progress else None)
        except (VectorsUnavailableError, ModelUnavailableError) as error:
            outage = f"{error} Everything is saved and can be found by keyword; vectors will follow."
            return replace(result, warning=f"{result.warning or ''} {outage}".strip())
        return result

    def export(self, file: File, *, markdown: bool = False) -> Exported:
        """Write the whole bank as JSON, which `import_file` restores, or as Markdown for reading."""
        db = self._bank.db
        with db.snapshot() as connection:
            tables = ("conversations", "messages", "memories")
            exported = Exported(*(db.value(f"SELECT count(*) FROM {table}") for table in tables))
            write((markdown_pieces if markdown else json_pieces)(connection, self._name, moment()), file)
        return exported

    def conversation(self, conversation: str) -> str:
        """One chat as Markdown."""
        found = self._messages.conversation(conversation)
        with self._bank.db.connection() as connection:
            return "".join(conversation_pieces(connection, found, self._name))

    def learning(self) -> Learning:
        jobs = self._bank.jobs
        waiting = jobs.waiting("learn", Priority.BACKLOG)
        done, seconds = jobs.backlog_done("learn") if waiting else (0, 0.0)
        failed = sum(job.kind == "learn" for job in jobs.failed())
        left = waiting * seconds / done if done >= TIMED_BEFORE_ESTIMATE else None
        return Learning(done, waiting, failed, jobs.paused, left)

    def pause(self) -> None:
        """Hold learning from imported history, in every process. New messages are still learned from."""
        self._bank.jobs.pause()

    def resume(self) -> None:
        self._bank.jobs.resume()

    def jobs(self) -> dict[str, Handler]:
        return {INDEX_JOB: lambda _: self._restorer.index()}
