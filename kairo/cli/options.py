"""What the commands share on the way in: options, the open home and the user."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import click

from kairo.cli.output import setup_reporter
from kairo.errors import InvalidInputError, NotFoundError

if TYPE_CHECKING:
    from kairo.core import Kairo
    from kairo.storage.users import Account
    from kairo.user import User

user_option = click.option(
    "--user", "-u", "user_name", metavar="NAME", help="Whose memory. Optional while there is one user."
)
project_option = click.option("--project", metavar="NAME", help="Work inside this project.")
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
        kairo.ollama.on_progress = kairo.server.on_progress = setup_reporter()
        yield kairo


def existing(kairo: "Kairo", name: str | None) -> "Account":
    """The user of this name, or the only one. A mistyped name creates nobody."""
    if name is None:
        people = [account for account in kairo.users() if not account.sample]
        if len(people) != 1:
            raise InvalidInputError("Say whose memory to use with --user NAME.")
        return people[0]
    if account := kairo.accounts.find(name):
        return account
    raise NotFoundError(f"There is no user {name!r}.")


def name_of(kairo: "Kairo", name: str | None) -> str:
    """This name, which may be a new one, or the only user's."""
    return existing(kairo, None).name if name is None else name


def user_command(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --user and --json. The command is called with the open `User` first, and with `as_json`."""

    @user_option
    @json_option
    @functools.wraps(command)
    def run(user_name: str | None, **arguments: Any) -> None:
        with open_kairo() as kairo:
            command(user := kairo.user(name_of(kairo, user_name)), **arguments)
            kairo.back_up_if_due(user)  # Someone who never starts the app has no worker to do it.

    return run


def project_command(command: Callable[..., None]) -> Callable[..., None]:
    """`user_command` with --project, inside which the command then runs."""

    @project_option
    @user_command
    @functools.wraps(command)
    def run(user: "User", project: str | None, **arguments: Any) -> None:
        with user.projects.inside(project) if project else nullcontext():
            command(user, **arguments)

    return run


class ListByDefault(click.Group):
    """Options before a subcommand belong to it, and no subcommand means `list`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [param for param in self.commands["list"].params if isinstance(param, click.Option)]
        take_a_value = {name for option in options if not option.is_flag for name in option.opts}
        start = 0
        while start < len(args) and args[start].startswith("-"):
            start += 2 if args[start] in take_a_value else 1
        if start < len(args):
            args = [args[start], *args[:start], *args[start + 1 :]]
        elif not set(args) & set(ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)
