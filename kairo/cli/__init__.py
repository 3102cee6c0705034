"""The `kairo` command."""

import atexit
import gc
import importlib
import logging
import sys
from typing import Any

import click

from kairo.cli.output import escape_unprintable, say
from kairo.errors import KairoError

# Each command's module in this package. A module is imported only when its command is used or listed.
_COMMANDS = {
    "chat": "chat:chat",
    "conversations": "chat:conversations",
    "search": "chat:search",
    "projects": "projects:projects",
    "files": "projects:files",
    "reminders": "reminders:reminders",
    "retain": "remembering:retain",
    "recall": "remembering:recall",
    "reflect": "remembering:reflect",
    "reflections": "remembering:reflections",
    "memories": "memories:memories",
    "forget": "remembering:forget",
    "tidy": "tidy:tidy",
    "conflicts": "conflicts:conflicts",
    "support": "support:support",
    "disputes": "disputes:disputes",
    "import": "transfer:import_",
    "export": "transfer:export",
    "learn": "transfer:learn",
    "backup": "backups:backup",
    "restore": "backups:restore",
    "erase": "transfer:erase",
    "demo": "demo:demo",
    "reindex": "remembering:reindex",
    "passphrase": "access:passphrase",
    "token": "access:token",
    "mcp": "mcp:mcp",
    "doctor": "doctor:doctor",
}


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        escape_unprintable()
        # On Windows click would take "*", "~" and "$HOME" in a message for files and variables.
        return super().main(*args, **{"windows_expand_args": False, **options})

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f"kairo.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KairoError as error:
            say(" ".join(str(error).split()), err=True)
            sys.exit(1)


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="kairo")
@click.pass_context
def main(context: click.Context) -> None:
    """A private chat assistant that remembers you. With no command, sets up and serves the app."""
    logging.basicConfig(format="%(message)s")
    atexit.register(gc.freeze)  # Files are closed by then, and a last collection would only delay the exit.
    if context.invoked_subcommand is None:
        from kairo.cli.serve import serve

        serve()
