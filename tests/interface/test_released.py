"""What is released keeps working. It may grow, but nothing in it may go, move or become required."""

import sys
from pathlib import Path

import click
import pytest
from fastapi import FastAPI
from pydantic import create_model

from tests.interface.describe import describe, describe_command, describe_python, describe_routes
from tests.interface.snapshot import breaks, dump, load

RELEASED = load(Path(__file__).with_name("released.txt").read_text(encoding="utf-8"))


def test_the_released_interface_still_holds():
    found = breaks(RELEASED, describe(subject for subject in RELEASED if subject.startswith("kairo")))
    assert not found, "\n".join(found)


def changes(old, new):
    return breaks(load(dump(old)), new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("f(a, b=)", "f(a, b=, c=, *, d=)"),
        ("f(a)", "f(a=)"),
        ("f(a, *, b=, c=)", "f(a, *, z=, c=, b=)"),
        ("f(a, *, b)", "f(a, b)"),
        ("f(a, /)", "f(a)"),
        ("f(*args, **changes)", "f(*rest, b=, **fields)"),
        ("f[A=a]", "f[A=a, B=b]"),
        ("f{a, c}", "f{a, b, c}"),
    ],
)
def test_compatible_growth_passes(old, new):
    assert changes({"it": [old]}, {"it": ["g(x)", new], "more": []}) == []


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("f(a)", "g(a)", "is gone"),
        ("f(a)", "f{a}", "is gone"),
        ("f(a, b=)", "f(a)", "lost b"),
        ("f(*, a=)", "f(*, b=)", "lost a"),
        ("f(a)", "f(a, /)", "lost a"),
        ("f(a, **changes)", "f(a)", "lost **"),
        ("f(a)", "f(a, b)", "now requires b"),
        ("f(a)", "f(a, *, b)", "now requires b"),
        ("f(a=)", "f(a)", "now requires a"),
        ("f(a, b)", "f(b, a)", "takes (b, a) by position, not (a, b)"),
        ("f(a=)", "f(z=, a=)", "takes (z, a) by position, not (a)"),
        ("f(a=)", "f(*, a=)", "takes () by position, not (a)"),
        ("f(*args)", "f(a=, *args)", "takes (a) by position, not ()"),
        ("f[A=a, B=b]", "f[B=b, A=a]", "is [B=b, A=a], and must begin with [A=a, B=b]"),
        ("f[A=a]", "f[A=x]", "is [A=x], and must begin with [A=a]"),
        ("f{a, b}", "f{a, c}", "lost b"),
    ],
)
def test_a_break_is_named(old, new, fault):
    assert f"it f {fault}" in changes({"it": [old]}, {"it": [new]})


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Describes `Jar` in a module of the package that has the given source."""
    monkeypatch.setattr("kairo.__path__", [*sys.modules["kairo"].__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def described(source):
        (tmp_path / "pantry.py").write_text(f"from dataclasses import dataclass\n{source}")
        try:
            return describe_python(["kairo.pantry:Jar"])
        finally:
            del sys.modules["kairo.pantry"], sys.modules["kairo"].pantry

    return described


JAR = """
@dataclass
class Jar:
    label: str
    grams: int = 0
    def fill(self, grams): self.full = True
"""


@pytest.mark.parametrize(
    ("old", "new", "faults"),
    [
        ("= 0", "= 0\n    lid: bool = True", []),
        ("label: str", "label: str\n    lid: bool", ["new now requires lid", "new takes"]),
        ("self, grams", "self, grams, spoon", [".fill now requires spoon"]),
        ("self.full", "self.filled", ["attributes lost full"]),
        ("class Jar", "class Pot", ["is gone"]),
    ],
)
def test_changes_to_a_real_class_are_seen(module, old, new, faults):
    found = changes(module(JAR), module(JAR.replace(old, new)))
    assert len(found) == len(faults)
    assert all(fault in line for fault, line in zip(faults, found, strict=True))


def test_changes_to_a_real_command_are_seen():
    def command(*names, **settings):
        return describe_command("jar", click.Command("jar", params=[click.Option(names, **settings)]))

    assert changes(command("--size"), command("--size", "-s")) == []
    assert changes(command("--size", "-s"), command("--size")) == ["jar takes lost -s X"]
    assert changes(command("--size"), command("--size", is_flag=True)) == ["jar takes lost --size X"]
    assert changes(command("--size"), command("--size", required=True)) == ["jar takes now requires --size X"]


def test_changes_to_a_real_route_are_seen():
    def route(method="POST", **fields):
        def fill(jar: create_model("Jar", label=str, **fields)): ...

        (app := FastAPI()).add_api_route("/jars", fill, methods=[method])
        return describe_routes(app.openapi())

    assert changes(route(), route(grams=(int, 0))) == []
    assert changes(route(), route(grams=int)) == ["POST /jars body now requires grams"]
    assert changes(route(grams=(int, 0)), route()) == ["POST /jars body lost grams"]
    assert changes(route(), route("PUT")) == ["POST /jars is gone"]
