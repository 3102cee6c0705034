"""`kairo doctor`."""

import sys

import click

from kairo.cli.options import json_option
from kairo.cli.output import print_json, say


@click.command()
@json_option
@click.option("--user", hidden=True, expose_value=False)
def doctor(as_json: bool) -> None:
    """Say what is wrong with the set-up, and how to fix it."""
    from kairo.core import Kairo

    checks = Kairo.diagnose()
    if as_json:
        print_json(checks)
    else:
        for check in checks:
            say(f"{'ok ' if check.ok else 'FIX'}  {check.name}: {check.detail}")
            if check.fix:
                say(f"     {check.fix}")
    sys.exit(0 if all(check.ok for check in checks) else 1)
