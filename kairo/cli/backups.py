"""`kairo backup` and `kairo restore`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from kairo.cli.options import existing, json_option, open_kairo, user_option
from kairo.cli.output import report
from kairo.errors import InvalidInputError

if TYPE_CHECKING:
    from kairo.backups import History, Snapshot

list_option = click.option("--user-list", is_flag=True, help="The list of users, and not a user's bank.")


@click.command()
@user_option
@list_option
@json_option
def backup(user_name: str | None, user_list: bool, as_json: bool) -> None:
    """Take a snapshot now. KAIRO takes one a day by itself."""
    with _history(user_name, user_list) as history:
        snapshot = history.take()
    report(as_json, snapshot, f"Took the snapshot {snapshot.id}.")


@click.command()
@click.argument("snapshot", required=False)
@user_option
@list_option
@click.option("--list", "only_list", is_flag=True, help="Only list the snapshots.")
@click.option("--empty", is_flag=True, help="Start an empty bank, when there is no snapshot.")
@json_option
def restore(
    snapshot: str | None, user_name: str | None, user_list: bool, only_list: bool, empty: bool, as_json: bool
) -> None:
    """Go back to a snapshot: by default, the newest that is whole.

    The present file is set aside, and can be restored in its turn.
    """
    with _history(user_name, user_list) as history:
        if only_list:
            listed = history.all()
            report(as_json, listed, "\n".join(map(_line, listed)) or "There is no snapshot yet.")
            return
        restored = history.restore(snapshot, empty=empty)
    source, set_aside = restored.source, restored.set_aside
    lines = [f"Restored the snapshot of {_time(source)}." if source else "Made it anew."]
    if set_aside:
        lines.append(f"What was there is set aside as {set_aside.id}, in {set_aside.path.parent}.")
    if user_list:
        lines.append("Each bank has its owner. All tokens and sign-ins have ended.")
    report(as_json, restored, "\n".join(lines))


@contextmanager
def _history(user_name: str | None, user_list: bool) -> Iterator["History"]:
    from kairo.backups import Backups
    from kairo.settings import Settings

    if user_list and user_name is not None:
        raise InvalidInputError("Give --user or --user-list, not both.")
    if user_list:
        yield Backups(Settings.from_env()).of_user_list()
    else:
        with open_kairo() as kairo:
            yield kairo.backups.of_user(existing(kairo, user_name).name)


def _line(snapshot: "Snapshot") -> str:
    notes = ["set aside"] * snapshot.set_aside + ["damaged"] * (not snapshot.is_whole(thorough=True))
    return f"{snapshot.id:26} {_time(snapshot)} {snapshot.size / 1e6:7.1f} MB  {', '.join(notes)}".rstrip()


def _time(snapshot: "Snapshot") -> str:
    return f"{snapshot.at.astimezone():%Y-%m-%d %H:%M}"
