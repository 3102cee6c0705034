"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from kairo.support import playbooks

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, ollama, capsys):
    for example in (code for code in blocks(page, "python") if "Kairo.open()" in code):
        exec(example, {})
        assert "print(" not in example or capsys.readouterr().out.strip()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.is_file(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_example_playbook_loads(tmp_path):
    (tmp_path / "heating.toml").write_text(blocks(ROOT / "docs" / "support.md", "toml")[0])
    assert playbooks.load(tmp_path)["heating"].steps[0].name == "Bleed the radiator"
