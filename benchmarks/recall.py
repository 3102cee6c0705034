"""Evidence recall on LoCoMo, through `memory.recall` with default settings.

python -m benchmarks.recall DATA_FOLDER
"""

import sqlite3
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np

from benchmarks.common import print_table, scratch_kairo
from benchmarks.locomo import CATEGORIES, TUNED_ON, evidence_recall, read_dialogues
from kairo.language.words import words
from kairo.memory.recall import ranking, searches
from kairo.memory.store.index import quoted


def _silenced(name):
    search = getattr(searches, name)

    def nothing(*arguments):
        found = search(*arguments)
        return tuple(map(np.zeros_like, found)) if isinstance(found, tuple) else np.zeros_like(found)

    return patch.object(searches, name, nothing)


def _without_weights(*marks):
    return patch.dict(
        ranking.WEIGHTS, {name: 0 for name in ranking.WEIGHTS if any(mark in name for mark in marks)}
    )


ABLATIONS = {
    "without vector search": lambda: _silenced("by_vector"),
    "without keyword search": lambda: _silenced("by_keyword"),
    "without entity search": lambda: _silenced("by_entity"),
    "without the named speaker": lambda: _without_weights("speaker"),
    "without time search": lambda: _silenced("by_time"),
    "without the neighbours' own scores": lambda: _without_weights(
        "_before", "_after", "vector_asked", "keyword_asked", "window"
    ),
}


def baselines(kairo, dialogue):
    """The top ten of plain vector search and of plain FTS5 BM25, over "speaker: text"."""
    texts = [f"{message.speaker}: {message.text}" for message in dialogue.messages]
    refs = [message.ref for message in dialogue.messages]
    similarity = (
        kairo.embedder.embed([asked.text for asked in dialogue.questions]) @ kairo.embedder.embed(texts).T
    )
    yield "Vector search alone", [[refs[i] for i in np.argsort(-row)[:10]] for row in similarity]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(
            "CREATE VIRTUAL TABLE turns USING fts5 (text, ref UNINDEXED, tokenize = 'porter unicode61')"
        )
        db.executemany("INSERT INTO turns VALUES (?, ?)", zip(texts, refs, strict=True))
        queries = [" OR ".join(map(quoted, words(asked.text))) for asked in dialogue.questions]
        sql = "SELECT ref FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 10"
        yield "BM25 alone", [[ref for (ref,) in db.execute(sql, (query,))] for query in queries]


def methods(kairo, dialogue, ablate):
    user = kairo.user(dialogue.name)
    user.memory.ingest(dialogue.messages)

    def ask():
        return [
            [found.ref for found in user.memory.recall(asked.text, 10, dialogue.asked_at)]
            for asked in dialogue.questions
        ]

    yield "KAIRO", ask()
    if ablate:
        yield from baselines(kairo, dialogue)
        with patch.object(user.recaller, "_reranker", None):
            yield "KAIRO without the reranker", ask()
            for name, ablation in ABLATIONS.items():
                with ablation():
                    yield f"… and {name}", ask()


def main(folder, ablate=True):
    scores = defaultdict(lambda: defaultdict(list))
    with scratch_kairo() as kairo:
        for number, dialogue in enumerate(read_dialogues(folder)):
            for method, lists in methods(kairo, dialogue, ablate):
                for asked, refs in zip(dialogue.questions, lists, strict=True):
                    for group in (
                        "all",
                        "tuned on" if number < TUNED_ON else "held out",
                        CATEGORIES[asked.category],
                    ):
                        scores[method][group].append([evidence_recall(refs, asked, k) for k in (5, 10)])
    groups = ["all", "tuned on", "held out", *CATEGORIES.values()]
    print("Evidence recall at 5 / at 10\n")
    print_table(
        ["Method", *(f"{group} ({len(scores['KAIRO'][group])})" for group in groups)],
        [
            [
                method,
                *(" / ".join(f"{mean(at):.1f}" for at in zip(*rows[group], strict=True)) for group in groups),
            ]
            for method, rows in scores.items()
        ],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), ablate="--no-baselines" not in sys.argv)
