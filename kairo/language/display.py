"""Text and days as they are shown to a person."""

from datetime import date

MASKED = "What looks like a password, a key or a card number is hidden, and is not saved."
_ESCAPED = {ord(sign): f"\\{sign}" for sign in "\\`*_[]<~|"}


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut at a word."""
    line = " ".join(text[: limit * 4].split())
    if len(line) <= limit:
        return line
    cut = line[: limit - 1]
    return (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut).rstrip(" ,;:") + "…"


def quoted(text: str, limit: int = 300) -> str:
    """For a reply, which is read as Markdown."""
    return f"“{escaped(shorten(text, limit))}”"


def escaped(line: str) -> str:
    """The same, without quotation marks."""
    return line.translate(_ESCAPED)


def day(at: date) -> str:
    return f"{at.day} {at:%B %Y}"


def count(number: int, one: str, many: str | None = None) -> str:
    plural = (
        f"{one[:-1]}ies"
        if one.endswith(("ry", "ty", "ly"))
        else f"{one}es"
        if one.endswith("x")
        else f"{one}s"
    )
    return f"{number:,} {one if number == 1 else many or plural}"
