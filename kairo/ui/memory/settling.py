"""The four ways to settle a conflict, in the chat and on the Memory page."""

from functools import partial
from typing import Any

import streamlit as st

from kairo.conflicts.records import Choice, Conflict, Proposal
from kairo.limits import MAX_MEMORY, MAX_QUALIFIER
from kairo.ui.escaping import literal
from kairo.ui.session import perform
from kairo.user import User

OUTCOMES = {
    Choice.NEWER: "kept the newer",
    Choice.OLDER: "kept the older",
    Choice.BOTH: "kept both",
    Choice.MERGE: "merged them",
}


def choices(user: User, conflict: Conflict, key: str) -> None:
    proposal = conflict.proposal
    settle = partial(user.conflicts.resolve, conflict.id)
    if proposal:
        st.markdown(f":material/gavel: Proposed: **{proposal.choice.label}**{_terms(proposal)}")
    with st.container(horizontal=True, gap="xsmall"):
        for choice in Choice:
            proposed = proposal if proposal and proposal.choice is choice else None
            look: dict[str, Any] = {"key": f"{choice}-{key}", "type": "primary" if proposed else "secondary"}
            if choice in (Choice.NEWER, Choice.OLDER):
                if st.button(choice.label, **look):
                    perform(partial(settle, choice), f"You {OUTCOMES[choice]}.")
                continue
            with st.popover(choice.label, **look), st.form(f"form-{choice}-{key}", border=False, width=380):
                terms = _ask_terms(user, conflict, proposed or Proposal(choice))
                label = "Save the merge" if choice is Choice.MERGE else "Save both"
                if st.form_submit_button(label, type="primary"):
                    perform(partial(settle, choice, **terms), f"You {OUTCOMES[choice]}.")


def _ask_terms(user: User, conflict: Conflict, proposal: Proposal) -> dict[str, str]:
    if proposal.choice is Choice.MERGE:
        text = proposal.merged_text or user.views.merged(conflict)
        return {"text": st.text_area("One memory in place of the two", text, max_chars=MAX_MEMORY)}
    st.caption("If you like, say when each one applies.")
    return {
        name: st.text_input(literal(memory.text), when or "", MAX_QUALIFIER, placeholder=example)
        for name, memory, when, example in (
            ("older_when", conflict.older, proposal.older_when, "on weekdays"),
            ("newer_when", conflict.newer, proposal.newer_when, "at weekends"),
        )
    }


def _terms(proposal: Proposal) -> str:
    if proposal.merged_text:
        return f", as “{literal(proposal.merged_text)}”"
    whens = (("older", proposal.older_when), ("newer", proposal.newer_when))
    return "".join(f", the {side} “{literal(when)}”" for side, when in whens if when)
