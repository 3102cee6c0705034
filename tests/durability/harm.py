"""Ways to damage a file, and doing what `kairo doctor` says."""

import os
import re
import shlex

from click.testing import CliRunner

from kairo import Kairo
from kairo.cli import main

HARM = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut in half": lambda path: os.truncate(path, path.stat().st_size // 2),
    "cut by a byte": lambda path: os.truncate(path, path.stat().st_size - 1),
}


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def faults():
    return [c for c in Kairo.diagnose() if not c.ok and c.name.startswith(("Bank", "User list"))]


def follow_the_doctor():
    [fault] = faults()
    result = run(*shlex.split(re.search("`kairo (.+?)`", fault.fix)[1]))
    assert result.exit_code == 0, result.output
    assert faults() == []
    return fault
