"""How close two texts are in meaning, on a scale that is the same for every embedder."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kairo.errors import ModelUnavailableError
from kairo.models.embedder import Embedder
from kairo.storage.bank import Bank

MAX_CACHED = 1_000


class Meaning:
    """Made for one turn. Without the embedder everything scores 0, and words alone decide."""

    def __init__(self, embedder: Embedder, bank: Bank) -> None:
        self._embedder = embedder
        self._bank = bank
        self.available = True

    def closest(self, text: str, others: Sequence[str]) -> float:
        """0 for unrelated texts and 1 for the same text."""
        if not others or not self.available:
            return 0.0
        # The bank drops its cache when something is forgotten.
        cache: dict[str, Any] = self._bank.cache.setdefault(f"support {self._embedder.name}", {})
        known = {item: cache.get(item) for item in (text, *others)}
        missing = [item for item, vector in known.items() if vector is None]
        try:
            known.update(zip(missing, self._embedder.embed(missing), strict=True))
            baseline = self._embedder.baseline
        except ModelUnavailableError:
            self.available = False
            return 0.0
        if len(cache) > MAX_CACHED:
            cache.clear()
        cache.update(known)
        cosine = float(np.max(np.array([known[other] for other in others]) @ np.array(known[text])))
        return (cosine - baseline) / (1 - baseline)
