import pytest

from tests.helpers import reply_with


@pytest.mark.parametrize(
    ("told", "asked", "reminder"),
    [
        ("im veggie", "give me a paella recipe", "vegetarian, with vegetables"),
        (
            "My son Arlo is allergic to eggs.",
            "what cake should i bake for arlos party",
            "eggs-free, with flaxseed",
        ),
        ("I'm allergic to eggs.", "need a few lunch ideas", "eggs-free"),
        ("I prefer metric units.", "how far is Lyon from Turin", "km"),
        ("I can't stand mushrooms.", "suggest a risotto for tonight", "mushrooms-free"),
        ("My budget for a laptop is £600.", "which laptop should I get", "under £600"),
    ],
)
def test_a_constraint_follows_the_request_that_it_bears_on_and_no_other(diary, told, asked, reminder):
    diary.told(21, told)
    assert reminder in diary.ask(asked)[1].partition(asked)[2]
    assert diary.ask("how do I undo a git commit")[1] == "how do I undo a git commit"


def test_what_is_suggested_in_an_allergens_place_holds_no_other_allergen(diary):
    diary.told(21, "I'm allergic to eggs.")
    diary.told(20, "I'm allergic to soy.")
    asked = diary.ask("give me a pancake recipe")[1]
    assert "flaxseed" in asked and "tofu" not in asked


def test_another_persons_allergy_stays_theirs(diary):
    diary.told(21, "My son Arlo is allergic to eggs.")
    assert "-free" not in diary.ask("what should I cook for myself tonight")[1]
    assert "eggs-free" in diary.ask("what should I cook for my son tonight")[1]


@pytest.mark.parametrize(
    ("said", "warned"),
    [
        ("Top it with toasted almonds and pesto.", "almond, pesto"),
        ("Feel free to add peanuts to these no-bake almond bars.", "almond, peanut"),
        ("Use a nut-free topping, and avoid almonds.", None),
        ("Seeds are a good nut substitute, and a replacement for almonds.", None),
        ("Add nutmeg and butternut squash.", None),
    ],
)
def test_a_reply_is_checked_against_a_known_allergy(diary, ollama, said, warned):
    diary.told(21, "I'm allergic to nuts.")
    reply_with(ollama, said)
    text = diary.ask("what can I put on my pasta?")[0].text
    assert text.startswith(said) and (f"this mentions {warned}," in text if warned else text == said)
