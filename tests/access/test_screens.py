import pytest
from streamlit.testing.v1 import AppTest

from kairo.access import Reach
from kairo.ui import server

PHRASE = "marmalade on tuesdays"
SHELL = "from kairo.ui.shell import render; render()"
ACCOUNT = "from kairo.ui import account, session; account.render(session.current_user())"


@pytest.fixture
def screen(kairo, monkeypatch):
    monkeypatch.setattr(server, "_kairo", kairo)

    def opened(script=SHELL, user=None):
        tab = AppTest.from_string(script, default_timeout=120)
        if user:
            tab.query_params["user"] = user.id
        return tab.run()

    return opened


def submit(tab, button, *typed):
    for label, text in typed:
        next(box for box in tab.text_input if box.label == label).set_value(text)
    next(found for found in tab.button if found.label == button).click().run()
    assert not tab.exception


def test_typing_a_locked_users_name_asks_for_the_passphrase(kairo, alex, screen):
    kairo.access.passphrases.set(alex.id, PHRASE)
    tab = screen()
    submit(tab, "Start chatting", ("New here? Your name", "ALEX"))
    assert not tab.chat_input
    submit(tab, "Sign in", ("Passphrase", PHRASE))
    assert tab.chat_input


def test_the_sample_user_is_one_click_away_and_so_is_leaving(kairo, screen):
    tab = screen()
    submit(tab, "Look around with sample data")
    assert "sample user" in tab.info[0].value
    assert [account.sample for account in kairo.users()] == [True]
    submit(tab, "Switch user")
    assert [box.label for box in tab.text_input] == ["Your name"]


def test_a_tab_is_emptied_when_a_passphrase_is_set_elsewhere(kairo, alex, screen):
    tab = screen(user=alex)
    kairo.access.passphrases.set(alex.id, PHRASE)
    tab.chat_input[0].set_value("I am someone else.").run()
    assert [box.label for box in tab.text_input] == ["Passphrase"]
    assert alex.conversations.all() == []


def test_visitors_from_other_machines_see_no_names_and_cannot_sign_up(kairo, alex, screen):
    kairo.access.passphrases.set(alex.id, PHRASE)
    kairo.access.serve(Reach.of("127.0.0.1", ["kairo.example"]))
    tab = screen(user=alex)
    assert [button.label for button in tab.button] == ["Sign in"]
    assert not any("alex" in text.value for text in [*tab.markdown, *tab.subheader, *tab.caption])
    submit(tab, "Sign in", ("Your name", "Zed"), ("Passphrase", PHRASE))
    assert tab.error
    assert len(kairo.users()) == 1
    submit(tab, "Sign in", ("Your name", "alex"), ("Passphrase", PHRASE))
    assert tab.chat_input


def test_a_passphrase_is_set_changed_and_removed(kairo, alex, screen):
    tab = screen(ACCOUNT, alex)
    submit(tab, "Set passphrase", ("New passphrase", PHRASE), ("Type it again", "a slip of the hand"))
    assert "differ" in tab.error[0].value
    submit(tab, "Set passphrase", ("Type it again", PHRASE))
    _, phone = kairo.access.sign_in("alex", PHRASE)
    submit(tab.run(), "Sign out 1 other browser")
    assert not kairo.access.admits(alex.id, phone)
    new = [("New passphrase", "jam on fridays"), ("Type it again", "jam on fridays")]
    submit(tab, "Change passphrase", ("Current passphrase", PHRASE), *new)
    submit(tab, "Remove passphrase", ("Your passphrase", PHRASE))
    assert tab.error
    submit(tab, "Remove passphrase", ("Your passphrase", "jam on fridays"))
    assert kairo.access.admits(alex.id)


def test_a_token_is_shown_until_copied_and_can_be_revoked(kairo, alex, screen):
    tab = screen(ACCOUNT, alex)
    submit(tab, "Create token", ("What is the token for?", "Notes"))
    secret = tab.code[0].value
    assert kairo.access.bearer(secret) == alex.id
    submit(tab, "I have copied it")
    assert not tab.code
    submit(tab, "Revoke")
    assert kairo.access.tokens.owner(secret) is None
