from kairo import Status
from kairo.errors import StorageError
from tests.helpers import files_holding, replies, reply_with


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
    assert alex.chat("forget that", conversation=first.conversation).text.startswith("Forgotten.")
    kairo.wait_until_idle()
    assert alex.memory.all() == [] and files_holding(home, "quillfrog") == []


def test_forget_by_name_takes_one_memory_and_asks_when_several_fit(alex):
    for text in ("I collect stamps.", "My dog is called Rex.", "My dog hates the bath."):
        alex.memory.retain(text)
    assert "fits 2 memories" in alex.chat("Forget what I told you about my dog").text
    assert alex.chat("Please forget that I collect stamps").text.startswith("Forgotten.")
    assert len(alex.memory.all()) == 2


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
