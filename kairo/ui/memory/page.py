"""The Memory page's frame."""

from contextlib import nullcontext

import streamlit as st

from kairo.ui.controls import project_box, tabs
from kairo.ui.memory import conflicts, drawer, graph, memories, now, reflections, tidying, timeline
from kairo.ui.session import attempt, current_user, refresh_when_learned, show_notice

TABS = {
    "Memories": memories.render,
    "Now": now.render,
    "Reflections": reflections.render,
    "Conflicts": conflicts.render,
    "Graph": graph.render,
    "Timeline": timeline.render,
}

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { max-width: 76rem; }
[class*="st-key-open-"] button { min-height: 0; padding: 0; text-align: left; }
[class*="st-key-open-"] button, [class*="st-key-open-"] button > div { justify-content: flex-start; }
[class*="st-key-open-"] button p { font-size: 1rem; overflow-wrap: anywhere; text-align: left; }
[class*="st-key-row-"] { padding: 0.65rem 0.9rem; }
[class*="st-key-quote-"] { border-left: 3px solid rgba(128, 128, 128, 0.35); padding-left: 0.75rem; }
.st-key-tidy-panel p { overflow-wrap: anywhere; }
[class*="st-key-tidy-row-"] [data-testid="stCaptionContainer"] { padding-left: 1.5rem; }
.st-key-graph-frame { container-type: inline-size; }
@container (max-width: 640px) { .st-key-graph-frame .textpoint { display: none; } }
@media (max-width: 480px) { .st-key-tab [role="tablist"] { gap: 0.7rem; } }
</style>"""


def render() -> None:
    user = current_user()
    st.set_page_config(layout="wide")
    st.html(_STYLE)
    refresh_when_learned(user)
    show_notice()
    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        st.title("Memory", anchor=False, width="stretch")
        with attempt():
            tidying.entry(user)
    with attempt():
        tidying.render(user)
    project = None
    if projects := user.projects.all():
        others = {None: "All but sealed projects", "": "Outside projects"}
        project = project_box(
            "Project", projects, "of_project", others, width=320, on_change=memories.start_over
        )
    # The sidebar counts the conflicts of every project.
    with nullcontext() if st.session_state.get("tab") == "Conflicts" else user.projects.showing(project):
        tabs(TABS, "tab", user)
    drawer.render()
