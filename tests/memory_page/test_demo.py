import json

import pytest
from click.testing import CliRunner

from kairo import demo
from kairo.cli import main
from kairo.memory.records import Kind, Status
from kairo.memory.reflections import ReflectionKind
from tests.memory_page.helpers import memory_of


def test_the_sample_has_something_for_every_tab_and_needs_no_model(maya, kairo, ollama):
    kairo.wait_until_idle()
    memories = maya.memory.all()
    assert maya.sample
    assert {memory.kind for memory in memories} == set(Kind)
    assert {memory.status for memory in memories} == set(Status)
    assert {reflection.kind for reflection in maya.reflections.all()} == set(ReflectionKind)
    assert [len(c.transcript) for c in maya.conflicts.all() if c.status == "open"] == [3, 3]
    assert maya.support.cases()
    assert maya.mediator.disputes()
    assert "Lisbon" in maya.memory.recall("Where do I live?")[0].text
    assert ollama.chats == []


def test_a_second_run_keeps_what_was_changed(maya, kairo):
    maya.memory.edit(memory_of(maya, "pottery").id, "Priya loves glass.")
    before = maya.memory.all()
    assert demo.fill(kairo).id == maya.id
    assert maya.memory.all() == before


def test_a_real_user_of_the_same_name_is_left_alone_and_a_failure_leaves_no_half_story(kairo, monkeypatch):
    real = kairo.user("maya (SAMPLE)")
    real.memories.add("I keep bees.")
    with monkeypatch.context() as broken:
        broken.setattr("kairo.support.sample.fill", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            demo.fill(kairo)
    assert kairo.user("Maya (sample 2)").memory.all() == []

    result = CliRunner().invoke(main, ["demo", "--fresh", "--json"])
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["user"] == "Maya (sample 2)"
    assert json.loads(result.stdout)["open_conflicts"] == 2
    assert [memory.text for memory in real.memory.all()] == ["I keep bees."]
    assert [account.sample for account in kairo.users()] == [False, True]
