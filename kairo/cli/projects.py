"""`kairo projects` and `kairo files`."""

from typing import TYPE_CHECKING

import click

from kairo.cli.options import ListByDefault, user_command
from kairo.cli.output import counter, report, report_each
from kairo.errors import InvalidInputError

if TYPE_CHECKING:
    from kairo.attachments import File
    from kairo.projects import Project
    from kairo.user import User

_instructions_option = click.option("--instructions", metavar="TEXT", help="For every reply in the project.")


@click.group(cls=ListByDefault)
def projects() -> None:
    """Keep conversations, files and memories apart."""


@projects.command("list")
@user_command
def list_projects(user: "User", as_json: bool) -> None:
    """List projects. This is what `kairo projects` does."""
    report_each(as_json, user.projects.all(), _project, "No projects yet.")


@projects.command()
@click.argument("name")
@_instructions_option
@click.option("--sealed", is_flag=True, help="Let nothing in or out.")
@user_command
def create(user: "User", name: str, instructions: str | None, sealed: bool, as_json: bool) -> None:
    """Start a project."""
    made = user.projects.create(name, instructions or "", sealed=sealed)
    report(as_json, made, _project(made))


@projects.command()
@click.argument("project")
@click.option("--name")
@_instructions_option
@click.option("--sealed/--open", default=None, help="Let nothing in or out, or unseal it.")
@user_command
def change(
    user: "User", project: str, name: str | None, instructions: str | None, sealed: bool | None, as_json: bool
) -> None:
    """Rename, instruct, seal or unseal a project."""
    changed = user.projects.update(project, name=name, instructions=instructions, sealed=sealed)
    report(as_json, changed, _project(changed))


@projects.command()
@click.argument("project", required=False)
@click.option("--conversation", "-c", metavar="ID")
@click.option("--memory", "-m", metavar="ID")
@user_command
def move(
    user: "User", project: str | None, conversation: str | None, memory: str | None, as_json: bool
) -> None:
    """Move a conversation or a memory into PROJECT, or without one, outside."""
    if bool(conversation) == bool(memory):
        raise InvalidInputError("Name either a --conversation or a --memory.")
    move_it = user.projects.move_conversation if conversation else user.projects.move_memory
    report(as_json, move_it(conversation or memory or "", project), "Moved.")


@projects.command("delete")
@click.argument("project")
@click.option("--contents", is_flag=True, help="Delete its conversations, memories and reminders too.")
@user_command
def delete_project(user: "User", project: str, contents: bool, as_json: bool) -> None:
    """Delete a project and its files. The rest moves outside."""
    found = user.projects.get(project)
    user.projects.delete(found.id, contents=contents)
    report(as_json, found, f"Deleted {found.name}.")


@click.group(cls=ListByDefault)
def files() -> None:
    """List, add and delete the files of chats and projects."""


@files.command("list")
@user_command
def list_files(user: "User", as_json: bool) -> None:
    """List files. This is what `kairo files` does."""
    report_each(as_json, user.files.all(), _file, "No files yet.")


@files.command()
@click.argument("file")
@click.option("--project", required=True, metavar="NAME", help="Whose conversations are to have it.")
@user_command
def add(user: "User", file: str, project: str, as_json: bool) -> None:
    """Add a file to a project. For one message, use `kairo chat --attach`."""
    added = user.files.add(file, project=project, progress=counter("Indexing"))
    report(as_json, added, _file(added))


@files.command("delete")
@click.argument("file_id")
@user_command
def delete_file(user: "User", file_id: str, as_json: bool) -> None:
    """Delete a file's text."""
    found = user.files.get(file_id)
    user.files.delete(found.id)
    report(as_json, found, f"Deleted {found.name}.")


def _project(project: "Project") -> str:
    return f"{project.id}  {project.name}{'  [sealed]' * project.sealed}"


def _file(file: "File") -> str:
    return f"{file.id}  {file.added_at:%Y-%m-%d}  {file.name} ({file.extent})"
