"""Controls that several pages draw alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import streamlit as st

from kairo.limits import MAX_MEMORY
from kairo.projects import Project
from kairo.ui.escaping import reply_html
from kairo.ui.session import attempt, callback

OUTSIDE: Mapping[str | None, str] = {"": "No project"}
USER_AVATAR = ":material/person:"


def show_reply(reply: str) -> None:
    st.markdown(reply_html(reply), unsafe_allow_html=True, anchors=False)


def run_script(script: str) -> None:
    """It runs when it is first drawn, and again when its text changes. It must hold no user's text."""
    st.html(f'<span class="kairo-unseen"></span><script>{script}</script>', unsafe_allow_javascript=True)


def copy_button(text: str) -> None:
    st.html(
        f'<button class="kairo-copy" data-text="{quote(text, errors="replace")}">Copy</button>',
        width="content",
    )


def project_box(
    label: str, projects: Sequence[Project], key: str, others: Mapping[str | None, str], **options: Any
) -> str | None:
    """`others` are the choices before the projects, by their values."""
    names = dict(others) | {each.id: each.name + " (sealed)" * each.sealed for each in projects}
    if st.session_state.get(key, next(iter(names))) not in names:
        del st.session_state[key]
    return st.selectbox(label, list(names), key=key, format_func=names.__getitem__, **options)


def show_reasoning(reasoning: str) -> None:
    if reasoning:
        with st.expander("Reasoning", icon=":material/psychology:"):
            st.text(reasoning)


def tabs(views: Mapping[str, Callable[..., None]], key: str, *arguments: object) -> None:
    """Only the open tab is drawn, and the address names it."""
    for tab, draw in zip(st.tabs(list(views), key=key, bind="query-params"), views.values(), strict=True):
        if tab.open:
            with tab, attempt():
                draw(*arguments)


def receipt(
    markdown: str, key: str, action: Callable[..., object], *arguments: object, label: str = "Undo"
) -> None:
    """A line that says what has happened, and the button that takes it back."""
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.caption(markdown, width="content")
        st.button(label, key=key, type="tertiary", on_click=callback(action, *arguments))


def search_box(label: str, key: str, placeholder: str, **options: Any) -> str:
    options |= {"type": "search", "icon": ":material/search:", "max_chars": MAX_MEMORY}
    return st.text_input(label, key=key, placeholder=placeholder, **options) or ""


def show_more(label: str, key: str, shown: int, **options: Any) -> None:
    """It doubles the number that the session keeps under `key`."""
    st.button(label, type="tertiary", on_click=st.session_state.update, kwargs={key: shown * 2}, **options)
