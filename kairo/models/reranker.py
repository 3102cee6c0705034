"""The cross-encoder, which reads the question and a result together."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kairo.errors import InvalidInputError, ModelUnavailableError
from kairo.models.encoder import Encoder
from kairo.settings import DEFAULT_RERANKER

# The weight of the cross-encoder's logit beside the fused score.
WEIGHT = 0.2
_REVISION = "233902d25c440f23af6f7d6e94d2946bac0bee0a"


class Reranker:
    """The default one runs on ONNX, and recall does without it if it must. Any other needs PyTorch."""

    def __init__(self, name: str, cache: Path) -> None:
        self._name = name
        self._folder = cache / "rerankers"
        self.encoder = Encoder(name, cache, _REVISION) if name == DEFAULT_RERANKER else None

    def blend(self, question: str, texts: Sequence[str], scores: Sequence[float]) -> list[float]:
        if not texts or not self.available():
            return list(scores)
        return [
            score + WEIGHT * self.logit(question, text) for score, text in zip(scores, texts, strict=True)
        ]

    def available(self) -> bool:
        return self.encoder is None or self.encoder.available()

    def logit(self, question: str, text: str) -> float:
        """From about -11 for a text on another matter to 10 for one that answers."""
        if self.encoder:
            return float(self.encoder.read(question, text)[0][0])
        pair = [(question, text)]
        return float(
            self._model.predict(pair, activation_fn=lambda logits: logits, show_progress_bar=False)[0]
        )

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
