"""The commands that list, debate and settle conflicts."""

from typing import TYPE_CHECKING

import click

from kairo.cli.options import ListByDefault, user_command
from kairo.cli.output import report, say

if TYPE_CHECKING:
    from kairo.conflicts import Conflict
    from kairo.user import User

_SPEAKERS = {"older": "For the older", "newer": "For the newer", "judge": "Judge"}


@click.group(cls=ListByDefault)
def conflicts() -> None:
    """List and settle memories that disagree."""


@conflicts.command("list")
@click.option("--open", "only_open", is_flag=True, help="Only those that wait for you.")
@user_command
def list_conflicts(user: "User", only_open: bool, as_json: bool) -> None:
    """List conflicts. This is what `kairo conflicts` does."""
    found = [conflict for conflict in user.conflicts.all() if not only_open or conflict.status == "open"]
    _print_all(found, as_json, "Nothing waits for you." if only_open else "No memories disagree.")


@conflicts.command()
@user_command
def scan(user: "User", as_json: bool) -> None:
    """Check every memory against the others."""
    _print_all(user.conflicts.scan(), as_json, "No new conflicts.")


@conflicts.command()
@click.argument("conflict_id", metavar="ID")
@user_command
def show(user: "User", conflict_id: str, as_json: bool) -> None:
    """Show a conflict with its debate."""
    _print_one(user.conflicts.get(conflict_id), as_json)


@conflicts.command()
@click.argument("conflict_id", metavar="ID")
@user_command
def debate(user: "User", conflict_id: str, as_json: bool) -> None:
    """Have the model argue both sides now. No memory changes."""
    _print_one(user.conflicts.debate(conflict_id), as_json)


@conflicts.command()
@click.argument("conflict_id", metavar="ID")
@click.argument("choice", type=click.Choice(["newer", "older", "both", "merge"]))
@click.option("--text", help="With merge: the memory that replaces the two.")
@click.option("--older-when", metavar="WHEN", help="With both: when the older applies, such as 'at work'.")
@click.option("--newer-when", metavar="WHEN", help="With both: when the newer applies.")
@user_command
def resolve(user: "User", conflict_id: str, choice: str, as_json: bool, **wording: str | None) -> None:
    """Keep the newer memory, the older or both, or merge them."""
    _print_all(user.conflicts.resolve(conflict_id, choice, **wording), as_json)


@conflicts.command()
@click.argument("conflict_id", metavar="ID")
@user_command
def undo(user: "User", conflict_id: str, as_json: bool) -> None:
    """Take back a resolution. The conflict is open again."""
    _print_all(user.conflicts.undo(conflict_id), as_json)


def describe(conflict: "Conflict") -> str:
    state = str(conflict.status)
    if resolution := conflict.resolution:
        state += f" by {'KAIRO' if resolution.automatic else 'you'}: {resolution.choice.label.lower()}"
    lines = [f"{conflict.id}  [{state}]  {conflict.reason}"]
    merged = resolution.merged if resolution else None
    for side, memory in (("older", conflict.older), ("newer", conflict.newer), ("merged", merged)):
        if memory:
            mark = "" if memory.status == "active" else f"  [{memory.status}]"
            lines.append(f"  {side:<6}  {memory.said_at:%Y-%m-%d}  {' '.join(memory.text.split())}{mark}")
    return "\n".join(lines)


def _print_all(found: "Conflict | list[Conflict]", as_json: bool, if_none: str = "") -> None:
    report(as_json, found, "\n".join(map(describe, found if isinstance(found, list) else [found])) or if_none)


def _print_one(conflict: "Conflict", as_json: bool) -> None:
    _print_all(conflict, as_json)
    if as_json:
        return
    for turn in conflict.transcript:
        say(f"{_SPEAKERS[turn.speaker]}: {turn.text}")
    if proposal := conflict.proposal:
        for label, text in (
            ("Merged text", proposal.merged_text),
            ("The older applies", proposal.older_when),
            ("The newer applies", proposal.newer_when),
        ):
            if text:
                say(f"{label}: {text}")
    if conflict.debate_problem:
        say(f"No proposal. {conflict.debate_problem}")
    if conflict.status == "open":
        say(f"Settle it with: kairo conflicts resolve {conflict.id} newer|older|both|merge")
