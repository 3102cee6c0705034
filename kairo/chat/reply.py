"""A reply: something to iterate while it is written, and the result afterwards."""

import threading
from collections.abc import Callable, Iterator

from kairo.errors import CancelledError, KairoError
from kairo.memory.records import Recalled
from kairo.models.call import Call


class Reply:
    """It is written in its own thread, so a reader that goes away, such as a refreshed page, loses nothing."""

    def __init__(self, conversation: str | None, persona: str, message: str | None) -> None:
        self.conversation = conversation  # None off the record
        self.persona = persona
        self.message = message  # the id of the user's message
        self.id: str | None = None  # the id of the saved reply
        self.warning: str | None = None
        self.error: KairoError | None = None
        self.complete = False  # false when it was stopped, failed, or reached the token limit
        self._pieces: list[str] = []
        self._withdrawn = 0  # how many of them turned out to be reasoning
        self._recalled: list[Recalled] | None = None
        self._done = False
        self._stopped = False
        self._call: Call | None = None
        self._changed = threading.Condition()

    def __iter__(self) -> Iterator[str]:
        """The pieces as they come. Leaving the loop early stops the reply, and keeps what there is."""
        try:
            seen = 0
            while True:
                self._wait(lambda: len(self._pieces) > max(seen, self._withdrawn))  # noqa: B023
                seen = max(seen, self._withdrawn)
                if seen == len(self._pieces):
                    break
                yield self._pieces[seen]
                seen += 1
        finally:
            self.stop()
        if self.error:
            raise self.error

    @property
    def text(self) -> str:
        """The whole reply. It waits for the end, and raises what went wrong."""
        self.wait()
        if self.error:
            raise self.error
        return self.so_far

    @property
    def so_far(self) -> str:
        return "".join(self._pieces[self._withdrawn :])

    @property
    def reasoning(self) -> str:
        """What a model that reasons has thought so far. It is no part of the reply, and is never saved."""
        return self._call.reasoning if self._call else ""

    @property
    def recalled(self) -> list[Recalled]:
        """What the model was given: the profile, then the notes."""
        self._wait(lambda: self._recalled is not None)
        return list(self._recalled or [])

    @property
    def done(self) -> bool:
        return self._done

    def wait(self, timeout: float | None = None) -> bool:
        return self._wait(lambda: False, timeout)

    def stop(self) -> None:
        """Stop the model, and return once the words so far are saved."""
        with self._changed:
            self._stopped = True
            if self._call:
                self._call.cancel()
        # A reply that still waits for set-up has no words to save.
        self.wait(10 if self._pieces else 0.5)

    def _wait(self, ready: Callable[[], bool], timeout: float | None = None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._done or ready(), timeout)


class WritableReply(Reply):
    """The same reply, as the thread that writes it holds it."""

    def watch(self, call: Call) -> Call:
        with self._changed:
            if self._stopped:
                raise CancelledError("Stopped.")
            self._call = call
        return call

    def give(self, recalled: list[Recalled]) -> None:
        with self._changed:
            self._recalled = recalled
            self._changed.notify_all()

    def add(self, piece: str) -> None:
        with self._changed:
            self._pieces.append(piece)
            self._changed.notify_all()

    def withdraw(self) -> None:
        with self._changed:
            self._withdrawn = len(self._pieces)

    def finish(self) -> None:
        with self._changed:
            self._done = True
            self._changed.notify_all()
