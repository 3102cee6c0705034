"""The commands of the household mediator."""

from collections.abc import Callable, Iterable
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kairo.cli.options import ListByDefault, user_command
from kairo.cli.output import print_json, report, say
from kairo.errors import InvalidInputError
from kairo.language.display import count

if TYPE_CHECKING:
    from kairo.mediator import Dispute, Outcome
    from kairo.user import User

_Command = Callable[..., None]


def _time(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | date | None:
    try:
        return None if text is None else (datetime if len(text) > 10 else date).fromisoformat(text)
    except ValueError:
        raise InvalidInputError(
            f"{text!r} is not a time. Write it like 2026-03-01 or '2026-03-01 18:30'."
        ) from None


_at = click.option("--at", metavar="TIME", callback=_time, help="Such as 2026-03-01 or '2026-03-01 18:30'.")
_topic = click.option("--topic", help="Only this topic.")
_people = click.option(
    "--person", "people", metavar="NAME", multiple=True, help="Once for a person, twice for a pair."
)


def _details(command: _Command) -> _Command:
    for option in (
        click.option("--other-side", help="How the other person sees it."),
        click.option("--context", help="What was going on at the time."),
        click.option("--description", help="What happened."),
        click.option("--severity", metavar="low|medium|high"),
        _at,
    ):
        command = option(command)
    return command


@click.group(cls=ListByDefault)
def disputes() -> None:
    """Log household disputes, find their patterns and get advice."""


@disputes.command("list")
@_people
@_topic
@user_command
def list_disputes(user: "User", people: tuple[str, ...], topic: str | None, as_json: bool) -> None:
    """List disputes, the oldest first. This is what `kairo disputes` does."""
    from kairo.mediator import as_dict

    found = user.mediator.disputes(people, topic)
    text = "\n".join(map(_line, found)) or "No disputes are logged."
    report(as_json, [as_dict(dispute) for dispute in found], text)


@disputes.command()
@click.argument("person_a")
@click.argument("person_b")
@click.argument("topic")
@_details
@user_command
def add(user: "User", as_json: bool, **given: Any) -> None:
    """Log a dispute between two people."""
    _print_saved(user, user.mediator.log(**_set(given)), as_json)


@disputes.command()
@click.argument("dispute_id", metavar="ID")
@click.option("--person-a")
@click.option("--person-b")
@click.option("--topic")
@_details
@user_command
def edit(user: "User", dispute_id: str, as_json: bool, **given: Any) -> None:
    """Change the given parts of a dispute."""
    _print_saved(user, user.mediator.edit(dispute_id, **_set(given)), as_json)


@disputes.command()
@click.argument("record_id", metavar="ID")
@user_command
def delete(user: "User", record_id: str, as_json: bool) -> None:
    """Delete a dispute or an agreement."""
    agreed = any(outcome.agreement.id == record_id for outcome in user.mediator.agreements())
    (user.mediator.delete_agreement if agreed else user.mediator.delete)(record_id)
    report(as_json, {"deleted": record_id}, "Deleted.")


@disputes.command("import")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--day-first/--month-first", default=None, help="For dates such as 03/04/2026, if no row settles it."
)
@click.option(
    "--date-column", metavar="TITLE", help="Which column dates the disputes, if several hold dates."
)
@click.option("--year", type=int, help="The newest entry's year, for dates without one.")
@user_command
def import_file(user: "User", file: Path, as_json: bool, **choices: Any) -> None:
    """Add the disputes of a CSV file or a workbook: all of them, or none."""
    result = user.mediator.import_file(file, **choices)
    report(as_json, result, "\n".join([result.summary, *result.notes]))


@disputes.command("undo-import")
@user_command
def undo_import(user: "User", as_json: bool) -> None:
    """Remove what the latest import added, but for entries edited since."""
    removed = user.mediator.undo_import()
    report(as_json, {"removed": removed}, f"Removed {count(removed, 'dispute')}.")


@disputes.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@user_command
def export(user: "User", file: Path | None, as_json: bool) -> None:
    """Write the log as CSV, to a new FILE or to the terminal."""
    data = user.mediator.export_csv()
    if file is None:
        print_json({"csv": data.decode("utf-8-sig")}) if as_json else click.echo(data, nl=False)
        return
    try:
        with file.open("xb") as target:
            target.write(data)
    except OSError as error:
        raise InvalidInputError(f"Cannot write {file}: {error.strerror}.") from error
    report(as_json, {"file": str(file)}, f"Wrote {file}.")


@disputes.command()
@_people
@_topic
@user_command
def patterns(user: "User", people: tuple[str, ...], topic: str | None, as_json: bool) -> None:
    """Show tested patterns, plain counts and warnings."""
    found = user.mediator.patterns(people, topic)
    if as_json:
        print_json(found)
    elif not found.total:
        say("No disputes are logged.")
    else:
        _section("Coming up", (forecast.text for forecast in user.mediator.warnings()))
        _section(
            "Patterns", [f"{f.text} (p = {f.p:.2g})" for f in found.patterns] or ["No clear pattern yet."]
        )
        _section("Plain counts, which may be chance", (f.text for f in found.counts))


@disputes.command()
@_people
@_topic
@click.option("--persona", help="The mediator whose mission and disposition decide.")
@user_command
def advise(
    user: "User", people: tuple[str, ...], topic: str | None, persona: str | None, as_json: bool
) -> None:
    """Recommend what to try, for a pair or the whole household."""
    advice = user.mediator.advise(people, topic, persona)
    if as_json:
        print_json(advice)
    elif not advice.evidence:
        say(advice.help or f"The log has no {advice.scope.disputes()}.")
    else:
        _section("The log shows", (f.text for f in advice.evidence))
        _section("Likely triggers", (f.text for f in advice.triggers))
        _section("Remembered", advice.remembered)
        _section("Agreed so far", map(_outcome, advice.agreements))
        _section("Try, the best first", (f"{r.title} [{r.action}]. {r.text}" for r in advice.recommendations))
        _section("Not proposed", advice.set_aside)
        if advice.help:
            say(advice.help)


@disputes.command("false-alarm")
@click.argument("dispute_id", metavar="ID")
@user_command
def false_alarm(user: "User", dispute_id: str, as_json: bool) -> None:
    """Say that an entry speaks of no threat or violence."""
    user.mediator.dismiss_alarm(dispute_id)
    report(as_json, {"dismissed": dispute_id}, "Dismissed.")


@disputes.command()
@click.argument("text")
@_people
@click.option("--topic", help="What it is about. Without it, every topic.")
@click.option("--action", help="The recommendation that it follows, as `advise` shows in brackets.")
@_at
@user_command
def agree(user: "User", as_json: bool, **given: Any) -> None:
    """Record what was agreed."""
    agreement = user.mediator.agree(**given)
    report(as_json, agreement, f"{agreement.id}  Recorded.")


@disputes.command()
@user_command
def agreements(user: "User", as_json: bool) -> None:
    """Show whether disputes fell after each agreement."""
    found = user.mediator.agreements()
    report(as_json, found, "\n".join(map(_outcome, found)) or "No agreement is recorded.")


@disputes.command()
@click.argument("agreement_id", metavar="ID")
@click.argument("verdict", type=click.Choice(["worked", "failed", "unsure"]))
@user_command
def judge(user: "User", agreement_id: str, verdict: str, as_json: bool) -> None:
    """Say how an agreement went. With unsure, the counts decide."""
    agreement = user.mediator.judge(agreement_id, {"worked": True, "failed": False}.get(verdict))
    report(as_json, agreement, "Recorded.")


def _set(given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None}


def _line(d: "Dispute") -> str:
    when = d.at.strftime("%Y-%m-%d %H:%M" if d.timed else "%Y-%m-%d")
    notes = (d.description, d.context and f"({d.context})", d.other_side and f"Other side: {d.other_side}")
    said = " ".join(" ".join(notes).split())
    what = f"{d.person_a} and {d.person_b}, {d.topic}"
    return f"{d.id}  {when:<16}  {d.severity:<6}  {what}{said and ': '}{said}"


def _outcome(outcome: "Outcome") -> str:
    agreement = outcome.agreement
    text = " ".join(agreement.text.split())
    return f"{agreement.id}  {agreement.at:%Y-%m-%d}  [{outcome.verdict}]  “{text}” {outcome.text}"


def _print_saved(user: "User", dispute: "Dispute", as_json: bool) -> None:
    from kairo.mediator import as_dict
    from kairo.mediator.records import Scope

    report(as_json, as_dict(dispute), _line(dispute))
    if instead := user.mediator.help_for(Scope(people=dispute.people)):
        say(instead, err=True)


def _section(title: str, lines: Iterable[str]) -> None:
    if listed := [f"  - {line}" for line in lines]:
        say("\n".join([f"{title}:", *listed]))
