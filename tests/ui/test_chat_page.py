import re
import textwrap
import threading

import pytest
from playwright.sync_api import expect

from tests.browser import choose_persona, enter, go_to, send
from tests.fake_ollama import Script
from tests.helpers import eventually, files_holding, last_system, reply_with

pytestmark = pytest.mark.browser


def messages(page):
    return page.get_by_test_id("stChatMessage")


def test_a_move_its_receipt_and_undo_survive_a_restart(app, page, ollama):
    ollama.mode = "qwen3"
    enter(page, app.start(), "Noor")
    send(page, "I live in Ghent.")
    expect(page.get_by_text("Remembered: I live in Ghent.")).to_be_visible()
    expect(page.get_by_text("musingzz")).to_be_hidden()
    page.get_by_text("Reasoning").click()
    expect(page.get_by_text("musingzz")).to_be_visible()
    send(page, "I moved to Porto.")
    expect(page.get_by_text("Replaces: I live in Ghent.")).to_be_visible()
    choose_persona(page, "Technical")

    app.stop(kill=True)
    app.start()
    page.reload()
    page.get_by_role("button", name="New chat").click()
    page.get_by_role("heading", name="Hello, Noor").wait_for()
    send(page, "Where do I live?")
    page.get_by_text("Used 1 memory").click()
    expect(messages(page).last).to_contain_text("I moved to Porto.")
    assert "technical terms" in last_system(ollama) and "Ghent" not in last_system(ollama)

    page.get_by_test_id("stSidebar").get_by_role("button", name="I live in Ghent.").click()
    expect(page.get_by_text("Replaces: I live in Ghent.")).to_be_visible()
    page.locator("[class*='st-key-receipt-']").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Replaces: I live in Ghent.")).to_be_hidden()
    expect(page.get_by_text("1 conflict waits for you")).to_be_visible()

    page.get_by_role("button", name="Switch user").click()
    page.get_by_label("Your name").fill("Sam")
    page.get_by_role("button", name="Start chatting").click()
    send(page, "Where do I live?")
    expect(messages(page).last).to_contain_text("Noted.")
    assert "Porto" not in last_system(ollama)


def test_clicks_refreshes_and_faults_lose_nothing(app, page, ollama, home):
    hold = threading.Event()
    reply_with(ollama, Script(pieces=["On Monday, "], hold=hold))
    enter(page, app.start(), "Noor")
    send(page, "Plan my week")
    expect(messages(page).last).to_contain_text("On Monday,")
    choose_persona(page, "Funny")
    page.reload()
    expect(messages(page).last).to_contain_text("On Monday,")
    messages(page).last.get_by_role("button", name="Stop").click()  # Streamlit's header has one too.
    expect(page.get_by_text("This reply stopped early.")).to_be_visible()
    expect(messages(page)).to_have_count(2)
    eventually(lambda: ollama.disconnects)

    typed = 'I paid $40 and Tomas paid $15 {x} <b>"so"</b> :red[no]'
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    reply_with(
        ollama, f"That is $40 and $15 ![leak]({ollama.url}/leak.png) <img src='{ollama.url}/leak.png'>"
    )
    send(page, typed)
    expect(messages(page).nth(2)).to_contain_text(typed)
    expect(messages(page).nth(3)).to_contain_text("That is $40 and $15")
    assert [url for url in fetched if not url.startswith((app.url, "data:", "blob:"))] == []

    code = 'echo "$USER" :material/home: <b>\n\n  exit'
    prose = ":red[no] :smile: a -> b"
    reply_with(ollama, f"1. Run `id`\n   - {prose}\n" + textwrap.indent(f"```sh\n{code}\n```", " " * 5))
    expect(page.get_by_role("button", name="Regenerate")).to_have_count(1)
    page.get_by_role("button", name="Regenerate").click()
    expect(messages(page).nth(3)).to_contain_text(f"Run id {prose}")
    expect(messages(page).nth(3).get_by_test_id("stCode")).to_have_text(re.compile(re.escape(code)))

    ollama.stop()
    send(page, "Are you there?")
    expect(page.get_by_text("Your message is saved.")).to_be_visible()
    reply_with(ollama, "Back again.")
    ollama.start()
    page.get_by_role("button", name="Retry").first.click()
    expect(messages(page).last).to_contain_text("Back again.")
    expect(messages(page)).to_have_count(6)

    page.get_by_role("button", name="Options").click()
    page.get_by_label("Title").fill("My week")
    page.get_by_role("button", name="Rename").click()
    expect(page.get_by_role("heading", name="My week")).to_be_visible()
    page.get_by_role("button", name="Delete this chat").click()
    expect(page.get_by_role("heading", name="Hello, Noor")).to_be_visible()

    page.get_by_text("Off the record").click()
    page.get_by_role("heading", name="Off the record").wait_for()
    send(page, "I keep a secret ferret.")
    expect(messages(page).last).to_contain_text("Back again.")
    page.get_by_role("button", name="New chat").click()
    expect(messages(page)).to_have_count(0)
    go_to(page, "Memory")
    page.get_by_role("heading", name="Memory").wait_for()
    go_to(page, "Chat")
    page.get_by_role("heading", name="Off the record").wait_for()
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.get_by_role("heading", name="Off the record")).to_be_in_viewport()
    send(page, "The ferret is called Quillfrog.")
    expect(messages(page).last).to_contain_text("Back again.")
    page.get_by_role("button", name="Back on the record").click()
    expect(page.get_by_role("heading", name="Hello, Noor")).to_be_visible()
    assert files_holding(home, "ferret") == []


def test_two_sessions_share_one_bank(app, page, ollama):
    other = page.context.browser.new_page()
    app.start()
    enter(page, app, "Noor")
    other.goto(app.url)
    other.get_by_label("Your name").fill("noor")
    other.get_by_role("button", name="Start chatting").click()
    expect(other.get_by_text("That name is taken. Is this you?")).to_be_visible()
    expect(other.get_by_test_id("stChatInputTextArea")).to_have_count(0)
    other.get_by_role("button", name="Yes, I am Noor").click()
    for turn in range(4):
        for tab in (page, other):
            send(tab, f"Tell me about the number {turn}")
            expect(tab.get_by_test_id("stFeedback")).to_have_count(turn + 1)
    for tab in (page, other):
        expect(
            tab.get_by_test_id("stException").or_(tab.get_by_test_id("stAlertContentError"))
        ).to_have_count(0)


def test_a_doubt_is_settled_under_its_message(app, page):
    enter(page, app.start(), "Noor")
    send(page, "I live in Ghent.")
    expect(page.get_by_text("Remembered: I live in Ghent.")).to_be_visible()
    send(page, "I live in Porto.")
    under = messages(page).nth(2)
    expect(under).to_contain_text("May conflict with: I live in Ghent.")
    for choice in ("Keep newer", "Keep older", "Keep both"):
        expect(under.get_by_role("button", name=choice)).to_be_visible()
    under.get_by_role("button", name="Merge").click()
    page.get_by_label("One memory in place of the two").fill("I live in Ghent and winter in Porto.")
    page.get_by_role("button", name="Save the merge").click()
    expect(under).to_contain_text("Merged into: I live in Ghent and winter in Porto.")
