"""What the models and the worker are doing."""

import streamlit as st

from kairo.errors import KairoError
from kairo.language.display import count
from kairo.models.ollama import Step, size_text
from kairo.paths import PAGES_DIR
from kairo.ui.escaping import literal
from kairo.ui.session import POLL_SECONDS, callback, kairo
from kairo.user import User

# Below this, indexing is over before anyone could read about it.
NOTABLE_BACKLOG = 50


def setup_panel(*, has_failed: bool = False) -> None:
    """Each step of set-up with its progress, until the model is ready. A failed reply has shown the error already."""
    if not kairo().server.state().ready:
        _setup_steps(has_failed)


def privacy_note() -> None:
    if host := kairo().server.elsewhere:
        st.caption(
            ":orange[:material/cloud_upload: **Messages leave this computer.**] They go to"
            f" {literal(host)}, with the memories that a reply needs."
        )


@st.fragment(run_every=1)
def _setup_steps(has_failed: bool) -> None:
    state = kairo().server.state()
    if state.error and not state.running and not has_failed:
        st.error(literal(state.error), icon=":material/error:")
        st.button("Try again", key="retry-setup", on_click=kairo().server.start)
    else:
        setup_progress()


def setup_progress() -> None:
    state = kairo().server.state()
    if state.running and state.steps:
        with st.container(border=True):
            st.markdown("**Getting ready.** Downloads happen once, and carry on if you stop KAIRO.")
            for step in (*state.steps, *kairo().downloads()):
                _step(step)
            if state.notice:
                st.info(literal(state.notice))


def _step(step: Step) -> None:
    label = literal(step.label)
    if step.finished:
        size = f" ({size_text(step.total_bytes)})" if step.total_bytes else ""
        st.caption(f":green[:material/check:] {label}{size}")
    elif step.total_bytes:
        done = min(step.done_bytes / step.total_bytes, 1.0)
        st.progress(done, f"{label}: {size_text(step.done_bytes)} of {size_text(step.total_bytes)}")
    else:
        st.caption(f":material/hourglass_top: {label}…")


def work_problem() -> str | None:
    """Why background work is held up, if it is."""
    worker = kairo().worker
    return worker.problem if worker else None


@st.fragment(run_every=POLL_SECONDS)
def sidebar_status(user: User) -> None:
    state = kairo().server.state()
    try:
        learning, failed = user.memory.learning(), len(user.memory.failures())
        unindexed, conflicts = user.views.unindexed(), user.conflicts.waiting()
    except KairoError as error:
        st.caption(literal(str(error)))
        return
    if state.ready:
        st.caption(f":green[●] {literal((state.model or '').rpartition('/')[2])}")
        if state.notice:
            st.caption(literal(state.notice))
    elif state.running:
        st.caption(":orange[●] Getting the model ready")
    else:
        st.caption(":red[●] The model is not available")
    if learning:
        problem = work_problem()
        verb = "Waiting to learn from" if problem or user.transfer.learning().paused else "Learning from"
        st.caption(
            f":material/school: {verb} {count(learning, 'message')}",
            help=literal(problem) if problem else None,
        )
    if unindexed > NOTABLE_BACKLOG:
        st.caption(f":material/manage_search: Indexing: {unindexed:,} to go")
    if conflicts:
        st.page_link(
            PAGES_DIR / "memory.py",
            label=f":orange[{count(conflicts, 'conflict waits', 'conflicts wait')} for you]",
            icon=":material/compare_arrows:",
            query_params={"tab": "Conflicts"},
        )
    if failed:
        st.button(
            f"Learning failed for {count(failed, 'message')}. Retry",
            key="retry-all-learning",
            type="tertiary",
            icon=":material/warning:",
            on_click=callback(user.memory.retry_failures),
        )
