import pytest
from streamlit.testing.v1 import AppTest

from kairo.support import sample
from tests.browser import choose_persona, enter, go_to, send
from tests.fake_ollama import Script
from tests.helpers import reply_with
from tests.support.conftest import START


@pytest.fixture
def draw(kairo, alex, monkeypatch):
    monkeypatch.setattr("kairo.ui.server._kairo", kairo)

    def run():
        app = AppTest.from_string("from kairo.ui.support import render\nrender()", default_timeout=60)
        app.session_state["user"] = alex.id
        app.run()
        assert not app.exception
        return app

    return run


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def test_a_case_is_opened_and_worked_on_with_ollama_down(draw, alex, ollama):
    ollama.stop()
    app = draw()
    assert "No cases yet" in app.info[0].value
    app.text_area(key="new-case").set_value("My bill is *wrong*: $40, not $15.")
    click(app, "Open the case")
    assert any(r"\*wrong\*\: \$40" in text.value for text in app.markdown)
    click(app, "It did not work")
    click(app, "It worked")
    [case] = alex.support.cases()
    assert (case.status, [attempt.outcome for attempt in case.attempts]) == ("resolved", ["failed", "worked"])
    click(app, "It came back")
    assert alex.support.get(case.id).pending[0].fix == case.worked[0].fix


def test_a_card_is_edited_and_deleted(draw, alex):
    case = alex.support.open("My internet is down. I restarted the router.")
    app = draw()
    next(box for box in app.text_input if box.label == "Issue").set_value("No broadband")
    click(app, "Save")
    app.selectbox(key=f"outcome-{case.attempts[0].id}-failed").set_value("remove").run()
    app.text_input(key=f"fix-{case.id}").set_value("Swapped the cable")
    click(app, "Add as failed")
    case = alex.support.get(case.id)
    assert (case.issue, [attempt.fix for attempt in case.attempts]) == ("No broadband", ["Check the cables"])
    click(app, "Delete for good")
    assert alex.support.cases() == []


def test_the_case_that_needs_a_person_comes_first(draw, alex):
    sample.fill(alex, START)
    badges = [text.value.split("]")[0] for text in draw().markdown if "-badge[" in text.value]
    assert badges == [":red-badge[Needs a person", ":blue-badge[Open", ":green-badge[Resolved"]


def test_an_edit_to_an_outgrown_handoff_keeps_the_edit_and_not_the_old_lines(alex):
    case = alex.support.open("My internet is down.")
    attempt = alex.support.suggest(case.id)
    shown = alex.support.handoff(case.id)
    alex.support.mark(attempt.id, "failed")
    alex.support.escalate(case.id)
    current = alex.support.handoff(case.id)
    assert alex.support.edit_handoff(case.id, shown, shown=shown) == current
    assert not alex.support.handoff_is_edited(case.id)
    edited = alex.support.edit_handoff(case.id, f"Ring after five.\n{shown}", shown=shown)
    assert edited == f"Ring after five.\n{current}"


@pytest.mark.browser
def test_from_a_complaint_in_the_chat_to_a_downloaded_handoff(app, page):
    from playwright.sync_api import expect

    enter(page, app.start(), "Sam")
    choose_persona(page, "Support")
    send(page, "My internet is down.")
    page.get_by_role("button", name="It did not work").click()
    expect(page.get_by_text("Check the cables")).to_be_visible()
    page.get_by_role("button", name="Ask for a person").click()
    expect(page.get_by_text("I have not sent it to anyone.")).to_be_visible()

    go_to(page, "Support")
    expect(page.get_by_text("This needs a person")).to_be_visible()
    page.locator("summary").filter(has_text="Hand-off").click()
    box = page.get_by_role("textbox", name="Hand-off")
    expect(box).not_to_be_empty()
    box.fill(box.input_value() + "\nRing after five.")
    box.blur()
    expect(page.get_by_role("button", name="Discard my edits")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    text = download.value.path().read_text(encoding="utf-8")
    assert "Restart the router: did not work" in text
    assert text.endswith("Ring after five.\n")


@pytest.mark.browser
def test_chatting_on_after_an_escalation_leaves_the_handoff_current(app, page, alex, ollama):
    from playwright.sync_api import expect

    page.goto(f"{app.start().url}/?user={alex.id}")
    choose_persona(page, "Support")
    # A slow reply keeps the hand-off's box on the screen, though no longer in the script.
    reply_with(ollama, Script(pieces=["I am sorry ", "to hear that."], delay=1.5))
    for turn, text in enumerate(
        ("My internet is down.", "Get me a person.", "Nope, same.", "Still down."), 1
    ):
        send(page, text)
        expect(page.get_by_test_id("stFeedback")).to_have_count(turn)
        if turn == 2:
            page.get_by_text("Edit or download the hand-off").click()
    [case] = alex.support.cases()
    current = alex.support.handoff(case.id)
    assert not alex.support.handoff_is_edited(case.id)
    assert "Restart the router: did not work" in current
    expect(page.get_by_label("Hand-off", exact=True)).to_have_value(current)
