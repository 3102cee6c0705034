"""`kairo tidy`, and the panel on the Memory page."""

import json

from click.testing import CliRunner
from streamlit.testing.v1 import AppTest

from kairo.cli import main
from kairo.ui.escaping import literal
from kairo.ui.memory.tidying import PAGE_SIZE
from tests.memory_page.helpers import press, words_on
from tests.tidying.banks import ALLERGY, JUNK, TASK, UNFILED, active, junk, said


def tidy(*arguments, answer=None):
    return CliRunner().invoke(main, ["tidy", *arguments, "--user", "alex"], input=answer)


def test_a_script_previews_and_only_yes_applies(alex):
    junk(alex)
    said(alex, ALLERGY)
    shown = tidy().output
    assert all(words in shown for words in ("To archive (1)", JUNK, ALLERGY, "Nothing was changed"))
    preview = json.loads(tidy("--json").stdout)
    assert (preview["applied"], active(alex)) == (None, [JUNK])
    assert "no item 'nonsense'" in tidy("--yes", "--skip", "nonsense").output
    assert "Tidied up: 1 archived." in tidy("--yes", "--skip", preview["items"][1]["id"]).output
    assert active(alex) == []
    assert json.loads(tidy("--undo", "--json").stdout)["undone"]["archived"] == 1
    assert active(alex) == [JUNK]
    again = tidy("--undo")
    assert (again.exit_code, again.output) == (1, "There is no tidy-up to undo.\n")


def test_a_terminal_is_asked(alex, monkeypatch):
    monkeypatch.setattr("kairo.cli.tidy.at_a_terminal", lambda: True)
    junk(alex)
    assert "Nothing was changed" in tidy(answer="n\n").output
    assert "Discarded" in tidy("--discard").output
    assert "1 archived" in tidy(answer="y\n").output
    assert tidy().output == "There is nothing to tidy up.\n"
    assert alex.tidy_up.progress() is None


def test_the_page_reads_previews_applies_and_undoes(kairo, alex, monkeypatch):
    marked = "I want **bold** :smile: [a link](x) $1$ <b>"
    source = said(alex, TASK)
    for text in (marked, *(f"Poem number {number}." for number in range(299))):
        alex.memories.add(text, sources=[source], slot=UNFILED)
    monkeypatch.setattr("kairo.ui.server._kairo", kairo)
    page = AppTest.from_string("from kairo.ui.memory import render\nrender()", default_timeout=120)
    page.session_state["user"] = alex.id
    page.run().button(key="tidy-entry").click().run()
    press(page, "Read my messages again")
    assert "goes on in the background" in words_on(page)
    alex.tidy_up.read()

    ticks = [box for box in page.run().checkbox if box.key.startswith("tidy-item-")]
    assert (len(ticks), ticks[0].label) == (PAGE_SIZE, literal(marked))
    press(page, "Untick all")
    assert page.button(key="tidy-apply").disabled
    press(page, "Tick all")
    page.checkbox(key=ticks[0].key).uncheck().run()
    press(page, "Apply 299 changes")
    assert active(alex) == [marked]
    press(page, "Undo")
    assert len(active(alex)) == 300

    press(page, "Read my messages again")
    press(page, "Discard")
    assert alex.tidy_up.progress() is None
