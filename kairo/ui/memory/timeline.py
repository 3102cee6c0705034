"""The Timeline tab: what was true when, and the memory as of any day."""

from datetime import date, datetime, time, timedelta

import plotly.graph_objects as go
import streamlit as st

from kairo.inputs import moment
from kairo.language.display import count, day, shorten
from kairo.memory.curating.browsing import Filter
from kairo.memory.curating.timeline import Span, Timeline
from kairo.memory.records import Kind, Memory
from kairo.ui.controls import search_box, show_more
from kairo.ui.escaping import plot_text
from kairo.ui.memory.widgets import (
    LEGEND,
    LOOKS,
    empty_state,
    inspect,
    memory_line,
    offset_of,
    pager,
    plot,
    wrapped,
)
from kairo.user import User

TRACKS = 8
PAGE_SIZE = 10

_LANE_PIXELS = 30
_HEADING = 0.8  # lanes
_BARS = {False: ("Holds now", "#0f766e"), True: ("Superseded", "#6b7686")}  # by whether it has ended


def render(user: User) -> None:
    first = user.views.first_day()
    if first is None:
        empty_state(
            "timeline",
            "No history yet",
            "When something changes, such as where you live, the old value is kept. Here you will see what was "
            "true when, and can look at your memory as it stood on any day.",
        )
        return
    now = moment()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = search_box(
            "Follow one thing", "follow", "A person, a place or any word", on_change=_first_page
        )
        st.session_state.setdefault("as-of", now.date())
        as_of = st.date_input(
            "As of", min_value=min(first, date(1900, 1, 1)), key="as-of", width=160, on_change=_first_page
        )
    as_of = as_of or now.date()
    _chart(user, search, as_of, now)
    _scrubber(min(first, as_of), max(now.date(), as_of), as_of)
    _as_of(user, search, as_of)


def figure(shown: Timeline, as_of: date, now: datetime) -> go.Figure:
    bars: list[tuple[Span, float]] = []
    headings, lane = [], 0.0
    for track in shown.tracks:
        headings.append((lane, track.label))
        bars += [(span, lane + _HEADING + span.lane) for span in track.spans]
        lane += _HEADING + max(span.lane for span in track.spans) + 1.1
    drawn = go.Figure()
    happened = [_local(event.happened_at or event.said_at) for event in shown.events]
    moments = [*happened, *(_local(span.start) for span, _ in bars), _local(now)]
    margin = max(max(moments) - min(moments), timedelta(days=2)) / 60
    for ended, (name, colour) in _BARS.items():
        if group := [(span, y) for span, y in bars if bool(span.end) == ended]:
            drawn.add_trace(_bars(name, colour, group, now, shortest=margin / 2))
    if shown.events:
        headings.append((lane, "Events and plans"))
        _add_events(drawn, shown.events, happened, lane + _HEADING)
        lane += _HEADING + 1
    if as_of != now.date():
        at = datetime.combine(as_of, time(12))
        drawn.add_shape(
            type="line", x0=at, x1=at, y0=0, y1=1, yref="paper", line={"color": "#f59e0b", "width": 2}
        )
    heading = {"xref": "paper", "x": 0, "xanchor": "left", "showarrow": False, "font": {"size": 12}}
    drawn.update_layout(
        annotations=[{"y": y, "text": f"<b>{plot_text(label)}</b>", **heading} for y, label in headings],
        height=round(lane * _LANE_PIXELS) + 90,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        barmode="overlay",
        barcornerradius=5,
        uniformtext={"minsize": 12, "mode": "hide"},
        xaxis={
            "type": "date",
            "side": "top",
            "showgrid": True,
            "fixedrange": True,
            "range": [min(moments) - margin / 4, max(moments) + margin],
        },
        yaxis={"visible": False, "fixedrange": True, "range": [lane - 0.4, -0.5]},
        showlegend=True,
        legend={**LEGEND, "yanchor": "top"},
    )
    return drawn


def _first_page() -> None:
    st.session_state["then"] = 1


def _chart(user: User, search: str, as_of: date, now: datetime) -> None:
    whole = user.views.timeline(search)
    if not whole.tracks and not whole.events:
        return
    limit = st.session_state.get("tracks", TRACKS)
    with st.container(border=True, key="timeline-frame"):
        shown = figure(Timeline(whole.tracks[:limit], whole.events), as_of, now)
        plot(shown, "timeline", "How long each memory held", lambda _, picked: inspect("memory", picked))
        if len(whole.tracks) > limit:
            show_more("Show more", "tracks", limit, size="small", icon=":material/expand_more:")


def _scrubber(first: date, last: date, as_of: date) -> None:
    def moved() -> None:
        st.session_state["as-of"] = st.session_state["scrubber"]
        _first_page()

    if first < last:
        st.session_state["scrubber"] = as_of
        st.slider("Travel back in time", first, last, key="scrubber", format="D MMM YYYY", on_change=moved)


def _as_of(user: User, search: str, as_of: date) -> None:
    page = user.memory.find(Filter(search, as_of=as_of), limit=PAGE_SIZE, offset=offset_of("then", PAGE_SIZE))
    st.subheader(f"As of {day(as_of)}", anchor=False)
    what = "matching memory" if search.strip() else "memory"
    st.caption(
        f"{count(page.total, what)} held, the latest first." if page.total else f"No {what} held on that day."
    )
    with st.grid(2, min_column_width=340, gap="xsmall"):
        for memory in page.memories:
            with st.container(border=True, height="stretch", key=f"row-then-{memory.id}"):
                memory_line(user, memory, "then")
    pager("then", page.total, PAGE_SIZE)


def _bars(
    name: str, colour: str, bars: list[tuple[Span, float]], now: datetime, shortest: timedelta
) -> go.Bar:
    spans = [span for span, _ in bars]
    return go.Bar(
        name=name,
        orientation="h",
        base=[_local(span.start) for span in spans],
        x=[max((span.end or now) - span.start, shortest) / timedelta(milliseconds=1) for span in spans],
        y=[y for _, y in bars],
        width=0.86,
        marker={"color": colour, "line": {"width": 1, "color": "rgba(255,255,255,0.6)"}},
        text=[plot_text(_value(span.memory)) for span in spans],
        textposition="inside",
        insidetextanchor="start",
        textangle=0,
        textfont={"color": "white"},
        hovertext=[
            f"{wrapped(span.memory.text)}<br><i>{day(span.start)} to {day(span.end) if span.end else 'now'}</i>"
            for span in spans
        ],
        hoverinfo="text",
        customdata=[["memory", span.memory.id] for span in spans],
    )


def _add_events(drawn: go.Figure, events: list[Memory], happened: list[datetime], lane: float) -> None:
    look = LOOKS[Kind.EPISODIC]
    drawn.add_scatter(
        name=look.name,
        x=happened,
        y=[lane] * len(events),
        mode="markers",
        marker={"color": look.colour, "symbol": look.symbol, "size": 13, "opacity": 0.85},
        hovertext=[
            f"{wrapped(event.text)}<br><i>{day(at)}</i>" for event, at in zip(events, happened, strict=True)
        ],
        hoverinfo="text",
        customdata=[["memory", event.id] for event in events],
    )


def _value(memory: Memory) -> str:
    """A bar has little room, and its track already says what the value is of."""
    value = memory.slot.value
    if not value or memory.slot.polarity < 0:
        return shorten(memory.text, 40)
    start = memory.text.lower().find(value)
    value = memory.text[start : start + len(value)] if start >= 0 else value
    return shorten(value[:1].upper() + value[1:], 40)


def _local(at: datetime) -> datetime:
    """Plotly ignores zones."""
    return at.replace(tzinfo=None)
