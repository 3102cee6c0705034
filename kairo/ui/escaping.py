"""Keeps users' and models' text as text, in Streamlit's Markdown and in Plotly."""

import html
import re
import string

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_inline import StateInline

_JOINER = "\u2060"  # invisible
_ESCAPED = {ord(mark): f"\\{mark}" for mark in string.punctuation}
# Streamlit swaps these after parsing, where a backslash no longer protects them: :smile:, :material/x:, ->, --, >=.
_SWAPPED = re.compile(r":(?=[\w+/-]+:)|(?<!\S)[-<>~](?=[->=]{1,2}(?!\S))")
_parser = MarkdownIt("js-default", {"linkify": True, "breaks": True}).disable(["image", "entity"])
_parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]  # "main.py" is a file, not a site
# Streamlit would draw a fence in one of these languages, and a diagram can hold an image.
_DRAWN = ("math", "mermaid")
# A dollar opens a formula only if the next one could close it, so that "$40 and $15" and "$HOME/$USER" stay text.
_FORMULA = re.compile(
    r"\$\$(?P<display>[^$`]{1,2000})\$\$|\\\[(?P<brackets>(?=[^`\]]{0,2000}?[\\^=+_]|\s)[^$`]{1,2000}?)\\\]"
    r"|\\\((?P<round>[^$`]{1,500}?)\\\)|(?<![\w$])\$(?![\s$])(?P<inline>[^$`\n]{1,500})(?<![\s\\(/-])\$(?![\w${])"
)
_PARTS = "\0"  # around a formula. The parser leaves none in a text.
# Streamlit typesets only Markdown's own formulas, so the HTML breaks off for each. A tag alone on its line resumes it.
_TYPESET = '<span class="kairo-{kind}">\n\n$$\n\\{kind}style {tex}\n$$\n\n<span hidden>\n</span></span>'
_TIMES = re.compile(r"(?<=[\w)])(?:\*(?=[\w(])|(?<=\d)\*\*(?=\d))", re.ASCII)


def _formula_or_product(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, state.posMax) or _TIMES.match(
        state.src, state.pos, state.posMax
    )
    if found and not silent:
        if found.lastgroup:
            kind = "display" if found.lastgroup in ("display", "brackets") else "text"
            formula = _TYPESET.format(kind=kind, tex=" ".join(found[found.lastgroup].split()))
            state.push("html_inline", "", 0).content = f"{_PARTS}{formula}{_PARTS}"
        else:
            state.pending += found[0]
    state.pos = found.end() if found else state.pos
    return bool(found)


_parser.inline.ruler.before("escape", "formula_or_product", _formula_or_product)
_parser.add_render_rule("table_open", lambda *_: '<div class="kairo-table" tabindex="0"><table>')
_parser.add_render_rule("table_close", lambda *_: "</table></div>")


def literal(text: str) -> str:
    """Markdown that shows exactly `text`. It is safe in labels, captions and alerts too."""
    escaped = _SWAPPED.sub(rf"\g<0>{_JOINER}", text.strip()).translate(_ESCAPED)
    return "  \n".join(line.strip(" \t") for line in escaped.splitlines())


def reply_html(markdown: str) -> str:
    """A model's lists, emphasis, tables, formulas and code, with no image, directive or HTML of its own.

    But for its formulas it is one line of HTML, in which Streamlit's own Markdown finds nothing to interpret.
    """
    tokens = _parser.parse(markdown)
    for token in tokens:
        if token.type == "fence" and any(name in unescapeAll(token.info).lower() for name in _DRAWN):
            token.info = ""
    rendered: str = _parser.renderer.render(tokens, _parser.options, {})
    parts = rendered.strip().split(_PARTS)
    # Streamlit rewrites ":material/" before it parses, even in code, and overlooks a formula between backticks.
    parts[::2] = (
        part.replace("\n", "&#10;").replace(":", "&#58;").replace("`", "&#96;") for part in parts[::2]
    )
    return "".join(parts)


def plot_text(text: str) -> str:
    """For Plotly's labels and hover text, which read HTML, %{templates} and $formulas$."""
    return html.escape(text, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")
