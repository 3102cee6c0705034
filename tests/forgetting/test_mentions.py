"""Forgetting takes the thing, and not whatever else is spelt like it."""

import os
import signal
import subprocess
import sys

import pytest

from kairo import Kairo, Message
from kairo.language.secrets import GAP
from tests.helpers import files_holding, say, stored
from tests.transfer.samples import bring, exported, tables


def texts_after(user, memory, *others, **how):
    """Each of the others stands in a chat of its own."""
    [going] = user.memory.retain(memory)
    user.memory.ingest(Message(text, conversation=f"c{number}") for number, text in enumerate(others))
    result = user.memory.forget(going.id, **how)
    return [user.messages.in_conversation(f"c{number}")[0].text for number in range(len(others))], result


def test_forgetting_max_leaves_the_max_heart_rate(alex):
    other = ["What should my max heart rate be?", "Max Verstappen won again.", "My boss Max is away."]
    after, result = texts_after(alex, "My dog is called Max.", "Took Max to the vet this morning.", *other)
    assert "Max" not in after[0] and after[1:] == other
    assert [passage.before for passage in result.doubtful] == other


def test_forgetting_rose_leaves_the_roses(alex):
    alex.memory.add("I grow roses.")
    other = ["The rent rose again.", "How do I prune a climbing rose?"]
    after, _ = texts_after(
        alex, "My daughter is called Rose.", "rose has a cough, can she go to school", *other
    )
    assert "rose" not in after[0] and after[1:] == other
    assert stored(alex) == ["I grow roses."]


def test_one_sentence_can_hold_both(alex):
    [after], _ = texts_after(alex, "My dog is called Max.", "I ran with Max and hit my max heart rate.")
    assert after == f"I ran with {GAP} and hit my max heart rate."


def test_ordinary_word_goes_only_in_the_memory_s_sense(alex):
    other = "How do I add a time stamp to each line of a log in Python?"
    after, _ = texts_after(alex, "I collect stamps.", "Where can I sell old stamps?", other)
    assert "stamp" not in after[0] and after[1] == other


def test_a_namesake_makes_a_bare_name_doubtful(alex):
    alex.memory.add("My boss is called Max.")
    after, result = texts_after(
        alex, "My dog is called Max.", "Max was in a mood today.", "My dog Max snores."
    )
    assert after[0] == "Max was in a mood today." and "Max" not in after[1]
    assert stored(alex) == ["My boss is called Max."]
    assert len(result.doubtful) == 2


def test_everywhere_takes_every_mention(alex, home):
    texts_after(alex, "My dog is called Pepper.", "Add a pinch of pepper.", everywhere=True)
    assert files_holding(home, "pepper") == []


def test_each_passage_can_be_ticked_or_unticked_in_the_snapshots_too(kairo, alex):
    [memory] = alex.memory.retain("My dog is called Max.")
    said = ["Took Max to the vet this morning.", "What should my max heart rate be?"]
    alex.memory.ingest([Message(" ".join(said), conversation="c")])
    (history := kairo.backups.of_user("alex")).take()
    before = tables(alex)

    passages = {passage.before: passage for passage in alex.memory.preview_forget(memory.id).passages}

    assert tables(alex) == before
    assert [passages[text].taken for text in said] == [True, False]
    alex.memory.forget(memory.id, choices={passages[text].id: not passages[text].taken for text in said})
    for _ in range(2):
        assert alex.messages.in_conversation("c")[0].text == f"{said[0]} What should my {GAP} heart rate be?"
        history.restore()


def test_forget_my_car_does_not_match_i_care(alex):
    alex.memory.retain("I care for my mother.")
    assert "erased nothing" in say(alex, "Forget my car.").text
    assert stored(alex) == ["I care for my mother."]


def test_words_leave_the_snapshots_and_what_was_set_aside(kairo, alex, home):
    history = kairo.backups.of_user("alex")
    alex.memory.add("I keep bees.")
    alex.memory.ingest([Message("I live in Ljubljana.")], learn=True)
    history.take()  # before the message has been learned from
    kairo.wait_until_idle()
    history.restore(history.take().id)
    memory = alex.memory.edit(alex.memory.all()[-1].id, "I live in Maribor.")
    export = exported(alex)

    result = alex.memory.forget(memory.id)

    assert (result.snapshots, result.deleted_snapshots) == (3, [])
    for snapshot in history.all():
        history.restore(snapshot.id)
        bring(alex, export)
        kairo.wait_until_idle()
        assert stored(alex) == ["I keep bees."]
    assert files_holding(home, "ljubljana") + files_holding(home, "maribor") == []


def test_snapshot_that_cannot_be_scrubbed_is_deleted_and_the_preview_says_so(kairo, alex, home):
    [memory] = alex.memory.retain("I play the oboe.")
    snapshot = kairo.backups.of_user("alex").take()
    os.truncate(snapshot.path, snapshot.size - 4096)
    assert snapshot.id in alex.memory.preview_forget(memory.id).snapshot_note()
    assert snapshot.path.exists()
    assert alex.memory.forget(memory.id).deleted_snapshots == [snapshot.id]
    assert files_holding(home, "oboe") == []


def test_no_model_runs_while_writers_wait(alex, monkeypatch):
    [memory] = alex.memory.retain("I collect stamps.")
    alex.memory.ingest([Message("Where can I sell old stamps?")])
    embed, inside = alex.index.embedder.embed, []

    def watched(texts):
        with alex.bank.db.connection() as connection:
            inside.append(connection.in_transaction)
        return embed(texts)

    monkeypatch.setattr(alex.index.embedder, "embed", watched)
    alex.memory.forget(memory.id)
    assert set(inside) == {False}


KILLED_BEFORE_THE_SCRUB = """
import os, signal
from kairo import Kairo
user = Kairo.open().user("alex")
user.bank.scrub = lambda: os.kill(os.getpid(), signal.SIGKILL)
user.memory.forget(user.memory.all()[0].id)
"""


@pytest.mark.skipif(os.name != "posix", reason="It needs SIGKILL.")
def test_forget_that_was_killed_after_its_commit_is_finished_when_the_bank_opens(ollama, home):
    with Kairo.open() as kairo:
        kairo.user("alex").memory.retain("I play the oboe.")
    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_SCRUB], check=False)
    assert killed.returncode == -signal.SIGKILL and files_holding(home, "oboe")
    with Kairo.open() as kairo:
        assert kairo.user("alex").memory.all() == []
        assert files_holding(home, "oboe") == []
