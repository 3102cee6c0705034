"""What an import does to a bank, and the learning that follows."""

import pytest

from kairo import Kairo
from kairo.errors import InvalidInputError
from kairo.storage.jobs import Priority
from tests.helpers import files_holding
from tests.transfer.samples import START, TURNS, bring, chatgpt, claude, mem0, open_webui, saved, tables


def texts(user):
    return [message.text for message in user.messages.select()]


def test_history_is_searchable_at_once_with_ollama_down(alex, ollama):
    ollama.stop()
    imported = bring(alex, [chatgpt()], embed=True)
    assert str(imported) == "Imported 2 messages in 1 conversation from ChatGPT."
    found = alex.memory.recall("beekeeping")[0]
    assert (found.text, found.at, "vector" in found.found_by) == (TURNS[0][1], START, True)
    assert [conversation.title for conversation in alex.conversations.all()] == ["Bees"]


def test_history_is_kept_when_the_embedder_is_down_too(ollama, monkeypatch):
    monkeypatch.setenv("KAIRO_EMBEDDER", "ollama:scripted")
    ollama.stop()
    with Kairo.open() as kairo:
        assert "found by keyword" in bring(kairo.user("alex"), [chatgpt()], embed=True).warning
        assert kairo.user("alex").memory.recall("bees roof")[0].text == TURNS[0][1]


@pytest.mark.parametrize("content", [[chatgpt()], [claude()], open_webui(), mem0(), "I row.\nI drum."])
def test_second_import_adds_nothing(alex, content):
    assert bring(alex, content, "first").messages == 2
    before = tables(alex)
    again = bring(alex, saved(content).replace(b"\n", b"\r\n"), "renamed")
    assert (again.messages, again.known, tables(alex)) == (0, 2, before)


def test_later_export_adds_only_what_was_said_since(alex):
    bring(alex, [chatgpt()])
    assert bring(alex, [chatgpt([*TURNS, ("user", "Two hives.")])]).messages == 1
    [conversation] = alex.conversations.all()
    assert len(alex.conversations.messages(conversation.id)) == 3


def test_words_said_twice_in_a_conversation_are_kept_twice(alex):
    assert bring(alex, {"messages": [{"role": "user", "content": "Go on."}] * 2}).messages == 2


def test_deleted_conversation_comes_back_only_when_asked(alex):
    bring(alex, [chatgpt()])
    alex.conversations.delete(alex.conversations.all()[0].id)
    assert bring(alex, [chatgpt()]).messages == 0
    assert bring(alex, [chatgpt()], again=True).messages == 2


def test_no_import_brings_back_forgotten_words(kairo, alex, home):
    export = [chatgpt([("user", "My nickname is quillfrog77.")])]
    bring(alex, export)
    kairo.wait_until_idle()
    alex.memory.forget(alex.memory.all()[0].id)
    alex.conversations.delete(alex.conversations.all()[0].id)
    bring(alex, export, again=True)
    assert not files_holding(home, "quillfrog77")


@pytest.mark.parametrize(
    "content", [saved([chatgpt(), chatgpt(name="c2")])[:-9], b"", b"[]", [claude([("user", " ")])]]
)
def test_broken_or_empty_file_changes_nothing(alex, content):
    before = tables(alex)
    with pytest.raises(InvalidInputError, match=r"export\.json"):
        bring(alex, content)
    assert tables(alex) == before


def test_import_that_was_cut_short_is_finished_by_the_next(alex):
    export = [chatgpt([("user", f"Note {c} {n}.") for n in range(300)], f"c{c}") for c in range(6)]

    def interrupt(step, done, total):
        if done > total * 0.8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bring(alex, export, progress=interrupt)
    bring(alex, export)
    assert len(texts(alex)) == len(set(texts(alex))) == alex.transfer.learning().waiting == 1800
    assert all(conversation.summary for conversation in alex.conversations.all())


def test_odd_text_is_stored_as_text_and_secrets_are_masked(alex, home):
    said = [
        ("user", "\x1b[32mI\xa0row.\x1b[0m\x00"),
        ("user", "My password is tr0ub4dor!x"),
        ("user", "Half @"),
    ]
    bring(alex, saved([chatgpt(said)]).replace(b"@", b"\\ud83d"))
    assert texts(alex)[::2] == ["I row.", "Half \ufffd"]
    assert not files_holding(home, "tr0ub4dor")


def test_folder_of_notes_is_imported(alex, tmp_path):
    (tmp_path / "notes/2026").mkdir(parents=True)
    (tmp_path / "notes/a.txt").write_text("I row.")
    (tmp_path / "notes/2026/b.md").write_text("- I drum.")
    alex.transfer.import_file(tmp_path / "notes", embed=False)
    assert sorted(texts(alex)) == ["I drum.", "I row."]


def test_learning_reads_only_the_users_words_and_in_the_order_they_were_said(kairo, alex):
    later = chatgpt([("user", "I moved to Porto."), ("assistant", "I love pottery.")], "c2")
    for entry in list(later["mapping"].values())[1:]:
        entry["message"]["create_time"] += 90 * 86_400
    bring(alex, [later, chatgpt([("user", "I live in Ghent.")])])
    assert alex.memory.all() == []
    kairo.wait_until_idle()
    assert [(m.text, m.status) for m in alex.memory.all()] == [
        ("I live in Ghent.", "superseded"),
        ("I moved to Porto.", "active"),
    ]
    assert alex.memory.all()[0].said_at == START


def test_nothing_is_learned_when_the_user_or_the_export_says_so(alex):
    bring(alex, [chatgpt()], learn=False)
    bring(alex, [chatgpt(name="c2", is_do_not_remember=True)])
    assert (len(texts(alex)), alex.transfer.learning().waiting) == (4, 0)


def test_facts_from_mem0_become_memories_without_a_model(alex, ollama):
    assert bring(alex, mem0([("user", "Is allergic to walnuts")])).memories == 1
    assert ([m.text for m in alex.memory.all()], ollama.chats) == (["I am allergic to walnuts"], [])


def test_pause_holds_the_backlog_but_not_live_learning(kairo, alex):
    bring(alex, "I keep bees.", "a.txt")
    alex.transfer.pause()
    alex.memory.retain("I play the oboe.")
    kairo.wait_until_idle()
    assert [m.text for m in alex.memory.all()] == ["I play the oboe."]
    assert str(alex.transfer.learning()) == "Learned from 0 of 1 message. Paused."
    alex.transfer.resume()
    kairo.wait_until_idle()
    assert (len(alex.memory.all()), alex.transfer.learning().total) == (2, 0)


def test_estimate_follows_from_the_messages_timed_so_far(alex):
    bring(alex, "\n".join(f"Note {n}." for n in range(40)), "a.txt")
    assert alex.transfer.learning().seconds_left is None
    for _ in range(10):
        alex.bank.jobs.run_next({"learn": lambda _: None}, Priority.BACKLOG)
    alex.bank.db.run("UPDATE local_backlog SET seconds = 100")
    assert str(alex.transfer.learning()) == "Learned from 10 of 40 messages, about 5 minutes left."
