import errno
import io
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

from kairo.cli import main
from kairo.files.sources import open_parts, read_whole
from kairo.inputs import local, moment, shell_word


class WindowsTime(datetime):
    def astimezone(self, tz=None):
        if tz is None and self.year < 1970:
            raise OSError(errno.EINVAL, "Invalid argument")
        return super().astimezone(tz)


def test_a_time_before_1970_gets_a_zone():
    at = moment(WindowsTime(1964, 2, 29, 18, 30))
    assert at.replace(tzinfo=None) == datetime(1964, 2, 29, 18, 30)
    assert at.utcoffset() == datetime(1972, 2, 29, 18, 30).astimezone().utcoffset()
    assert local(WindowsTime(1969, 7, 20, tzinfo=UTC)) == datetime(1969, 7, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("platform", "name", "typed"),
    [
        ("linux", "Ana Maria", "'Ana Maria'"),
        ("win32", "Ana Maria", '"Ana Maria"'),
        ("win32", "O'Neil", '"O\'Neil"'),
        ("win32", "Zoë", "Zoë"),
    ],
)
def test_advice_quotes_a_name_for_the_systems_shell(monkeypatch, platform, name, typed):
    monkeypatch.setattr("kairo.inputs.sys", SimpleNamespace(platform=platform))
    assert shell_word(name) == typed


def test_a_pipe_that_claims_to_be_seekable_is_read_whole():
    class Pipe(io.FileIO):
        def seekable(self):
            return True

    reading, writing = os.pipe()
    os.write(writing, b"I keep bees.")
    os.close(writing)
    with Pipe(reading) as pipe, open_parts(pipe, "notes.txt") as (_, [part]):
        assert read_whole(part, 100) == b"I keep bees."


def test_arguments_are_not_expanded(monkeypatch):
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["kairo", "$KAIRO_HOME"])
    with pytest.raises(click.UsageError, match=r"\$KAIRO_HOME"):
        main(standalone_mode=False)


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize(("system", "folder"), [("Windows_NT", "Scripts"), ("", "bin")])
def test_make_finds_the_systems_folder_of_programs(system, folder):
    command = ["make", "--dry-run", "run", f"OS={system}", "VENV=absent"]
    assert f"absent/{folder}/kairo" in subprocess.check_output(
        command, cwd=Path(__file__).parents[2], text=True
    )
