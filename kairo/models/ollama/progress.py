"""What set-up is doing, as a snapshot that a page or a terminal can draw."""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

_log = logging.getLogger(__name__)

# Often enough for a smooth bar; a download reports thousands of times a second.
_REPORT_SECONDS = 0.1

Advance = Callable[[int, int], None]


@dataclass(frozen=True)
class Step:
    """`total_bytes` is 0 for a step that has no size, or whose size is not known yet."""

    label: str
    done_bytes: int = 0
    total_bytes: int = 0
    finished: bool = False


@dataclass(frozen=True)
class SetupState:
    ready: bool = False
    running: bool = False
    steps: tuple[Step, ...] = ()
    error: str | None = None
    notice: str | None = None
    model: str | None = None


class Progress:
    """Holds the state and tells a listener of each change."""

    def __init__(self, state: SetupState, listener: Callable[[SetupState], None]) -> None:
        self.state = state
        self._listener = listener
        self._lock = threading.RLock()
        self._reported_at = 0.0

    def update(self, **changes: Any) -> None:
        with self._lock:
            before, self.state = self.state, replace(self.state, **changes)
            if self.state != before:
                self._report()

    def show(self, step: Step) -> None:
        with self._lock:
            steps = {known.label: known for known in self.state.steps}
            only_moved = step.label in steps and not step.finished
            steps[step.label] = step
            self.state = replace(self.state, steps=tuple(steps.values()))
            if not only_moved or time.monotonic() - self._reported_at >= _REPORT_SECONDS:
                self._report()

    def drop(self, label: str) -> None:
        with self._lock:
            self.update(steps=tuple(step for step in self.state.steps if step.label != label))

    def _report(self) -> None:
        self._reported_at = time.monotonic()
        try:
            self._listener(self.state)
        except Exception:
            # A closed terminal must not cost a download.
            _log.debug("The progress listener failed", exc_info=True)


@dataclass(frozen=True)
class Task:
    """One piece of set-up work. `check` raises once the work is no longer wanted."""

    progress: Progress
    check: Callable[[], None]
    on_work: Callable[[], None] = lambda: None

    @contextmanager
    def step(self, label: str) -> Iterator[Advance]:
        current = Step(label)

        def advance(done: int, total: int) -> None:
            nonlocal current
            self.check()
            current = Step(label, min(done, total), total)
            self.progress.show(current)

        self.check()
        self.on_work()
        self.progress.show(current)
        try:
            yield advance
        except BaseException:
            self.progress.drop(label)
            raise
        self.progress.show(replace(current, done_bytes=current.total_bytes, finished=True))


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def one_line(text: object, limit: int = 200) -> str:
    """Another program's error, cut to fit inside one of our messages."""
    line = " ".join("".join(c if c.isprintable() else " " for c in str(text)).split()).rstrip(".")
    line = re.sub(r"(?<=://)\S*@", "", line)  # A URL in it may hold a password.
    return line if len(line) <= limit else f"{line[: limit - 1]}…"
