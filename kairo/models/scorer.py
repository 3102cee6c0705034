"""The conflict scorer: a public entailment model, with a small adapter that training/conflicts trains.

Untuned, such a model takes a dog and a cat for a contradiction. The adapter teaches it what two statements
by one person, made some time apart, can both mean.
"""

import functools
import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from kairo.models.deberta import Deberta, Weights, pooled
from kairo.models.ollama.hub import sha256_of
from kairo.paths import DATA_DIR
from kairo.settings import Settings

log = logging.getLogger(__name__)

# The adapter fits these weights and no others.
MODEL = "cross-encoder/nli-deberta-v3-base"
REVISION = "6c749ce3425cd33b46d187e45b92bbf96ee12ec7"
FILES = {  # with their SHA-256
    "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
    "model.safetensors": "d8148c6d49e0a7925134294c56326c71fe0ab1dc390e37355e00c7efbb488afa",
}
MEGABYTES = 750
ADAPTER = DATA_DIR / "conflict-adapter.npz"
KINDS = ("new-value", "reversal", "implied", "ended", "correction")
CONTRADICTION, ENTAILMENT, NEUTRAL = range(3)  # the rows of the public model's own head
RETRY_SECONDS = 600
REMEMBERED = 2000
_SCALE = ".scale"

Pair = tuple[str, str]
Chances = Mapping[str, float]


class Scorer:
    def __init__(self, settings: Settings) -> None:
        self.enabled = settings.conflict_scorer
        self.folder = settings.cache / "scorers" / REVISION
        self._failed_at = self._checked_at = -np.inf
        self._known: dict[Pair, Chances] = {}

    @property
    def ready(self) -> bool:
        return self.enabled and (self.folder / ".complete").exists()

    def fetch(self) -> None:
        """Download the model unless it is here. Without it, conflicts are found by their slots alone."""
        if self.ready or not self.enabled or time.monotonic() - self._failed_at < RETRY_SECONDS:
            return
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock"):
                for name in () if self.ready else FILES:
                    hf_hub_download(MODEL, name, revision=REVISION, local_dir=self.folder)
                (self.folder / ".complete").touch()
        except Exception as error:  # The hub's client passes on whatever its transports raise.
            self._failed_at = time.monotonic()
            log.warning(
                "The conflict scorer could not be downloaded (%s), so fewer conflicts are noticed for now.",
                type(error).__name__,
            )

    def chances(self, pairs: Sequence[Pair]) -> list[Chances] | None:
        """For each older and newer text, the chance of each kind of conflict. None without the model."""
        known = self._known if len(self._known) < REMEMBERED else {}
        missing = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        rows = self._run(missing, tuned=True)
        if rows is None:
            return None
        for pair, row in zip(missing, rows, strict=True):
            # The columns after those of KINDS are the ways of not conflicting.
            known[pair] = dict(zip(KINDS, row, strict=False))
        self._known = known
        return [known[pair] for pair in pairs]

    def entailment(self, premise: str, hypothesis: str) -> float | None:
        """The chance that one text follows from the other, by the public model alone. None without it."""
        rows = self._run([(premise, hypothesis)], tuned=False)
        return rows[0][ENTAILMENT] if rows else None

    def _run(self, pairs: Sequence[Pair], *, tuned: bool) -> list[list[float]] | None:
        if not self.ready:
            return None
        try:
            return self._score(pairs, tuned) if pairs else []
        # A damaged file and a lack of memory both raise all sorts, so only the files' digests can tell.
        except Exception as error:
            _load.cache_clear()
            if damaged := self._damaged():
                log.warning("The conflict scorer is damaged (%s), and will be downloaded again.", error)
                for name in (".complete", *damaged):
                    (self.folder / name).unlink(missing_ok=True)
            else:
                log.warning("The conflict scorer cannot run just now; memory may be short (%r).", error)
        return None

    def _damaged(self) -> list[str]:
        damaged = []
        for name, digest in () if time.monotonic() - self._checked_at < RETRY_SECONDS else FILES.items():
            try:
                damaged += [name] * (sha256_of(self.folder / name) != digest)
            except (OSError, MemoryError) as error:
                damaged += [name] * isinstance(error, FileNotFoundError)
            self._checked_at = time.monotonic()
        return damaged

    def _score(self, pairs: Sequence[Pair], tuned: bool) -> list[list[float]]:
        from scipy import special

        model, adapter = _load(self.folder)
        own_head = {"weight": adapter["head"], "bias": adapter["head_bias"]}
        head = own_head if tuned else model.weights("classifier.")
        states, _ = model.encode(pairs, adapter if tuned else {})
        logits = pooled(states, model.weights("pooler."), special) @ head["weight"].T + head["bias"]
        return list(special.softmax(logits, -1).tolist())


@functools.cache
def _load(folder: Path) -> tuple[Deberta, Weights]:
    with np.load(ADAPTER) as saved:
        names = [name for name in saved if not name.endswith(_SCALE)]
        return Deberta(folder), {name: saved[name] * saved[name + _SCALE] for name in names}


def save_adapter(adapter: Weights) -> None:
    """In 8 bits, with a scale for each of a matrix's longer lines."""
    arrays: dict[str, Any] = {}
    for name, values in adapter.items():
        scale = np.abs(values).max(int(np.argmax(values.shape)), keepdims=True).astype(np.float32) / 127
        arrays |= {name: np.round(values / scale).astype(np.int8), name + _SCALE: scale}
    np.savez_compressed(ADAPTER, **arrays)
