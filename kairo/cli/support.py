"""The commands that list and work on support cases."""

from datetime import datetime
from typing import TYPE_CHECKING, BinaryIO

import click

from kairo.cli.options import ListByDefault, time_option, user_command
from kairo.cli.output import report, say

if TYPE_CHECKING:
    from kairo.support import Case
    from kairo.user import User

_OUTCOMES = click.Choice(["failed", "worked", "skipped", "pending"], case_sensitive=False)
_case_argument = click.argument("case_id", metavar="CASE")


@click.group(cls=ListByDefault)
def support() -> None:
    """Support cases: what was tried, what is next, and the hand-off."""


@support.command("list")
@click.option("--status", type=click.Choice(["open", "escalated", "resolved"], case_sensitive=False))
@user_command
def list_cases(user: "User", status: str | None, as_json: bool) -> None:
    """List cases. This is what `kairo support` does."""
    from kairo.support import as_dict

    cases = user.support.cases(status)
    text = "\n\n".join(map(describe, cases)) or 'No cases. Start one with: kairo support open "What is wrong"'
    report(as_json, [as_dict(case) for case in cases], text)


@support.command()
@_case_argument
@user_command
def show(user: "User", case_id: str, as_json: bool) -> None:
    """Show one case."""
    _print(user.support.get(case_id), as_json)


@support.command("open")
@click.argument("problem")
@time_option
@user_command
def open_case(user: "User", problem: str, at: datetime | None, as_json: bool) -> None:
    """Start a case, and get its first step."""
    case = user.support.open(problem, at)
    user.support.suggest(case.id, at)
    _print(user.support.get(case.id), as_json)


@support.command("next")
@_case_argument
@user_command
def next_step(user: "User", case_id: str, as_json: bool) -> None:
    """Get the next step that has not failed."""
    found = user.support.suggest(case_id)
    _print(user.support.get(case_id), as_json)
    if found is None and not as_json:
        say("The playbook has no untried step for this.")


@support.command()
@click.argument("attempt_id", metavar="FIX")
@click.argument("outcome", type=_OUTCOMES)
@user_command
def mark(user: "User", attempt_id: str, outcome: str, as_json: bool) -> None:
    """Say how a fix went. FIX is its id, or its case's for the one that waits."""
    waiting = [case.pending[-1].id for case in user.support.cases() if case.id == attempt_id and case.pending]
    _print(user.support.mark(waiting[0] if waiting else attempt_id, outcome), as_json)


@support.command()
@_case_argument
@click.argument("fix")
@click.option("--outcome", type=_OUTCOMES, default="failed", show_default=True)
@time_option
@user_command
def tried(user: "User", case_id: str, fix: str, outcome: str, at: datetime | None, as_json: bool) -> None:
    """Record a fix that you tried on your own."""
    _print(user.support.add_attempt(case_id, fix, outcome, at), as_json)


@support.command()
@_case_argument
@click.option("--issue")
@click.option("--detail", "details", multiple=True, metavar="'LABEL: VALUE'", help="Replaces all details.")
@click.option("--playbook")
@click.option("--mood")
@user_command
def edit(user: "User", case_id: str, details: tuple[str, ...], as_json: bool, **changes: str | None) -> None:
    """Correct a case."""
    _print(user.support.edit(case_id, details=details or None, **changes), as_json)


@support.command()
@_case_argument
@click.argument("resolution", default="")
@user_command
def resolve(user: "User", case_id: str, resolution: str, as_json: bool) -> None:
    """Close a case."""
    _print(user.support.resolve(case_id, resolution), as_json)


@support.command()
@_case_argument
@user_command
def reopen(user: "User", case_id: str, as_json: bool) -> None:
    """Open a case again."""
    _print(user.support.reopen(case_id), as_json)


@support.command()
@_case_argument
@user_command
def escalate(user: "User", case_id: str, as_json: bool) -> None:
    """Mark a case as needing a person. Nothing is sent."""
    _print(user.support.escalate(case_id), as_json)


@support.command()
@_case_argument
@click.option(
    "--edit", "edited", type=click.File("rb"), metavar="FILE", help="Keep this file's text as your version."
)
@click.option("--reset", is_flag=True, help="Discard your version.")
@user_command
def handoff(user: "User", case_id: str, edited: BinaryIO | None, reset: bool, as_json: bool) -> None:
    """Print the summary that you can give to a person."""
    from kairo.files.decoding import decode
    from kairo.support.records import MAX_HANDOFF

    if edited or reset:
        # No character takes more than four bytes, so a file that is cut off here is refused as too long.
        user.support.edit_handoff(case_id, decode(edited.read(8 * MAX_HANDOFF)) if edited else "")
    text = user.support.handoff(case_id)
    report(as_json, {"case": case_id, "handoff": text}, text)


@support.command()
@_case_argument
@user_command
def delete(user: "User", case_id: str, as_json: bool) -> None:
    """Remove a case for good. Its conversations stay."""
    user.support.delete(case_id)
    report(as_json, {"deleted": case_id}, "Deleted.")


def describe(case: "Case") -> str:
    facts = f"{case.playbook}, opened {case.opened_at:%Y-%m-%d}, contacts: {case.contacts}, mood: {case.mood}"
    lines = [f"{case.id}  [{case.status}]  {case.issue}", "  " + ", ".join([facts, *map(str, case.details)])]
    for attempt in case.attempts:
        text = attempt.wording if attempt.outcome == "pending" else attempt.fix
        lines.append(f"  {attempt.id}  {attempt.outcome:<7}  {text}")
    if case.escalation:
        lines.append(f"  Needs a person, because {case.escalation}. See: kairo support handoff {case.id}")
    if case.resolution:
        lines.append(f"  Resolution: {case.resolution}")
    return "\n".join(lines)


def _print(case: "Case", as_json: bool) -> None:
    from kairo.support import as_dict

    report(as_json, as_dict(case), describe(case))
