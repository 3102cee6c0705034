"""The Patterns tab: tested patterns, plain counts and the charts."""

import streamlit as st

from kairo.language.display import count
from kairo.mediator.records import FindingKind, Scope
from kairo.ui.household import charts
from kairo.ui.household.widgets import findings, nothing_in
from kairo.user import User

_CHARTS = {"Timeline": charts.timeline, "By weekday": charts.week, "Who with whom": charts.graph}
_COUNTS = {
    "Notable": tuple(set(FindingKind) - {FindingKind.PERSON, FindingKind.PAIR, FindingKind.TOPIC}),
    "People": (FindingKind.PERSON,),
    "Pairs": (FindingKind.PAIR,),
    "Topics": (FindingKind.TOPIC,),
}


def render(user: User, scope: Scope) -> None:
    report = user.mediator.patterns(scope.people, scope.topic)
    if not report.total:
        nothing_in(scope, "Patterns and charts appear here once there are entries.")
        return
    log = {dispute.id: dispute for dispute in user.mediator.disputes()}
    st.subheader("Patterns", anchor=False)
    if report.patterns:
        st.caption(
            f"Too strong for chance, allowing for the {count(report.tests, 'pattern')} that were tried."
        )
        findings(report.patterns, log, "pattern")
    else:
        st.info(
            f"No clear pattern yet. Nothing in {count(report.total, 'dispute')} stands out from chance.",
            icon=":material/insights:",
        )

    disputes = [dispute for dispute in log.values() if dispute in scope]
    for title, chart in _CHARTS.items():
        st.subheader(title, anchor=False)
        st.plotly_chart(chart(disputes), key=f"chart-{title}", config={"displayModeBar": False})

    groups = {name: [f for f in report.counts if f.kind in kinds] for name, kinds in _COUNTS.items()}
    if names := [name for name, found in groups.items() if found]:
        st.subheader("Plain counts", anchor=False)
        st.caption("True of the log, but they may be chance. Being in many disputes is not being at fault.")
        chosen = st.segmented_control(
            "Counts", names, default=names[0], required=True, label_visibility="collapsed"
        )
        findings(groups[chosen], log, f"count-{chosen}")
