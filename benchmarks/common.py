"""What the benchmarks share."""

import json
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from kairo import Kairo, Settings


@contextmanager
def scratch_kairo(**settings: Any) -> Iterator[Kairo]:
    """KAIRO with the environment's models, in a home that is thrown away."""
    with (
        tempfile.TemporaryDirectory(prefix="kairo-benchmark-") as home,
        Kairo.open(replace(Settings.from_env(), home=Path(home), **settings)) as kairo,
    ):
        yield kairo


def read_jsonl(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def matches(patterns: Sequence[str], text: str) -> bool:
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def print_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> None:
    """In Markdown, ready for docs/."""
    for row in (header, ["---"] * len(header), *rows):
        print(
            "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )
    print(flush=True)
