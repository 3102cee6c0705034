"""One request to the chat model, which can be stopped at any moment."""

import queue
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from kairo.errors import CancelledError, UnusableOutputError


class ReasoningFoundError(UnusableOutputError):
    """The model has turned out to reason. Drop what it gave, and ask again: the next call allows for it."""

    def __init__(self) -> None:
        super().__init__("The model reasoned in place of answering. Try again.")


class Call:
    """Iterate it for the answer's pieces; `cancel()` works from any thread."""

    def __init__(self, start: Callable[["Call"], Future[bool]]) -> None:
        """`start` has the pieces `put`, and its result is whether the answer is whole."""
        self.finished = False
        self.reasoning = ""  # so far
        self._start = start
        self._events: queue.SimpleQueue[str | CancelledError | None] = queue.SimpleQueue()
        self._cancelled = False

    def put(self, piece: str) -> None:
        if piece:
            self._events.put(piece)

    def cancel(self) -> None:
        self._cancelled = True
        self._events.put(CancelledError("Stopped."))

    def __iter__(self) -> Iterator[str]:
        if self._cancelled:
            raise CancelledError("Stopped.")
        task = self._start(self)
        task.add_done_callback(lambda _: self.cancel() if task.cancelled() else self._events.put(None))
        try:
            while (event := self._events.get()) is not None:
                if isinstance(event, CancelledError):
                    raise event
                yield event
            self.finished = task.result()
        finally:
            task.cancel()
