"""`kairo memories`: finding memories, and changing them by hand."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

import click

from kairo.cli.conflicts import describe
from kairo.cli.options import ListByDefault, project_command, time_option, user_command
from kairo.cli.output import print_json, report, report_each, say
from kairo.memory.records import Kind, Memory, Status

if TYPE_CHECKING:
    from kairo.user import User

_DAY = click.DateTime(["%Y-%m-%d"])
_kind_option = click.option("--kind", type=click.Choice([kind.value for kind in Kind]))
_ACTIONS = {
    "pin": "Keep memories in every prompt, and from fading.",
    "unpin": "Stop pinning memories.",
    "archive": "Set memories aside without erasing them.",
    "restore": "Bring memories back from the archive.",
    "confirm": "Say that memories still hold.",
}


@click.group(cls=ListByDefault)
def memories() -> None:
    """List, add and change memories."""


@memories.command("list")
@click.option("--search", "-s", default="", metavar="WORDS", help="Only those that hold all of these words.")
@_kind_option
@click.option("--status", type=click.Choice([status.value for status in Status]))
@click.option("--pinned", is_flag=True, help="Only pinned ones.")
@click.option("--since", type=_DAY, metavar="DATE", help="Said on or after this day, such as 2026-03-01.")
@click.option("--until", type=_DAY, metavar="DATE", help="Said on or before this day.")
@click.option("--as-of", type=_DAY, metavar="DATE", help="What held at the end of this day.")
@click.option("--limit", "-n", type=click.IntRange(0), help="Only the latest so many.")
@project_command
def list_memories(
    user: "User",
    search: str,
    kind: str | None,
    status: str | None,
    pinned: bool,
    limit: int | None,
    as_json: bool,
    **days: datetime | None,
) -> None:
    """List memories, the oldest first. This is what `kairo memories` does."""
    from kairo.memory.curating.browsing import Filter

    dates = {name: day and day.date() for name, day in days.items()}
    wanted = Filter(
        search,
        Kind(kind) if kind else None,
        Status(status) if status else None,
        pinned=pinned or None,
        since=dates["since"],
        until=dates["until"],
        as_of=dates["as_of"],
    )
    found = user.memory.find(wanted, limit=limit).memories[::-1]
    report_each(as_json, found, _line, "No memories yet." if wanted == Filter() else "No memory fits.")


@memories.command()
@click.argument("memory_id")
@user_command
def show(user: "User", memory_id: str, as_json: bool) -> None:
    """Show a memory with its sources and its history."""
    memory = user.memory.get(memory_id)
    sources, history = user.memory.sources(memory_id), user.memory.history(memory_id)
    if as_json:
        print_json({"memory": memory, "sources": sources, "history": history})
        return
    say(_line(memory))
    say(f"  {memory.kind}, confidence {memory.confidence:.0%}, replies given it: {memory.uses}")
    for source in sources:
        say(f"  {source.at:%Y-%m-%d}  {source.speaker or 'you'} wrote: {' '.join(source.text.split())}")
    for change in history:
        was = f", was: {change.previous_text}" if change.previous_text else ""
        say(f"  {change.at:%Y-%m-%d}  {change.action}{was}")


@memories.command()
@click.argument("text")
@_kind_option
@click.option("--pin", is_flag=True, help="Pin it too.")
@time_option
@project_command
def add(user: "User", text: str, kind: str | None, pin: bool, at: datetime | None, as_json: bool) -> None:
    """Store a memory as it is worded, without the model."""
    with telling_of_conflicts(user, as_json):
        memory = user.memory.add(text, kind or Kind.SEMANTIC, pinned=pin, at=at)
        report(as_json, memory, _line(memory))


@memories.command()
@click.argument("memory_id")
@click.argument("text", required=False)
@_kind_option
@user_command
def edit(user: "User", memory_id: str, text: str | None, kind: str | None, as_json: bool) -> None:
    """Reword a memory, or change its kind."""
    if text is None and kind is None:
        raise click.UsageError("Give the new text, or --kind.")
    with telling_of_conflicts(user, as_json):
        memory = user.memory.edit(memory_id, text, kind=kind)
        report(as_json, memory, _line(memory))


def _add_action(name: str, summary: str) -> None:
    @memories.command(name, help=summary)
    @click.argument("memory_ids", nargs=-1, required=True)
    @user_command
    def act(user: "User", memory_ids: Sequence[str], as_json: bool) -> None:
        change = partial(user.memory.pin, pinned=False) if name == "unpin" else getattr(user.memory, name)
        with user.all_or_none():
            changed = [change(memory_id) for memory_id in memory_ids]
        report_each(as_json, changed, _line)


for _name, _summary in _ACTIONS.items():
    _add_action(_name, _summary)


@contextmanager
def telling_of_conflicts(user: "User", as_json: bool) -> Iterator[None]:
    """Afterwards, show a person the conflicts that have come of it."""
    known = {conflict.id for conflict in user.conflicts.all()}
    yield
    for conflict in user.conflicts.all():
        if conflict.id not in known and not as_json:
            say(describe(conflict))


def _line(memory: Memory) -> str:
    marks = [memory.status] * (memory.status is not Status.ACTIVE) + ["pinned"] * memory.pinned
    who = f"{memory.speaker}: " if memory.speaker else ""
    state = f"  [{', '.join(marks)}]" if marks else ""
    return f"{memory.id}  {memory.said_at:%Y-%m-%d}  {who}{' '.join(memory.text.split())}{state}"
