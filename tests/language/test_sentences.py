import pytest

from kairo.language.sentences import sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["PASSED!!", "exam was ok, results in june."],
        ["is that normal?", "my cat is 14"],
        ['She asked "why?" and left.', "See https://example.com/?q=a for more."],
        ["My wedding is on Sept. 14 in Porto."],
    ],
)
def test_a_sentence_ends_where_people_end_it(parts):
    assert sentences(" ".join(parts)) == parts
