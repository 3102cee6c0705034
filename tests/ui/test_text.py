from html import unescape

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kairo.ui.text import literal, plot_text, reply_markdown

_PIECES = [
    "![a](x.png)",
    "<img src=x>",
    "!",
    "[",
    "]",
    "(",
    ")",
    "`",
    "```",
    "\\",
    "$",
    "*",
    "\n",
    " ",
    "a",
    ":red[",
    "&lt;",
]
_MARKUP = st.lists(st.sampled_from(_PIECES), max_size=14).map("".join)


def inline_tokens(markdown):
    return [child for block in MarkdownIt().parse(markdown) for child in block.children or ()]


@given(_MARKUP)
def test_literal_text_shows_as_typed(text):
    shown = "".join(token.content for token in inline_tokens(literal(text)) if token.type == "text")
    assert "".join(shown.replace("\u2060", "").split()) == "".join(text.split())


@given(_MARKUP)
def test_a_reply_never_holds_an_image(text):
    assert not [token for token in inline_tokens(reply_markdown(text)) if token.type == "image"]


def test_a_reply_keeps_its_emphasis_and_code_but_not_its_formulas():
    assert reply_markdown("**$4** or $5: `$x <b>`") == r"**\$4** or \$5: `$x <b>`"


@given(_MARKUP)
def test_plot_labels_hold_no_markup(text):
    assert unescape(plot_text(text)) == text and not {"<", "$"} & set(plot_text(text))
