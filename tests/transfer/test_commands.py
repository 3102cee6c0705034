import json

import pytest
from click.testing import CliRunner

from kairo.cli import main
from tests.transfer.samples import chatgpt, saved


@pytest.fixture
def run(ollama, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chats.json").write_bytes(saved([chatgpt([("user", "I keep bees.")])]))
    return lambda line, **options: CliRunner().invoke(main, line, catch_exceptions=False, **options)


def test_import_learn_export_erase_and_restore(run, ollama, tmp_path):
    assert "Still to learn from: 1." in run("import --user alex chats.json").stdout
    assert ollama.chats == []
    assert run("learn --pause").stdout == "Learned from 0 of 1 message. Paused.\n"
    assert json.loads(run("learn --status --json").stdout)["waiting"] == 1
    assert run("learn").stdout == "Done. Messages read: 1. New memories: 1.\n"
    assert run("export out.json").stdout == "Exported 1 message in 1 conversation and 1 memory to out.json.\n"
    run("export out.md")
    assert "- I keep bees. (said " in (tmp_path / "out.md").read_text()
    piped = run("export -").stdout_bytes
    assert run("erase --user alex --yes").stdout == "Erased alex.\n"
    assert json.loads(run("import --user sam --json -", input=piped).stdout)["memories"] == 1
    assert "I keep bees." in run("memories").stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import missing.json", "There is no file missing.json."),
        ("export --user alxe chats.json", "There is no user 'alxe'."),
        ("export nowhere/out.json", "There is no folder nowhere."),
        ("export .", "is a folder"),
        ("erase --user alex", "Add --yes"),
    ],
)
def test_mistake_exits_with_one_plain_line(run, alex, kairo, line, cause):
    result = run(line)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert [account.name for account in kairo.users()] == ["alex"]


def test_learning_goes_on_with_ollama_down(run, ollama):
    run("import --user alex chats.json")
    ollama.stop()
    assert "New memories: 1." in run("learn").stdout
