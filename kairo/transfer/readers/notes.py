"""Notes as plain text or Markdown: each paragraph, line or list item is a message."""

import re
from collections.abc import Iterator

from kairo.errors import InvalidInputError
from kairo.language.dates.columns import order_of
from kairo.language.dates.written import Written, export_time, read_date
from kairo.transfer.records import Choices, Said

# The first line of KAIRO's own Markdown export, whose replies would be taken for the user's words.
READING_COPY = "<!-- A KAIRO export for reading. Only the JSON export can be imported. -->"

# An editor that wraps lines breaks them later than this.
WRAPPED_FROM = 55
# A note this short, such as "peanuts", means little without its heading.
FRAGMENT_WORDS = 3

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n((?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ \t-]).*\n|\n){0,100}?)---[ \t]*(?:\n|\Z)"
)
# What a line begins with: a heading's marks, a whole drawn rule, or a list item's bullet and tick box.
_MARK = re.compile(
    r"(?P<heading>#{1,6}\s+)|(?P<rule>[-=*_ ]{3,}$|\|[-:| ]+$)|(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)(?:\[[ xX]\]\s*)?"
)
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_LEADING_DATE = re.compile(rf"\[?({_ISO_DAY}(?:[ T]\d\d:\d\d(?::\d\d)?)?)\]?(?:\s*[:–—-])?\s+")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)|\d/\d\d?/\d")
_FENCES = ("```", "~~~")


def read_notes(text: str, name: str, choices: Choices) -> tuple[str | None, list[Said]]:
    """The title that the file gives itself, and its notes. A date in a heading dates what follows."""
    if text.lstrip().startswith(READING_COPY):
        raise InvalidInputError("This is KAIRO's export for reading. Import the JSON export instead.")
    text, fields = _without_front_matter(text.lstrip())
    blocks = list(_blocks(text))
    named = re.search(_ISO_DAY, name)
    stated = fields.get("date") or fields.get("created") or (named[0] if named else "")
    dates = {f"“{line}”": date for line in (stated, *(block for _, block in blocks)) if (date := _date(line))}
    order = order_of(dates, "", choices.day_first)
    moments = {line[1:-1]: date.moment(order) for line, date in dates.items() if order in date.days}
    at = moments.get(stated)
    title, heading, unused, notes = fields.get("title"), "", list[str](), list[Said]()
    for is_heading, block in blocks:
        if dated := moments.get(block):
            at = dated
            continue
        if (lead := _LEADING_DATE.match(block)) and (dated := export_time(lead[1])):
            at, block = dated, block[lead.end() :]
        if is_heading:
            title = title or (None if notes else block)
            heading = block
            unused.append(block)
            continue
        is_fragment = heading and len(block.split()) <= FRAGMENT_WORDS and block[-1] not in ".!?。"
        above = unused or ([heading] if is_fragment else [])
        # What is left out here depends on its place, and a note added above it must change nothing.
        identity = f"{heading}\n{block}" if is_fragment else block
        notes.append(Said("\n".join([*above, block]), at=at, same_as=identity))
        unused = []
    if unused:
        notes.append(Said("\n".join(unused), at=at))
    return title, notes


def _without_front_matter(text: str) -> tuple[str, dict[str, str]]:
    if not (found := _FRONT_MATTER.match(text)):
        return text, {}
    pairs = (line.partition(":") for line in found[1].splitlines())
    return text[found.end() :], {key.lower(): value.strip(" \"'") for key, _, value in pairs}


def _blocks(text: str) -> Iterator[tuple[bool, str]]:
    """Each heading and each note, with whether it is a heading."""
    held: list[str] = []
    fenced = False
    for raw in [*text.split("\n"), None]:
        line = (raw or "").strip().removeprefix("> ")
        if raw is not None and (fenced or line.startswith(_FENCES)):
            held.append(f"\n{raw.rstrip()}")
            fenced ^= line.startswith(_FENCES) and line.count("```") < 2
            continue
        if held and line and _continues(held[-1], line):
            held.append(f" {line}")
            continue
        if block := "".join(held).strip():
            yield len(held) == 1 and line.startswith("==="), block
        held = []
        mark = _MARK.match(line)
        kind, words = (mark.lastgroup, line[mark.end() :]) if mark else (None, line)
        if kind == "heading" and (words := words.rstrip("# ")):
            yield True, words
        elif line and not kind:
            held = [words]


def _continues(before: str, line: str) -> bool:
    if _MARK.match(line) or _LEADING_DATE.match(line) or before.startswith("\n") or line.startswith("|"):
        return False
    return not before.endswith(tuple(".!?。")) and (len(before) >= WRAPPED_FROM or before.endswith(","))


def _date(line: str) -> Written | None:
    """A line that is only a date. A bare number, or a version such as 1.2.10, is a note."""
    text = line.strip("*_[]: ")
    date = read_date(text) if len(text.split()) <= 6 and not text.isdigit() and _YEAR.search(text) else None
    return date if date and date.has_year else None
