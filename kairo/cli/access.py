"""`kairo passphrase` and `kairo token`."""

import dataclasses
import sys
from typing import TYPE_CHECKING

import click

from kairo.cli.options import existing, json_option, name_of, open_kairo, user_option
from kairo.cli.output import report, report_each, say
from kairo.files.decoding import decode

if TYPE_CHECKING:
    from kairo.access import Token


@click.group()
def passphrase() -> None:
    """Set or remove the passphrase that the app asks for."""


@passphrase.command("set")
@user_option
@json_option
def set_passphrase(user_name: str | None, as_json: bool) -> None:
    """Set a passphrase, or replace a forgotten one. A new name becomes a new user.

    It is asked for on a terminal, and otherwise read from the first line of standard input.
    """
    from kairo.access import checked_passphrase

    with open_kairo() as kairo:
        name = name_of(kairo, user_name)
        new = kairo.accounts.find(name) is None
        typed = checked_passphrase(_read_passphrase())
        user = kairo.user(name)
        kairo.access.passphrases.set(user.id, typed)
        done = f"Created {user.name}, with a passphrase." if new else f"{user.name} has a new passphrase."
        report(as_json, {"user": user.name, "passphrase": True}, done)


@passphrase.command("remove")
@user_option
@json_option
def remove_passphrase(user_name: str | None, as_json: bool) -> None:
    """Let anyone at this computer open the user again."""
    with open_kairo() as kairo:
        account = existing(kairo, user_name)
        kairo.access.passphrases.remove(account.id)
        done = f"{account.name} has no passphrase now."
        report(as_json, {"user": account.name, "passphrase": False}, done)


@click.group()
def token() -> None:
    """Create, list and revoke tokens for the REST routes."""


@token.command("create")
@click.argument("name")
@user_option
@json_option
def create_token(name: str, user_name: str | None, as_json: bool) -> None:
    """Print a new token. NAME says what it is for. A new user name becomes a new user."""
    from kairo.access import checked_name

    name = checked_name(name)
    with open_kairo() as kairo:
        user = kairo.user(name_of(kairo, user_name))
        created, secret = kairo.access.tokens.create(user.id, name)
        report(as_json, {**dataclasses.asdict(created), "token": secret}, secret)
        if not as_json:
            say(f"This token opens {user.name}'s memory. It cannot be shown again.", err=True)


@token.command("list")
@user_option
@json_option
def list_tokens(user_name: str | None, as_json: bool) -> None:
    """List a user's tokens, without their secrets."""
    with open_kairo() as kairo:
        tokens = kairo.access.tokens.all(existing(kairo, user_name).id)
    report_each(as_json, tokens, _describe, "No tokens.")


@token.command("revoke")
@click.argument("which", metavar="ID_OR_NAME")
@user_option
@json_option
def revoke_token(which: str, user_name: str | None, as_json: bool) -> None:
    """Stop a token from working, at once."""
    with open_kairo() as kairo:
        revoked = kairo.access.tokens.revoke(existing(kairo, user_name).id, which)
        report(as_json, revoked, f"Revoked {revoked.name}.")


def _describe(token: "Token") -> str:
    used = f"last used {token.used_at:%Y-%m-%d %H:%M}" if token.used_at else "never used"
    return f"{token.id}  {token.name}  (created {token.created_at:%Y-%m-%d}, {used})"


def _read_passphrase() -> str:
    # Never an argument, which the shell's history and the process list would show.
    if sys.stdin.isatty():
        return str(click.prompt("New passphrase", hide_input=True, confirmation_prompt=True, err=True))
    return decode(sys.stdin.buffer.read(4096)).partition("\n")[0]
