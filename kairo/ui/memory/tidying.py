"""Tidying up: the entry beside the page's title, and the panel that it opens."""

from collections.abc import Sequence

import streamlit as st

from kairo.errors import KairoError
from kairo.language.display import count, day, shorten
from kairo.tidying import Action, Item, Preview, Progress
from kairo.ui.escaping import literal
from kairo.ui.memory.widgets import QUOTE_LENGTH, offset_of, pager
from kairo.ui.session import POLL_SECONDS, callback, current_user, perform
from kairo.ui.status import work_problem
from kairo.user import User

PAGE_SIZE = 10

_EXPLAINED = {
    Action.ARCHIVE: "They go to the archive, from which you can restore them.",
    Action.ADD: "They become memories, as of the day they were said.",
    Action.RESTORE: "KAIRO replaced these without asking. They hold again.",
    Action.REFILE: "Their words stay. The heading decides what every reply is told, such as an allergy.",
}


def entry(user: User) -> None:
    if not (user.memory.count() or user.conversations.all(limit=1)):
        return
    progress = user.tidy_up.progress()
    st.button(
        ":gray[Tidy up]" if progress is None or _is_open() else "Tidy up: see how it stands",
        key="tidy-entry",
        type="tertiary",
        icon=":material/mop:",
        on_click=_show,
        args=(not _is_open(),),
    )


def render(user: User) -> None:
    if not _is_open():
        return
    with st.container(border=True, key="tidy-panel"):
        progress = user.tidy_up.progress()
        if progress is None:
            _offer(user)
        elif progress.ready:
            _preview(user, user.tidy_up.preview())
        else:
            _reading(user, progress)


def _is_open() -> bool:
    return bool(st.session_state.get("tidying"))


def _show(shown: bool) -> None:
    st.session_state["tidying"] = shown


def _offer(user: User) -> None:
    def undo() -> None:
        st.session_state["tidy-said"] = f"Taken back: {user.tidy_up.undo().summary()}."

    if said := st.session_state.pop("tidy-said", None):
        st.success(literal(said), icon=":material/check:")
    st.markdown(
        "KAIRO can read your messages again, and show what it would archive, add and restore. Nothing "
        "changes until you say so, and what you wrote, edited or pinned is left alone."
    )
    last = user.tidy_up.last()
    if last:
        st.caption(literal(f"The last tidy-up, on {day(last.at)}: {last.summary()}."))
    with st.container(horizontal=True):
        st.button(
            "Read my messages again",
            key="tidy-start",
            type="secondary" if last else "primary",
            on_click=callback(user.tidy_up.start),
        )
        if last:
            st.button("Undo", key="tidy-undo", icon=":material/undo:", on_click=callback(undo))
        st.button("Close", key="tidy-close", type="tertiary", on_click=_show, args=(False,))


def _reading(user: User, progress: Progress) -> None:
    @st.fragment(run_every=POLL_SECONDS)
    def watch() -> None:
        try:
            now = current_user().tidy_up.progress()
        except KairoError:
            now = None
        if now is None or now.ready or now.problem:
            st.rerun(scope="app")
        st.progress(now.done / max(now.total, 1), f"Reading again: {now.done:,} of {now.total:,}")
        held = work_problem()
        st.caption(literal(held) if held else "You can leave this page. It goes on in the background.")

    if progress.problem:
        st.error(literal(f"The reading has stopped. {progress.problem}"))
    else:
        watch()
    with st.container(horizontal=True):
        if progress.problem:
            st.button("Try again", key="tidy-retry", on_click=callback(user.tidy_up.start))
        st.button("Discard", key="tidy-discard", type="tertiary", on_click=callback(user.tidy_up.discard))


def _preview(user: User, preview: Preview) -> None:
    def finish() -> None:
        user.tidy_up.discard()
        _show(False)

    def apply() -> None:
        outcome = user.tidy_up.apply(unticked, preview=preview.id)
        st.session_state["tidy-said"] = f"Tidied up: {outcome.summary()}."

    if not preview.items:
        st.markdown("There is nothing to tidy up.")
        st.button("Done", key="tidy-discard", on_click=callback(finish))
        return
    unticked: set[str] = st.session_state.setdefault(f"tidy-unticked-{preview.id}", set())
    chosen = {item.id for item in preview.chosen(unticked)}
    st.markdown("**Nothing has changed yet.** Untick what should stay as it is.")
    groups = {action: items for action in Action if (items := preview.of(action))}
    if st.session_state.get("tidy-group") not in groups:
        st.session_state["tidy-group"] = next(iter(groups))
    action = st.pills(
        "Changes",
        list(groups),
        key="tidy-group",
        required=True,
        format_func=lambda action: f"{action.capitalize()} ({len(groups[action]):,})",
        label_visibility="collapsed",
    ) or next(iter(groups))
    _group(action, groups[action], unticked, chosen)
    with st.container(horizontal=True):
        label = f"Apply {count(len(chosen), 'change')}"
        confirmed = st.button(label, key="tidy-apply", type="primary", disabled=not chosen)
        st.button("Discard", key="tidy-discard", type="tertiary", on_click=callback(finish))
    if confirmed:
        with st.spinner("Tidying up"):
            perform(apply)


def _group(action: Action, items: Sequence[Item], unticked: set[str], chosen: set[str]) -> None:
    ids = {item.id for item in items}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{len(ids & chosen):,} of {len(ids):,} ticked. {_EXPLAINED[action]}")
        if ids & unticked:
            st.button("Tick all", type="tertiary", on_click=unticked.difference_update, args=(ids,))
        if ids - unticked:
            st.button("Untick all", type="tertiary", on_click=unticked.update, args=(ids,))
    start = offset_of(f"tidy-page-{action}", PAGE_SIZE)
    for item in items[start : start + PAGE_SIZE]:
        _row(item, unticked, chosen)
    pager(f"tidy-page-{action}", len(items), PAGE_SIZE)


def _row(item: Item, unticked: set[str], chosen: set[str]) -> None:
    def toggle() -> None:
        (unticked.discard if st.session_state[key] else unticked.add)(item.id)

    key, held = f"tidy-item-{item.id}", item.needs is not None and item.needs not in chosen
    st.session_state[key] = item.id in chosen
    notes = [item.reason, "It goes with a change that is unticked."] if held else [item.reason]
    notes.append(f"{day(item.said_at)}: “{item.source}”" if item.source else f"Said on {day(item.said_at)}.")
    with st.container(key=f"tidy-row-{item.id}", gap=None):
        st.checkbox(literal(shorten(item.text, QUOTE_LENGTH)), key=key, on_change=toggle, disabled=held)
        st.caption(literal(" ".join(notes)))
