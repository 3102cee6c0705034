"""Gets a model into a server, by pulling or importing it, and decides whether it may be used."""

from contextlib import nullcontext

from kairo.errors import ModelUnavailableError
from kairo.models.ollama.cache import Cache, NoSpaceError, require_space
from kairo.models.ollama.client import RefusedError
from kairo.models.ollama.hub import Repo
from kairo.models.ollama.names import ModelName
from kairo.models.ollama.progress import Task
from kairo.models.ollama.server import Server

# Ollama keeps the parts it has, so a pull that broke after some progress is worth repeating.
_PULL_TRIES = 3


class PullError(ModelUnavailableError):
    """The server is up, but cannot get the model from its library."""

    def __init__(self, model: ModelName, reason: str) -> None:
        unknown = "file does not exist" in reason or "not found" in reason
        self.reason = "Ollama's library has no such model" if unknown else reason
        super().__init__(
            f"The model {model.text} is not installed and could not be downloaded ({self.reason}). "
            f"Check {'its name' if unknown else 'the internet connection'}, "
            f"or run `ollama pull {model.text}`, then try again."
        )


def fetch(model: ModelName, server: Server, cache: Cache, task: Task) -> None:
    # Ollama merges pulls of one model itself; in our store they wait, since an import ends with a sweep.
    with cache.turn(task) if model.repo or server.uses_our_store else nullcontext():
        if model.key in server.client.installed():
            return
        if model.repo:
            from kairo.models.ollama.importing import import_model  # slow to load, and seldom needed

            import_model(model, Repo(model.repo), server, cache, task)
        else:
            _pull(model, server, cache, task)


def _pull(model: ModelName, server: Server, cache: Cache, task: Task) -> None:
    layers: dict[str, tuple[int, int]] = {}
    done = 0
    with task.step(f"Downloading {model.text}") as advance:
        for attempt in range(1, _PULL_TRIES + 1):
            done_before = done
            try:
                for event in server.client.pull(model.in_ollama):
                    if size := event.get("total"):
                        layer, have = event.get("digest", ""), event.get("completed", 0)
                        if server.uses_our_store and layer not in layers:
                            require_space(cache.store, size - have, model.text)
                        layers[layer] = (have, size)
                    done = sum(have for have, _ in layers.values())
                    advance(done, sum(size for _, size in layers.values()))
                return
            except NoSpaceError:
                raise
            except ModelUnavailableError as error:
                task.check()
                # A server that has gone says nothing about the model, and raises its own line here.
                server.client.version()
                if attempt == _PULL_TRIES or done <= done_before:
                    reason = error.reason if isinstance(error, RefusedError) else "the download broke off"
                    raise PullError(model, reason) from error
