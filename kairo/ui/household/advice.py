"""The Advice tab."""

import streamlit as st

from kairo.mediator.records import Advice, Recommendation, Scope
from kairo.ui.escaping import literal
from kairo.ui.household.agreements import card
from kairo.ui.household.widgets import findings, nothing_in, real_help, still_reading
from kairo.ui.session import callback
from kairo.user import User


def render(user: User, scope: Scope) -> None:
    persona, mediators = None, {persona.id: persona for persona in user.mediator.mediators()}
    if len(mediators) > 1:
        ids, current = list(mediators), user.personas.current.id
        persona = st.selectbox(
            "Mediator", ids, ids.index(current) if current in ids else 0, lambda key: mediators[key].name
        )
    if still_reading(user):
        return
    real_help(user, scope)
    advice = user.mediator.advise(scope.people, scope.topic, persona)
    if not advice.evidence:
        if not advice.help:
            nothing_in(scope, "Advice rests on the log, which is empty.")
        return
    if advice.help:
        st.caption("The advice below is for the others, and its counts leave out those people's disputes.")
    st.subheader(literal(f"What to try about {advice.scope.topic}"), anchor=False)
    if advice.other_topics:
        st.caption(
            literal(f"It is the most pressing topic. Choose another above, such as {advice.other_topics[0]}.")
        )
    for place, recommendation in enumerate(advice.recommendations):
        _recommendation(user, advice, recommendation, first=place == 0)
    if not advice.recommendations:
        st.info("Every known step for this has been tried, or is ruled out.")
    for reason in advice.set_aside:
        st.caption(f":material/block: {literal(reason)}")
    _grounds(user, advice)
    if len(mediators) == 1:
        st.caption(
            "A mediator with another mission or disposition advises differently. Make one in Settings."
        )


def _recommendation(user: User, advice: Advice, recommendation: Recommendation, *, first: bool) -> None:
    scope = advice.scope

    def agree() -> None:
        user.mediator.agree(recommendation.title, scope.people, scope.topic, action=recommendation.action)
        st.toast("Recorded under Agreements.")

    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{literal(recommendation.title)}** {':green-badge[First choice]' if first else ''}")
        st.markdown(literal(recommendation.text))
        if recommendation.reasons:
            st.caption(literal(" ".join(recommendation.reasons)))
        st.button(
            "We agreed on this",
            key=f"agree-{recommendation.action}",
            icon=":material/handshake:",
            on_click=callback(agree),
        )


def _grounds(user: User, advice: Advice) -> None:
    log = {dispute.id: dispute for dispute in user.mediator.disputes()}
    st.markdown("**What the log shows**")
    findings(advice.evidence, log, "evidence")
    if advice.triggers:
        st.markdown("**Likely triggers**")
        findings(advice.triggers, log, "trigger")
    if advice.remembered:
        st.markdown("**What I remember**")
        st.markdown("\n".join(f"- {literal(text)}" for text in advice.remembered))
    if advice.agreements:
        st.markdown("**Agreed so far**")
        for outcome in reversed(advice.agreements):
            with st.container(border=True):
                card(outcome)
