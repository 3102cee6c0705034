"""The commands that list, debate and settle conflicts."""

from typing import TYPE_CHECKING

import click

from kairo.cli.options import ListByDefault, user_command
from kairo.cli.output import report, report_each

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
    report_each(as_json, found, describe, "Nothing waits for you." if only_open else "No memories disagree.")


@conflicts.command()
@user_command
def scan(user: "User", as_json: bool) -> None:
    """Check every memory against the others."""
    report_each(as_json, user.conflicts.scan(), describe, "No new conflicts.")


@conflicts.command()
@click.argument("conflict_id", metavar="ID")
@user_command
def show(user: "User", conflict_id: str, as_json: bool) -> None:
    """Show a conflict with its debate."""
    _print_debate(user.conflicts.get(conflict_id), as_json)


@conflicts.command()
@click.argument("conflict_id", metavar="ID")
@user_command
def debate(user: "User", conflict_id: str, as_json: bool) -> None:
    """Have the model argue both sides now. No memory changes."""
    _print_debate(user.conflicts.debate(conflict_id), as_json)


@conflicts.command()
@click.argument("conflict_id", metavar="ID")
@click.argument("choice", type=click.Choice(["newer", "older", "both", "merge"]))
@click.option("--text", help="With merge: the memory that replaces the two.")
@click.option("--older-when", metavar="WHEN", help="With both: when the older applies, such as 'at work'.")
@click.option("--newer-when", metavar="WHEN", help="With both: when the newer applies.")
@user_command
def resolve(user: "User", conflict_id: str, choice: str, as_json: bool, **wording: str | None) -> None:
    """Keep the newer memory, the older or both, or merge them."""
    settled = user.conflicts.resolve(conflict_id, choice, **wording)
    report(as_json, settled, describe(settled))


@conflicts.command()
@click.argument("conflict_id", metavar="ID")
@user_command
def undo(user: "User", conflict_id: str, as_json: bool) -> None:
    """Take back a resolution. The conflict is open again."""
    reopened = user.conflicts.undo(conflict_id)
    report(as_json, reopened, describe(reopened))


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


def _print_debate(conflict: "Conflict", as_json: bool) -> None:
    lines = [describe(conflict), *(f"{_SPEAKERS[turn.speaker]}: {turn.text}" for turn in conflict.transcript)]
    if proposal := conflict.proposal:
        terms = {
            "Merged text": proposal.merged_text,
            "The older applies": proposal.older_when,
            "The newer applies": proposal.newer_when,
        }
        lines += [f"{label}: {text}" for label, text in terms.items() if text]
    if conflict.debate_problem:
        lines.append(f"No proposal. {conflict.debate_problem}")
    if conflict.status == "open":
        lines.append(f"Settle it with: kairo conflicts resolve {conflict.id} newer|older|both|merge")
    report(as_json, conflict, "\n".join(lines))
