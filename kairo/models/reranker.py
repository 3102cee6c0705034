"""The optional cross-encoder, which reads the question and a result together."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kairo.errors import InvalidInputError, ModelUnavailableError

# The weight of the cross-encoder's logit beside the fused score.
WEIGHT = 0.3


class Reranker:
    def __init__(self, name: str, cache: Path) -> None:
        self._name = name
        self._folder = cache / "rerankers"

    def blend(self, question: str, texts: Sequence[str], scores: Sequence[float]) -> list[float]:
        if not texts:
            return []
        logits = self._model.predict(
            [(question, text) for text in texts], activation_fn=lambda logits: logits, show_progress_bar=False
        )
        return [score + WEIGHT * float(logit) for score, logit in zip(scores, logits, strict=True)]

    @functools.cached_property
    def _model(self) -> Any:
        try:
            from sentence_transformers import CrossEncoder
        except ImportError as error:
            raise InvalidInputError(
                'KAIRO_RERANKER needs the rerank extra: run `pip install ".[rerank]"` in KAIRO\'s folder.'
            ) from error
        failure = None
        for local_files_only in (True, False):
            try:
                return CrossEncoder(
                    self._name, cache_folder=str(self._folder), local_files_only=local_files_only
                )
            except (OSError, ValueError) as error:
                failure = error
        raise ModelUnavailableError(
            f"The reranker {self._name} could not be loaded. Check the connection and KAIRO_RERANKER."
        ) from failure
