"""Files, as the chat and the Projects page show them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import RerunException

from kairo.attachments import Document, File
from kairo.limits import MAX_FILE_BYTES
from kairo.ui.controls import receipt
from kairo.ui.escaping import literal
from kairo.user import User

MAX_MEGABYTES = MAX_FILE_BYTES // 10**6


def label(file: File | Document) -> str:
    return f":material/description: {literal(file.name)} · {literal(file.extent)}"


def show(user: User, file: File) -> None:
    receipt(label(file), f"remove-{file.id}", user.files.delete, file.id, label="Remove")


@contextmanager
def indexing() -> Iterator[Callable[[int, int], None]]:
    """A progress bar. A click would end the script at its next step, so it stops moving once one is waiting."""
    bar = st.progress(0, "Reading…")
    clicks: list[BaseException] = []

    def step(done: int, total: int) -> None:
        try:
            if not clicks:
                bar.progress(done / total, f"Indexing: {done:,} of {total:,} passages")
        except RerunException as click:
            clicks.append(click)

    try:
        yield step
    finally:
        bar.empty()
    if clicks:
        raise clicks[0]
