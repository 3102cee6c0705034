"""A group of commands that lists things when it is given no subcommand."""

import click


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
