import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kairo.ui.escaping import literal, plot_text, reply_html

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
def test_a_reply_is_one_block_of_harmless_tags(text):
    formula = r'<span class="kairo-\w+">\n\n\$\$\n\\[^$\n]+\n\$\$\n\n<span hidden>\n</span></span>'
    shown = re.sub(formula, "", reply_html(text))
    assert [token.type for token in MarkdownIt().parse(shown)] == ["html_block"] * bool(shown)
    assert set(re.findall(r"<(\w+)", shown)) <= {
        "p",
        "br",
        "em",
        "strong",
        "a",
        "code",
        "pre",
        "ul",
        "li",
        "hr",
    }


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        ("$a_1*b_2<c$", "inline"),
        (r"\(a_1*b_2<c\)", "inline"),
        ("$$\na_1*b_2<c\n$$", "display"),
        (r"\[a_1*b_2<c\]", "display"),
    ],
)
def test_a_formula_is_handed_to_the_typesetter_whole(written, kind):
    assert f"\n\n$$\n\\{kind.replace('inline', 'text')}style a_1*b_2<c\n$$\n\n" in reply_html(
        f"So {written}."
    )


@pytest.mark.parametrize(
    "text", ["$40 and $15", "$5-$10", "5$ or 6$", "$HOME/$USER", "2*3*4", "2**3**2", "a*(b+c)*d"]
)
def test_money_variables_and_products_stay_as_typed(text):
    assert reply_html(text) == f"<p>{text}</p>"


def test_a_reply_keeps_its_emphasis_and_code():
    assert reply_html("**$4** or $5 `$x <b>`") == "<p><strong>$4</strong> or $5 <code>$x &lt;b&gt;</code></p>"


@pytest.mark.parametrize(
    "markdown",
    [
        "```sh\nCODE\n```",
        "~~~\nCODE\n~~~",
        "```\nCODE",
        "1. Run\n   - this:\n     ```sh\n     CODE\n     ```",
        "> ```\n> CODE\n> ```",
        "Run:\n\n    CODE",
        "Run ``CODE`` now",
        "| a |\n|---|\n| ``CODE`` |",
    ],
)
def test_code_comes_out_as_written(markdown):
    code = 'echo "$USER" `id` <in &amp; ![a](b) :red[x] :smile: end'
    assert code in unescape(reply_html(markdown.replace("CODE", code)))


@pytest.mark.parametrize("language", ["mermaid", " Mermaid", "&#109;ermaid", "math"])
def test_a_diagram_or_a_formula_in_a_fence_stays_code(language):
    assert reply_html(f"```{language}\nx\n```").startswith("<pre><code>x")


def test_only_addresses_become_links():
    shown = unescape(reply_html("See main.py, https://example.com/a_b or [this](javascript:alert(1))."))
    assert re.findall('href="(.*?)"', shown) == ["https://example.com/a_b"]


@given(_MARKUP)
def test_plot_labels_hold_no_markup(text):
    assert unescape(plot_text(text)) == text and not {"<", "$"} & set(plot_text(text))
