"""What the commands print: text, JSON and progress."""

import dataclasses
import io
import json
import sys
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from kairo.models.ollama import SetupState

LINE = 160  # characters of a memory or a message in a list
_CONTROL = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\t"), ord("\n")})

T = TypeVar("T")


def escape_unprintable() -> None:
    """Have stdout escape what its encoding lacks, as stderr does. On Windows a pipe's is often cp1252."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(text: str = "", *, err: bool = False, end: str = "\n") -> None:
    """Print text as text: a message or a reply must not be able to steer the terminal."""
    click.echo(text.translate(_CONTROL) + end, nl=False, err=err)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=_plain, indent=2))


def report(as_json: bool, value: object, text: str) -> None:
    """A command's result, for a program or for a person."""
    print_json(value) if as_json else say(text)


def report_each(as_json: bool, found: Sequence[T], describe: Callable[[T], str], if_none: str = "") -> None:
    """A result that is a list."""
    if as_json:
        print_json(found)
    elif found or if_none:
        say("\n".join(map(describe, found)) or if_none)


def at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def counter(label: str) -> Callable[[int, int], None]:
    """A progress line on a terminal's stderr, and nothing elsewhere."""

    def show(done: int, total: int) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r{label}: {done:,} of {total:,}", nl=done >= total, err=True)

    return show


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, date):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"{type(value).__name__} has no JSON form")


def setup_reporter() -> Callable[["SetupState"], None]:
    said: set[str] = set()

    def show(state: "SetupState") -> None:
        lines = [
            f"{step.label}: {10 * (10 * step.done_bytes // step.total_bytes)}% of"
            f" {step.total_bytes / 1e6:,.0f} MB"
            for step in state.steps
            if step.total_bytes
        ]
        for line in [*lines, state.notice or ""]:
            if line and line not in said:
                said.add(line)
                say(line, err=True)

    return show
