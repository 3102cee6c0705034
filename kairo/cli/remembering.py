"""The commands that write to and read from memory."""

import logging
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

import click

from kairo.cli.memories import telling_of_conflicts
from kairo.cli.options import ListByDefault, project_command, time_option, user_command
from kairo.cli.output import LINE, at_a_terminal, counter, report, report_each
from kairo.errors import InvalidInputError, UnusableOutputError
from kairo.language.display import shorten
from kairo.memory.records import Recalled
from kairo.settings import Settings

if TYPE_CHECKING:
    from kairo.memory.forgetting.forgetter import Forgetting
    from kairo.memory.reflections import Evidence, Reflection
    from kairo.user import User

MAX_SUGGESTED = 5


@click.command()
@click.argument("text")
@time_option
@project_command
def retain(user: "User", text: str, at: datetime | None, as_json: bool) -> None:
    """Learn from a message now."""
    logging.getLogger("kairo.memory.facade").setLevel(logging.ERROR)  # The failure is reported below, once.
    before = {message.id for message, _ in user.memory.failures()}
    with telling_of_conflicts(user, as_json):
        learned = user.memory.retain(text, at)
        for message, reason in user.memory.failures():
            if message.id not in before and not learned:
                raise UnusableOutputError(f"The message is saved, but learning from it failed: {reason}")
        report_each(
            as_json, learned, lambda new: f"Remembered: {new.text}", "Saved. It holds no fact to keep."
        )


@click.command()
@click.argument("query")
@click.option("--limit", "-n", default=5, show_default=True)
@time_option
@project_command
def recall(user: "User", query: str, limit: int, at: datetime | None, as_json: bool) -> None:
    """Show what memory holds on a question."""
    recollection = user.memory.search(query, limit, at)
    nothing = f"Nothing is recorded for {recollection.nothing_for or 'that'}."
    report_each(as_json, recollection.found, _recalled, nothing)


def _recalled(found: Recalled) -> str:
    who = f"{found.speaker}: " if found.speaker else ""
    outdated = ", outdated" if found.outdated else ""
    why = f"{found.source}{outdated}; {', '.join(found.found_by)}"
    return f"{found.at:%Y-%m-%d}  {who}{' '.join(found.text.split())}  [{why}]"


@click.command()
@click.argument("question")
@project_command
def reflect(user: "User", question: str, as_json: bool) -> None:
    """Answer a question about you, with the evidence."""
    answer = user.memory.reflect(question)
    cited = "\n".join(f"[{number}] {_cite(each)}" for number, each in enumerate(answer.evidence, 1))
    report(as_json, answer, f"{answer.text}\n\n{cited}" if cited else answer.text)


@click.group(cls=ListByDefault)
def reflections() -> None:
    """List, confirm and dismiss what KAIRO has inferred."""


@reflections.command("list")
@click.option("--dismissed", is_flag=True, help="Also those that you dismissed.")
@user_command
def list_reflections(user: "User", dismissed: bool, as_json: bool) -> None:
    """List reflections. This is what `kairo reflections` does."""

    def describe(reflection: "Reflection") -> str:
        cited = "".join(f"\n  {_cite(each)}" for each in user.reflections.evidence(reflection.id))
        return f"{reflection.id}  [{reflection.status}]  {reflection.text}{cited}"

    user.reflections.refresh()
    found = user.reflections.all(dismissed)
    report_each(as_json, found, describe, "No reflections yet. Each needs several pieces of evidence.")


@reflections.command()
@click.argument("reflection_id")
@user_command
def confirm(user: "User", reflection_id: str, as_json: bool) -> None:
    """Say that a reflection is right, or take back a dismissal."""
    reflection = user.reflections.confirm(reflection_id)
    report(as_json, reflection, f"Confirmed: {reflection.text}")


@reflections.command()
@click.argument("reflection_id")
@user_command
def dismiss(user: "User", reflection_id: str, as_json: bool) -> None:
    """Drop a reflection for good."""
    reflection = user.reflections.dismiss(reflection_id)
    report(as_json, reflection, f"Dismissed: {reflection.text}")


def _cite(evidence: "Evidence") -> str:
    return f"{evidence.at:%Y-%m-%d}  {evidence.note}: {shorten(evidence.text, LINE)}"


@click.command()
@click.argument("names", metavar="MEMORY...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@click.option(
    "--everywhere", is_flag=True, help="Take its uncommon words out of other memories and chats too."
)
@click.option("--take", multiple=True, metavar="PASSAGE", help="Erase this doubtful passage too.")
@click.option("--keep", multiple=True, metavar="PASSAGE", help="Leave this passage as it is.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask. A script is never asked.")
@user_command
def forget(
    user: "User",
    names: Sequence[str],
    dry_run: bool,
    everywhere: bool,
    take: Sequence[str],
    keep: Sequence[str],
    yes: bool,
    as_json: bool,
) -> None:
    """Erase memories, and everything that surely repeats them.

    Name each by its id, or by words that only it holds.
    """
    asks = not (yes or as_json or dry_run) and at_a_terminal()
    ids = [_memory_id(user, name, by_words=asks or yes or dry_run) for name in names]
    choices = dict.fromkeys(take, True) | dict.fromkeys(keep, False)
    if dry_run or asks:
        result = user.memory.preview_forget(ids, everywhere=everywhere, choices=choices, progress=_step)
        report(as_json, result, f"{_describe(result)}\nThis would erase {result.summary()}.")
        if dry_run or not click.confirm("Forget for good?"):
            return
    result = user.memory.forget_many(ids, everywhere=everywhere, choices=choices, progress=_step)
    fields = ("kept", "doubtful", "deleted_snapshots")
    report(
        as_json,
        {"forgotten": [memory.id for memory in result.memories], "summary": result.summary()}
        | {name: getattr(result, name) for name in fields},
        ("" if asks else f"{_describe(result)}\n") + f"Forgotten: {result.summary()}.",
    )


def _step(step: str, done: int, total: int) -> None:
    counter(step)(done, total)


def _memory_id(user: "User", name: str, *, by_words: bool) -> str:
    from kairo.memory.curating.browsing import Filter, Page

    found = user.memory.find(Filter(text=name), limit=MAX_SUGGESTED) if name.strip() else Page([], 0)
    if not found.total or name in (memory.id for memory in found.memories):
        return user.memory.get(name).id
    if found.total == 1 and by_words:
        return found.memories[0].id
    choices = "; ".join(f"{memory.id} ({shorten(memory.text, 60)})" for memory in found.memories)
    how = "Give its id, or add --yes" if found.total == 1 else "Give the id of the one you mean"
    raise InvalidInputError(f"{name!r} fits {choices}. {how}.")


def _describe(result: "Forgetting") -> str:
    lines = [f"{memory.id}  {shorten(memory.text, LINE)}" for memory in result.memories]
    for passage in (each for each in result.passages if each.taken):
        lines.append(f"  {passage.id}  {passage.label}: {shorten(passage.before, LINE)}")
        lines.append(f"    -> {shorten(passage.after, LINE)}")
    if result.doubtful:
        lines.append("Left alone, since it may be something else (--take erases one):")
        lines += [f"  {each.id}  {each.label}: {shorten(each.before, LINE)}" for each in result.doubtful]
    lines += [f"Holds again: {memory.text}" for memory in result.restored]
    if result.kept:
        lines.append(f"Still used elsewhere: {', '.join(result.kept)}. --everywhere takes those too.")
    return "\n".join(filter(None, [*lines, result.snapshot_note()]))


@click.command()
@user_command
def reindex(user: "User", as_json: bool) -> None:
    """Build the vector index again."""
    user.memory.reindex(counter("Embedding"))
    report(as_json, {"embedder": Settings.from_env().embedder}, "The index is up to date.")
