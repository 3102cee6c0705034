"""`kairo mcp`."""

import click

from kairo.cli.options import existing, open_kairo, project_option, user_option


@click.command()
@user_option
@project_option
@click.option("--read-only", is_flag=True, help="Offer no tool that stores anything.")
def mcp(user_name: str | None, project: str | None, read_only: bool) -> None:
    """Serve a user's memory to an MCP client, over standard input and output."""
    from kairo.api.mcp_server import server_for

    with open_kairo() as kairo:
        user = kairo.user_by_id(existing(kairo, user_name).id)
        server_for(user, project, read_only=read_only).run()
