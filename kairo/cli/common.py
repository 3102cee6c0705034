"""What every subcommand shares: the user, the output and the progress line."""

import dataclasses
import functools
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, Any

import click

from kairo.errors import InvalidInputError

if TYPE_CHECKING:
    from kairo.core import Kairo
    from kairo.models.ollama import SetupState

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
time_option = click.option(
    "--at",
    type=click.DateTime(["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"]),
    metavar="TIME",
    help="As if at this time, such as 2026-03-01 or '2026-03-01 18:30'.",
)


@contextmanager
def open_kairo() -> Iterator["Kairo"]:
    from kairo.core import Kairo

    with Kairo.open() as kairo:
        kairo.ollama.on_progress = _setup_reporter()
        yield kairo


def user_command(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --user and --json. The command is called with the open `User` first, and with `as_json`."""

    @click.option(
        "--user", "-u", "user_name", metavar="NAME", help="Whose memory. Optional while there is one user."
    )
    @json_option
    @functools.wraps(command)
    def run(user_name: str | None, **arguments: Any) -> None:
        with open_kairo() as kairo:
            if user_name is None:
                people = [account for account in kairo.users() if not account.sample]
                if len(people) != 1:
                    raise InvalidInputError("Say whose memory to use with --user NAME.")
                user_name = people[0].name
            command(kairo.user(user_name), **arguments)

    return run


def say(text: str = "", *, err: bool = False, end: str = "\n") -> None:
    """Print text as text: a message or a reply must not be able to steer the terminal."""
    click.echo(_CONTROL.sub("", text) + end, nl=False, err=err)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=_plain, indent=2))


def counter(label: str) -> Callable[[int, int], None]:
    """A progress line on a terminal's stderr, and nothing elsewhere."""

    def show(done: int, total: int) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r{label}: {done:,} of {total:,}", nl=done >= total, err=True)

    return show


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _setup_reporter() -> Callable[["SetupState"], None]:
    said: set[str] = set()

    def report(state: "SetupState") -> None:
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

    return report
