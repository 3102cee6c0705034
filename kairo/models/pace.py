"""What has been seen of the chat model: its window, how fast it reads, and whether it reasons."""

import os
import threading
from collections import deque
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from kairo.errors import StorageError
from kairo.models import saved
from kairo.models.serving import Timing

# Fewer tokens than this time the server's overhead, not its reading.
_LEAST_TOKENS = 48
_SPEEDS = 6
_PROMPTS = 16


@dataclass(frozen=True)
class Capacity:
    window: int | None = None  # tokens for a prompt and its answer; None until the model has been asked
    speed: float = 0.0  # tokens read in a second; 0 until that has been measured


@dataclass(frozen=True)
class _Record:
    model: str = ""
    window: int | None = None
    speeds: tuple[float, ...] = ()
    reasoned: bool = False  # in its last call


class Pace:
    """It is kept in the home, since a command that sends one message has no time to measure."""

    def __init__(self, home: Path) -> None:
        self._path = home / "pace.json"
        self._guard = threading.Lock()
        self._sent: deque[str] = deque(maxlen=_PROMPTS)
        self._record = _Record()
        match saved.load(self._path):
            case {"model": str(model), "window": int(window), "speeds": list(speeds), **rest} if window > 0:
                measured = tuple(speed for speed in speeds if isinstance(speed, float))
                self._record = _Record(model, window, measured, rest.get("reasoned") is True)

    @property
    def capacity(self) -> Capacity:
        # Most errors in a measurement make it too low, and a prompt cached unknown to us makes one too high.
        record = self._record
        return Capacity(record.window, min(sorted(record.speeds)[-2:], default=0.0))

    def serving(self, model: str, window: int) -> None:
        with self._guard:
            self._keep(
                replace(self._record if model == self._record.model else _Record(model), window=window)
            )

    def has_reasoned(self, model: str) -> bool:
        return self._record.model == model and self._record.reasoned

    def answered(self, *, reasoned: bool) -> None:
        with self._guard:
            self._keep(replace(self._record, reasoned=reasoned))

    def sent(self, prompt: str, answer: str, timing: Timing | None, *, loaded: bool) -> None:
        with self._guard:
            if (
                timing
                and timing.seconds > 0
                and (read := self._read(prompt, timing, loaded)) >= _LEAST_TOKENS
            ):
                speeds = (*self._record.speeds, read / timing.seconds)
                self._keep(replace(self._record, speeds=speeds[-_SPEEDS:]))
            self._sent.append(prompt + answer)

    def _read(self, prompt: str, timing: Timing, loaded: bool) -> float:
        """Ollama counts cached tokens as read, so only those that no earlier prompt began with are taken to be."""
        if timing.cached is not None:
            return timing.tokens - timing.cached
        if not self._sent:  # Another process may have sent the same.
            return 0 if loaded else timing.tokens
        shared = max(len(os.path.commonprefix([prompt, earlier])) for earlier in self._sent)  # noqa: RUF071
        return timing.tokens * (1 - shared / max(len(prompt), 1))

    def _keep(self, record: _Record) -> None:
        before, self._record = self._record, record
        if self._record != before:
            with suppress(StorageError):
                saved.save(self._path, asdict(self._record), "The model's speed")
