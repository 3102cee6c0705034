"""`kairo chat` and `kairo conversations`."""

from typing import TYPE_CHECKING

import click

from kairo.cli.conflicts import describe
from kairo.cli.options import project_command, user_command
from kairo.cli.output import counter, print_json, report_each, say
from kairo.errors import InvalidInputError, ModelUnavailableError
from kairo.language.display import MASKED

if TYPE_CHECKING:
    from kairo.user import User


@click.command()
@click.argument("text")
@click.option("--persona", "-p", help="Who answers. By default, the persona last used.")
@click.option("--conversation", "-c", metavar="ID", help="Go on with this conversation.")
@click.option("--off-record", is_flag=True, help="Recall nothing and store nothing.")
@click.option(
    "--attach", "-a", "files", multiple=True, metavar="FILE", help="A PDF, Word, text, code or table file."
)
@click.option("--edit", metavar="MESSAGE_ID", help="Send TEXT in place of this message of yours.")
@project_command
def chat(
    user: "User",
    text: str,
    persona: str | None,
    conversation: str | None,
    off_record: bool,
    files: tuple[str, ...],
    edit: str | None,
    as_json: bool,
) -> None:
    """Send one message, print the reply, and learn from it."""
    from kairo.storage.jobs import Priority

    if edit and (off_record or files):
        raise InvalidInputError("An edit keeps its message's files, and stays on the record.")
    if edit:
        reply = user.conversations.edit(edit, text, persona)
    else:
        reply = user.chat(
            text, persona, conversation, off_record=off_record, files=files, progress=counter("Indexing")
        )
    try:
        for piece in reply:
            if not as_json:
                say(piece, end="")
    finally:
        if reply.so_far and not as_json:
            say()

    learned, conflicts, problem = [], [], None
    if reply.message:
        try:
            user.run_jobs(Priority.SOON)
        except ModelUnavailableError as error:
            problem = f"{error} Learning will go on later."
        learned = user.memory.learned_from(reply.message)
        conflicts = user.conflicts.for_message(reply.message) + user.conflicts.asked_at(reply.message)
        for message, reason in user.memory.failures():
            if message.id == reply.message:
                problem = f"Learning failed: {reason}"
    if problem:
        say(problem, err=True)
    if as_json:
        print_json(
            {
                "text": reply.text,
                "conversation": reply.conversation,
                "message": reply.message,
                "persona": reply.persona,
                "recalled": reply.recalled,
                "learned": learned,
                "conflicts": conflicts,
            }
        )
        return
    said = user.conversations.messages(reply.conversation)[-2:] if reply.conversation else []
    if any(message.masked for message in said):
        say(MASKED, err=True)
    for memory in learned:
        say(f"Remembered: {memory.text}", err=True)
    for conflict in conflicts:
        say(describe(conflict), err=True)
    if reply.conversation and not conversation:
        say(f"To go on, add: --conversation {reply.conversation}", err=True)


@click.command()
@click.argument("conversation", required=False)
@click.option("--markdown", is_flag=True, help="Print the conversation as Markdown.")
@user_command
def conversations(user: "User", conversation: str | None, markdown: bool, as_json: bool) -> None:
    """List conversations, or print one."""
    if markdown:
        if not conversation:
            raise InvalidInputError(
                "Name a conversation by its id. `kairo export --markdown` writes all of them."
            )
        say(user.transfer.conversation(conversation), end="")
    elif conversation:
        messages = user.conversations.messages(conversation)
        report_each(as_json, messages, lambda said: f"{said.speaker or said.role}: {said.text}\n")
    else:
        chats = user.conversations.all()
        report_each(as_json, chats, lambda chat: f"{chat.id}  {chat.updated_at:%Y-%m-%d}  {chat.title}")


@click.command()
@click.argument("text")
@click.option("--limit", "-n", type=click.IntRange(1, 1000), default=20, show_default=True)
@project_command
def search(user: "User", text: str, limit: int, as_json: bool) -> None:
    """Find words in all conversations."""
    report_each(
        as_json,
        user.conversations.search(text, limit),
        lambda hit: f"{hit.conversation.id}  {hit.conversation.title}\n    {hit.excerpt}".rstrip(),
        "No conversation has those words.",
    )
