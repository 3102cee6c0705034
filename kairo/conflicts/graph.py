"""A readable part of a bank as a graph: memories, the entities they name, and the conflicts between them."""

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kairo.conflicts.records import Conflict, ConflictStatus
from kairo.conflicts.store import OPEN, ConflictStore
from kairo.errors import InvalidInputError
from kairo.language.names import entity_key
from kairo.memory.curating.browsing import Filter, Order, find
from kairo.memory.records import Memory, Status
from kairo.memory.store.memories import MemoryStore
from kairo.storage.database import json_list

ENTITY = "entity"
DEFAULT_SIZE = 36
MAX_SIZE = 200

# Every node gets a cell of its own, so that no two labels overlap. A label is wider than it is high.
_ROW_HEIGHT = 0.68
_ASPECT = 1.45
_CELLS_PER_NODE = 1.45
_JITTER = 0.07
_TIDY_PASSES = 4

_NAMING = (
    "SELECT record FROM search_entities JOIN search_items ON search_items.id = item"
    " WHERE entity = ? AND source = 'memory' ORDER BY item DESC LIMIT ?"
)

Point = tuple[float, float]


@dataclass(frozen=True)
class Node:
    id: str  # a memory's id, or "entity:" and the entity's key
    label: str
    kind: str  # a memory's kind, or "entity"
    status: Status | None
    confidence: float | None
    x: float
    y: float


@dataclass(frozen=True)
class Edge:
    """From a memory to an entity that it names, or from the older memory of a conflict to the newer."""

    source: str
    target: str
    conflict: str | None = None
    status: ConflictStatus | None = None


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    total: int  # memories in the bank


def neighbourhood(
    memories: MemoryStore,
    around: str = "",
    size: int = DEFAULT_SIZE,
    placed: Mapping[str, Point] | None = None,
) -> Graph:
    """At most `size` memories near a node's id or some search words; by default, the latest and the disputed.

    The same bank gives the same layout. Nodes in `placed`, an earlier layout, stay where they were.
    """
    if type(size) is not int or not 1 <= size <= MAX_SIZE:
        raise InvalidInputError(f"A graph's size must be a whole number from 1 to {MAX_SIZE}, not {size!r}.")
    around = around.strip()
    shown = memories.get_many(_near(memories, around, size) if around else _overview(memories, size))
    conflicts = ConflictStore(memories).select(
        "older IN (SELECT value FROM json_each(?1)) AND newer IN (SELECT value FROM json_each(?1))",
        json_list(memory.id for memory in shown),
    )
    entities = _entities(shown, around, limit=max(size // 2, 8))
    edges = [Edge(m.id, node) for m in shown for node in _named(m) if node in entities]
    edges += [Edge(c.older.id, c.newer.id, c.id, c.status) for c in conflicts]
    at = layout([*(m.id for m in shown), *entities], [(e.source, e.target) for e in edges], placed or {})
    nodes = [Node(m.id, m.text, m.kind, m.status, m.confidence, *at[m.id]) for m in shown]
    nodes += [Node(node, name, ENTITY, None, None, *at[node]) for node, name in entities.items()]
    return Graph(nodes, edges, memories.count())


def replacements(memories: MemoryStore, memory_ids: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs in which one memory took the place of the other, for those that touch these memories."""
    pairs = []
    for conflict in _touching(memories, memory_ids):
        if conflict.resolution and conflict.resolution.choice != "both":
            pairs.append((conflict.older.id, conflict.newer.id))
            if conflict.resolution.merged:
                pairs.append((conflict.newer.id, conflict.resolution.merged.id))
    return pairs


def layout(
    nodes: Sequence[str], links: Sequence[tuple[str, str]], placed: Mapping[str, Point]
) -> dict[str, Point]:
    """Linked nodes close together, each in a cell of a brick pattern that is one unit wide."""
    if not nodes:
        return {}
    fixed = np.array([node in placed for node in nodes])
    linked = np.zeros((len(nodes), len(nodes)))
    number = {node: i for i, node in enumerate(nodes)}
    for one, other in links:
        linked[number[one], number[other]] = linked[number[other], number[one]] = 1
    cells = _cells(len(nodes))
    at = np.array([placed.get(node, (0.0, 0.0)) for node in nodes])
    if fixed.any():
        _place_newcomers(at, fixed, linked, cells)
    else:
        at = _arrange(linked, cells)
    return {node: placed.get(node) or _jittered(node, at[i]) for i, node in enumerate(nodes)}


def _overview(memories: MemoryStore, size: int) -> list[str]:
    db = memories.bank.db
    chosen: list[str] = []
    for which, share in ((OPEN, 4), ("choice IS NOT NULL", 8)):
        sql = f"SELECT older, newer FROM conflicts WHERE {which} ORDER BY rowid DESC LIMIT ?"
        chosen += [memory for pair in db.rows(sql, size // share) for memory in pair]
    chosen += db.column("SELECT id FROM memories WHERE pinned ORDER BY rowid DESC LIMIT ?", size // 4)
    for which in ("status = 'active'", "status != 'active'"):
        if len(set(chosen)) < size:
            chosen += db.column(
                f"SELECT id FROM memories WHERE +{which} ORDER BY julianday(said_at) DESC LIMIT ?", size
            )
    return list(dict.fromkeys(chosen))[:size]


def _near(memories: MemoryStore, around: str, size: int) -> list[str]:
    db = memories.bank.db
    room = max(size * 3 // 4, 1)
    if around.startswith(f"{ENTITY}:"):
        seeds = db.column(_NAMING, around.partition(":")[2], room)
    else:
        seeds = [memory.id for memory in find(memories, Filter(around), Order.NEWEST, room, 0).memories]
    chosen = seeds + [m.id for c in _touching(memories, seeds) for m in (c.older, c.newer)]
    named = Counter(node for memory in memories.get_many(seeds) for node in _named(memory))
    for node, _ in named.most_common(size):
        chosen += db.column(_NAMING, node.partition(":")[2], max(size // len(named), 2))
    return list(dict.fromkeys(chosen))[:size]


def _touching(memories: MemoryStore, memory_ids: Iterable[str]) -> list[Conflict]:
    among = "IN (SELECT value FROM json_each(?1))"
    return ConflictStore(memories).select(f"older {among} OR newer {among}", json_list(memory_ids))


def _named(memory: Memory) -> dict[str, str]:
    return {f"{ENTITY}:{entity_key(name)}": name for name in memory.entities}


def _entities(shown: Sequence[Memory], around: str, limit: int) -> dict[str, str]:
    """Those that tie the most memories together, and names before things."""
    names: dict[str, str] = {}
    mentions: Counter[str] = Counter()
    for memory in shown:
        names = _named(memory) | names
        mentions.update(_named(memory).keys())
    ranked = sorted(names, key=lambda node: (node != around, -mentions[node], names[node].islower(), node))
    return {node: names[node] for node in ranked[:limit]}


def _cells(nodes: int) -> np.ndarray:
    count = math.ceil(nodes * _CELLS_PER_NODE) + 4
    reach = range(-math.isqrt(count) - 1, math.isqrt(count) + 2)
    cells = np.array([(column + row % 2 / 2, row * _ROW_HEIGHT) for row in reach for column in reach])
    # The fourth power rounds off a rectangle, which fills a screen better than an ellipse does.
    distance = (cells[:, 0] / _ASPECT) ** 4 + cells[:, 1] ** 4
    nearest: np.ndarray = cells[np.argsort(distance, kind="stable")[:count]]
    return nearest


def _arrange(linked: np.ndarray, cells: np.ndarray) -> np.ndarray:
    # These two take a second to import, which only a request for a graph should pay.
    import networkx as nx
    from scipy.optimize import linear_sum_assignment

    graph = nx.from_numpy_array(linked)
    apart = np.minimum(nx.floyd_warshall_numpy(graph), 4)
    distances = {i: dict(enumerate(row)) for i, row in enumerate(apart)}
    free = nx.kamada_kawai_layout(graph, dist=distances)
    wanted = np.array([free[i] for i in graph]) * np.abs(cells).max(axis=0)
    _, taken = linear_sum_assignment(((wanted[:, None] - cells[None]) ** 2).sum(axis=2))
    # Snapping to cells stretches some links. Swap two cells' contents wherever that shortens them.
    cost = ((cells[:, None] - cells[None]) ** 2).sum(axis=2)
    for _ in range(_TIDY_PASSES):
        for node in np.flatnonzero(linked.any(axis=1)):
            pull = linked @ cost[taken]  # what each node's links would cost from each cell
            here = taken[node]
            gain = pull[node, here] - pull[node]
            gain[taken] += (
                pull[np.arange(len(taken)), taken] - pull[:, here] - 2 * linked[node] * cost[here, taken]
            )
            if gain[best := int(gain.argmax())] > 1e-9:
                taken[taken == best] = here
                taken[node] = best
    arranged: np.ndarray = cells[taken]
    return arranged


def _place_newcomers(at: np.ndarray, fixed: np.ndarray, linked: np.ndarray, cells: np.ndarray) -> None:
    while not fixed.all():
        node = int(np.where(fixed, -1, linked[:, fixed].sum(axis=1)).argmax())
        neighbours = at[fixed & (linked[node] > 0)]
        wanted = neighbours.mean(axis=0) if len(neighbours) else np.zeros(2)
        vacant = cells[np.linalg.norm(cells[:, None] - at[fixed][None], axis=2).min(axis=1) > _ROW_HEIGHT / 2]
        at[node], fixed[node] = vacant[np.linalg.norm(vacant - wanted, axis=1).argmin()], True


def _jittered(node: str, cell: np.ndarray) -> Point:
    """Slightly off the pattern, so that a link does not seem to end at a node that it only passes."""
    angle = zlib.crc32(node.encode()) % 360
    x, y = map(float, cell)
    return round(x + _JITTER * math.cos(angle), 3), round(y + _JITTER * math.sin(angle), 3)
