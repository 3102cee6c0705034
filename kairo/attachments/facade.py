"""`user.files`: reading, keeping and attaching files."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kairo.attachments.advising import FileAdviser
from kairo.attachments.store import File, FileStore
from kairo.chat.budget import Budget
from kairo.errors import InvalidInputError, ModelUnavailableError, VectorsUnavailableError
from kairo.files.documents import MAX_BYTES, Document, read_document
from kairo.files.sources import naming, read_whole
from kairo.inputs import checked_text
from kairo.language.secrets import mask_secrets
from kairo.memory.forgetting.columns import TextColumns
from kairo.memory.records import Recalled, StoredMessage
from kairo.memory.store.index import Progress, SearchIndex
from kairo.memory.store.messages import MAX_LABEL
from kairo.memory.store.sight import seeing
from kairo.models.extractor import Extractor
from kairo.models.reranker import Reranker

log = logging.getLogger(__name__)

MAX_FILES = 10  # with one message
PROGRESS_STEP = 64  # passages

Readable = str | os.PathLike[str] | bytes | IO[bytes]
Given = Readable | Document | File


class Files:
    """Only a file's text is kept. Nothing is learned from it."""

    def __init__(
        self,
        index: SearchIndex,
        reranker: Reranker | None,
        extractor: Extractor,
        budget: Callable[[], Budget],
        project_id: Callable[[str], str],
    ) -> None:
        self._store = FileStore(index)
        self._bank = index.bank
        self._project_id = project_id
        self.advise = FileAdviser(self._store, reranker, extractor, budget)

    def read(self, file: Readable | Document, name: str | None = None) -> Document:
        """A file's text, with its secrets masked. Nothing is stored."""
        if isinstance(file, Document):
            return file
        path = file if isinstance(file, str | os.PathLike) else str(getattr(file, "name", ""))
        name = name or Path(path).name or "file"
        name = " ".join(checked_text(name, MAX_LABEL, "file's name").split())
        with naming(name):
            if not isinstance(file, str | os.PathLike | bytes):
                file = file.read(MAX_BYTES + 1)
            data = read_whole(file if isinstance(file, bytes) else Path(file).expanduser(), MAX_BYTES)
            return read_document(data, name, mask_secrets)

    def add(
        self,
        file: Readable | Document,
        name: str | None = None,
        *,
        project: str | None = None,
        progress: Progress | None = None,
    ) -> File:
        """Read, store and index a file, for a project, or else to be attached to a message."""
        key = self._store.add(self.read(file, name), self._project_id(project) if project else None)
        index = self._store.index
        try:
            index.embed(progress=progress, batch=PROGRESS_STEP)
            index.sync()
        except (VectorsUnavailableError, ModelUnavailableError) as error:
            log.warning("%s The file is saved and can be searched by keyword; vectors will follow.", error)
        with seeing(self._bank, None):
            return self._store.get(key)

    def all(self) -> list[File]:
        return self._store.select("1")

    def get(self, file_id: str) -> File:
        return self._store.get(file_id)

    def of_message(self, message_id: str) -> list[File]:
        return self._store.select("message = ?", message_id)

    def of_project(self, project: str) -> list[File]:
        return self._store.select("project = ?", self._project_id(project))

    def passages(self, file_id: str) -> list[Recalled]:
        return self._store.passages([self.get(file_id)])

    def delete(self, file_id: str) -> None:
        """From the disk and the snapshots. Replies that quote it stay."""
        with self._bank.deleting("files", [self.get(file_id).id]):
            self._bank.db.run("DELETE FROM files WHERE id = ?", file_id)

    def documents(self, files: Sequence[Given]) -> list[Document]:
        """For a chat off the record."""
        if any(isinstance(file, File) for file in _few(files)):
            raise InvalidInputError("A chat off the record cannot use a stored file. Pass the file itself.")
        return [self.read(file) for file in files if not isinstance(file, File)]

    @contextmanager
    def attaching(
        self, files: Sequence[Given], progress: Progress | None
    ) -> Iterator[Callable[[StoredMessage], None]]:
        """Gives what attaches them to a message. If the block fails, those that it has stored go again."""
        documents = [self.read(file) for file in _few(files) if not isinstance(file, File)]
        added: list[File] = []

        def attach(message: StoredMessage) -> None:
            for file in (*(file for file in files if isinstance(file, File)), *added):
                sql = "UPDATE files SET message = ? WHERE id = ? AND message IS NULL AND project IS NULL"
                if not self._bank.db.run(sql, message.id, file.id).rowcount:
                    raise InvalidInputError(
                        f"{file.name} belongs to a message or a project already. Add it again."
                    )

        try:
            added.extend(self.add(document, progress=progress) for document in documents)
            yield attach
        except BaseException:
            with seeing(self._bank, None):
                for file in added:
                    self.delete(file.id)
            raise

    def reindex(self) -> None:
        """After an import."""
        self.all()
        self._store.reindex()

    def erasable(self) -> list[TextColumns]:
        return [
            TextColumns("files", "file's name", plain=("name",)),
            TextColumns(
                "file_passages", "file passage", plain=("text", "place"), changed=self._store.reindex
            ),
        ]


def _few(files: Sequence[Given]) -> Sequence[Given]:
    if isinstance(files, str | bytes) or not isinstance(files, Sequence):
        raise InvalidInputError("Pass the files as a list.")
    if len(files) > MAX_FILES:
        raise InvalidInputError(f"A message can have at most {MAX_FILES} files.")
    return files
