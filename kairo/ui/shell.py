"""What surrounds every page: who is chatting, the navigation and the model's state."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from kairo.errors import DamagedError, KairoError
from kairo.paths import DATA_DIR, PAGES_DIR
from kairo.ui import account, status, welcome
from kairo.ui.controls import run_script
from kairo.ui.escaping import literal
from kairo.ui.session import attempt, kairo, keep_in_step, sign_out, signed_in
from kairo.ui.settings import backups
from kairo.user import User

_PAGES = {
    "chat": ("Chat", ":material/chat_bubble:"),
    "memory": ("Memory", ":material/neurology:"),
    "projects": ("Projects", ":material/folder:"),
    "reminders": ("Reminders", ":material/notifications:"),
    "support": ("Support", ":material/support_agent:"),
    "household": ("Household", ":material/home:"),
    "settings": ("Settings", ":material/settings:"),
}

_HERE = Path(__file__).parent


def render() -> None:
    st.set_page_config(page_title="KAIRO", page_icon=DATA_DIR / "icon.png")
    st.html(_HERE / "page.css")
    run_script((_HERE / "page.js").read_text(encoding="utf-8"))
    pages = [
        st.Page(PAGES_DIR / f"{name}.py", title=title, icon=icon, default=name == "chat")
        for name, (title, icon) in _PAGES.items()
    ]
    with attempt():
        try:
            user = signed_in()
        except DamagedError as error:
            st.navigation(pages, position="hidden")
            _rescue(error)
            return
        page = st.navigation(pages, position="sidebar" if user else "hidden")
        keep_in_step()
        if user is None:
            welcome.render()
            return
        with st.sidebar:
            account.badge(user)
            with st.container(gap=None):
                status.sidebar_status(user)
        if user.sample:
            st.info("This is a sample user. Everything in it is invented.", icon=":material/science:")
        st.session_state["arrived"] = st.session_state.get("page") != page.url_path
        st.session_state["page"] = page.url_path
        _note_zone(user)
        page.run()


def _note_zone(user: User) -> None:
    if (zone := st.context.timezone) and st.session_state.get("zone") != zone:
        st.session_state["zone"] = zone
        with suppress(KairoError):  # The browser's is unknown here, or the disk is full.
            user.reminders.set_zone(zone)


def _rescue(error: DamagedError) -> None:
    """If it is the user list that is damaged, nobody can be admitted, and the error says what to run."""
    user_id = st.session_state.get("user")  # set only once they are admitted
    account = kairo().accounts.by_id(user_id) if user_id else None
    st.error(literal(str(error).partition(" Run `")[0] if account else str(error)))
    if account:
        backups.rescue(account.name)
        if st.button("Switch user", type="tertiary"):
            sign_out()
            st.rerun()
