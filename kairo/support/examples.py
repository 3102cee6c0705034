"""Decisions learned from data/support-examples.toml, for the wordings that no rule foresaw.

Each is a ridge regression on the message's vector and a few marks that embedders overlook. It is fitted
on first use, in about a second, so it suits whichever embedder is configured.
"""

import re
from collections.abc import Sequence

import numpy as np

from kairo.files.toml import read_toml
from kairo.models.embedder import Embedder, Vectors
from kairo.paths import DATA_DIR
from kairo.support.vocabulary import either, plain

# Leave-one-out accuracy on the examples is flat around these two values.
RIDGE = 1.0
MARK_WEIGHT = 0.3

_MARKS = (
    either("not|no|never|nothing|none|zero|nowhere|neither"),
    either("but|yet|although|though|however|sadly|regardless|anyway"),
    either(r"thanks?|cheers|thx|ty"),
    either("since|anymore|now|finally"),
    either("that|it"),
    re.compile("!"),
    re.compile(r"\?"),
)
_fitted: dict[tuple[str, str], tuple[list[str], Vectors]] = {}


def classify(text: str, decision: str, embedder: Embedder) -> dict[str, float]:
    """Each answer's score: about 1 for the right one and 0 for the others."""
    if (decision, embedder.name) not in _fitted:
        _fitted[decision, embedder.name] = _fit(decision, embedder)
    answers, weights = _fitted[decision, embedder.name]
    return dict(zip(answers, map(float, (_features([text], embedder) @ weights)[0]), strict=True))


def _fit(decision: str, embedder: Embedder) -> tuple[list[str], Vectors]:
    table = read_toml(DATA_DIR / "support-examples.toml", dict[str, dict[str, str]])[decision]
    labelled = [
        (text.strip(), number)
        for number, texts in enumerate(table.values())
        for text in re.split(r"[|\n]", texts.strip())
    ]
    x = _features([text for text, _ in labelled], embedder)
    y = np.eye(len(table))[[number for _, number in labelled]]
    return list(table), x.T @ np.linalg.solve(x @ x.T + RIDGE * np.eye(len(x)), y)


def _features(texts: Sequence[str], embedder: Embedder) -> Vectors:
    marks = [[1.0, *(MARK_WEIGHT * bool(mark.search(plain(text))) for mark in _MARKS)] for text in texts]
    return np.hstack([embedder.embed(texts), np.array(marks, dtype=np.float32)])
