"""What the checks of durability share: child processes, and notes that can be told apart."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from tests.helpers import name

# Children are forked from a process that has done the imports, which take longer than their work.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    ["kairo.core", "kairo.cli", "tests.browser", "chromadb", "fastembed", "langchain_ollama.chat_models"]
)


def fact(number: int) -> str:
    return f"My friend {name(number)} is a dentist."


def unrecalled(notes: list[str], recall: Callable[[str], Any]) -> int:
    """Keywords would find a note whose vector is lost, so only a find by vector counts."""
    return sum(
        not any(found["text"] == note and "vector" in found["found_by"] for found in recall(note))
        for note in notes
    )


@contextmanager
def child(work: Callable[..., None], *arguments: object) -> Iterator[tuple[Any, Connection]]:
    ours, theirs = _processes.Pipe()
    process = _processes.Process(target=_with_environment, args=(dict(os.environ), work, theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()
        ours.close()


def _with_environment(environment: dict[str, str], work: Callable[..., None], *arguments: object) -> None:
    os.environ.update(environment)
    work(*arguments)
