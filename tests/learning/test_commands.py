import pytest

from kairo import Status
from kairo.errors import StorageError
from tests.helpers import files_holding, replies, reply_with, say, stored


def test_remember_saves_before_it_says_so(alex, ollama):
    assert alex.chat("Remember that my locker is 58").text == "Remembered: “My locker is 58.”"
    assert [memory.text for memory in alex.memory.all()] == ["My locker is 58."] and replies(ollama) == []
    assert alex.chat("Remember my locker is 58").text.startswith("I already had")


def test_a_refused_write_is_never_called_saved(alex, monkeypatch):
    def refuse(*_, **__):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(alex.memories, "add", refuse)
    reply = alex.chat("Remember my locker is 58")
    assert reply.text == "I could not save that. The disk is full."
    assert alex.memory.learned_from(reply.message) == []


def test_remember_with_a_question_still_gets_its_answer(alex):
    assert (
        alex.chat("Remember that I am vegan. What is seitan?").text == "Remembered: “I am vegan.”\n\nNoted."
    )


def test_a_password_is_refused_aloud(alex):
    assert "don't keep passwords" in alex.chat("Remember that my password is Tr0ub4dor&3").text
    assert alex.memory.all() == []


def test_forget_that_erases_the_last_message_even_before_it_was_learned(kairo, alex, home):
    first = alex.chat("My nickname is quillfrog77.")
    first.wait()
    assert "quillfrog77" in alex.chat("forget that", conversation=first.conversation).text
    assert alex.chat("yes", conversation=first.conversation).text.startswith("Forgotten.")
    kairo.wait_until_idle()
    assert alex.memory.all() == [] and files_holding(home, "quillfrog") == []


def test_forget_shows_all_that_fits_and_a_no_erases_nothing(alex):
    for text in ("I collect stamps.", "My dog is called Rex.", "My dog hates the bath."):
        alex.memory.retain(text)
    offer = alex.chat("Forget what I told you about my dog")
    assert "- My dog is called Rex.\n- My dog hates the bath." in offer.text and "stamps" not in offer.text
    assert "erased nothing" in alex.chat("no, keep them", conversation=offer.conversation).text
    assert len(stored(alex)) == 3


@pytest.mark.parametrize("later", [("What is a penny black?", "yes"), ("yes but only the first one",)])
def test_only_a_plain_yes_to_the_offer_erases(alex, later):
    alex.memory.retain("I collect stamps.")
    say(alex, "Please forget that I collect stamps", *later)
    assert stored(alex) == ["I collect stamps."]


def test_a_yes_to_the_models_own_words_erases_nothing(alex, ollama):
    alex.memory.retain("I collect stamps.")
    reply_with(ollama, "- I collect stamps.\n\nThis cannot be undone. Erase it? Say yes or no.")
    say(alex, "Tell me a story", "yes")
    assert stored(alex) == ["I collect stamps."]


def test_do_not_store_that_takes_back_the_message_before(alex):
    reply = say(alex, "I take lithium every evening.", "actually please don't save that")
    assert "your last message" in reply.text and alex.memory.all() == []
    assert alex.memory.recall("lithium") == []


def test_forgetting_everything_is_left_to_settings(alex):
    alex.memory.retain("I collect stamps.")
    assert "Settings" in alex.chat("Forget everything").text and len(alex.memory.all()) == 1


def test_thats_wrong_sets_aside_the_memory_behind_the_reply(alex, ollama):
    [memory] = alex.memory.retain("I play the oboe.")
    reply_with(ollama, "You play the oboe.")
    first = alex.chat("Which instrument do I play?")
    first.wait()
    assert "no longer rely on" in alex.chat("That's wrong.", conversation=first.conversation).text
    assert alex.memory.get(memory.id).status == Status.ARCHIVED
    assert alex.chat("Which instrument do I play?").recalled == []


def test_thats_wrong_about_the_world_goes_to_the_model(alex):
    alex.memory.retain("I play the oboe.")
    first = alex.chat("What is the capital of Peru?")
    first.wait()
    assert alex.chat("That's wrong.", conversation=first.conversation).text == "Noted."
    assert alex.memory.all()[0].status == Status.ACTIVE
