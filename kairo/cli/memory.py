"""The commands that write to and read from memory."""

import logging
from datetime import datetime
from typing import TYPE_CHECKING

import click

from kairo.cli.common import counter, print_json, say, time_option, user_command
from kairo.errors import UnusableOutputError
from kairo.memory.records import Status

if TYPE_CHECKING:
    from kairo.user import User


@click.command()
@click.argument("text")
@time_option
@user_command
def retain(user: "User", text: str, at: datetime | None, as_json: bool) -> None:
    """Learn from a message now."""
    logging.getLogger("kairo.memory.facade").setLevel(logging.ERROR)  # The failure is reported below, once.
    before = {message.id for message, _ in user.memory.failures()}
    learned = user.memory.retain(text, at)
    for message, reason in user.memory.failures():
        if message.id not in before and not learned:
            raise UnusableOutputError(f"The message is saved, but learning from it failed: {reason}")
    if as_json:
        print_json(learned)
    else:
        say(
            "\n".join(f"Remembered: {memory.text}" for memory in learned)
            or "Saved. It holds no fact to keep."
        )


@click.command()
@click.argument("query")
@click.option("--limit", "-n", default=5, show_default=True)
@time_option
@user_command
def recall(user: "User", query: str, limit: int, at: datetime | None, as_json: bool) -> None:
    """Show what memory holds on a question."""
    recollection = user.memory.search(query, limit, at)
    if as_json:
        print_json(recollection.found)
        return
    for found in recollection.found:
        who = f"{found.speaker}: " if found.speaker else ""
        outdated = ", outdated" if found.outdated else ""
        say(
            f"{found.at:%Y-%m-%d}  {who}{' '.join(found.text.split())}  [{found.source}{outdated}; {', '.join(found.found_by)}]"
        )
    if not recollection.found:
        say(f"Nothing is recorded for {recollection.nothing_for or 'that'}.")


@click.command()
@click.option("--status", type=click.Choice([status.value for status in Status]))
@user_command
def memories(user: "User", status: str | None, as_json: bool) -> None:
    """List memories."""
    found = user.memory.all(Status(status) if status else None)
    if as_json:
        print_json(found)
        return
    for memory in found:
        state = "" if memory.status == Status.ACTIVE else f"  [{memory.status}]"
        say(f"{memory.id}  {memory.said_at:%Y-%m-%d}  {memory.text}{state}")
    if not found:
        say("No memories yet.")


@click.command()
@click.argument("memory_id")
@user_command
def forget(user: "User", memory_id: str, as_json: bool) -> None:
    """Erase a memory, and everything that repeats it."""
    user.memory.forget(memory_id)
    print_json({"forgotten": memory_id}) if as_json else say("Forgotten.")


@click.command()
@user_command
def reindex(user: "User", as_json: bool) -> None:
    """Build the vector index again."""
    user.memory.reindex(counter("Embedding"))
    print_json({"embedder": user.index.embedder.name}) if as_json else say("The index is up to date.")
