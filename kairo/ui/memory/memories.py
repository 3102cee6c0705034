"""The Memories tab: search, filters, the list, and what can be done to many at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from kairo import demo
from kairo.language.display import count
from kairo.memory.curating.browsing import Filter, Order
from kairo.memory.records import Kind, Memory, Status
from kairo.ui.controls import search_box
from kairo.ui.memory import question
from kairo.ui.memory.widgets import LOOKS, empty_state, inspect, memory_line, offset_of, pager
from kairo.ui.session import kairo, perform, sign_in
from kairo.user import User

PAGE_SIZE = 12
# A preview of forgetting more than this would be too long to read. Settings can erase a whole bank.
MAX_SELECTED = 500

_SHOW = {
    "Active": Filter(status=Status.ACTIVE),
    "Pinned": Filter(pinned=True),
    "Superseded": Filter(status=Status.SUPERSEDED),
    "Archived": Filter(status=Status.ARCHIVED),
    "All": Filter(),
}
_ORDERS = {
    Order.NEWEST: "Newest first",
    Order.OLDEST: "Oldest first",
    Order.CONFIDENCE: "Surest first",
    Order.USES: "Most used first",
}


def render(user: User) -> None:
    if not user.memory.count():
        _nothing_yet(user)
        return
    question.render(user)
    wanted, order = _filters()
    page = user.memory.find(wanted, order=order, limit=PAGE_SIZE, offset=offset_of("listing", PAGE_SIZE))
    if page.total:
        _selection_bar(user, wanted, order, page.total)
    else:
        _no_match(user, wanted)
    with st.container(gap="xsmall"):
        for memory in page.memories:
            _row(user, memory)
    pager("listing", page.total, PAGE_SIZE)


def _nothing_yet(user: User) -> None:
    with empty_state(
        "neurology",
        "Nothing remembered yet",
        "Tell KAIRO about yourself in the chat. Each thing it learns appears here with the words it came "
        "from, for you to correct, pin or forget.",
    ):
        st.button("Add a memory", icon=":material/add:", type="primary", on_click=inspect, args=("add",))
        # A visitor from another machine may not create users, the sample among them.
        offer = not user.sample and not kairo().access.reach.beyond_loopback
        wanted = offer and st.button("See it with a sample user", icon=":material/science:")
    if wanted:
        with st.spinner("Filling the sample user"):
            perform(lambda: sign_in(demo.fill(kairo())))


def start_over() -> None:
    """What is out of sight is never left selected."""
    st.session_state.update(listing=1, selected={})


def _filters() -> tuple[Filter, Order]:
    narrows: dict[str, Any] = {"on_change": start_over, "persist_state": "page"}
    with st.container(horizontal=True, vertical_alignment="center"):
        text = search_box(
            "Search memories", "search", "Search memories", label_visibility="collapsed", live=True, **narrows
        )
        narrowed = sum(bool(st.session_state.get(key)) for key in ("kind", "since", "until"))
        label = f"Filters ({narrowed})" if narrowed else "Filters"
        with st.popover(label, icon=":material/tune:", key="filters"):
            kind = st.pills("Kind", list(Kind), key="kind", format_func=lambda k: LOOKS[k].plural, **narrows)
            since = st.date_input("Said on or after", None, "1900-01-01", key="since", **narrows)
            until = st.date_input("Said on or before", None, "1900-01-01", key="until", **narrows)
            order = st.selectbox(
                "Order", list(_ORDERS), key="order", format_func=_ORDERS.__getitem__, persist_state="page"
            )
        st.button("Add", icon=":material/add:", type="primary", on_click=inspect, args=("add",))
    st.session_state.setdefault("status", "Active")
    show = st.pills(
        "Status", list(_SHOW), key="status", required=True, label_visibility="collapsed", **narrows
    )
    status = _SHOW[show or "Active"]
    return Filter(
        text, kind, status.status, since, until, status.pinned, project=st.session_state.get("of_project")
    ), order


def _no_match(user: User, wanted: Filter) -> None:
    def widen() -> None:
        st.session_state.update(status="All", kind=None, since=None, until=None)
        start_over()

    elsewhere = user.memory.find(Filter(wanted.text), limit=0).total
    if not elsewhere:
        empty_state("search_off", "No memory has those words", "Try fewer words, or try a question above.")
        return
    with empty_state("filter_alt_off", "Nothing under these filters", "Other memories are hidden by them."):
        st.button(f"Show {count(elsewhere, 'memory')}", on_click=widen)


def _selected() -> dict[str, None]:
    selected: dict[str, None] = st.session_state.setdefault("selected", {})
    return selected


def _row(user: User, memory: Memory) -> None:
    def toggle() -> None:
        if st.session_state[key]:
            _selected()[memory.id] = None
        else:
            _selected().pop(memory.id, None)

    key = f"select-{memory.id}"
    st.session_state[key] = memory.id in _selected()
    with st.container(border=True, horizontal=True, wrap=False, key=f"row-{memory.id}"):
        st.checkbox("Select this memory", key=key, label_visibility="collapsed", on_change=toggle)
        memory_line(user, memory, "list")


def _selection_bar(user: User, wanted: Filter, order: Order, total: int) -> None:
    def select_all() -> None:
        found = user.memory.find(wanted, order=order, limit=MAX_SELECTED).memories
        st.session_state["selected"] = dict.fromkeys(memory.id for memory in found)

    chosen = user.memory.get_many(_selected())
    with st.container(horizontal=True, vertical_alignment="center", key="selection"):
        listed = count(total, "memory")
        st.caption(f"{len(chosen):,} of {listed} selected" if chosen else listed, width="content")
        if len(chosen) < min(total, MAX_SELECTED):
            label = "Select all" if total <= MAX_SELECTED else f"Select the first {MAX_SELECTED}"
            st.button(label, type="tertiary", size="medium", on_click=select_all)
        if not chosen:
            return
        st.button("Clear", type="tertiary", size="medium", on_click=_selected().clear)
        st.space("stretch")
        actions: list[tuple[str, str, str, Callable[[str], object], Callable[[Memory], bool]]] = [
            ("Pin", "Pinned", "keep", user.memory.pin, lambda m: not m.pinned),
            ("Unpin", "Unpinned", "keep_off", lambda i: user.memory.pin(i, False), lambda m: m.pinned),
            ("Archive", "Archived", "archive", user.memory.archive, lambda m: m.status is Status.ACTIVE),
            ("Restore", "Restored", "unarchive", user.memory.restore, lambda m: m.status is Status.ARCHIVED),
        ]
        for label, done, icon, action, applies in actions:
            ids = [memory.id for memory in chosen if applies(memory)]
            if ids and st.button(label, key=f"all-{icon}", icon=f":material/{icon}:", size="medium"):
                _apply(user, action, ids, done)
        forget = partial(inspect, "forget", *(memory.id for memory in chosen))
        st.button(
            "Forget", key="all-forget", icon=":material/delete_forever:", size="medium", on_click=forget
        )


def _apply(user: User, action: Callable[[str], object], ids: list[str], done: str) -> None:
    def to_all() -> None:
        with user.all_or_none():
            for memory_id in ids:
                action(memory_id)
        _selected().clear()

    perform(to_all, f"{done} {count(len(ids), 'memory')}.")
