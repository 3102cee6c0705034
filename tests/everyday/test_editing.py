import pytest

from kairo import KairoError, Message
from tests.helpers import files_holding, last_prompt, reply_with, say, stored


def texts(messages):
    return [message.text for message in messages]


def test_an_edit_withdraws_what_was_learned_and_keeps_the_branch(alex, ollama):
    alex.memory.retain("I live in Ghent.")
    chat = say(
        alex, "I moved to Prato.", "I have a cat called Miso.", "Remind me tomorrow to unpack"
    ).conversation
    assert "I live in Ghent." not in stored(alex)
    reply = alex.conversations.edit(alex.conversations.messages(chat)[0].id, "I visited Porto last week.")
    reply.wait()
    assert "Prato" not in last_prompt(ollama) and "Miso" not in last_prompt(ollama)
    alex.run_jobs()
    assert (
        sorted(stored(alex)) == ["I live in Ghent.", "I visited Porto last week."]
        and not alex.reminders.all()
    )
    assert not [
        found for found in alex.memory.recall("Prato Miso") if "Prato" in found.text or "Miso" in found.text
    ]
    assert (
        alex.conversations.all()[0].title == "I visited Porto last week."
        and len(alex.conversations.all()) == 2
    )

    (again := alex.conversations.edit(reply.message, "Hello")).wait()
    first, second = alex.conversations.earlier_versions(again.message)
    assert texts(first)[:3] == ["I moved to Prato.", "Noted.", "I have a cat called Miso."]
    assert texts(second) == ["I visited Porto last week.", "Noted."]
    for continuing in (
        lambda: alex.chat("Hi", conversation=first[0].conversation),
        lambda: alex.conversations.edit(first[0].id, "Hi"),
    ):
        with pytest.raises(KairoError, match="earlier version"):
            continuing()


def test_an_edit_keeps_its_file_and_a_branch_goes_with_its_chat(alex, ollama, home):
    (old := alex.chat("Is Zorvanna right?", files=[alex.files.read(b"The sum is 41.", "a.txt")])).wait()
    with pytest.raises(KairoError, match="empty"):
        alex.conversations.edit(old.message, " ")
    with pytest.raises(KairoError, match="your own"):
        alex.conversations.edit(old.id, "Hi")
    alex.conversations.edit(old.message, "Is the sum right?").wait()
    assert "The sum is 41." in last_prompt(ollama)
    alex.delete_conversation(old.conversation)
    assert not files_holding(home, "Zorvanna")


def test_search_finds_words_in_any_form_with_the_message_and_an_excerpt(alex):
    long = "We spoke at length. " * 10 + "The Café boilers were leaking again."
    alex.memory.ingest(
        [Message("Hello", conversation="a"), Message(long, conversation="a"), Message("Boiler manual")]
    )
    [hit] = alex.conversations.search("cafe boiler leak")
    assert hit.message == alex.conversations.messages("a")[1].id
    assert hit.excerpt.startswith("…") and "Café boilers" in hit.excerpt
    assert len(alex.conversations.search("boil")) == 2
    assert alex.conversations.search('" OR * NEAR(') == alex.conversations.search("🙂") == []


def test_a_conversation_as_markdown_keeps_code_and_loads_nothing(alex, ollama):
    reply_with(ollama, "**See** ![x](http://a.test/x) <img src=x> `<b>`\n```html\n<b>![y](z)</b>")
    text = alex.transfer.conversation(say(alex, "# Why <b>?").conversation)
    assert "> \\# Why \\<b>?" in text
    assert text.endswith(
        "**See** !\\[x](http://a.test/x) \\<img src=x> `<b>`\n```html\n<b>![y](z)</b>\n```\n"
    )
