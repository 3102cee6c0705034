"""LangChain's text and CSV loaders. They read only from a path, so they are given a clean copy there."""

import csv
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kairo.storage.database import unwritable


def load_text(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # langchain-community warns on import that it is sunset.
        from langchain_community.document_loaders.text import TextLoader

    with _scratch_file() as path:
        path.write_text(text, encoding="utf-8")
        return "".join(document.page_content for document in TextLoader(path, "utf-8").lazy_load())


def load_rows(
    header: Sequence[str], rows: Iterable[Sequence[str]], named: Sequence[str]
) -> list[tuple[dict[str, str], list[str]]]:
    """For each row, the cells of the `named` columns, and a "column: value" line for each other cell."""
    with warnings.catch_warnings(action="ignore"):
        from langchain_community.document_loaders.csv_loader import CSVLoader

    with _scratch_file() as path:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        blank = {f"{column}: " for column in header}
        return [
            (row.metadata, [line for line in row.page_content.split("\n") if line and line not in blank])
            for row in CSVLoader(path, metadata_columns=named, encoding="utf-8").lazy_load()
        ]


@contextmanager
def _scratch_file() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="kairo-") as folder:
            yield Path(folder, "notes")
    except OSError as error:
        raise unwritable(Path(tempfile.gettempdir()), error) from error
