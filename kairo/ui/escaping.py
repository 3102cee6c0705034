"""Keeps users' and models' text as text, in Streamlit's Markdown and in Plotly."""

import html
import re
import string

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

_JOINER = "\u2060"  # invisible
_ESCAPED = {ord(mark): f"\\{mark}" for mark in string.punctuation}
# Streamlit swaps these after parsing, where a backslash no longer protects them: :smile:, :material/x:, ->, --, >=.
_SWAPPED = re.compile(r":(?=[\w+/-]+:)|(?<!\S)[-<>~](?=[->=]{1,2}(?!\S))")
_parser = MarkdownIt("js-default", {"linkify": True, "breaks": True}).disable(["image", "entity"])
_parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]  # "main.py" is a file, not a site
# Streamlit would draw a fence in one of these languages, and a diagram can hold an image.
_DRAWN = ("math", "mermaid")


def literal(text: str) -> str:
    """Markdown that shows exactly `text`. It is safe in labels, captions and alerts too."""
    escaped = _SWAPPED.sub(rf"\g<0>{_JOINER}", text.strip()).translate(_ESCAPED)
    return "  \n".join(line.strip(" \t") for line in escaped.splitlines())


def reply_html(markdown: str) -> str:
    """A model's lists, emphasis, tables and code, with no image, formula, directive or HTML of its own.

    It is one line of HTML, in which Streamlit's own Markdown finds nothing to interpret.
    """
    tokens = _parser.parse(markdown)
    for token in tokens:
        if token.type == "fence" and any(name in unescapeAll(token.info).lower() for name in _DRAWN):
            token.info = ""
    rendered: str = _parser.renderer.render(tokens, _parser.options, {})
    # Streamlit rewrites ":material/" before it parses, even in code.
    return rendered.strip().replace("\n", "&#10;").replace(":", "&#58;")


def plot_text(text: str) -> str:
    """For Plotly's labels and hover text, which read HTML, %{templates} and $formulas$."""
    return html.escape(text, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")
