"""The Reminders page, and what is due at the top of the chat."""

from datetime import timedelta

import streamlit as st

from kairo.limits import MAX_LABEL, MAX_REMINDER
from kairo.reminders import ONLY_WHILE_OPEN, Reminder
from kairo.ui.escaping import literal
from kairo.ui.session import attempt, callback, current_user, perform, show_notice
from kairo.user import User

CHECK_SECONDS = 10
LISTED = 50
_SNOOZES = {"10 minutes": timedelta(minutes=10), "1 hour": timedelta(hours=1), "1 day": timedelta(days=1)}


def render() -> None:
    user = current_user()
    show_notice()
    st.title("Reminders", anchor=False)
    st.caption(
        f"Times are in {literal(user.reminders.zone.key)}. {ONLY_WHILE_OPEN} For an alert at any time, put them"
        " in your calendar."
    )
    _form(user)
    waiting, due = user.reminders.all(), {each.id for each in user.reminders.due()}
    for reminder in waiting[:LISTED]:
        with st.container(border=True):
            _row(user, reminder, "list", is_due=reminder.id in due)
    if len(waiting) > LISTED:
        st.caption(f"And {len(waiting) - LISTED:,} later ones.")
    if not waiting:
        st.info("No reminders. You can also say in a chat: *Remind me on Friday to call the vet.*")
    st.download_button(
        "Download with your plans (.ics)",
        user.reminders.calendar,
        "kairo.ics",
        "text/calendar",
        icon=":material/calendar_month:",
        on_click="ignore",
    )


@st.fragment(run_every=CHECK_SECONDS)
def due(user: User) -> None:
    with attempt():
        if found := user.reminders.due():
            with st.container(border=True, key="due", gap="xsmall"):
                for reminder in found[:LISTED]:
                    _row(user, reminder, "due", is_due=True)


def _form(user: User) -> None:
    turn = st.session_state.get(
        "reminders_added", 0
    )  # New keys empty the form, and a refusal leaves it filled.

    def add() -> None:
        user.reminders.add(text, when)
        st.session_state["reminders_added"] = turn + 1

    with st.form(f"reminder-{turn}"), st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input("Remind me to", placeholder="call the vet", max_chars=MAX_REMINDER, width=280)
        when = st.text_input(
            "When", placeholder="Friday 5pm, or every day at 8", max_chars=MAX_LABEL, width=280
        )
        submitted = st.form_submit_button("Add", type="primary")
    if submitted:
        perform(add, "Reminder set.")


def _row(user: User, reminder: Reminder, place: str, *, is_due: bool) -> None:
    key = f"{place}-{reminder.id}"
    mark = ":orange[:material/notifications_active:] " * is_due
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown(f"{mark}**{literal(reminder.text)}**  \n:small[:gray[{reminder.when}]]", width="stretch")
        with st.container(horizontal=True, width="content", wrap=False, gap="small"):
            st.button("Done", key=f"done-{key}", on_click=callback(user.reminders.done, reminder.id))
            with st.popover("Snooze", key=f"snooze-{key}"):
                for label, by in _SNOOZES.items():
                    snooze = callback(user.reminders.snooze, reminder.id, by)
                    st.button(label, key=f"{label}-{key}", type="tertiary", on_click=snooze)
            if place == "list":
                delete = callback(user.reminders.delete, reminder.id)
                st.button("Delete", key=f"delete-{key}", type="tertiary", on_click=delete)
