import pytest

from kairo.language.quantities import quantities
from kairo.memory.records import Slot
from tests.helpers import replies, reply_with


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
        ("Always use metric units.", "how far is Lyon from Turin", "km"),
        ("I gave up alcohol two years ago.", "what should i drink at the wedding", "alcohol-free"),
        ("I'm vegan and allergic to soy.", "what can I cook tonight", "soy-free"),
        ("the most i can put towards a bike is £300", "which bike should I get", "under £300"),
        ("ive been eating dairy free since may", "give me a mash recipe", "dairy-free, with olive oil"),
        ("I hate camping.", "what should we do this weekend", "camping-free"),
        ("I can't stand mushrooms.", "suggest a risotto for tonight", "mushrooms-free"),
        ("My budget for a laptop is £600.", "which laptop should I get", "under £600"),
    ],
)
def test_a_constraint_follows_the_request_that_it_bears_on_and_no_other(diary, told, asked, reminder):
    diary.told(21, told)
    assert reminder in diary.ask(asked)[1].partition(asked)[2]
    assert diary.ask("how do I undo a git commit")[1] == "how do I undo a git commit"


@pytest.mark.parametrize(
    "asked",
    [
        "help me plan my day",
        "plan my week, 3 lines",
        "give me a workout plan",
        "make a packing list for a weekend trip",
        "why does bread go stale",
        "where does pizza come from",
        "how do i sharpen a kitchen knife",
        "what should i wear to a wedding",
        "which vitamins help with tiredness",
    ],
)
def test_a_request_that_only_resembles_one_for_food_gets_no_rule(diary, asked):
    for told in ("I'm allergic to sesame.", "im veggie", "I can't stand mushrooms."):
        diary.told(21, told)
    assert "Make it" not in diary.ask(asked)[1]


def test_a_request_that_leans_on_one_for_food_keeps_the_rule(diary, ollama):
    diary.told(21, "I'm allergic to sesame.")
    first, _ = diary.ask("what should I cook tonight")
    assert diary.user.chat("got anything quicker, maybe a stir fry", None, first.conversation).text
    assert "sesame-free" in replies(ollama)[-1]["messages"][-1]["content"]


def test_an_explanation_that_gets_no_rule_is_still_checked_for_an_allergen(diary, ollama):
    diary.told(21, "I'm allergic to sesame.")
    reply_with(ollama, "It began in Naples, on a crust that was sprinkled with sesame.")
    reply, turn = diary.ask("where does pizza come from")
    assert "Make it" not in turn and "**Allergy:** this mentions sesame" in reply.text


def test_an_allergen_that_is_listed_nowhere_may_be_a_medicine(diary):
    diary.told(21, "I'm allergic to Zomig.")
    assert "zomig-free" in diary.ask("which medicine can I take for a migraine")[1].lower()


@pytest.mark.parametrize(
    "asked", ["whats the best blender rn? include prices", "good commuter bike? ballpark price too"]
)
def test_a_budget_keeps_to_its_thing_though_prices_are_asked_for(diary, asked):
    diary.told(21, "My budget for a laptop is £600.")
    assert "£600" not in diary.ask(asked)[1].partition(asked)[2]


def test_what_is_suggested_in_an_allergens_place_holds_no_other_allergen(diary):
    diary.told(21, "I'm allergic to eggs.")
    diary.told(20, "I'm allergic to soy.")
    asked = diary.ask("give me a pancake recipe")[1]
    assert "flaxseed" in asked and "tofu" not in asked


@pytest.mark.parametrize(
    ("allergen", "asked"),
    [("penicillin", "which antibiotics help with an infection"), ("cats", "what pet should i get")],
)
def test_an_allergen_that_is_no_food_stays_out_of_recipes(diary, allergen, asked):
    diary.told(21, f"I'm allergic to {allergen}.")
    assert "-free" not in diary.ask("give me a pancake recipe")[1]
    assert f"{allergen}-free" in diary.ask(asked)[1]


def test_an_allergen_that_is_no_food_is_left_out_of_advice(diary, ollama):
    diary.told(21, "I'm allergic to wool.")
    opening = "Three warm layers will keep out the coldest wind:"
    reply_with(ollama, f"{opening}\n1. A merino vest\n2. A thick fleece\n3. A down jacket")
    shown, note = diary.ask("what should i wear for a winter hike")[0].text.split("\n\n")
    assert shown == f"{opening}\n1. A thick fleece\n2. A down jacket"
    assert note.startswith("I left out merino")


def test_an_allergy_to_a_food_and_to_something_else_reaches_recipes(diary):
    diary.told(21, "I'm allergic to pollen and sesame.")
    assert "sesame-free" in diary.ask("give me a pancake recipe")[1]


def test_an_allergy_to_a_food_and_to_something_else_reaches_that_too(diary):
    diary.told(21, "I'm allergic to cats and sesame.")
    assert "cats-free" in diary.ask("what pet should i get")[1]


def test_an_allergy_that_is_only_his_reaches_the_person_named_before_it(diary):
    diary.told(
        21, "Emil starts at the new club on Monday, and I have to hand in the form for his egg allergy."
    )
    assert "egg-free" in diary.ask("what snacks can I make for Emil")[1]
    assert "egg-free" not in diary.ask("what snacks can I make")[1]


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


def test_a_price_that_was_paid_is_no_budget(diary):
    diary.told(21, "I paid £600 for my laptop.")
    assert "cheap" not in diary.ask("which laptop should I get")[1]


def test_a_price_above_the_budget_is_pointed_out_and_not_hidden(diary, ollama):
    diary.told(21, "My budget for a laptop is £600.")
    reply_with(ollama, said := "The Slate is £550, and the Slate Pro is £900.")
    text = diary.ask("which laptop should I get")[0].text
    assert text.startswith(said) and "**Budget:** this mentions £900" in text


@pytest.mark.parametrize(
    ("told", "item"),
    [("I'm allergic to shellfish.", "Prawns"), ("im veggie", "Chorizo"), ("I can't stand fennel.", "Fennel")],
)
def test_what_is_ruled_out_is_left_out_of_a_suggestion_and_the_reply_says_so(diary, ollama, told, item):
    diary.told(21, told)
    opening = "A good stew needs these simple things, cooked slowly:"
    reply_with(ollama, f"{opening}\n1. Onions\n2. {item}. Add plenty.\n3. Ripe tomatoes\n4. Smoked paprika")
    shown, note = diary.ask("what should I put in a stew?")[0].text.split("\n\n")
    assert shown == f"{opening}\n1. Onions\n2. Ripe tomatoes\n3. Smoked paprika"
    assert note.startswith(f"I left out {item.lower().removesuffix('s')}, because you told me")


def test_what_the_request_asks_for_is_not_left_out(diary, ollama):
    diary.told(21, "im veggie")
    reply_with(
        ollama, said := "Heat the oven well and find a deep roasting tin first. Rub the chicken with salt."
    )
    assert diary.ask("how do I roast a chicken for my parents?")[0].text == said


def test_anothers_allergy_is_recalled_under_a_reply_that_does_not_speak_of_it(diary, ollama):
    diary.told(21, "My son Arlo is allergic to eggs.")
    reply_with(ollama, "Try a banana loaf.")
    assert "Check the ingredients" in diary.ask("what should I bake for my son")[0].text
    reply_with(ollama, "Try an egg-free banana loaf.")
    assert diary.ask("what should I bake for my son")[0].text == "Try an egg-free banana loaf."


def test_advice_that_is_not_on_food_has_no_ingredients_to_check(diary, ollama):
    diary.told(21, "My son Arlo is allergic to cats.")
    reply_with(ollama, "Try a tortoise.")
    reply, turn = diary.ask("what pet should I get for my son")
    assert "cats-free" in turn and reply.text == "Try a tortoise."


@pytest.mark.parametrize(
    ("asked", "caution"),
    [
        ("what should i look out for at a vietnamese place?", "Prawn paste is in many broths."),
        ("what should I put in a stew?", "Prawns would set off your allergy."),
    ],
)
def test_a_caution_is_never_left_out(diary, ollama, asked, caution):
    diary.told(21, "I'm allergic to shellfish.")
    reply_with(
        ollama, said := f"Many good dishes use fresh herbs, rice, green beans and ripe tomatoes. {caution}"
    )
    assert diary.ask(asked)[0].text.startswith(said)


def test_a_reply_that_cannot_be_cut_is_shown_above_a_warning(diary, ollama):
    diary.told(21, "im veggie")
    reply_with(ollama, "Try a beef stew.")
    assert diary.ask("what should I cook?")[0].text.startswith("Try a beef stew.\n\n⚠️ This mentions beef")


def test_a_question_about_ones_own_plans_is_no_request_for_food(diary):
    diary.told(21, "im veggie")
    diary.told(5, "we're spending easter at my aunts in bath")
    assert "Make it" not in diary.ask("what are we doing for easter")[1]


@pytest.mark.parametrize(
    ("told", "asked", "reminder"),
    [
        ("my flatmate yara is back, shes the vegan one", "what can i cook for yara", "vegan"),
        ("my mother-in-law, Oona, is vegan", "which of Oona's favourite soups can I make", "vegan"),
        ("the doctor confirmed my son ivo is allergic to kiwi", "fruit salad for ivo, ideas?", "kiwi-free"),
        ("I haven't eaten meat or fish since university.", "give me a pie recipe", "meat-free and fish-free"),
        ("down 6 kg on keto and sticking with it", "what sides go with a steak", "low-carb"),
        ("since my coeliac diagnosis shopping takes ages", "any ideas for lunch?", "coeliac-free"),
        (
            "my father in law is staying next month, he's muslim and keeps halal",
            "what can i cook for my father in law",
            "halal",
        ),
        (
            "gp rang back, its a peanut allergy ugh. also my kettle died",
            "5 thai snacks i could make",
            "peanut-free",
        ),
        ("the clinic rang, its a hazelnut allergy", "give me a brownie recipe", "hazelnut-free"),
        ("my aunt keeps serving me turnip, which i loathe", "what should I put in a stew", "turnip-free"),
    ],
)
def test_a_constraint_applies_to_whoever_has_it_however_it_was_worded(diary, told, asked, reminder):
    diary.told(21, told)
    assert reminder in diary.ask(asked)[1]


@pytest.mark.parametrize(
    ("told", "asked", "limit"),
    [
        (
            "my kettle packed in today and i can spend 30 quid max on a new one",
            "which kettle should I get",
            "£30",
        ),
        ("my budget for a kettle is £30", "decent kettle? w price", "£30"),
        ("my tablet broke, 200 euros is the most i can do", "which tablet should i get", "€200"),
        ("my limit for a new sofa is 900", "which sofa should i buy", "900"),
        ("i wont spend more than two hundred on a monitor", "recommend a monitor", "200"),
        ("we never spend over $20 on presents", "what can i get my nephew for his birthday", "$20"),
    ],
)
def test_a_budget_applies_however_its_amount_and_its_thing_are_put(diary, told, asked, limit):
    diary.told(21, told)
    assert f"under {limit}." in diary.ask(asked)[1]
    assert "cheap" not in diary.ask("how do I undo a git commit")[1]


def test_a_budget_without_a_currency_is_held_against_any(diary, ollama):
    diary.told(21, "my limit for a new sofa is 900")
    reply_with(ollama, "The Loaf is €1,400.")
    assert "**Budget:** this mentions €1,400" in diary.ask("which sofa should i buy")[0].text


@pytest.mark.parametrize("told", ["my suitcase can weigh 23 max", "i have 3 suitcases"])
def test_another_number_is_no_budget(diary, told):
    diary.told(21, told)
    assert "cheap" not in diary.ask("which suitcase should i buy")[1]


def test_a_dislike_is_left_out_under_its_other_names(diary, ollama):
    diary.told(21, "I hate running.")
    opening = "Here is a simple weekly plan to build fitness:\n1. Brisk walks uphill"
    reply_with(ollama, f"{opening}\n2. Light jogging\n3. Swimming lengths")
    assert diary.ask("what exercise should i do to get fit?")[0].text.startswith(f"{opening}\n2. Swimming")


def test_a_shopping_fragment_is_not_answered_from_the_budget_that_it_resembles(diary):
    diary.told(21, "my limit for a commuter bike is $400")
    asked = diary.ask("good commuter bike? ballpark price too")[1]
    assert asked.startswith("good commuter bike?") and "under $400" in asked
    assert "Answer from the notes" in diary.ask("what was my limit for a bike again")[1]


def test_a_grand_piano_is_no_thousand():
    assert quantities("I bought a grand piano") == []


def test_a_budget_does_not_take_over_a_question_about_oneself(diary):
    diary.told(21, "my limit for shoes is $80")
    diary.told(20, "my shoe size is 42")
    asked = diary.ask("shoe size again")[1]
    assert "42" in asked and "cheap" not in asked


@pytest.mark.parametrize(
    "asked",
    [
        "i wanna do cheese fondue at home, what goes in it",
        "tiramisu recipe pls, its my bday",
        "good commuter bike? ballpark price too",
    ],
)
def test_a_clipped_request_is_no_question_about_the_past(diary, asked):
    assert "never told" not in diary.ask(asked)[1]
    assert "never told" in diary.ask("what did i order at the thai place")[1]


def test_a_dislike_keeps_to_its_sort_of_request(diary):
    diary.told(21, "I hate camping.")
    assert "Make it" not in diary.ask("give me a pancake recipe")[1]


def test_units_apply_from_a_rule_that_is_filed_under_its_other_half(diary):
    diary.user.memories.add(
        "Always use kilometres, in English.", slot=Slot("user", "reply_language", "english")
    )
    assert "km" in diary.ask("how far is Lyon from Turin")[1]


@pytest.mark.parametrize(
    "told",
    ["im off sertraline for good now", "I'm not vegan any more.", "Turns out I'm not allergic to eggs."],
)
def test_what_has_ended_or_is_denied_is_no_constraint(diary, told):
    diary.told(21, told)
    assert "Make it" not in diary.ask("give me a pancake recipe")[1]


@pytest.mark.parametrize(
    ("told", "value", "polarity"),
    [
        ("golf bores me to tears", "golf", -1),
        ("Opera leaves me cold.", "opera", -1),
        ("I love ska, but my wife Ingrid detests it.", "ska", 1),
    ],
)
def test_an_idiom_of_dislike_is_not_filed_as_a_liking(diary, told, value, polarity):
    diary.told(21, told)
    own = [m.slot for m in diary.user.memory.all() if m.slot.subject == "user" and m.slot.value == value]
    assert [slot.polarity for slot in own] == [polarity]
