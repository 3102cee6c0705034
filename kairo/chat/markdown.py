"""A reply is Markdown: writing the parts that code adds, and finding one's way in the model's."""

import re
from collections.abc import Iterable

# Wider than CommonMark, whose parser does not know the "•" and "Step 1:" that models write.
_LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,2}[.):]|step \d+[.:]?)(?:\s+|$)", re.IGNORECASE)
_ACTIVE = re.compile(r"[\\`*\[\]<~|]|(?<![^\W_])_|_(?![^\W_])|^[#>]")


def as_typed(text: str) -> str:
    """The user's words on one line, where they cannot become a link, an image, a tag or emphasis."""
    return _ACTIVE.sub(r"\\\g<0>", " ".join(text.split()))


def listed(lines: Iterable[str]) -> str:
    return "\n".join(f"- {as_typed(line)}" for line in lines)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def is_item(text: str) -> bool:
    return bool(_LIST_MARK.match(text.lstrip()))


def unmarked(text: str) -> str:
    """Without its list mark and the white space around it."""
    text = text.strip()
    return text[mark.end() :] if (mark := _LIST_MARK.match(text)) else text


def is_balanced(text: str) -> bool:
    """Whether every bracket, quotation, emphasis and piece of code that opens in it also closes."""
    open_pair = any(text.count(left) > text.count(right) for left, right in ("()", "（）", "「」", "『』"))
    return not open_pair and not any(text.count(mark) % 2 for mark in ('"', "**", "`"))


def ends_in_code(markdown: str) -> bool:
    """Whether its last line belongs to a fenced block."""
    from markdown_it import MarkdownIt  # Here, so that commands that write no reply start sooner.

    last = markdown.count("\n")
    return any(t.type == "fence" and t.map and t.map[1] > last for t in MarkdownIt().parse(markdown))
