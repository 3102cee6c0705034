"""Who is using this browser tab, and what every page needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from kairo.errors import KairoError, NotFoundError
from kairo.ui.server import kairo
from kairo.ui.text import literal
from kairo.user import User

__all__ = [
    "attempt",
    "callback",
    "current_user",
    "kairo",
    "refresh_when_learned",
    "sign_in",
    "sign_out",
    "signed_in",
]

POLL_SECONDS = 1.5


def signed_in() -> User | None:
    user_id = st.session_state.get("user") or st.query_params.get("user")
    if not user_id:
        return None
    try:
        user = kairo().user_by_id(user_id)
    except NotFoundError:
        sign_out()
        return None
    st.session_state["user"] = user.id
    # A refresh empties the session, and a change of page empties the address.
    if st.query_params.get("user") != user.id:
        st.query_params["user"] = user.id
    return user


def current_user() -> User:
    user = signed_in()
    if user is None:
        st.rerun(scope="app")
    return user


def sign_in(user: User) -> None:
    sign_out()
    st.session_state["user"] = user.id


def sign_out() -> None:
    st.session_state.clear()
    st.query_params.clear()


@contextmanager
def attempt() -> Iterator[None]:
    """Show a KairoError where it happens, and go on with the page."""
    try:
        yield
    except KairoError as error:
        st.error(literal(str(error)))


def callback(action: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """For `on_click`: runs the action, and shows a KairoError as a toast."""

    def run() -> None:
        try:
            action(*arguments)
        except KairoError as error:
            st.toast(literal(str(error)), icon="⚠️", duration="long")

    return run


def refresh_when_learned(user: User) -> None:
    """Draw the page again when background work has changed what it shows. Call it before drawing."""

    def state() -> object:
        return (
            user.memories.last_change(),
            user.memory.learning() > 0,
            len(user.bank.jobs.failed()),
            user.conflicts.waiting(),
        )

    drawn = state()

    @st.fragment(run_every=POLL_SECONDS)
    def watch() -> None:
        try:
            changed = state() != drawn
        except KairoError:
            changed = True
        if changed:
            st.rerun(scope="app")

    with st.sidebar:
        watch()
