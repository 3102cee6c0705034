"""What the candidates' vectors say once they are seen together: in their context, and beside each other."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kairo.models.embedder import Vectors, normalised

Scores = NDArray[np.float32]

# The mean of a few vectors is mostly their subject, so it is diluted with this many empty ones.
DILUTION = 20
ALIKE = 10  # the nearest others by which a text is found commonplace
LEADERS = 5  # the first results from which the search goes on


@dataclass(frozen=True)
class Meanings:
    asked: Vectors
    vectors: Vectors  # a row for each candidate, of zeros where it has no vector yet
    baseline: float  # the embedder's cosine for unrelated texts

    def in_context(self, before: NDArray[np.intp], after: NDArray[np.intp]) -> Scores:
        """The likeness to the question of each turn, taken together with the rows on its sides (or -1)."""
        padded = np.concatenate([self.vectors, np.zeros_like(self.vectors[:1])])
        cosines = normalised(self.vectors + padded[before] + padded[after]) @ self.asked
        return np.asarray(np.maximum(cosines - self.baseline, 0) / (1 - self.baseline), np.float32)

    def apart(self) -> tuple[Scores, Scores]:
        """Without what all candidates share, such as a chatty tone: the likeness to the question and to each other."""
        mean = self.vectors.sum(axis=0) / np.float32(len(self.vectors) + DILUTION * (1 - self.baseline))
        own = normalised(self.vectors - mean) * self.vectors.any(axis=1, keepdims=True)
        mutual = own @ own.T
        np.fill_diagonal(mutual, 0)
        return own @ normalised(self.asked - mean), mutual


def commonplace(mutual: Scores) -> Scores:
    """A greeting is near many texts, and so near any question. It is measured against the mean."""
    nearest = np.partition(mutual, -ALIKE, axis=1)[:, -ALIKE:] if len(mutual) > ALIKE else mutual
    closeness = nearest.sum(axis=1) / np.float32(ALIKE)
    return np.asarray(closeness - closeness.mean())


def like_the_leaders(mutual: Scores, scores: Scores) -> Scores:
    """The second search: "I took up pottery" finds "my first bowl cracked", which the question's words would not."""
    leaders = np.argsort(-scores)[:LEADERS]
    shares = np.exp((scores[leaders] - scores.max()) / 2)
    return np.asarray(mutual[:, leaders] @ (shares / shares.sum()))
