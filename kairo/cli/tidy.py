"""`kairo tidy`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from kairo.cli.options import user_command
from kairo.cli.output import LINE, at_a_terminal, counter, print_json, report, say
from kairo.errors import InvalidInputError, KairoError
from kairo.language.display import shorten

if TYPE_CHECKING:
    from kairo.tidying import Item
    from kairo.user import User


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Apply it without asking. Without it a script only previews.")
@click.option("--skip", metavar="ITEM", multiple=True, help="Leave out an item of the preview, by its id.")
@click.option("--discard", is_flag=True, help="Drop the preview, or the reading so far.")
@click.option("--undo", is_flag=True, help="Take back the last tidy-up.")
@user_command
def tidy(user: "User", yes: bool, skip: Sequence[str], discard: bool, undo: bool, as_json: bool) -> None:
    """Read your messages again, and offer to put the memories right.

    It shows what it would archive, add, restore and refile, and changes nothing without a yes.
    What you wrote, edited or pinned is left alone. Ctrl-C loses nothing.
    """
    if undo + discard > 1 or (skip and (undo or discard)):
        raise InvalidInputError("Give only one of --skip, --discard and --undo.")
    if undo:
        undone = user.tidy_up.undo()
        report(as_json, {"undone": undone}, f"Taken back: {undone.summary()}.")
    elif discard:
        there = user.tidy_up.progress() is not None
        user.tidy_up.discard()
        said = "Discarded. No memory was changed." if there else "There is no tidy-up to discard."
        report(as_json, {"discarded": there}, said)
    else:
        _offer(user, set(skip), yes, as_json)


def _offer(user: "User", skip: set[str], yes: bool, as_json: bool) -> None:
    try:
        preview = user.tidy_up.read(counter("Reading"))
    except KeyboardInterrupt:
        raise KairoError("Stopped. `kairo tidy` goes on from here.") from None
    if unknown := skip - {item.id for item in preview.items}:
        raise InvalidInputError(f"The preview has no item {min(unknown)!r}.")
    items, applied = preview.chosen(skip), None
    if not preview.items:
        user.tidy_up.discard()
    if not as_json:
        say(_describe(items) if items else "There is nothing to tidy up.")
    if items and (yes or (not as_json and at_a_terminal() and click.confirm("Make these changes?"))):
        applied = user.tidy_up.apply(skip, preview=preview.id)
    if as_json:
        print_json({"items": items, "applied": applied})
    elif applied:
        hint = " `kairo tidy --undo` takes it back." if applied.total else ""
        say(f"Tidied up: {applied.summary()}.{hint}")
    elif items:
        say("Nothing was changed. `kairo tidy --yes` applies this preview, and --skip ITEM leaves one out.")


def _describe(items: Sequence["Item"]) -> str:
    lines = []
    for action in dict.fromkeys(item.action for item in items):
        listed = [item for item in items if item.action is action]
        lines.append(f"To {action} ({len(listed):,}):")
        for item in listed:
            lines += [f"  {item.id}  {shorten(item.text, LINE)}", f"    {item.reason}"]
        lines.append("")
    return "\n".join(lines)
