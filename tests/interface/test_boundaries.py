"""The boundaries that import-linter, which sees modules but not names, cannot hold."""

import ast
import importlib
import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FRONTS = ("kairo.ui", "kairo.cli", "kairo.api")
# Their functions take plain values and know no bank.
PLAIN = (
    "kairo.chat.budget",
    "kairo.files.decoding",
    "kairo.inputs",
    "kairo.language.display",
    "kairo.mediator.week",
)
INNER_PARTS = {"bank", "db", "embedder", "memories", "messages", "recaller", "scorer", "index"}


def nodes(*packages):
    for package in packages:
        for path in sorted((ROOT / package.replace(".", "/")).rglob("*.py")):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                yield f"{path.relative_to(ROOT)}:{getattr(node, 'lineno', 0)}", node


def imports(*packages):
    for place, node in nodes(*packages):
        if isinstance(node, ast.ImportFrom):
            yield from ((place, node.module or "", alias.name) for alias in node.names)


def goes_round_the_public_parts(node):
    return (
        isinstance(node, ast.Attribute)
        and node.attr in INNER_PARTS
        and (node.attr in ("bank", "db") or ast.unparse(node.value).endswith(("user", "user()")))
    )


@pytest.mark.parametrize(
    ("code", "breach"),
    [("user.bank", True), ("current_user().index", True), ("page.memories", False), ("user.memory", False)],
)
def test_a_way_round_is_recognised(code, breach):
    assert goes_round_the_public_parts(ast.parse(code).body[0].value) is breach


def test_the_fronts_use_a_users_public_parts_only():
    assert [place for place, node in nodes(*FRONTS) if goes_round_the_public_parts(node)] == []


def test_the_fronts_import_no_inner_function():
    inner = [
        (place, name)
        for place, path, name in imports(*FRONTS)
        if path.startswith("kairo.") and not path.startswith((*FRONTS, *PLAIN, "kairo.demo"))
        if inspect.isfunction(getattr(module := importlib.import_module(path), name))
        and name not in getattr(module, "__all__", ())
    ]
    assert inner == []


def test_no_module_imports_anothers_private_name():
    found = imports("kairo", "pages", "benchmarks", "training")
    assert [(place, name) for place, _, name in found if name[0] == "_" and not name.endswith("__")] == []


def test_recall_from_the_command_line_loads_no_heavy_library_and_no_desk(alex):
    alex.memory.retain("I keep bees.")
    script = (
        "import sys; from kairo.cli import main;"
        "main(['recall', 'honey and hives', '--json'], standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True, text=True)
    assert "vector" in json.loads(run.stdout)[0]["found_by"]
    heavy = {"chromadb", "fastembed", "httpx", "langchain_core", "pandas", "pydantic", "scipy", "streamlit"}
    assert not {*heavy, "kairo.mediator", "kairo.support", "kairo.transfer"} & set(run.stderr.split())
