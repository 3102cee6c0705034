import random

import pytest

from kairo.language.amounts import amounts, of_like_size


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("£1,250 a month", [1250]),
        ("from 85k to 93.5K", [85_000, 93_500]),
        ("71.5kg", [71.5]),
        ("on 2026-03-04 at 10:30, or 4/5", []),
        ("the A320", []),
        ("9" * 5000, []),
    ],
)
def test_amounts(text, found):
    assert amounts(text) == found


def test_an_amount_reads_the_same_with_and_without_commas():
    chance = random.Random(0)
    for _ in range(200):
        number = chance.randrange(10 ** chance.randint(1, 12))
        assert amounts(f"it is {number:,}.") == amounts(f"it is {number}.") == [number]


def test_like_sizes():
    assert of_like_size(7000, 3000) and of_like_size(3000, 7000)
    assert not of_like_size(7000, 30) and not of_like_size(5, 5) and not of_like_size(0, 3)
