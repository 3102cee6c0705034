import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.errors import InvalidInputError
from kairo.files.decoding import decode, text_and_encoding

WESTERN = [
    "£40",
    "£400",
    "€5",
    "é",
    "…",
    "½ cup",
    "© 2026",
    "Zoë’s café.\nSecond line.",
    "Größe: 5 m², 20 °C",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", [*WESTERN, "plain " * 20_000 + "£40"], ids=lambda text: text[-12:])
def test_text_is_read_exactly_however_it_was_saved(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


@given(st.text(st.characters(exclude_categories=["C"])), st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]))
def test_any_unicode_text_is_read_exactly(text, encoding):
    mark = "" if encoding == "utf-8" else "\ufeff"
    assert text_and_encoding((mark + text).encode(encoding))[0] == text


def test_stray_padding_does_not_make_a_file_binary():
    assert (
        decode(b"I keep bees on the roof.\x00\nI row.\x1a\x00\x00\x00") == "I keep bees on the roof.\nI row."
    )


@pytest.mark.parametrize(
    "data",
    [
        "Zoë’s café".encode("utf-16-le"),
        "Zoë’s café".encode("utf-16")[:-1],
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0",
    ],
    ids=["unmarked UTF-16", "cut UTF-16", "picture"],
)
def test_what_would_be_garbled_is_refused(data):
    with pytest.raises(InvalidInputError, match="Save it as plain text or CSV, in UTF-8"):
        decode(data)
