"""The form of a dispute, for a new entry, an edit and a draft from the chat."""

import html
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime

import streamlit as st

from kairo.inputs import moment
from kairo.mediator.drafts import Draft
from kairo.mediator.records import MAX_TEXT, YEARS, Severity
from kairo.ui.session import current_user, hold_refresh, perform

# A select box drops a new name unless Enter follows it. A text box keeps it, and the browser offers the known ones.
_SUGGEST = """<script>
window.suggestKnown ??= ({target}) => {
    const what = {"First person": "people", "Second person": "people", "Topic": "topics"}[target.ariaLabel];
    if (what) target.setAttribute("list", `known-${what}`);
};
document.addEventListener("focusin", window.suggestKnown);
</script>"""


def form(start: Draft, key: str, save: Callable[[Draft], object], done: str = "") -> None:
    mediator = current_user().mediator
    with st.form(key, border=False, enter_to_submit=False):
        typed = _fields(start, key)
        _suggest(mediator.people(), mediator.topics())
        if st.form_submit_button("Save", type="primary"):
            perform(lambda: save(typed), done)


@st.dialog("Log a dispute", on_dismiss="rerun")
def log_dialog(start: Draft, key: str, save: Callable[[Draft], object], done: str = "") -> None:
    hold_refresh()
    form(start, key, save, done)


def _fields(start: Draft, key: str) -> Draft:
    first, second = (*start.people, "", "")[:2]
    with st.container(horizontal=True):
        first = _name("First person", first, key)
        second = _name("Second person", second, key)
    with st.container(horizontal=True):
        topic = _name("Topic", start.topic, key)
        severity = st.segmented_control(
            "Severity",
            list(Severity),
            default=start.severity,
            format_func=str.capitalize,
            required=True,
            key=f"{key}-severity",
        )
    at = _when(start.at, key)
    description = st.text_area(
        "What happened", start.description, height=68, max_chars=MAX_TEXT, key=f"{key}-description"
    )
    context = st.text_input(
        "What was going on",
        start.context,
        placeholder="Such as: exam week, guests staying",
        key=f"{key}-context",
    )
    other_side = st.text_area(
        "The other side", start.other_side, height=68, max_chars=MAX_TEXT, key=f"{key}-side"
    )
    return replace(
        start,
        at=at,
        people=(first, second),
        topic=topic,
        severity=severity,
        description=description or "",
        context=context or "",
        other_side=other_side or "",
    )


def _name(label: str, value: str, key: str) -> str:
    return st.text_input(label, value, placeholder="Type or choose", key=f"{key}-{label}")


def _suggest(people: Sequence[str], topics: Sequence[str]) -> None:
    lists = (
        f'<datalist id="known-{what}">{"".join(f"<option>{html.escape(one)}</option>" for one in known)}</datalist>'
        for what, known in (("people", people), ("topics", topics))
    )
    st.html("".join(lists) + _SUGGEST, unsafe_allow_javascript=True)


def _when(start: datetime | date, key: str) -> datetime | date:
    day, clock = start, None
    if isinstance(start, datetime):
        day, clock = start.date(), start.time().replace(second=0, microsecond=0)
    with st.container(horizontal=True):
        last = max(day, moment().date())
        chosen_day = st.date_input("Day", day, date(YEARS[0], 1, 1), last, key=f"{key}-day")
        # Only a time input that starts empty can be cleared.
        st.session_state.setdefault(f"{key}-time", clock)
        chosen_clock = st.time_input("Time, if known", None, key=f"{key}-time")
    if (chosen_day, chosen_clock) == (day, clock):
        return start
    return chosen_day if chosen_clock is None else datetime.combine(chosen_day, chosen_clock)
