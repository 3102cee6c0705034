"""Who is signed in, and the settings for their passphrase and tokens."""

import streamlit as st

from kairo.access import Token
from kairo.api.guard import API_PATH
from kairo.errors import InvalidInputError
from kairo.language.display import count, day
from kairo.limits import MAX_TOKEN_NAME, MIN_PASSPHRASE
from kairo.ui.escaping import literal
from kairo.ui.session import attempt, browser_session, callback, hold, kairo, sign_out
from kairo.user import User


def badge(user: User) -> None:
    """For the sidebar: the user's name, and the way out."""
    locked = kairo().access.passphrases.has(user.id)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f":material/person: **{literal(user.name)}**")
        if st.button("Sign out" if locked else "Switch user", type="tertiary"):
            sign_out()
            st.rerun()


def render(user: User) -> None:
    st.subheader("Passphrase", anchor=False)
    if notice := st.session_state.pop("account-notice", None):
        st.success(notice, icon=":material/check:")
    if user.sample:
        st.write("The sample user is open to everyone at this computer.")
    elif kairo().access.passphrases.has(user.id):
        _locked(user)
    else:
        st.write("Anyone at this computer can open your chats and memories. A passphrase keeps them out.")
        _passphrase_form(user, change=False)
    st.caption(
        "A passphrase guards the app. It does not encrypt the files on disk, or lock the `kairo` command."
    )
    st.subheader("Tokens", anchor=False)
    _tokens(user)


def _locked(user: User) -> None:
    access, session = kairo().access, browser_session(user.id)
    st.write("You have a passphrase. This browser stays signed in until you sign out.")
    with st.expander("Change passphrase"):
        _passphrase_form(user, change=True)
    if not access.reach.beyond_loopback:
        with st.expander("Remove passphrase"), st.form("remove-passphrase", border=False):
            current = st.text_input("Your passphrase", type="password", autocomplete="current-password")
            if st.form_submit_button("Remove passphrase"):
                with attempt():
                    access.remove_passphrase(user.id, current)
                    hold(user, "")
                    _done("Your passphrase is removed.")
    if (others := access.sessions.browsers(user.id) - 1) > 0:
        st.button(
            f"Sign out {count(others, 'other browser')}",
            icon=":material/logout:",
            on_click=callback(lambda: access.sessions.end_all(user.id, keep=session)),
        )


def _passphrase_form(user: User, *, change: bool) -> None:
    with st.form(f"passphrase-{change}", border=not change):
        current = ""
        if change:
            current = st.text_input("Current passphrase", type="password", autocomplete="current-password")
        hint = f"At least {MIN_PASSPHRASE} characters"
        new = st.text_input("New passphrase", type="password", placeholder=hint, autocomplete="new-password")
        again = st.text_input("Type it again", type="password", autocomplete="new-password")
        if st.form_submit_button("Change passphrase" if change else "Set passphrase", type="primary"):
            with attempt():
                if new != again:
                    raise InvalidInputError("The two passphrases differ. Type them again.")
                hold(user, kairo().access.change_passphrase(user.id, current, new))
                _done(f"Your passphrase is {'changed' if change else 'set'}. Other browsers will ask for it.")


def _done(notice: str) -> None:
    st.session_state["account-notice"] = notice
    st.rerun()


def _tokens(user: User) -> None:
    tokens = kairo().access.tokens
    st.write("A token lets another program, such as a chat client, use your memory and nobody else's.")
    with st.form("new-token", clear_on_submit=True):
        name = st.text_input("What is the token for?", placeholder="My notes app", max_chars=MAX_TOKEN_NAME)
        if st.form_submit_button("Create token"):
            with attempt():
                st.session_state["new-secret"] = tokens.create(user.id, name)
    listed = tokens.all(user.id)
    created, secret = st.session_state.get("new-secret", (None, ""))
    if created and any(token.id == created.id for token in listed):
        _show_secret(created, secret)
    for token in listed:
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                st.text(token.name)
                used = f"last used {day(token.used_at)}" if token.used_at else "never used"
                st.caption(f"Created {day(token.created_at)}, {used}")
            st.button("Revoke", key=f"revoke-{token.id}", on_click=callback(tokens.revoke, user.id, token.id))


def _show_secret(token: Token, secret: str) -> None:
    origin = st.context.headers.get("origin") or f"http://127.0.0.1:{kairo().settings.port}"
    with st.container(border=True):
        st.markdown(f"**Copy the token for {literal(token.name)} now.** It cannot be shown again.")
        st.code(secret, language=None, wrap_lines=True)
        st.caption("In a client for OpenAI's API, use it as the key, with this base URL:")
        st.code(f"{origin}{API_PATH}/v1", language=None, wrap_lines=True)
        st.button("I have copied it", on_click=st.session_state.pop, args=("new-secret", None))
