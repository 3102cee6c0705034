"""The Agreements tab: what was agreed, and whether disputes fell."""

from datetime import date

import streamlit as st

from kairo.inputs import moment
from kairo.language.display import day
from kairo.mediator.records import YEARS, Outcome, Scope, Verdict
from kairo.ui.escaping import literal
from kairo.ui.session import callback, perform
from kairo.user import User

_BADGES = {
    Verdict.WORKING: "green",
    Verdict.FAILED: "red",
    Verdict.UNCLEAR: "orange",
    Verdict.TOO_EARLY: "gray",
}
_VERDICTS = {"It works": True, "It failed": False}


def render(user: User, scope: Scope) -> None:
    agreed = [outcome for outcome in user.mediator.agreements() if outcome.agreement.scope.overlaps(scope)]
    if not agreed:
        st.info(
            "Record what you agree, and this tab will show whether disputes fall.",
            icon=":material/handshake:",
        )
    for outcome in reversed(agreed):
        with st.container(border=True, gap="xsmall"):
            card(outcome)
            _controls(user, outcome)
    # A new key empties the form after a save, and keeps what was typed after an error.
    with st.form(f"agreement-{len(agreed)}"):
        text = st.text_input("What did you agree?", key=f"agreed-{len(agreed)}")
        today = moment().date()
        on = st.date_input("On", today, date(YEARS[0], 1, 1), today)
        which = "all disputes" if scope == Scope() else scope.disputes()
        st.caption(literal(f"It will be judged by {which}. The filter above sets that."))
        if st.form_submit_button("Record agreement"):
            at = None if on == today else on
            perform(lambda: user.mediator.agree(text, scope.people, scope.topic, at), "Recorded.")


def card(outcome: Outcome) -> None:
    agreement = outcome.agreement
    with st.container(gap="xxsmall"):
        st.markdown(f"{literal(agreement.text)} :{_BADGES[outcome.verdict]}-badge[{outcome.verdict}]")
        st.caption(
            literal(f"Agreed on {day(agreement.at)}, for {agreement.scope.disputes()}. {outcome.text}")
        )


def _controls(user: User, outcome: Outcome) -> None:
    agreement = outcome.agreement
    key = f"verdict-{agreement.id}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Your verdict",
            list(_VERDICTS),
            default=next((label for label, worked in _VERDICTS.items() if worked == agreement.worked), None),
            key=key,
            label_visibility="collapsed",
            on_change=callback(
                lambda: user.mediator.judge(agreement.id, _VERDICTS.get(st.session_state[key]))
            ),
        )
        with st.popover("Delete", type="tertiary", key=f"drop-{agreement.id}"):
            delete = callback(user.mediator.delete_agreement, agreement.id)
            st.button("Delete this agreement", key=f"delete-{agreement.id}", on_click=delete)
