import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kairo.chat.brevity import KeptShort
from kairo.chat.markdown import as_typed
from kairo.chat.screen import Screen, split
from kairo.mediator.screen import Impartial

LONG = f"It is {'very ' * 25}long."
_PARTS = ["One two three four five six. ", "Dr. Who ", "\n1. Item. More. ", "\n```\nx. Y\n```\n", "**A. B** "]


def cut(text, size):
    return (text[start : start + size] for start in range(0, len(text), size))


@given(st.text("aB1 .!\n-", max_size=60), st.integers(1, 9), st.booleans())
def test_no_character_is_lost_however_the_stream_is_cut(text, size, trusting):
    screen = Screen()
    screen.trusting = trusting
    assert "".join(screen(cut(text, size))) == text.strip()


@pytest.mark.parametrize(
    "parts",
    [
        ["Ask Dr. Okafor.", " Then wait."],
        ["Do this:", "\n1. Unplug it.", " Wait.", "\n\nStep 2. Plug it in."],
        ['He said "Stop. Now" twice.', " Use **fruit. Not cake**, e.g. figs."],
        ["好的。", "他说「走。快走」就走了。"],
    ],
)
def test_a_reply_is_split_only_where_nothing_stays_open(parts):
    assert list(split("".join(parts))) == list(Screen()(cut("".join(parts), 1))) == parts


@given(st.lists(st.sampled_from(_PARTS), max_size=12).map("".join), st.integers(1, 9))
def test_the_cut_does_not_depend_on_how_the_reply_streams(text, size):
    kept = "".join(KeptShort()(cut(text, size)))
    assert kept == "".join(KeptShort()([text]))
    assert kept.count("```") % 2 == 0


@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        (LONG, " And more."),
        (f"{LONG}\n~~~\nx = 1. Y\n\ny = 2\n~~~", "\nAnd more."),
        (f"- {LONG}\n- Two.\n**3. Three**", "\n\nAnd more."),
        (f"{LONG} Such as:\n• This.", " And more."),
    ],
)
def test_a_short_reply_leaves_nothing_half_done(kept, dropped):
    assert "".join(KeptShort()(cut(kept + dropped, 3))) == kept


def test_a_short_reply_streams_by_the_word_and_does_not_wait_for_the_rest():
    pieces = iter(["It ", "is ", LONG.removeprefix("It is "), " More.", " Again.", " Unread."])
    assert list(KeptShort()(pieces))[:2] == ["It", " is"]
    assert list(pieces) == [" Unread."]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Ideas:\n1. Talk calmly.\n2. Talk calmly.\n3. Listen to", "Talk calmly."),
        ("That sounds hard", "That sounds hard"),
        ("You argued 40 times. That sounds", "I am listening."),
    ],
)
def test_the_mediator_says_whole_sentences_once(written, shown):
    assert "".join(Impartial("", (), "I am listening.")(cut(written, 4))) == shown


@given(st.text("a_*`[]()<>!\\#~ ", min_size=1, max_size=12))
def test_the_users_words_stay_text_in_a_reply(text):
    blocks = MarkdownIt("gfm-like").parse(as_typed(text))
    shown = [(token.type, token.content) for block in blocks for token in block.children or ()]
    assert shown == [("text", " ".join(text.split()))] * bool(text.strip())
