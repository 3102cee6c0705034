"""`kairo demo`."""

import click

from kairo.cli.options import json_option, open_kairo
from kairo.cli.output import print_json, say
from kairo.inputs import shell_word


@click.command()
@click.option("--fresh", is_flag=True, help="Erase the sample user first, with any changes made to it.")
@json_option
def demo(fresh: bool, as_json: bool) -> None:
    """Fill a separate sample user, so that every page has something to show."""
    from kairo.demo import fill

    with open_kairo() as kairo:
        user = fill(kairo, fresh=fresh)
        memories, conflicts = user.memory.count(), user.conflicts.waiting()
    if as_json:
        print_json({"user": user.name, "memories": memories, "open_conflicts": conflicts})
        return
    say(f"{user.name} has {memories} invented memories. Run `kairo` and open the demo, or try:")
    say(f'  kairo recall "Where did I live before?" --user {shell_word(user.name)}')
