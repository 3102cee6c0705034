import random

import pytest

from kairo.chat.suiting import Suited

LEAD = "Here comes a bright summer salad for warm evenings outside with hungry friends."


def screened(reply, cut=None):
    pieces = [reply] if cut is None else [reply[at : at + cut] for at in range(0, len(reply), cut)]
    return "".join(Suited(lambda said: "olive" in said.lower())(pieces))


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (" Use tomatoes, black olives, and feta.", " Use tomatoes, and feta."),
        (" Use tomatoes, feta, and a few black olives!", " Use tomatoes, feta!"),
        (" Add olives. They are salty. Serve it cold.", " Serve it cold."),
        ("\n- Feta\n- Olives\n  - Pitted ones\n- Mint", "\n- Feta\n- Mint"),
        ("\n1. Olives\n2. Mint\n\nThen:\n1. Chop.\n2. Mix.", "\n1. Mint\n\nThen:\n1. Chop.\n2. Mix."),
        (" Use herbs (mint, olives, dill), and salt.", " Use herbs (mint, dill), and salt."),
        (" Use herbs (mint, dill, olives), and salt.", ""),
    ],
)
def test_the_least_that_holds_it_is_left_out(written, shown):
    assert screened(LEAD + written) == LEAD + shown


def test_a_reply_of_which_too_little_would_be_left_is_shown_whole():
    assert screened(reply := "Sure! Make an olive tart. It is quick.") == reply


def test_however_a_reply_arrives_the_same_is_shown_and_nothing_unsuitable():
    draw = random.Random(0)
    parts = [
        " Add olives.",
        " Mix well.",
        "\n- Olives",
        "\n1. Feta",
        "\n2. Olive oil",
        " Use mint, olives, dill.",
    ]
    for _ in range(100):
        reply = LEAD + "".join(draw.choices(parts, k=6))
        shown = screened(reply)
        assert "olive" not in shown.lower() and shown == screened(reply, draw.randint(1, 9))
