"""Tell "I'm a night owl" from "I'm calling it a night": a logistic scorer over the default embedder's vectors.

`python -m benchmarks.train_worth` writes its weights to data/worth.json.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kairo.errors import ModelUnavailableError
from kairo.memory.learning.gate import Basis, Clause
from kairo.memory.learning.words import substance
from kairo.models.embedder import Embedder, Vectors
from kairo.paths import DATA_DIR

WEIGHTS = DATA_DIR / "worth.json"
# The least probability at which a clause is kept. Losing a fact costs more than a stray memory,
# which has an Undo, so the more plainly the user spoke of themself, the lower the bar.
THRESHOLDS = {Basis.STATED: 0.3, Basis.CLIPPED: 0.35, Basis.IMPERSONAL: 0.45, Basis.DOUBTFUL: 0.55}
_SIGNS = (
    *("time", "change", "negation", "habit", "happened", "anaphor", "household", "occasion", "condition"),
    *("number", "possessive", "female", "male", "person", "pet", "belonging", "dialogue"),
)
_SIGN_SCALE = 0.2  # keeps a yes-or-no feature from outweighing a unit vector under one penalty


@dataclass(frozen=True)
class _Scorer:
    embedder: str
    weights: NDArray[np.float64]


def worth_keeping(clauses: Sequence[Clause], embedder: Embedder) -> list[Clause]:
    """The clauses to learn. Where the scorer does not apply, the gate's own verdict stands."""
    scorer = _scorer()
    scored = [clause for clause in clauses if is_scored(clause)]
    chances: dict[Clause, float] = {}
    if scored and embedder.name == scorer.embedder:
        try:
            vectors = embedder.embed([clause.text for clause in scored])
        except ModelUnavailableError:
            pass  # "Remember that ..." must work before the embedder has been downloaded.
        else:
            logits = features(scored, vectors) @ scorer.weights
            chances = dict(zip(scored, 1 / (1 + np.exp(-logits)), strict=True))
    return [
        clause
        for clause in clauses
        if (
            chances[clause] >= THRESHOLDS[clause.basis]
            if clause in chances
            else clause.basis is not Basis.DOUBTFUL
        )
    ]


def is_scored(clause: Clause) -> bool:
    language = clause.language
    return language.code == "en" and clause.basis in THRESHOLDS and not language.opens("durable", clause.text)


def features(clauses: Sequence[Clause], vectors: Vectors) -> NDArray[np.float64]:
    """A row for each clause: its vector, the same again if it is in the first person, and its signs."""
    personal = np.array([[clause.basis in (Basis.STATED, Basis.CLIPPED)] for clause in clauses], dtype=float)
    signs = np.array([_signs(clause) for clause in clauses], dtype=float) * _SIGN_SCALE
    return np.hstack([vectors, vectors * personal, signs, personal, np.ones_like(personal)])


def _signs(clause: Clause) -> list[float]:
    text, language = clause.text, clause.language
    return [
        *(language.finds(name, text) is not None for name in _SIGNS),
        any(map(str.isdigit, text)),
        any(word[0].isupper() and not language.opens("self", word) for word in text.split()[1:]),
        min(len(substance(text, language)), 4) / 2,
    ]


@cache
def _scorer() -> _Scorer:
    table = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return _Scorer(table["embedder"], np.array(table["weights"]))
