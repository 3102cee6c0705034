"""Fits the ranking weights on the first three LoCoMo conversations, and prints them for `ranking.WEIGHTS`.

python -m benchmarks.tune_recall DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.common import scratch_kairo
from benchmarks.locomo import TUNED_ON, read_dialogues
from kairo.language.questions import read_question
from kairo.memory.recall import ranking
from kairo.memory.recall.catalogue import Catalogue

RIDGE = 0.004


def examples(folder):
    """For each question, its candidates' features, and how much each one counts as evidence."""
    with scratch_kairo(reranker=None) as kairo:
        for dialogue in read_dialogues(folder)[:TUNED_ON]:
            user = kairo.user(dialogue.name)
            user.memory.ingest(dialogue.messages)
            catalogue = Catalogue.of(user.bank)
            refs = np.array(
                user.bank.db.column(
                    "SELECT ref FROM search_items AS item LEFT JOIN messages ON messages.id = record"
                    " ORDER BY item.id"
                )
            )
            for asked in dialogue.questions:
                question = read_question(asked.text, dialogue.asked_at, catalogue.speakers)
                found, _ = user.recaller.search(catalogue, question)
                places = ranking.candidates(catalogue, question, found)
                places = places[~catalogue["is_summary"][places]]
                wanted = (
                    np.array([ref in asked.evidence for ref in refs[places]]) / len(asked.evidence) ** 0.5
                )
                if wanted.any():
                    yield ranking.features(catalogue, question, found, places), wanted


def fit(rows):
    """A softmax over each question's candidates, with a ridge penalty on standardised features."""
    names = list(ranking.WEIGHTS)
    table = np.concatenate(
        [np.stack([values.get(name, 0 * share) for name in names], axis=1) for values, share in rows]
    )
    wanted = np.concatenate([share for _, share in rows])
    sizes = [len(share) for _, share in rows]
    starts, group = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(rows)), sizes)
    spread = table.std(axis=0) + 1e-6
    table /= spread
    totals = np.add.reduceat(wanted, starts)[group]

    def loss(weights):
        scores = table @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[group])
        chance = odds / np.add.reduceat(odds, starts)[group]
        value = -wanted @ np.log(chance + 1e-30) / len(rows) + RIDGE * weights @ weights
        return value, table.T @ (chance * totals - wanted) / len(rows) + 2 * RIDGE * weights

    # A better match never counts against a result, nor does a neighbour's.
    bounds = [(0, None) if name.startswith(("vector", "keyword")) else (None, None) for name in names]
    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x / spread
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


if __name__ == "__main__":
    print(fit(list(examples(Path(sys.argv[1])))))
