"""The log as Plotly figures. Their colours read on light and on dark."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from kairo.language.display import count, shorten
from kairo.mediator.records import Dispute, Severity
from kairo.mediator.week import DAY_PARTS, WEEKDAYS, day_part
from kairo.ui.escaping import plot_text

MAX_TOPICS = 12
MAX_PEOPLE = 12
_TEAL = "13, 148, 136"
_MARKS = {Severity.LOW: ("#3b82f6", 9), Severity.MEDIUM: ("#f59e0b", 12), Severity.HIGH: ("#ef4444", 16)}
_UNTIMED = "no time"


def timeline(disputes: Sequence[Dispute]) -> Any:
    """A line for each topic, and a dot for each dispute."""
    topics = [topic for topic, _ in Counter(d.topic for d in disputes).most_common()]
    lines = {topic: min(place, MAX_TOPICS) for place, topic in enumerate(topics)}
    labels = [plot_text(shorten(topic, 16)) for topic in topics[:MAX_TOPICS]]
    if len(topics) > MAX_TOPICS:
        labels.append("others")
    figure = _figure(110 + 32 * len(labels))
    for severity, (colour, size) in _MARKS.items():
        found = [d for d in disputes if d.severity == severity]
        figure.add_scatter(
            x=[d.at.replace(tzinfo=None) for d in found],
            y=[lines[d.topic] for d in found],
            name=severity.capitalize(),
            mode="markers",
            marker={"color": colour, "size": size, "opacity": 0.85},
            hovertext=["<br>".join(map(plot_text, textwrap.wrap(shorten(d.text, 220), 40))) for d in found],
            hoverinfo="text",
        )
    figure.update_yaxes(
        tickvals=list(range(len(labels))), ticktext=labels, range=[len(labels) - 0.4, -0.6], zeroline=False
    )
    return figure.update_layout(showlegend=True, legend={"orientation": "h", "y": 1, "yanchor": "bottom"})


def week(disputes: Sequence[Dispute]) -> Any:
    tally = Counter((day_part(d.at.hour) if d.timed else _UNTIMED, d.at.weekday()) for d in disputes)
    parts = [part.name for part in DAY_PARTS] * any(d.timed for d in disputes)
    parts += [_UNTIMED] * any(not d.timed for d in disputes)
    cells = [[tally[part, day] for day in range(7)] for part in parts]
    figure = _figure(50 + 46 * len(parts))
    figure.add_heatmap(
        z=cells,
        x=[name[:3] for name in WEEKDAYS],
        y=[part.capitalize() for part in parts],
        text=[[str(cell or "") for cell in row] for row in cells],
        texttemplate="%{text}",
        textfont={"size": 14},
        hovertemplate="%{x}, %{y}: %{z}<extra></extra>",
        colorscale=[
            [0, "rgba(128, 128, 128, 0.08)"],
            [0.01, f"rgba({_TEAL}, 0.2)"],
            [1, f"rgba({_TEAL}, 0.9)"],
        ],
        zmin=0,
        showscale=False,
        xgap=3,
        ygap=3,
    )
    return figure.update_yaxes(autorange="reversed", showgrid=False).update_xaxes(side="top", tickangle=0)


def graph(disputes: Sequence[Dispute]) -> Any:
    """People on a circle. A line is as thick as its pair has disputes."""
    import networkx

    people = dict(Counter(name for d in disputes for name in d.people).most_common(MAX_PEOPLE))
    pairs = Counter(d.people for d in disputes if set(d.people) <= people.keys())
    places = networkx.circular_layout(sorted(people))
    figure = _figure(340 if len(people) > 2 else 140)
    for (first, second), total in pairs.items():
        (x0, y0), (x1, y1) = places[first], places[second]
        line = {"width": 1 + 11 * total / max(pairs.values()), "color": f"rgba({_TEAL}, 0.45)"}
        figure.add_scatter(x=[x0, x1], y=[y0, y1], mode="lines", line=line, hoverinfo="skip")
        along = 0.5 if len(people) < 4 else 0.38  # Diagonals cross in the middle.
        topics = Counter(d.topic for d in disputes if d.people == (first, second)).most_common(4)
        figure.add_annotation(
            x=x0 + along * (x1 - x0),
            y=y0 + along * (y1 - y0),
            text=str(total),
            hovertext=plot_text(", ".join(f"{topic} {times}" for topic, times in topics)),
            showarrow=False,
            bgcolor="#0f766e",
            borderpad=3,
            font={"color": "white"},
        )
    figure.add_scatter(
        x=[places[name][0] for name in people],
        y=[places[name][1] for name in people],
        mode="markers+text",
        text=[plot_text(shorten(name, 16)) for name in people],
        textposition=["bottom center" if places[name][1] < -0.1 else "top center" for name in people],
        textfont={"size": 14},
        marker={"size": 26, "color": f"rgb({_TEAL})"},
        hovertext=[f"{plot_text(name)}: {count(total, 'dispute')}" for name, total in people.items()],
        hoverinfo="text",
    )
    figure.update_xaxes(visible=False, range=[-1.5, 1.5])
    return figure.update_yaxes(visible=False, range=[-1.35, 1.35])


def _figure(height: int) -> Any:
    import plotly.graph_objects as go

    # Fixed axes let a finger scroll the page over a chart.
    axis = {"fixedrange": True, "automargin": True}
    margin = {"l": 0, "r": 8, "t": 24, "b": 8}
    layout = {"height": height, "margin": margin, "showlegend": False, "dragmode": False}
    return go.Figure(layout=layout | {"xaxis": axis, "yaxis": axis})
