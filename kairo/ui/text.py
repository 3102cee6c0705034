"""Keeps users' and models' text as text, in Streamlit's Markdown and in Plotly."""

import html
import re

from markdown_it import MarkdownIt

_JOINER = "\u2060"  # invisible
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit swaps these after parsing, where a backslash no longer protects them: :smile:, :material/x:, ->, --, >=.
_SWAPPED = re.compile(r":(?=[\w+/-]+:)|(?<!\S)[-<>~](?=[->=]{1,2}(?!\S))")
_CODE = re.compile(
    r"(^ {0,3}(```+|~~~+)[^`\n]*\n.*?(?:^ {0,3}\2|\Z)|(?<![`\\])(`+)[^`\n]+\3(?!`))", re.DOTALL | re.MULTILINE
)
# An escape that is there already, or the start of a formula, an image, a tag, an entity or a directive.
_ACTIVE = re.compile(r"\\.|\$|(?<=!)\[|<|&(?=#?\w+;)|:(?=[A-Za-z][\w-]*[\[{])", re.DOTALL)
_parser = MarkdownIt()


def literal(text: str) -> str:
    """Markdown that shows exactly `text`. It is safe in labels, captions and alerts too."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", _SWAPPED.sub(rf"\g<0>{_JOINER}", text.strip()))
    return re.sub(r"[ \t]*(?:\r\n|[\r\n])[ \t]*", "  \n", escaped)


def reply_markdown(text: str) -> str:
    """A model's Markdown with its lists, emphasis and code, but no image, formula, HTML or directive."""
    parts, position = [], 0
    for code in _CODE.finditer(text):
        parts += [_defuse(text[position : code.start()]), code[0]]
        position = code.end()
    markdown = "".join([*parts, _defuse(text[position:])])
    if any(child.type == "image" for token in _parser.parse(markdown) for child in token.children or ()):
        return markdown.replace("![", f"!{_JOINER}[")
    return markdown


def plot_text(text: str) -> str:
    """For Plotly's labels and hover text, which read HTML, %{templates} and $formulas$."""
    return html.escape(text, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def count(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def _defuse(prose: str) -> str:
    prose = _ACTIVE.sub(lambda match: match[0] if len(match[0]) > 1 else f"\\{match[0]}", prose)
    return re.sub(r":(?=[\w+/-]*[A-Za-z][\w+/-]*:)", f":{_JOINER}", prose)
