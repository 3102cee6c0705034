import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from kairo.cli import main
from tests.helpers import reply_with


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_chat_learns_and_a_later_command_recalls(ollama):
    said = json.loads(run("chat", "I keep bees.", "--user", "alex", "--json").stdout)
    assert (said["text"], [memory["text"] for memory in said["learned"]]) == ("Noted.", ["I keep bees."])
    assert json.loads(run("recall", "bees", "--user", " ALEX ", "--json").stdout)[0]["text"] == "I keep bees."
    assert json.loads(run("recall", "bees", "--user", "sam", "--json").stdout) == []
    assert "I keep bees." in run("conversations", said["conversation"], "--user", "alex").stdout


def test_chat_shows_a_receipt_for_a_move(ollama):
    run("retain", "I live in Ghent.", "--user", "alex")
    result = run("chat", "I moved to Porto.")
    assert (
        result.stdout == "Noted.\n"
        and "Remembered: I moved to Porto." in result.stderr
        and "Ghent" in result.stderr
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["chat", " ", "-u", "alex"], "empty"),
        (["chat", "x" * 8001, "-u", "alex"], "8,000"),
        (["chat", "Hi", "-u", "alex", "-p", "pirate"], "no persona"),
        (["chat", "Hi", "-u", "alex", "-c", "nope"], "no conversation"),
        (["chat", "Hi"], "--user"),
    ],
)
def test_bad_input_is_one_plain_line(ollama, arguments, cause):
    result = run(*arguments)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1) and cause in result.stderr


def test_with_ollama_down_the_message_is_kept(ollama):
    ollama.stop()
    result = run("chat", "I keep bees.", "-u", "alex")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1) and "ollama serve" in result.stderr
    assert "I keep bees." in run("recall", "bees").stdout


def test_a_reply_cannot_steer_the_terminal(ollama):
    reply_with(ollama, "\x1b]0;title\x07plain")
    assert run("chat", "Hi", "-u", "alex").stdout == "]0;titleplain\n"


def test_help_lists_every_command_without_loading_the_heavy_libraries():
    code = (
        "import sys; from kairo.cli import main; main(['--help'], standalone_mode=False);"
        "print({'langchain_ollama', 'chromadb', 'streamlit', 'pandas'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    commands = (
        "chat retain recall reflect memories forget conflicts support disputes import export learn"
        " reindex doctor"
    )
    assert all(f"\n  {name} " in output for name in commands.split()) and output.endswith("set()\n")
