"""A small Hugging Face model that reads a question and a text together, on ONNX."""

import functools
import logging
import math
import shutil
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from kairo.errors import ModelUnavailableError
from kairo.inference import session_for
from kairo.models import bert

if TYPE_CHECKING:
    from tokenizers import Encoding

log = logging.getLogger(__name__)

MAX_TOKENS = 320
RETRY_SECONDS = 600
_GRAPH = "model.int8.onnx"
_fetching = threading.Lock()
_loading = threading.Lock()


class Encoder:
    """It is downloaded and converted on first use, and only the graph and the tokenizer are kept."""

    def __init__(self, name: str, cache: Path, revision: str | None = None) -> None:
        self.name = name
        self._revision = revision
        self._folder = cache / "encoders" / name.replace("/", "--")
        self._failed_at = -math.inf

    @property
    def is_downloaded(self) -> bool:
        return (self._folder / _GRAPH).exists()

    def available(self) -> bool:
        """It does not wait for another thread's download, and after a failure it rests for a while."""
        is_coming = _fetching.locked() and not self.is_downloaded
        if is_coming or time.monotonic() - self._failed_at < RETRY_SECONDS:
            return False
        try:
            self.load()
        except ModelUnavailableError as error:
            self._failed_at = time.monotonic()
            log.warning("%s Until then, answers from memory are less exact.", error)
            return False
        return True

    def load(self) -> tuple[Any, Any]:
        try:
            if not self.is_downloaded:
                with _fetching:
                    self._fetch()
            with _loading:
                return _load(self._folder)
        except Exception as error:  # Neither the hub's client nor onnxruntime has one kind of error.
            raise ModelUnavailableError(
                f"{self.name} could not be loaded ({type(error).__name__}). Check the connection, or delete "
                f"{self._folder} to download it again."
            ) from error

    def read(self, question: str, text: str) -> tuple[NDArray[np.float32], "Encoding"]:
        """Each pair is run alone, since in 8 bits a batch would change its members' scores."""
        session, tokenizer = self.load()
        tokens = tokenizer.encode(question, text)
        [[result]] = session.run(None, {"ids": np.array([tokens.ids]), "types": np.array([tokens.type_ids])})
        return result, tokens

    def _fetch(self) -> None:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
        source = self._folder / "source"
        source.mkdir(parents=True, exist_ok=True)
        download = functools.partial(hf_hub_download, self.name, revision=self._revision, local_dir=source)
        with FileLock(self._folder / "lock"):
            if self.is_downloaded:
                return
            download("config.json")
            download("model.safetensors")
            shutil.copy(download("tokenizer.json"), self._folder)
            bert.write_onnx(source, source / _GRAPH)
            (source / _GRAPH).replace(self._folder / _GRAPH)
            shutil.rmtree(source, ignore_errors=True)


@functools.cache
def _load(folder: Path) -> tuple[Any, Any]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return session_for(folder / _GRAPH), tokenizer
