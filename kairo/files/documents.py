"""A PDF, a Word document, a table or a text, as passages that know where they stand."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from kairo.errors import InvalidInputError
from kairo.files import workbooks
from kairo.files.decoding import decode, without_filler
from kairo.files.pdf import MAX_PAGES, pdf_pages
from kairo.files.tables import Sheet, read_sheets
from kairo.files.word import word_pages
from kairo.imports import LANGCHAIN

MAX_BYTES = 25_000_000
MAX_CHARACTERS = 3_000_000  # about as many as the limit on pages
MAX_ROWS = 50_000
PASSAGE = 600  # characters. Three fit a slow machine's prompt.

_BY_SENTENCE = ["\n\n", ". ", ".\n", "。", "\n", " ", ""]
_BY_LINE = ["\n\n", "\n", ". ", "。", " ", ""]
_OTHER_KINDS = (b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"{\\rtf")


@dataclass(frozen=True)
class Passage:
    place: str  # "page 3", "lines 10–24", "Costs, rows 2–9"
    text: str


@dataclass(frozen=True)
class Document:
    name: str
    extent: str  # "34 pages"
    passages: tuple[Passage, ...]  # one after another, they are its whole text


@dataclass(frozen=True)
class _Section:
    place: str
    text: str
    numbers: Sequence[int] = ()  # of its lines, if a place names them


def read_document(data: bytes, name: str, screen: Callable[[str], str] = str) -> Document:
    """`screen` sees the text before it is cut. It must keep the lines."""
    suffix = PurePath(name).suffix.lower()
    if not data:
        raise InvalidInputError("The file is empty.")
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        sections, unit = _paged(pdf_pages(data)), "page"
    elif suffix in (".docx", ".doc"):
        sections, unit = _paged(word_pages(data)), "page"
    elif suffix in (".csv", ".tsv", *workbooks.SUFFIXES):
        sections, unit = map(_of_sheet, read_sheets(data, {}, MAX_ROWS)), "row"
    elif data.startswith(_OTHER_KINDS):
        raise InvalidInputError(
            "KAIRO reads PDF, Word, text, Markdown, code, CSV and Excel files, and this is none."
        )
    else:
        return text_document(decode(data), name, screen)
    return _document(name, sections, unit, screen)


def text_document(text: str, name: str, screen: Callable[[str], str] = str) -> Document:
    lines = range(1, text.rstrip().count("\n") + 2)
    return _document(name, [_Section("line", text.rstrip(), lines)], "line", screen)


def _document(name: str, sections: Iterable[_Section], unit: str, screen: Callable[[str], str]) -> Document:
    kept, size = [], 0
    for section in sections:
        kept.append(section)
        if (size := size + len(section.text)) > MAX_CHARACTERS:
            raise InvalidInputError(
                f"The file has more text than the limit of {MAX_CHARACTERS:,} characters."
            )
    passages = tuple(passage for section in kept for passage in _split(section, screen(section.text)))
    if not passages:
        raise InvalidInputError("The file holds no text.")
    extent = sum(len(section.numbers) or 1 for section in kept)
    return Document(name, f"{extent:,} {unit}{'s' * (extent != 1)}", passages)


def _paged(pages: Iterable[str]) -> Iterator[_Section]:
    for number, page in enumerate(pages, 1):
        if number > MAX_PAGES:
            raise InvalidInputError(f"The document has more pages than the limit of {MAX_PAGES:,}.")
        text = without_filler(page).encode(errors="replace").decode()
        yield _Section(f"page {number}", f"{unicodedata.normalize('NFC', text).strip()}\n")


def _of_sheet(sheet: Sheet) -> _Section:
    """Each cell has its column's title, since a passage is read without the header."""
    titles = sheet.rows[sheet.header].cells
    lines = [
        "; ".join(
            f"{titles[column]}: {cell}" if place > sheet.header and any(titles[column : column + 1]) else cell
            for column, cell in enumerate(row.cells)
            if cell
        ).replace("\n", " ")
        for place, row in enumerate(sheet.rows)
    ]
    place = f"{sheet.name}, row" if sheet.name else "row"
    return _Section(place, "\n".join(lines) + "\n", [row.number for row in sheet.rows])


def _split(section: _Section, text: str) -> Iterator[Passage]:
    with LANGCHAIN:
        from langchain_text_splitters import RecursiveCharacterTextSplitter

    splitter = RecursiveCharacterTextSplitter(
        _BY_LINE if section.numbers else _BY_SENTENCE,
        keep_separator="end",
        chunk_size=PASSAGE,
        chunk_overlap=0,
        strip_whitespace=False,
    )
    line = 0
    for piece in splitter.split_text(text):
        place = section.place
        if section.numbers:
            ends = (line + piece[: -len(piece.lstrip())].count("\n"), line + piece.rstrip().count("\n"))
            first, last = (section.numbers[min(end, len(section.numbers) - 1)] for end in ends)
            place += f" {first}" if first == last else f"s {first}–{last}"
        line += piece.count("\n")
        if piece.strip():
            yield Passage(place, piece)
