"""The Settings page's frame. Only the open tab is drawn."""

import streamlit as st

from kairo.ui import account, transfer
from kairo.ui.session import attempt, current_user, show_notice
from kairo.ui.settings import model, personas

TABS = {
    "Personas": personas.render,
    "Model": lambda _: model.render(),
    "Your data": transfer.render,
    "Access": account.render,
}


def render() -> None:
    user = current_user()
    st.set_page_config(layout="centered")
    show_notice()
    st.title("Settings", anchor=False)
    for tab, draw in zip(st.tabs(list(TABS), key="section", bind="query-params"), TABS.values(), strict=True):
        if tab.open:
            with tab, attempt():
                draw(user)
