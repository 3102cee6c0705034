"""One case on the Support page."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from kairo.language.display import count, day
from kairo.support import Attempt, Case, CaseStatus, Mood, Outcome
from kairo.support.playbooks import GENERAL, Playbook
from kairo.ui.escaping import literal
from kairo.ui.session import callback, perform
from kairo.ui.support import parts
from kairo.user import User

_OUTCOMES = {
    Outcome.FAILED: ("Did not work", ":red[:material/cancel:]"),
    Outcome.WORKED: ("Worked", ":green[:material/check_circle:]"),
    Outcome.PENDING: ("No result yet", ":blue[:material/pending:]"),
    Outcome.SKIPPED: ("Skipped", ":gray[:material/do_not_disturb_on:]"),
}
_MOOD_COLOURS = {Mood.ANNOYED: "orange", Mood.FRUSTRATED: "orange", Mood.ANGRY: "red"}
_REMOVE = "remove"


def card(user: User, case: Case, books: Mapping[str, Playbook]) -> None:
    with st.container(border=True, key=f"case-{case.id}"):
        _heading(case, books.get(case.playbook, books[GENERAL]))
        if judged := [attempt for attempt in case.attempts if attempt.outcome != Outcome.PENDING]:
            st.markdown("  \n".join(map(_attempt_line, judged)))
        for attempt in case.pending:
            st.markdown(f"{_OUTCOMES[Outcome.PENDING][1]} **To try:** {literal(attempt.wording)}")
            with st.container(horizontal=True):
                parts.verdict_buttons(attempt, lambda judged, outcome: _judge(user, judged, outcome))
        if case.status == CaseStatus.ESCALATED:
            st.markdown(
                f":red[:material/support_agent:] This needs a person, because {literal(case.escalation)}."
            )
        elif case.resolution and case.resolution not in {attempt.fix for attempt in case.worked}:
            st.markdown(f"**Resolution:** {literal(case.resolution)}")
        _actions(user, case)
        with st.expander("Hand-off", icon=":material/description:"):
            parts.handoff(user, case)
        with st.expander("Edit", icon=":material/edit:"):
            _edit_fixes(user, case)
            _edit_case(user, case, books)


def _heading(case: Case, book: Playbook) -> None:
    with st.container(gap="xsmall"):
        mood = f":{_MOOD_COLOURS.get(case.mood, 'gray')}-badge[Mood: {case.mood}]"
        st.markdown(f"{parts.STATUS_BADGES[case.status]} :gray-badge[{literal(book.name)}] {mood}")
        st.markdown(f"**{literal(case.issue)}**")
        facts = [*map(str, case.details), f"Opened {day(case.opened_at)}", count(case.contacts, "contact")]
        if case.reopened:
            facts.append(f"came back {count(case.reopened, 'time')}")
        st.caption(literal(" · ".join(facts)))


def _attempt_line(attempt: Attempt) -> str:
    label, icon = _OUTCOMES[attempt.outcome]
    own = "" if attempt.suggested else ", your own idea"
    return f"{icon} {literal(attempt.fix)} :gray[· {label.lower()}{own}, {attempt.at.day} {attempt.at:%b}]"


def _judge(user: User, attempt: Attempt, outcome: Outcome) -> None:
    case = user.support.mark(attempt.id, outcome)
    if case.status == CaseStatus.OPEN:
        _suggest(user, case)


def _suggest(user: User, case: Case) -> None:
    if user.support.suggest(case.id) is None:
        st.toast("The playbook has no untried step for this. The chat may have an idea.", duration="long")


def _actions(user: User, case: Case) -> None:
    def button(label: str, icon: str, action: Callable[[], object] | None = None) -> bool:
        key, on_click = f"{icon}-{case.id}-action", callback(action) if action else None
        return st.button(label, key=key, type="tertiary", icon=f":material/{icon}:", on_click=on_click)

    with st.container(horizontal=True, gap="medium"):
        if case.status == CaseStatus.RESOLVED:
            button("It came back", "replay", lambda: _suggest(user, user.support.reopen(case.id)))
        else:
            if not case.pending:
                button("Next step", "lightbulb", lambda: _suggest(user, case))
            button("Mark resolved", "done_all", lambda: user.support.resolve(case.id))
        if case.status == CaseStatus.OPEN:
            button("Ask for a person", "support_agent", lambda: user.support.escalate(case.id))
        conversation = next((m.conversation for m in reversed(case.mentions) if m.conversation), None)
        if conversation and button("Open the chat", "chat_bubble"):
            parts.open_chat(user, conversation)


def _edit_fixes(user: User, case: Case) -> None:
    def change(attempt: Attempt, key: str) -> None:
        if st.session_state[key] == _REMOVE:
            user.support.remove_attempt(attempt.id)
        else:
            user.support.mark(attempt.id, st.session_state[key])

    labels = {str(outcome): label for outcome, (label, _) in _OUTCOMES.items()} | {_REMOVE: "Remove it"}
    for attempt in case.attempts:
        key = f"outcome-{attempt.id}-{attempt.outcome}"
        st.selectbox(
            literal(attempt.fix),
            list(labels),
            list(labels).index(attempt.outcome),
            format_func=labels.__getitem__,
            key=key,
            on_change=callback(change, attempt, key),
        )

    def add(outcome: Outcome) -> None:
        user.support.add_attempt(case.id, st.session_state[f"fix-{case.id}"], outcome)
        st.session_state[f"fix-{case.id}"] = ""

    with st.form(f"add-{case.id}"):
        st.text_input("Something else that you tried", key=f"fix-{case.id}")
        with st.container(horizontal=True):
            st.form_submit_button("Add as failed", on_click=callback(add, Outcome.FAILED))
            st.form_submit_button("Add as the cure", on_click=callback(add, Outcome.WORKED))


def _edit_case(user: User, case: Case, books: Mapping[str, Playbook]) -> None:
    # The keys follow the values, so that a change made elsewhere is not overwritten by a stale form.
    key = f"{case.id}-{hash((case.issue, case.details, case.playbook, case.mood, case.resolution))}"
    lines, kind = "\n".join(map(str, case.details)), books.get(case.playbook, books[GENERAL]).id
    with st.form(f"edit-{case.id}"):
        typed: dict[str, Any] = {"issue": st.text_input("Issue", case.issue, key=f"issue-{key}")}
        typed["details"] = st.text_area(
            "Details, one to a line", lines, key=f"details-{key}", placeholder="Invoice: 4471"
        )
        with st.container(horizontal=True):
            typed["playbook"] = st.selectbox(
                "Kind", list(books), list(books).index(kind), lambda book: books[book].name, key=f"kind-{key}"
            )
            typed["mood"] = st.selectbox("Mood", list(Mood), case.mood.level, str.capitalize, f"mood-{key}")
        if case.status == CaseStatus.RESOLVED:
            typed["resolution"] = st.text_input("Resolution", case.resolution, key=f"resolution-{key}")
        if st.form_submit_button("Save"):
            perform(lambda: user.support.edit(case.id, **typed), "Saved.")
    with st.popover("Delete the case", icon=":material/delete:", type="tertiary"):
        st.write("Its fixes may be offered again. The conversations stay.")
        delete = callback(user.support.delete, case.id)
        st.button("Delete for good", key=f"delete-{case.id}", type="primary", on_click=delete)
