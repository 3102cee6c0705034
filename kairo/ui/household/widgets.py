"""What the Household page's tabs share."""

from collections.abc import Mapping, Sequence

import streamlit as st

from kairo.language.display import count
from kairo.mediator.records import Dispute, Finding, Scope, Severity
from kairo.ui.escaping import literal
from kairo.ui.session import callback
from kairo.user import User

# A finding opens to its latest entries. The Log tab has them all.
MAX_OPENED = 30
_BADGES = {Severity.LOW: "blue", Severity.MEDIUM: "orange", Severity.HIGH: "red"}


def nothing_in(scope: Scope, what: str) -> None:
    if scope == Scope():
        st.info(
            f"{what} Log a dispute, import a file, or tell the Mediator in the chat.", icon=":material/home:"
        )
    else:
        st.info(literal(f"The log has no {scope.disputes()}."), icon=":material/filter_alt:")


def still_reading(user: User) -> bool:
    if unread := user.mediator.unread():
        st.info(f"I am still reading {unread:,} entries for threats and violence. Advice comes after that.")
    return bool(unread)


def real_help(user: User, scope: Scope) -> None:
    """The pointer to help, which keeps its list while the names in it stay text, and the entries behind it."""
    if not (flagged := user.mediator.alarms(scope.people, scope.topic)):
        return
    text = user.mediator.help_for(scope) or ""
    lines = (
        f"- {literal(line[2:])}" if line.startswith("- ") else literal(line) for line in text.splitlines()
    )
    st.error("\n".join(lines), icon=":material/emergency:")
    for dispute in reversed(flagged[-MAX_OPENED:]):
        with st.container(border=True, horizontal=True, wrap=False):
            entry(dispute)
            dismiss = callback(user.mediator.dismiss_alarm, dispute.id)
            st.button("False alarm", key=f"false-alarm-{dispute.id}", on_click=dismiss)


def entry(dispute: Dispute) -> None:
    with st.container(gap="xxsmall"):
        st.markdown(
            f"**{literal(dispute.person_a)} and {literal(dispute.person_b)}** · {literal(dispute.topic)} "
            f":{_BADGES[dispute.severity]}-badge[{dispute.severity}]"
        )
        if dispute.description:
            st.text(dispute.description)
        if dispute.other_side:
            st.markdown(f":gray[The other side:] {literal(dispute.other_side)}")
        st.caption(literal(dispute.when + (f" · {dispute.context}" if dispute.context else "")))


def findings(found: Sequence[Finding], log: Mapping[str, Dispute], key: str) -> None:
    """Each opens to the entries that it counts."""
    with st.container(gap="xsmall"):
        for place, finding in enumerate(found):
            opened = st.expander(
                literal(finding.text),
                icon=":material/tag:" if finding.p is None else ":material/insights:",
                key=f"{key}-{place}-{finding.kind}-{finding.count}",
                on_change="rerun",
            )
            if opened.open:
                with opened:
                    _counted(finding, [log[counted] for counted in finding.disputes if counted in log])


def _counted(finding: Finding, disputes: Sequence[Dispute]) -> None:
    if finding.p is not None:
        chance = "below 0.001" if finding.p < 0.001 else f"{finding.p:.3f}"
        st.caption(f"Corrected for all the patterns that were tried, p is {chance}.")
    for dispute in reversed(disputes[-MAX_OPENED:]):
        entry(dispute)
    if len(disputes) > MAX_OPENED:
        st.caption(f"And {count(len(disputes) - MAX_OPENED, 'earlier entry', 'earlier entries')}.")
