"""The pieces that several tabs draw."""

import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import streamlit as st

from kairo.language.display import count, day, shorten
from kairo.memory.records import NOTE, Kind, Memory, Status
from kairo.ui.escaping import literal, plot_text
from kairo.user import User

QUOTE_LENGTH = 400
LEGEND = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0, "itemclick": False}

View = Literal["memory", "conflict", "forget", "add"]


@dataclass(frozen=True)
class Look:
    """How a kind of memory is shown: by a word, a colour and a shape, so that none stands alone."""

    name: str
    plural: str
    badge: str
    colour: str
    symbol: str


LOOKS: dict[str, Look] = {
    Kind.SEMANTIC: Look("Fact", "Facts", "blue", "#3b82f6", "circle"),
    Kind.EPISODIC: Look("Event", "Events", "violet", "#a855f7", "diamond"),
    Kind.PROCEDURAL: Look("Instruction", "Instructions", "red", "#f43f5e", "square"),
}


def inspect(view: View, *ids: str) -> None:
    """Open the drawer at the side of the page."""
    st.session_state["drawer"] = (view, ids)


def close_drawer() -> None:
    st.session_state.pop("drawer", None)


def link(label: str, key: str, view: View, *ids: str) -> None:
    """Text that opens in the drawer."""
    if st.button(literal(label), key=f"open-{key}", type="tertiary", wrap=True):
        inspect(view, *ids)
        st.rerun(scope="app")


def badges(user: User, memory: Memory) -> str:
    look = LOOKS[memory.kind]
    found = [f":{look.badge}-badge[{look.name}]"]
    if memory.pinned:
        found.append(":primary-badge[:material/keep: Pinned]")
    if memory.project:
        found.append(f":green-badge[:material/folder: {literal(user.projects.get(memory.project).name)}]")
    if memory.origin:
        origin = "Note over MCP" if memory.origin == NOTE else f"Imported from {literal(memory.origin)}"
        found.append(f":gray-badge[{origin}]")
    if memory.status is not Status.ACTIVE:
        found.append(f":gray-badge[{memory.status.capitalize()}]")
    elif user.views.is_fading(memory):
        found.append(":gray-badge[Fading]")
    return " ".join(found)


def memory_line(user: User, memory: Memory, key: str) -> None:
    """A memory's words, which open it, over what there is to know at a glance."""
    facts = [day(memory.said_at), f"{memory.confidence:.0%} sure"]
    if memory.speaker:
        facts.insert(0, f"said by {literal(memory.speaker)}")
    if memory.valid_until:
        facts.append(f"until {day(memory.valid_until)}")
    if memory.uses:
        facts.append(f"used {times(memory.uses)}")
    with st.container(gap="xxsmall"):
        link(memory.text, f"{key}-{memory.id}", "memory", memory.id)
        st.markdown(f"{badges(user, memory)} :small[:gray[{' · '.join(facts)}]]")


def quote(text: str, at: datetime, who: str, key: str) -> None:
    with st.container(key=f"quote-{key}", gap=None):
        st.text(shorten(text, QUOTE_LENGTH))
        st.caption(f"{literal(who)} · {day(at)}")


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, count(number, "time"))


def empty_state(icon: str, title: str, explanation: str) -> Any:
    """Returns the panel, for any buttons that lead on."""
    panel = st.container(border=True, horizontal_alignment="center")
    panel.space("small")
    panel.subheader(f":gray[:material/{icon}:] {title}", anchor=False, text_alignment="center")
    panel.markdown(f":gray[{explanation}]", text_alignment="center", width=560)
    buttons = panel.container(horizontal=True, horizontal_alignment="center")
    panel.space("small")
    return buttons


def offset_of(key: str, size: int) -> int:
    return (int(st.session_state.get(key, 1)) - 1) * size


def pager(key: str, total: int, size: int) -> None:
    """Page numbers under a list that began at `offset_of(key, size)`."""
    pages = max(math.ceil(total / size), 1)
    if st.session_state.get(key, 1) > pages:  # The last page has emptied.
        st.session_state[key] = pages
        st.rerun(scope="app")
    if pages > 1:
        with st.container(horizontal_alignment="center"):
            st.pagination(pages, key=key)


def wrapped(text: str, width: int = 48, lines: int = 8) -> str:
    """A label for a chart. The default size is that of a hover text."""
    return "<br>".join(map(plot_text, textwrap.wrap(text, width, max_lines=lines, placeholder="…")))


def plot(figure: Any, key: str, alt: str, on_pick: Callable[[str, str], None]) -> None:
    """A chart whose points carry [what, id]. It forgets its selection, so a point can be picked twice."""
    turn = st.session_state.get("picks", 0)

    def picked() -> None:
        st.session_state["picks"] = turn + 1
        for point in st.session_state[f"{key}-{turn}"].selection.points[:1]:
            if data := point.get("customdata"):
                on_pick(data[0], data[1])

    figure.update_layout(
        dragmode=False, hovermode="closest", hoverlabel={"align": "left"}, clickmode="event+select"
    )
    st.plotly_chart(
        figure,
        key=f"{key}-{turn}",
        on_select=picked,
        selection_mode="points",
        config={"displayModeBar": False},
        alt=alt,
    )
