"""The Settings page's frame."""

import streamlit as st

from kairo.ui import account, transfer
from kairo.ui.controls import tabs
from kairo.ui.session import current_user, show_notice
from kairo.ui.settings import backups, model, personas

TABS = {
    "Personas": personas.render,
    "Model": lambda _: model.render(),
    "Your data": transfer.render,
    "Backups": backups.render,
    "Access": account.render,
}


def render() -> None:
    user = current_user()
    st.set_page_config(layout="centered")
    show_notice()
    st.title("Settings", anchor=False)
    tabs(TABS, "section", user)
