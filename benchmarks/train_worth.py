"""Train the scorer that tells facts from chatter, and write data/worth.json.

python -m benchmarks.train_worth
"""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.common import print_table
from kairo.memory.learning.gate import Basis, Clause, candidate_clauses
from kairo.memory.learning.language import english
from kairo.memory.learning.words import as_sentence
from kairo.memory.learning.worth import THRESHOLDS, WEIGHTS, features, is_scored
from kairo.models.embedder import Embedder
from kairo.models.ollama import Ollama
from kairo.settings import DEFAULT_EMBEDDER, Settings

CASES = Path(__file__).parent / "cases" / "worth.txt"
PENALTY = 0.1  # cross-validated loss is flat from 0.03 to 0.2
FOLDS = 10


def examples():
    """Each line as the scorer would see it, whether to keep it, and whether the gate lets it through."""
    keep = False
    for line in CASES.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            keep = line == "[keep]"
        elif line and not line.startswith("#"):
            found = [clause for clause in candidate_clauses(line) if clause.basis in THRESHOLDS]
            basis = Basis.STATED if english().finds("own", line) else Basis.DOUBTFUL
            yield found[0] if found else Clause(as_sentence(line), basis, english()), keep, bool(found)


def fit(rows, labels):
    def loss(weights):
        logits = rows @ weights
        value = np.logaddexp(0, logits).sum() - logits @ labels + PENALTY * weights @ weights / 2
        return value, rows.T @ (expit(logits) - labels) + PENALTY * weights

    return minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x


def main():
    clauses, labels, gated = zip(*examples(), strict=True)
    labels, gated = np.array(labels), np.array(gated)
    settings = Settings.from_env()
    if settings.embedder != DEFAULT_EMBEDDER:
        raise SystemExit("Unset KAIRO_EMBEDDER: the scorer belongs to the default embedder.")
    rows = features(clauses, Embedder(settings, Ollama(settings)).embed([clause.text for clause in clauses]))

    folds = np.random.default_rng(0).permutation(len(rows)) % FOLDS
    chances = np.zeros(len(rows))
    for fold in range(FOLDS):
        held = folds == fold
        chances[held] = expit(rows[held] @ fit(rows[~held], labels[~held]))
    chances[[not is_scored(clause) for clause in clauses]] = 1
    verdicts = {
        "Rules alone": gated & np.array([clause.basis is not Basis.DOUBTFUL for clause in clauses]),
        "Rules and scorer": gated & (chances >= [THRESHOLDS[clause.basis] for clause in clauses]),
    }
    print_table(
        ["Cross-validated", f"Facts kept, of {labels.sum()}", f"Chatter kept, of {(~labels).sum()}"],
        [[name, kept[labels].sum(), kept[~labels].sum()] for name, kept in verdicts.items()],
    )
    table = {"embedder": DEFAULT_EMBEDDER, "weights": fit(rows, labels).round(3).tolist()}
    WEIGHTS.write_text(json.dumps(table) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
