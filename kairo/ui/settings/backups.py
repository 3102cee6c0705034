"""Settings: the snapshots of this user's bank and of the user list."""

from functools import partial

import streamlit as st

from kairo.backups import History, Snapshot
from kairo.ui.escaping import literal
from kairo.ui.session import kairo, perform
from kairo.user import User


def render(user: User) -> None:
    st.subheader("Your memory")
    st.caption(
        "KAIRO takes a snapshot on each day that you use it, and keeps the last three. They are on this "
        "computer's disk, so export now and then too. What you forget or delete is also removed from them."
    )
    _history(kairo().backups.of_user(user.name), "bank", "What you have said since then is set aside.")
    # It signs everybody out, so it is for whoever runs KAIRO, and not for a visitor.
    if not kairo().access.reach.beyond_loopback:
        st.subheader("The list of users")
        st.caption("Names and passphrases. Each user keeps their memory and their latest passphrase.")
        _history(kairo().backups.of_user_list(), "users", "All tokens and sign-ins end.")


def rescue(name: str) -> None:
    """In the place of every page, while the user's bank is damaged."""
    history = kairo().backups.of_user(name)
    st.subheader("Bring your memory back", anchor=False)
    if history.newest():
        _listed(history, "bank", "The damaged file is set aside.")
        return
    st.write("There is no whole snapshot. You can start anew, and then import an export under Settings.")
    if st.button("Set the damaged file aside, and start anew"):
        perform(partial(history.restore, empty=True))


def _history(history: History, key: str, effect: str) -> None:
    _listed(history, key, effect)
    if st.button("Take a snapshot now", icon=":material/backup:", key=f"take-{key}"):
        perform(history.take, "Took a snapshot.")


def _listed(history: History, key: str, effect: str) -> None:
    for snapshot in history.all():
        when = f"{snapshot.at.astimezone():%d %b %Y, %H:%M}".lstrip("0")
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            whole = snapshot.is_whole()
            st.markdown(f"**{when}** &nbsp; :gray[{_notes(snapshot, whole)}]", width="stretch")
            with st.popover("Restore", disabled=not whole):
                st.write(f"Go back to {when}? {literal(effect)}")
                if st.button("Yes, restore", type="primary", key=f"restore-{key}-{snapshot.id}"):
                    perform(partial(history.restore, snapshot.id), f"Restored the snapshot of {when}.")


def _notes(snapshot: Snapshot, whole: bool) -> str:
    notes = ["set aside by a restore"] * snapshot.set_aside + ["damaged"] * (not whole)
    return " · ".join([f"{snapshot.size / 1e6:.1f} MB", *notes])
