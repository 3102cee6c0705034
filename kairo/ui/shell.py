"""What surrounds every page: who is chatting, the navigation and the model's state."""

import streamlit as st

from kairo.errors import DamagedError
from kairo.paths import DATA_DIR, PAGES_DIR
from kairo.ui import account, status, welcome
from kairo.ui.escaping import literal
from kairo.ui.session import attempt, kairo, keep_in_step, sign_out, signed_in
from kairo.ui.settings import backups

_PAGES = {
    "chat": ("Chat", ":material/chat_bubble:"),
    "memory": ("Memory", ":material/neurology:"),
    "support": ("Support", ":material/support_agent:"),
    "household": ("Household", ":material/home:"),
    "settings": ("Settings", ":material/settings:"),
}

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding-top: 4rem; }
[data-testid="stText"] span { white-space: pre-wrap; overflow-wrap: anywhere; }
[data-testid="stStatusWidget"] { display: none; }
.st-key-conversations button, .st-key-conversations button > div { justify-content: flex-start; }
.st-key-conversations button { min-height: 2rem; padding: 0 0.6rem; }
</style>"""


def render() -> None:
    st.set_page_config(page_title="KAIRO", page_icon=DATA_DIR / "icon.png")
    st.html(_STYLE)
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
        page.run()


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
