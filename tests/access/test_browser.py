import httpx
import pytest

from tests.browser import enter, go_to, send

PHRASE = "marmalade on tuesdays"
SECRET = "My nickname is quillfrog77."


def click(page, name):
    page.get_by_role("button", name=name).click()


def sign_in(page, passphrase):
    page.get_by_label("Passphrase", exact=True).fill(passphrase)
    click(page, "Sign in")


def session_cookies(page):
    return [cookie for cookie in page.context.cookies() if cookie["name"].startswith("kairo_")]


@pytest.mark.browser
def test_a_passphrase_holds_across_refreshes_until_signing_out(app, page):
    from playwright.sync_api import expect

    app.start()
    enter(page, app, "Ana")
    send(page, SECRET)
    page.get_by_test_id("stFeedback").wait_for()
    expect(page.get_by_text("Noted.")).to_have_count(1)  # The streamed copy stays until the rerun ends.
    page.reload()
    page.get_by_text("Noted.").wait_for()
    chat = page.url

    go_to(page, "Settings")
    page.get_by_role("tab", name="Access").click()
    page.get_by_label("New passphrase").fill(PHRASE)
    page.get_by_label("Type it again").fill(PHRASE)
    with page.expect_response("**/session"):
        click(page, "Set passphrase")
    page.get_by_text("Your passphrase is set").wait_for()
    [cookie] = session_cookies(page)
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")
    assert cookie["value"] not in page.content() + page.url

    page.get_by_label("What is the token for?").fill("Notes")
    click(page, "Create token")
    bearer = {"Authorization": f"Bearer {page.get_by_test_id('stCode').get_by_text('kairo_').inner_text()}"}
    assert httpx.get(f"{app.url}/api/me", headers=bearer, trust_env=False, timeout=60).json()["name"] == "Ana"

    # A new tab needs neither the passphrase nor the user in its address.
    tab = page.context.new_page()
    tab.goto(app.url)
    tab.get_by_text("Hello, Ana").wait_for(timeout=60_000)
    with page.expect_response("**/session"):
        click(page, "Sign out")
    assert session_cookies(page) == []
    tab.get_by_text("Welcome back, Ana").wait_for(timeout=60_000)
    tab.close()

    page.get_by_label("Your name").fill("Ben")
    click(page, "Start chatting")
    page.get_by_text("Hello, Ben").wait_for()
    assert "quillfrog" not in page.content()

    # Neither her address nor her old cookie opens her chat.
    page.context.add_cookies([cookie])
    page.goto(chat)
    sign_in(page, "not her passphrase")
    page.get_by_text("That is not the passphrase").wait_for()
    assert "quillfrog" not in page.content()
    with page.expect_response("**/session"):
        sign_in(page, PHRASE)
    page.reload()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("quillfrog77")
