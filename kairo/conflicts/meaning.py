"""How close words are in meaning: by their stems, by data/includes.toml, and by the embedder."""

from collections.abc import Collection, Iterable

import numpy as np

from kairo.conflicts.statement import senses
from kairo.memory.wording import stem
from kairo.models.embedder import Embedder, Vectors

# About 8 MB of vectors. The words of one person's memories rarely come near it.
MAX_WORDS = 5_000
# A kind of something ("steak", "meat") is nearly, but not quite, the thing itself.
KIND_OF = 0.9


class Meaning:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._known: dict[str, Vectors] = {}

    def learn(self, words: Iterable[str]) -> dict[str, Vectors]:
        """Embed the words that are new, in one batch."""
        wanted = set(words)
        known = self._known if len(self._known) < MAX_WORDS else {}
        if missing := sorted(wanted - known.keys()):
            known.update(zip(missing, self._embedder.embed(missing), strict=True))
        self._known = known
        return known

    def matches(self, words: Collection[str], others: Collection[str]) -> dict[str, float]:
        """For each word, how close the nearest of the others is: 1 for the same word, about 0.3 for any."""
        if not words or not others:
            return dict.fromkeys(words, 0.0)
        known = self.learn([*words, *others])
        matrix = np.array([known[other] for other in others])
        same = {stem(other) for other in others}
        wider = frozenset().union(*map(senses, others))
        return {
            word: 1.0
            if stem(word) in same
            else KIND_OF
            if stem(word) in wider or senses(word) & same
            else min(self.scaled(float((matrix @ known[word]).max())), KIND_OF)
            for word in words
        }

    def scaled(self, cosine: float) -> float:
        """A cosine on which unrelated sentences score 0, whichever embedder made it."""
        return (cosine - self._embedder.baseline) / (1 - self._embedder.baseline)
