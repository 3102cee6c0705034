import os
from datetime import timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kairo import Message, demo
from kairo.inputs import moment
from tests.browser import go_to, send
from tests.everyday.documents import handbook, pdf
from tests.helpers import last_prompt, reply_with, say, stored

pytestmark = pytest.mark.browser

WIDE = "|" + "|".join(f"Column{n}" for n in range(12)) + "|\n" + "|---" * 12 + "|\n" + "|12345678" * 12 + "|"
RICH = (
    "Area $\\pi r^2$ costs $40 and $15, and 2*3*4 is 24.\n\n$$\\frac{a}{b}$$\n\nRoses red\nviolets blue"
    f' <https://example.com>\n\n1. Run\n   - this:\n     ```sh\n     echo "$USER"\n     ```\n\n{WIDE}'
)


def messages(page):
    return page.get_by_test_id("stChatMessage")


def sidebar(page):
    return page.get_by_test_id("stSidebar")


def picture(page, name):
    """With SCREENSHOTS=FOLDER, for a person to look at."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(700)
        page.screenshot(path=Path(folder) / f"{name}.png")


def attach(page, path):
    page.get_by_test_id("stChatInput").locator("input[type=file]").set_input_files(path)
    expect(page.get_by_test_id("stChatInput")).to_contain_text(path.suffix)
    expect(page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()


def test_files_editing_copying_search_and_back(app, page, ollama, alex, tmp_path):
    filler = [Message(f"Line {n}.", conversation="old") for n in range(50)]
    alex.memory.ingest([*filler[:3], Message("The quillomat hums.", conversation="old"), *filler[3:]])
    page.context.grant_permissions(["clipboard-read"])
    page.goto(f"{app.start().url}/?user={alex.id}")
    (tmp_path / "scan.pdf").write_bytes(pdf([""]))
    attach(page, tmp_path / "scan.pdf")
    send(page, "What is this?")
    expect(page.get_by_role("alert")).to_contain_text("scanned")
    expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("What is this?")

    reply_with(ollama, "It is **85** euros.")
    attach(page, handbook(tmp_path))
    send(page, "I live in Prato. How much is the locker deposit?")
    expect(messages(page).last).to_contain_text("Source: handbook.pdf, page 17")
    expect(page.get_by_text("Remembered: I live in Prato.")).to_be_visible()
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Your message").fill("I live in Porto. How much is the locker deposit?")
    page.get_by_test_id("stForm").get_by_role("button", name="Send").click()
    expect(page.get_by_text("Remembered: I live in Porto.")).to_be_visible()
    page.get_by_text("Earlier version", exact=True).click()
    expect(page.get_by_text("I live in Prato. How")).to_be_visible()
    assert stored(alex) == ["I live in Porto."]
    page.get_by_role("button", name="Copy", exact=True).click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("It is **85** euros.")
    picture(page, "file")
    page.get_by_role("button", name="Options").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as Markdown").click()
    assert "It is **85** euros." in download.value.path().read_text()
    page.keyboard.press("Escape")

    sidebar(page).get_by_placeholder("Search chats").fill("quillo")
    sidebar(page).get_by_role("button", name="The quillomat hums.").click()
    page.locator("[class*=st-key-found-said-]").wait_for()
    page.wait_for_timeout(4000)  # It must still be there once the page has stopped holding it.
    expect(page.locator("[class*=st-key-found-said-]")).to_be_in_viewport()
    picture(page, "search")
    page.go_back()
    expect(messages(page).first).to_contain_text("I live in Porto.")


def test_projects_and_reminders(app, page, ollama, alex, tmp_path):
    alex.reminders.add("water the ferns", "in 1 hour", at=moment() - timedelta(days=1))
    page = page.context.browser.new_context(timezone_id="Asia/Tokyo", viewport=page.viewport_size).new_page()
    page.goto(f"{app.start().url}/projects?user={alex.id}")
    page.get_by_label("Name").fill("Flat")
    page.get_by_label("Instructions").fill("Answer in haiku.")
    page.get_by_role("button", name="Create").click()
    page.get_by_text("Files", exact=True).click()
    page.locator("input[type=file]").set_input_files(handbook(tmp_path))
    expect(page.get_by_text("handbook.pdf · 30 pages")).to_be_visible()
    picture(page, "projects")
    page.get_by_role("button", name="New chat").click()
    send(page, "My editor is Vim. How much is the locker deposit?")
    expect(page.get_by_text("Remembered: My editor is Vim.")).to_be_visible()
    assert "haiku" in last_prompt(ollama) and "85 euros" in last_prompt(ollama)
    send(page, "Remind me on Friday to call the vet")
    expect(messages(page).last).to_contain_text("at 09:00 (Asia/Tokyo time)")
    assert stored(alex) == ["My editor is Vim."]
    due = page.locator(".st-key-due")
    expect(due).to_be_in_viewport(ratio=1)
    picture(page, "reminder")
    due.get_by_role("button", name="Snooze").click()
    page.get_by_role("button", name="1 day").click()
    expect(due).to_be_hidden()

    go_to(page, "Memory")
    page.get_by_role("combobox", name="Project").click()
    page.get_by_role("option", name="Outside projects").click()
    expect(page.get_by_role("button", name="My editor is Vim.")).to_be_hidden()
    page.get_by_role("combobox", name="Project").click()
    page.get_by_role("option", name="Flat").click()
    page.get_by_role("button", name="My editor is Vim.").click()
    picture(page, "memory-project")
    page.get_by_role("dialog").get_by_role("combobox", name="Project").click()
    page.get_by_role("option", name="No project").click()
    expect(page.get_by_text("Moved.")).to_be_visible()
    assert alex.memory.all()[0].project is None

    page.goto(f"{app.url}/reminders?user={alex.id}")
    page.get_by_label("Remind me to").fill("pay the rent")
    page.get_by_label("When").fill("every month on the 1st")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_text("then every month")).to_be_visible()
    picture(page, "reminders")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download with your plans").click()
    assert download.value.path().read_text().count("BEGIN:VEVENT") == 3


def test_with_the_model_down_there_is_one_error_one_retry_and_a_red_dot(app, page, ollama, alex):
    page.goto(f"{app.start().url}/?user={alex.id}")
    send(page, "Hello")
    expect(messages(page).last).to_contain_text("Noted.")
    ollama.__exit__(None, None, None)
    send(page, "Tell me a story")
    for _ in range(2):
        expect(page.get_by_text("The model is not available")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(1)
        expect(page.get_by_role("button", name="Try again")).to_have_count(0)
        page.get_by_role("button", name="Retry").click()


def test_replies_and_every_page_fit_a_phone_in_the_dark(app, page, ollama, kairo):
    user = demo.fill(kairo)
    user.projects.create("A project with rather a long name", sealed=True)
    user.reminders.add(
        "take the recycling out before the lorry comes", "daily", at=moment() - timedelta(days=3)
    )
    reply_with(ollama, RICH)
    say(user, "Write a sample page")
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{app.start().url}/?user={user.id}")
    page.get_by_test_id("stExpandSidebarButton").click()
    sidebar(page).get_by_role("button", name="Write a sample page").click()
    expect(sidebar(page)).to_have_attribute("data-collapsed", "true")
    reply = messages(page).last
    expect(reply.locator(".katex")).to_have_count(2)
    expect(reply).to_contain_text("costs $40 and $15, and 2*3*4 is 24.")
    expect(reply.locator("pre")).to_have_text('echo "$USER"')
    expect(reply.get_by_role("link")).to_have_attribute("href", "https://example.com")
    assert "Roses red\nviolets blue" in reply.inner_text()
    assert reply.locator(".kairo-table").evaluate("e => e.scrollWidth > e.clientWidth && e.clientWidth < 390")
    picture(page, "phone-chat")

    for name in ("memory", "projects", "reminders", "support", "household", "settings"):
        page.goto(f"{app.url}/{name}?user={user.id}")
        page.get_by_role("heading", name=name.title()).first.wait_for()
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= 390"), name
        assert page.get_by_test_id("stApp").evaluate("e => getComputedStyle(e).colorScheme") == "dark"
        expect(page.get_by_test_id("stException")).to_have_count(0)
        picture(page, f"phone-{name}")
