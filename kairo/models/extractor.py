"""Finds the words of a text that answer a question, or that none do."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kairo.models.encoder import Encoder
from kairo.models.reranker import Reranker
from kairo.settings import Settings

# Trained by deepset on SQuAD 2.0, and under CC BY 4.0.
MODEL = "deepset/tinyroberta-squad2"
_REVISION = "12b287c9df677e28b07f0a023850dba68c997dbf"
_LONGEST = 20  # tokens


@dataclass(frozen=True)
class Extract:
    start: int
    end: int
    margin: float  # by how much these words beat there being no answer; from about -20 to 15


class Extractor:
    def __init__(self, cache: Path) -> None:
        self.encoder = Encoder(MODEL, cache, _REVISION)

    def extract(self, question: str, text: str) -> Extract:
        logits, tokens = self.encoder.read(question, text)
        inside = np.flatnonzero([part == 1 for part in tokens.sequence_ids])
        if not len(inside):
            return Extract(0, 0, -np.inf)
        length = inside[None, :] - inside[:, None]
        scores = logits[inside, 0][:, None] + logits[inside, 1][None, :]
        scores[(length < 0) | (length >= _LONGEST)] = -np.inf
        first, last = (int(inside[place]) for place in np.unravel_index(scores.argmax(), scores.shape))
        return Extract(
            tokens.offsets[first][0], tokens.offsets[last][1], float(scores.max() - logits[0].sum())
        )


def as_question(text: str) -> str:
    """Written as the extractor knows questions."""
    return f"{text[:1].upper()}{text[1:].rstrip('?. ')}?"


def encoders_for(settings: Settings) -> list[Encoder]:
    """Those that these settings need. Without a reranker, the extractor has no use."""
    if not settings.reranker:
        return []
    reranker = Reranker(settings.reranker, settings.cache)
    return [*filter(None, [reranker.encoder]), Extractor(settings.cache).encoder]
