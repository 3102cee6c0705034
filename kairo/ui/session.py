"""Who is using this browser tab, and what every page needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import streamlit as st
from streamlit.errors import StreamlitAPIException

from kairo.errors import KairoError
from kairo.ui import cookies
from kairo.ui.escaping import literal
from kairo.ui.server import kairo
from kairo.user import User

__all__ = [
    "attempt",
    "browser_session",
    "callback",
    "current_user",
    "hold",
    "hold_refresh",
    "kairo",
    "keep_in_step",
    "perform",
    "refresh_when_learned",
    "show_notice",
    "sign_in",
    "sign_out",
    "signed_in",
]

POLL_SECONDS = 1.5
# How long an idle tab may go on showing a user who has been signed out elsewhere.
ADMISSION_SECONDS = 4

_UNSEEN = (
    '<span id="kairo-session"></span>'
    "<style>:is(.stElementContainer, [data-testid=stLayoutWrapper]):has(#kairo-session)"
    " { display: none; }</style>"
)


def signed_in() -> User | None:
    """The address says which user a tab wants. For one with a passphrase, the cookie must prove it."""
    user_id = st.session_state.get("user") or st.query_params.get("user") or _remembered()
    if not user_id:
        return None
    session = browser_session(user_id)
    if not kairo().access.admits(user_id, session):
        _empty_tab()
        st.session_state["asking"] = user_id
        return None
    st.session_state.update(user=user_id, session=session)
    # A refresh empties the session, and a change of page empties the address.
    if st.query_params.get("user") != user_id:
        st.query_params["user"] = user_id
    return kairo().user_by_id(user_id)


def current_user() -> User:
    user = signed_in()
    if user is None:
        st.rerun(scope="app")
    return user


def browser_session(user_id: str) -> str:
    """What this browser has to show for the user, which may be nothing or no longer good."""
    held = st.session_state.get("session") if st.session_state.get("user") == user_id else None
    return str(held or st.context.cookies.get(cookies.name(user_id), ""))


def sign_in(user: User, session: str = "") -> None:
    """It grants nothing by itself: `signed_in` checks on every run."""
    _empty_tab()
    st.session_state["user"] = user.id
    if session:
        hold(user, session)


def hold(user: User, session: str) -> None:
    """Use this session from now on, and after a refresh. An empty one removes the cookie."""
    st.session_state.update(session=session, ticket=cookies.offer(user.id, session))


def sign_out() -> None:
    """Follow it with a rerun. From a callback, emptying the tab would set off other widgets' callbacks."""
    user_id, session = st.session_state.get("user"), st.session_state.get("session")
    kairo().access.sessions.end(session or "")
    _empty_tab()
    st.session_state["leaving"] = True
    if user_id and session:
        st.session_state["ticket"] = cookies.offer(user_id, "")


def keep_in_step() -> None:
    """Pass cookies to the browser, and leave once the user is signed out elsewhere. It shows nothing."""

    @st.fragment(run_every=ADMISSION_SECONDS if "user" in st.session_state else None)
    def watch() -> None:
        if not _admitted():
            st.rerun(scope="app")
        st.html(_UNSEEN + cookies.script(st.session_state.get("ticket", "")), unsafe_allow_javascript=True)

    watch()


def _admitted() -> bool:
    user_id = st.session_state.get("user")
    return not user_id or kairo().access.admits(user_id, browser_session(user_id))


def _remembered() -> str | None:
    """For a new tab: the user whom this browser has signed in as, if there is just one."""
    if "visited" in st.session_state:
        return None
    st.session_state["visited"] = True
    holds = kairo().access.sessions.holds
    known = [account.id for account in kairo().users() if holds(account.id, browser_session(account.id))]
    return known[0] if len(known) == 1 else None


def _empty_tab() -> None:
    st.session_state.clear()
    for name in list(st.query_params):
        with suppress(StreamlitAPIException):  # One that is bound to a widget goes with that widget.
            del st.query_params[name]
    st.session_state["visited"] = True


@contextmanager
def attempt() -> Iterator[None]:
    """Show a KairoError where it happens, and go on with the page."""
    try:
        yield
    except KairoError as error:
        st.error(literal(str(error)))


def perform(action: Callable[[], object], done: str = "") -> None:
    """Run an action and draw the whole page again, or show why it failed. `done` is Markdown."""
    with attempt():
        action()
        st.session_state["notice"] = done  # A rerun drops the toasts of this run.
        st.rerun(scope="app")


def show_notice() -> None:
    if notice := st.session_state.pop("notice", None):
        st.toast(notice, icon=":material/check:")


def callback(action: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """For `on_click`: runs the action, and shows a KairoError as a toast."""
    drawn_for = st.session_state.get("user")

    def run() -> None:
        try:
            # Callbacks run before the page, and so before its check.
            if st.session_state.get("user") == drawn_for and _admitted():
                action(*arguments)
        except KairoError as error:
            st.toast(literal(str(error)), icon="⚠️", duration="long")

    return run


def hold_refresh() -> None:
    """For a dialog, which a refresh would close with all that is typed in it. It must rerun when dismissed."""
    st.session_state["in_a_dialog"] = True


def refresh_when_learned(user: User) -> None:
    """Draw the page again when background work has changed what it shows. Call it before drawing."""

    def state() -> object:
        return user.views.revision(), user.memory.learning() > 0, user.conflicts.waiting()

    drawn = state()
    st.session_state["in_a_dialog"] = False

    @st.fragment(run_every=POLL_SECONDS)
    def watch() -> None:
        try:
            changed = state() != drawn
        except KairoError:
            changed = True
        if changed and not st.session_state.get("in_a_dialog"):
            st.rerun(scope="app")

    with st.sidebar:
        watch()
