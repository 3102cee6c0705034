"""The files that an import consists of: one file, or the useful ones in a zip or a folder."""

import io
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from kairo.errors import InvalidInputError
from kairo.files import workbooks

MAX_BYTES = 8 << 30  # of text, once unpacked
MAX_ENTRIES = 200_000
MAX_ZIPS = 100
# Chat exports pack about 10 to 1. Only a large file is held to this, since a small one does no harm.
MAX_PACKING = 200
PACKING_FROM_BYTES = 32 << 20

_CONVERSATIONS = re.compile(r"conversations(?:[-_ ]?\(?\d+\)?)?\.json", re.IGNORECASE)
_SUFFIXES = (".json", ".jsonl", ".txt", ".md", ".markdown", ".csv", ".tsv")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@dataclass(frozen=True)
class Part:
    name: str
    size: int
    modified: datetime
    open: Callable[[], AbstractContextManager[IO[bytes]]]  # from its start, as often as needed
    optional: bool = False  # found among others, so it may be something else

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say in which file, or where in it, a fault lies."""
    try:
        yield
    except InvalidInputError as error:
        if name in str(error):
            raise
        raise InvalidInputError(f"{name}: {error}") from error


def read_whole(file: Path | Part | bytes, limit: int) -> bytes:
    if not isinstance(file, bytes):
        with _opened(file) if isinstance(file, Path) else file.open() as opened:
            file = opened.read(limit + 1)
    if len(file) > limit:
        size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit:,} bytes"
        raise InvalidInputError(f"The file is too large; the limit is {size}.")
    return file


@contextmanager
def open_parts(
    file: str | os.PathLike[str] | IO[bytes], name: str | None = None
) -> Iterator[tuple[str, list[Part]]]:
    """What to call the whole, and its parts."""
    with ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            path = Path(file).expanduser()
            name = name or path.name or str(path)
            with _reading(str(path)):
                if path.is_dir():
                    parts = _chosen(_in_folder(path, stack), name)
                else:
                    parts = _in_file(stack.enter_context(path.open("rb")), name, _modified(path), stack)
        else:
            name = name or Path(str(getattr(file, "name", "file"))).name
            parts = _in_file(file, name, datetime.now().astimezone(), stack)
        yield name, parts


def _in_file(file: IO[bytes], name: str, modified: datetime, stack: ExitStack) -> list[Part]:
    with _reading(name):
        if _is_pipe(file):
            copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(file, copy)
            file = copy
        whole = Part(name, file.seek(0, io.SEEK_END), modified, partial(_rewound, file, name))
        file.seek(0)
        is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06") and whole.suffix not in workbooks.SUFFIXES
        return _chosen(_in_zip(file, name, stack), name) if is_zip else _within_limit([whole], name)


def _is_pipe(file: IO[bytes]) -> bool:
    # On Windows a pipe claims to be seekable.
    with suppress(OSError, AttributeError):  # It may have no descriptor.
        if stat.S_ISFIFO(os.fstat(file.fileno()).st_mode):
            return True
    return not file.seekable()


def _in_folder(folder: Path, stack: ExitStack) -> list[Part]:
    parts, zips = [], []
    for root, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        for path in (Path(root, name) for name in files):
            if path.suffix.lower() in _SUFFIXES and path.is_file():
                name = path.relative_to(folder).as_posix()
                parts.append(Part(name, path.stat().st_size, _modified(path), partial(_opened, path), True))
            elif path.suffix.lower() == ".zip" and path.is_file() and not _is_hidden(path.name):
                zips.append(path)
        _check_entries(len(parts), folder.name)
    # Claude's export is a manifest with several zips. A zip among notes is none of ours.
    if any(_holds_conversations(part) or part.suffix != ".json" for part in parts if not _is_readme(part)):
        return parts
    packed = []
    for path in sorted(zips)[:MAX_ZIPS]:
        with _reading(path.name):
            inside = _in_zip(stack.enter_context(path.open("rb")), path.name, stack, inner=True)
        packed += [
            replace(part, name=f"{path.name}/{part.name}") for part in inside if _is_of_an_account(part)
        ]
    return parts + packed


def _in_zip(file: IO[bytes], name: str, stack: ExitStack, *, inner: bool = False) -> list[Part]:
    archive = stack.enter_context(zipfile.ZipFile(file))
    entries = archive.infolist()
    _check_entries(len(entries), name)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise InvalidInputError(f"{name} is an office document. Save it as plain text or CSV and try again.")
    useful = [entry for entry in entries if entry.filename.lower().endswith(_SUFFIXES)]
    parts = [
        Part(entry.filename, entry.file_size, _zip_time(entry), partial(_unpacked, archive, entry), True)
        for entry in useful
    ]
    _check_packing(useful, name)
    if not inner and not any(map(_holds_conversations, parts)):
        # An account's whole download may hold its conversations in a zip of their own.
        nested = [e for e in entries if e.filename.lower().endswith(".zip") and not _is_hidden(e.filename)]
        named = [entry for entry in nested if re.search("conversation|memories", entry.filename.lower())]
        nested = named if any("conversation" in entry.filename.lower() for entry in named) else nested
        _check_packing(nested, name)
        for entry in nested[:MAX_ZIPS]:
            opened = stack.enter_context(archive.open(_readable(entry)))
            parts += _in_zip(opened, entry.filename, stack, inner=True)
    return parts


def _chosen(parts: list[Part], name: str) -> list[Part]:
    parts = sorted((part for part in parts if not _is_hidden(part.name)), key=lambda part: part.name)
    # Beside an account's conversations lie its settings and uploads, which are not the user's words.
    if any(map(_holds_conversations, parts)):
        parts = [
            replace(part, optional=not _holds_conversations(part))
            for part in parts
            if _is_of_an_account(part)
        ]
    if not parts:
        raise InvalidInputError(
            f"{name} holds no conversations.json, and no JSON, text, Markdown or CSV file."
        )
    return _within_limit(parts, name)


def _within_limit(parts: list[Part], name: str) -> list[Part]:
    size = sum(part.size for part in parts)
    if size > MAX_BYTES:
        raise InvalidInputError(
            f"{name} holds {size / 2**30:,.1f} GB of text; the limit is {MAX_BYTES >> 30} GB."
        )
    return parts


def _check_entries(count: int, name: str) -> None:
    if count > MAX_ENTRIES:
        raise InvalidInputError(f"{name} holds too many files; the limit is {MAX_ENTRIES:,}.")


def _check_packing(entries: list[zipfile.ZipInfo], name: str) -> None:
    # zipfile stops at the size that an entry declares, so a false one gains nothing.
    size, packed = sum(entry.file_size for entry in entries), sum(entry.compress_size for entry in entries)
    if size > PACKING_FROM_BYTES and size > packed * MAX_PACKING:
        raise InvalidInputError(
            f"{name} would unpack to {size >> 20:,} MB, {size // max(packed, 1):,} times its size; "
            f"the limit is {MAX_PACKING} times."
        )


def _readable(entry: zipfile.ZipInfo) -> zipfile.ZipInfo:
    if entry.header_offset < 0:  # Bytes are missing before the list of entries.
        raise zipfile.BadZipFile
    # zipfile unpacks its other methods without a bound on memory.
    if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        cause = "has a password" if entry.flag_bits & 1 else "is packed by an unusual method"
        raise InvalidInputError(f"{entry.filename} {cause}. Unpack the zip and import its folder.")
    return entry


def _holds_conversations(part: Part) -> bool:
    return bool(_CONVERSATIONS.fullmatch(PurePosixPath(part.name).name))


def _is_readme(part: Part) -> bool:
    return PurePosixPath(part.name).stem.lower() == "readme"


def _is_of_an_account(part: Part) -> bool:
    return _holds_conversations(part) or PurePosixPath(part.name).name.lower() == "memories.json"


def _is_hidden(name: str) -> bool:
    return any(step.startswith((".", "__MACOSX")) for step in PurePosixPath(name).parts)


def _modified(path: Path) -> datetime:
    at = datetime.fromtimestamp(0, UTC) + timedelta(seconds=path.stat().st_mtime)
    with suppress(OSError):  # Windows has no local time before 1970.
        return at.astimezone()
    return at


def _zip_time(entry: zipfile.ZipInfo) -> datetime:
    # Programs that record no time write 1980.
    with suppress(ValueError):
        if entry.date_time[0] > 1980:
            return datetime(*entry.date_time).astimezone()
    return datetime.now().astimezone()


@contextmanager
def _rewound(file: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    with _reading(name):
        file.seek(0)
        yield file


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    with _reading(str(path)), path.open("rb") as file:
        yield file


@contextmanager
def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with _reading(entry.filename), archive.open(_readable(entry)) as file:
        yield file


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS as error:
        raise InvalidInputError(f"The zip is damaged or cut off, at {name}. Download it again.") from error
    except FileNotFoundError:
        raise InvalidInputError(f"There is no file {name}.") from None
    except OSError as error:
        raise InvalidInputError(f"{name} cannot be read: {error.strerror or error}.") from error
