"""The first screen: pick a user or create one, and give a passphrase where one is needed."""

import streamlit as st

from kairo import demo
from kairo.limits import MAX_USER_NAME
from kairo.paths import PAGES_DIR
from kairo.storage.users import Account
from kairo.ui import status
from kairo.ui.escaping import literal
from kairo.ui.session import attempt, browser_session, kairo, perform, sign_in

_TAKEN = "That name is taken. Is this you? If not, choose another."


def render() -> None:
    if st.session_state.pop("leaving", False):
        # Whoever comes next starts in the chat, not on the page that the last user left.
        st.switch_page(PAGES_DIR / "chat.py")
    st.title("KAIRO", anchor=False)
    if kairo().access.reach.beyond_loopback:
        st.write("A private assistant that remembers you.")
        _by_name()
        return
    st.write("A private assistant that remembers you. Everything stays on this computer.")
    asking = kairo().accounts.by_id(st.session_state.get("asking", ""))
    if asking and kairo().access.passphrases.has(asking.id):
        _unlock(asking)
    else:
        _choose()
    status.setup_panel()


def _choose() -> None:
    people = [account for account in kairo().users() if not account.sample]
    if people:
        st.subheader("Who is chatting?", anchor=False)
        with st.container(horizontal=True):
            for account in people:
                icon = ":material/lock:" if _locked(account) else ":material/person:"
                if st.button(literal(account.name), key=f"pick-{account.id}", icon=icon):
                    _enter(account)
    with st.form("new-user"):
        name = st.text_input("New here? Your name" if people else "Your name", max_chars=MAX_USER_NAME)
        if st.form_submit_button("Start chatting", type="primary"):
            with attempt():
                known = st.session_state["taken"] = kairo().accounts.find(name)
                if not known or _locked(known):
                    _enter(kairo().accounts.find_or_create(name))
    if taken := st.session_state.get("taken"):
        st.warning(_TAKEN)
        if st.button(f"Yes, I am {literal(taken.name)}"):
            _enter(taken)
    if st.button("Look around with sample data", type="tertiary", icon=":material/science:"):
        with st.spinner("Writing an invented user's memories…"):
            perform(lambda: sign_in(demo.fill(kairo())))


def _locked(account: Account) -> bool:
    return not kairo().access.admits(account.id, browser_session(account.id))


def _enter(account: Account) -> None:
    with attempt():
        if _locked(account):
            st.session_state["asking"] = account.id
        else:
            sign_in(kairo().user_by_id(account.id))
        st.rerun()


def _unlock(account: Account) -> None:
    st.subheader(f"Welcome back, {literal(account.name)}", anchor=False)
    if st.session_state.get("taken") == account:
        st.warning(_TAKEN)
    with st.form("unlock", clear_on_submit=True):
        _passphrase(account.name)
    st.button("Someone else", type="tertiary", icon=":material/arrow_back:", on_click=_back)
    st.caption("Forgotten it? Run `kairo passphrase set --user NAME` on this computer.")


def _back() -> None:
    for key in ("asking", "taken"):
        st.session_state.pop(key, None)


def _by_name() -> None:
    """For visitors from other machines, who see no names and cannot sign up."""
    with st.form("sign-in"):
        _passphrase(st.text_input("Your name", max_chars=MAX_USER_NAME, autocomplete="username"))
    st.caption("New here, or forgotten your passphrase? Ask whoever runs this KAIRO.")


def _passphrase(name: str) -> None:
    passphrase = st.text_input("Passphrase", type="password", autocomplete="current-password")
    if st.form_submit_button("Sign in", type="primary"):
        with attempt():
            account, session = kairo().access.sign_in(name, passphrase)
            sign_in(kairo().user_by_id(account.id), session)
            st.rerun()
