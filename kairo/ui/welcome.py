"""The first screen: pick a user, or create one."""

import streamlit as st

from kairo.storage.users import MAX_NAME
from kairo.ui import status
from kairo.ui.session import attempt, kairo, sign_in
from kairo.ui.text import literal


def render() -> None:
    st.title("KAIRO", anchor=False)
    st.write("A private assistant that remembers you. Everything stays on this computer.")
    accounts = kairo().users()
    if accounts:
        st.subheader("Who is chatting?", anchor=False)
        with st.container(horizontal=True):
            for account in accounts:
                if st.button(literal(account.name), key=f"pick-{account.id}", icon=":material/person:"):
                    with attempt():
                        sign_in(kairo().user_by_id(account.id))
                        st.rerun()
    with st.form("new-user"):
        name = st.text_input("New here? Your name" if accounts else "Your name", max_chars=MAX_NAME)
        if st.form_submit_button("Start chatting", type="primary"):
            with attempt():
                sign_in(kairo().user(name))
                st.rerun()
    status.setup_panel()
