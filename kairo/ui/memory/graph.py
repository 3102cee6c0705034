"""The Graph tab."""

from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from kairo.conflicts.graph import ENTITY, Edge, Graph, Node
from kairo.conflicts.records import ConflictStatus
from kairo.language.display import count, shorten
from kairo.memory.records import Status
from kairo.ui.controls import search_box
from kairo.ui.escaping import literal
from kairo.ui.memory.widgets import LEGEND, LOOKS, empty_state, inspect, plot, wrapped
from kairo.user import User

_GREY = "#8b95a5"
_ROW_PIXELS = 108  # for each unit of the layout
# Legend name, colour, line pattern, and the mark in the middle of the edge.
_CONFLICTS = {
    ConflictStatus.OPEN: ("Open conflict", "#f59e0b", "dash", "?"),
    ConflictStatus.SETTLED: ("Settled conflict", "#22a559", "solid", "✓"),
    ConflictStatus.LAPSED: ("Lapsed conflict", _GREY, "dot", "–"),
}


def render(user: User) -> None:
    if not user.memory.count():
        empty_state(
            "hub",
            "Nothing to connect yet",
            "As KAIRO learns, your memories appear here, tied together by the people, places and things in them.",
        )
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        search = search_box(
            *("Centre on", "graph-search", "Centre on a person, a place or any word"),
            label_visibility="collapsed",
            on_change=lambda: st.session_state.pop("around", None),
        )
        around = st.session_state.get("around") or search.strip()
        if around:
            st.button("Overview", icon=":material/zoom_out_map:", on_click=_overview)
    graph = _graph(user, around)
    if not graph.nodes:
        empty_state("search_off", "Nothing matches", "Try another word, or go back to the overview.")
        return
    shown = sum(node.kind != ENTITY for node in graph.nodes)
    centre = next((node.label for node in graph.nodes if node.id == around), around)
    st.caption(
        f"{shown:,} of {count(graph.total, 'memory')}"
        + (f", around “{literal(shorten(centre, 60))}”" if around else "")
        + ". Click a memory or a conflict to open it, or a name to centre on it. Larger is surer; hollow is past."
    )
    with st.container(key="graph-frame", border=True):
        plot(figure(graph), "graph", "Memories, joined by what they name and by their conflicts", _picked)


def figure(graph: Graph) -> go.Figure:
    at = {node.id: node for node in graph.nodes}
    drawn = go.Figure()
    mentions = [edge for edge in graph.edges if not edge.conflict]
    drawn.add_trace(
        _lines(mentions, at, line={"color": "rgba(139,149,165,0.4)", "width": 1}, showlegend=False)
    )
    for rank, (status, (name, colour, dash, _)) in enumerate(_CONFLICTS.items(), 2000):
        if edges := [edge for edge in graph.edges if edge.status is status]:
            line = {"color": colour, "width": 2.5, "dash": dash}
            drawn.add_trace(_lines(edges, at, line=line, name=name, legendrank=rank))
    for kind in LOOKS:
        if nodes := [node for node in graph.nodes if node.kind == kind]:
            drawn.add_trace(_memories(kind, nodes))
    _add_entities(drawn, [node for node in graph.nodes if node.kind == ENTITY])
    _add_conflict_marks(drawn, [edge for edge in graph.edges if edge.conflict], at)
    xs, ys = [node.x for node in graph.nodes], [node.y for node in graph.nodes]
    reach, low, high = max(*map(abs, xs), 2.5) + 0.6, min(*ys, -1) - 0.6, max(*ys, 1) + 0.3
    drawn.update_layout(
        height=round((high - low) * _ROW_PIXELS) + 40,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis={"visible": False, "fixedrange": True, "range": [-reach, reach]},
        yaxis={"visible": False, "fixedrange": True, "range": [low, high]},
        showlegend=True,
        legend={**LEGEND, "itemsizing": "constant", "itemdoubleclick": False},
    )
    return drawn


def _graph(user: User, around: str) -> Graph:
    """Laid out once for each centre. After that, what KAIRO learns joins in and nothing else moves."""
    layouts = st.session_state.setdefault("layouts", {})
    graph = user.views.graph(around, placed=layouts.get(around))
    placed = {node.id: (node.x, node.y) for node in graph.nodes}
    st.session_state["layouts"] = {"": layouts.get(""), around: placed}
    return graph


def _overview() -> None:
    st.session_state.update({"around": None, "graph-search": ""})


def _picked(what: str, picked: str) -> None:
    if what == ENTITY:
        st.session_state.update({"around": picked, "graph-search": ""})
    else:
        inspect("conflict" if what == "conflict" else "memory", picked)


def _lines(edges: Sequence[Edge], at: dict[str, Node], **style: object) -> go.Scatter:
    ends = [end for edge in edges for end in (at[edge.source], at[edge.target], None)]
    return go.Scatter(
        x=[end and end.x for end in ends],
        y=[end and end.y for end in ends],
        mode="lines",
        hoverinfo="skip",
        **style,
    )


def _memories(kind: str, nodes: Sequence[Node]) -> go.Scatter:
    look = LOOKS[kind]
    # The legend copies the first point, which should be a filled one.
    nodes = sorted(nodes, key=lambda node: node.status is not Status.ACTIVE)
    return go.Scatter(
        x=[node.x for node in nodes],
        y=[node.y for node in nodes],
        name=look.name,
        mode="markers+text",
        text=[wrapped(node.label.rstrip("."), 15, 3) for node in nodes],
        textposition="bottom center",
        textfont={"size": 10, "shadow": "auto"},
        hovertext=[
            f"{wrapped(node.label)}<br><i>{look.name} · {node.confidence:.0%} sure · {node.status}</i>"
            for node in nodes
        ],
        hoverinfo="text",
        customdata=[["memory", node.id] for node in nodes],
        marker={
            "color": look.colour,
            "opacity": 1,
            "size": [6 + 16 * (node.confidence or 0) ** 2 for node in nodes],
            "symbol": [look.symbol + ("" if node.status is Status.ACTIVE else "-open") for node in nodes],
            "line": {"width": [0 if node.status is Status.ACTIVE else 2 for node in nodes]},
        },
    )


def _add_entities(drawn: go.Figure, nodes: Sequence[Node]) -> None:
    # An annotation draws the name but takes no click, so an unseen point lies under each.
    drawn.add_scatter(
        x=[node.x for node in nodes],
        y=[node.y for node in nodes],
        mode="markers",
        marker={"size": 34, "color": "rgba(0,0,0,0)"},
        hovertext=[f"Centre on {wrapped(node.label, lines=2)}" for node in nodes],
        hoverinfo="text",
        customdata=[[ENTITY, node.id] for node in nodes],
        showlegend=False,
    )
    label = {"showarrow": False, "bgcolor": "#566173", "borderpad": 3, "font": {"color": "white", "size": 12}}
    drawn.update_layout(
        annotations=[
            {"x": node.x, "y": node.y, "text": wrapped(node.label, 14, 2), **label} for node in nodes
        ]
    )


def _add_conflict_marks(drawn: go.Figure, edges: Sequence[Edge], at: dict[str, Node]) -> None:
    styles = [_CONFLICTS[edge.status or ConflictStatus.OPEN] for edge in edges]
    xs = [(at[edge.source].x + at[edge.target].x) / 2 for edge in edges]
    ys = [(at[edge.source].y + at[edge.target].y) / 2 for edge in edges]
    drawn.add_scatter(
        x=xs,
        y=ys,
        mode="markers",
        marker={"size": 17, "color": [colour for _, colour, _, _ in styles], "symbol": "hexagon"},
        hovertext=[f"{name}: open the debate" for name, *_ in styles],
        hoverinfo="text",
        customdata=[["conflict", edge.conflict] for edge in edges],
        showlegend=False,
    )
    font = {"color": "#111827", "size": 11, "weight": "bold"}
    drawn.layout.annotations += tuple(
        {"x": x, "y": y, "text": mark, "showarrow": False, "font": font}
        for x, y, (*_, mark) in zip(xs, ys, styles, strict=True)
    )
