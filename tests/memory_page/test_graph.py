import itertools
import json
import math
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kairo.conflicts.graph import layout, neighbourhood
from kairo.errors import InvalidInputError
from kairo.ui.memory.graph import figure
from tests.memory_page.helpers import clash, conflict_of, memory_of


def labels(graph):
    return {node.label for node in graph.nodes}


def places(graph):
    return {node.id: (node.x, node.y) for node in graph.nodes}


def test_an_empty_bank_gives_an_empty_graph(alex):
    assert asdict(neighbourhood(alex.memories)) == {"nodes": [], "edges": [], "total": 0}


def test_similar_names_stay_apart_and_spellings_of_one_name_join(alex):
    for text in ("The leak is in Flat 21.", "The mice are in Flat 22.", "I met Zoë.", "I rang Zoe."):
        alex.memories.add(text)
    graph = neighbourhood(alex.memories)
    assert sorted(node.label for node in graph.nodes if node.kind == "entity") == [
        "Flat 21",
        "Flat 22",
        "Zoë",
    ]
    assert sum(edge.target == "entity:zoe" for edge in graph.edges) == 2


def test_conflicts_are_edges_that_differ_by_more_than_colour(maya):
    graph = neighbourhood(maya.memories)
    edges = {edge["conflict"]: edge["status"] for edge in json.loads(json.dumps(asdict(graph)))["edges"]}
    assert edges[conflict_of(maya, "sardines").id] == "open"
    assert edges[conflict_of(maya, "love running").id] == "settled"
    lines = {trace.name: trace.line for trace in figure(graph).data if "conflict" in (trace.name or "")}
    assert lines["Open conflict"].dash != lines["Settled conflict"].dash
    assert lines["Open conflict"].color != lines["Settled conflict"].color


def test_the_layout_repeats_and_a_new_memory_moves_nothing(maya):
    before = places(neighbourhood(maya.memories))
    assert places(neighbourhood(maya.memories)) == before
    new = maya.memories.add("Jonas plays the tuba.")
    after = places(neighbourhood(maya.memories, placed=before))
    assert new.id in after
    assert all(after[node] == before[node] for node in after.keys() & before.keys())


def test_a_large_bank_shows_its_latest_and_its_disputed_memories(alex):
    added = [alex.memories.add(f"Shelf {number} holds maps.") for number in range(60)]
    clash(alex, added[0], added[1])
    graph = neighbourhood(alex.memories, size=8)
    assert {node.id for node in graph.nodes if node.kind != "entity"} == {
        m.id for m in added[:2] + added[-6:]
    }
    assert graph.total == 60
    assert added[30].text in labels(neighbourhood(alex.memories, "shelf 30", size=8))


def test_a_neighbourhood_follows_names_and_conflicts(maya):
    sardines = labels(neighbourhood(maya.memories, memory_of(maya, "sardines").id))
    assert {"I am vegetarian.", "My manager at Atlas Verde is Rui."} <= sardines
    assert "Priya loves pottery." not in sardines
    assert "Priya loves pottery." in labels(neighbourhood(maya.memories, "entity:priya"))
    assert neighbourhood(maya.memories, 'no "such" word*').nodes == []


@pytest.mark.parametrize("size", [0, 201, "9", True])
def test_a_bad_size_is_refused(alex, size):
    with pytest.raises(InvalidInputError, match="from 1 to 200"):
        neighbourhood(alex.memories, size=size)


def test_markup_in_a_memory_stays_text_in_the_chart(alex):
    alex.memories.add("<b>Bo</b> paid $4 and $5 %{x}")
    [trace] = [trace for trace in figure(neighbourhood(alex.memories)).data if trace.name == "Fact"]
    for text in (trace.text[0], trace.hovertext[0]):
        assert "&lt;b&gt;" in text
        assert not any(active in text for active in ("<b>", "$", "%{"))


@settings(max_examples=25)
@given(
    size=st.integers(1, 30),
    kept=st.integers(0, 30),
    pairs=st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=40),
)
def test_no_two_nodes_share_a_place_however_the_graph_grows(size, kept, pairs):
    nodes = [f"n{number}" for number in range(size)]
    links = [(nodes[a], nodes[b]) for a, b in pairs if a != b and max(a, b) < size]
    first = layout(nodes, links, {})
    grown = layout([*nodes[:kept], "x", "y"], [("x", "y")], first)
    for placed in (first, grown):
        assert all(math.dist(a, b) > 0.6 for a, b in itertools.combinations(placed.values(), 2))
    assert all(grown[node] == first[node] for node in nodes[:kept])
