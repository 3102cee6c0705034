"""`kairo import`, `export`, `learn` and `erase`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kairo.cli.options import existing, json_option, open_kairo, user_command, user_option
from kairo.cli.output import counter, print_json, report, say
from kairo.errors import InvalidInputError, KairoError

if TYPE_CHECKING:
    from kairo.user import User

# How often `kairo learn` says where it is: on a terminal, and in a log.
REDRAW_SECONDS = 1
LOG_SECONDS = 60


@click.command("import")
@click.argument("file")
@click.option("--no-learn", is_flag=True, help="Make the messages searchable, but learn nothing from them.")
@click.option("--me", metavar="NAME", help="Which of the file's speakers you are.")
@click.option("--day-first/--month-first", default=None, help="How to read a date such as 01/02/2026.")
@click.option("--again", is_flag=True, help="Also bring back what was imported before and deleted since.")
@user_command
def import_(user: "User", file: str, no_learn: bool, as_json: bool, **options: Any) -> None:
    """Bring in history, notes or a KAIRO export.

    FILE is an export from ChatGPT, Claude, Open WebUI, mem0 or KAIRO; notes as text, Markdown, PDF or a table;
    a zip or a folder of these; or - for standard input.
    """
    try:
        imported = user.transfer.import_file(
            sys.stdin.buffer if file == "-" else file,
            "standard input" if file == "-" else None,
            learn=not no_learn,
            progress=lambda step, done, total: counter(step)(done, total),
            **options,
        )
    except KeyboardInterrupt:
        raise KairoError("Stopped. Run the same command to finish; nothing will be added twice.") from None
    if as_json:
        print_json(imported)
        return
    say(str(imported))
    if imported.warning:
        say(imported.warning, err=True)
    if waiting := user.transfer.learning().waiting:
        say(f"Still to learn from: {waiting:,}. Open the app, or run `kairo learn`.")


@click.command()
@click.argument("file")
@click.option("--markdown", is_flag=True, help="Write Markdown, for reading. A name in .md implies it.")
@user_option
@json_option
def export(user_name: str | None, file: str, markdown: bool, as_json: bool) -> None:
    """Write everything in a user's bank to FILE, or to standard output for -."""
    markdown = markdown or Path(file).suffix.lower() in (".md", ".markdown")
    with open_kairo() as kairo:
        # A mistyped name must not write an empty export over a good one.
        user = kairo.user_by_id(existing(kairo, user_name).id)
        exported = user.transfer.export(sys.stdout.buffer if file == "-" else file, markdown=markdown)
    if file != "-":
        report(as_json, exported, f"Exported {exported} to {file}.")


@click.command()
@click.option("--status", is_flag=True, help="Only say how far it has come.")
@click.option("--pause", is_flag=True, help="Hold it, in the app too, until `kairo learn` or Resume.")
@user_command
def learn(user: "User", status: bool, pause: bool, as_json: bool) -> None:
    """Learn from imported history, and from whatever else waits. Ctrl-C loses nothing."""
    done = None
    if pause:
        user.transfer.pause()
    elif not status:
        user.transfer.resume()
        user.memory.retry_failures()
        waiting, memories = user.memory.learning(), user.memory.count()
        try:
            with _reporting(user):
                user.run_jobs()
        except KeyboardInterrupt:
            raise KairoError(f"Stopped. {user.transfer.learning()}") from None
        if waiting and not user.memory.learning():
            done = f"Done. Messages read: {waiting:,}. New memories: {user.memory.count() - memories:,}."
    learning = user.transfer.learning()
    report(as_json, learning, done or str(learning))
    if failures := user.memory.failures():
        say(f"Learning failed for {len(failures):,}: {failures[-1][1]} `kairo learn` tries again.", err=True)


@click.command()
@click.option("--user", "-u", "user_name", metavar="NAME", required=True, help="Whom to erase.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@json_option
def erase(user_name: str, yes: bool, as_json: bool) -> None:
    """Erase a user and everything in their bank, for good."""
    with open_kairo() as kairo:
        account = existing(kairo, user_name)
        if not yes:
            if not sys.stdin.isatty():
                raise InvalidInputError("Erasing cannot be undone. Add --yes to go ahead.")
            typed = click.prompt("This cannot be undone. Type the user's name to go ahead", err=True)
            if kairo.accounts.find(typed) != account:
                raise InvalidInputError("That is not the name. Nothing was erased.")
        kairo.erase(account.name)
    report(as_json, {"erased": account.name}, f"Erased {account.name}.")


@contextmanager
def _reporting(user: "User") -> Iterator[None]:
    over, terminal = threading.Event(), sys.stderr.isatty()
    width = 0  # Spaces wipe the line, since an older Windows console knows no escape codes.

    def tell() -> None:
        nonlocal width
        with suppress(KairoError):  # The work itself reports it.
            while not over.wait(REDRAW_SECONDS if terminal else LOG_SECONDS):
                if (learning := user.transfer.learning()).waiting:
                    width = len(line := str(learning).ljust(width))
                    click.echo(f"\r{line}" if terminal else learning, nl=not terminal, err=True)

    thread = threading.Thread(target=tell, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
        if terminal:
            click.echo(f"\r{' ' * width}\r", nl=False, err=True)
