import os
import subprocess
import sys

import pytest

from kairo import Message

TEXT = "Łucja brews 茶 at the café"


def run(encoding, *arguments):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    return subprocess.run([sys.executable, "-m", "kairo", *arguments], env=environment, capture_output=True)


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [("cp1252", rb"\u0141ucja brews \u8336 at the caf" + b"\xe9"), ("ascii", b" brews ")],
)
def test_what_the_console_lacks_is_escaped(alex, encoding, shown):
    alex.memory.ingest([Message(TEXT)])
    result = run(encoding, "conversations", alex.conversations.all()[0].id)
    assert result.returncode == 0 and shown in result.stdout


def test_help_and_errors_are_printed():
    script = "from kairo.cli import main; main.help = '\\u2192'; main(['--help'])"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u2192" in subprocess.check_output([sys.executable, "-c", script], env=environment)
    refusal = run("cp1252", "erase", "--user", "茶")
    assert (refusal.returncode, refusal.stderr.strip()) == (1, rb"There is no user '\u8336'.")


def test_files_written_to_stdout_stay_exact(alex):
    alex.mediator.log("Ines", "Tomas", "noise", description=TEXT)
    assert run("cp1252", "disputes", "export").stdout == alex.mediator.export_csv()
    assert TEXT.encode() in run("cp1252", "export", "-").stdout
