"""Everything KAIRO raises on purpose. Each message is one plain line that names the cause and the fix."""


class KairoError(Exception):
    """The root of KAIRO's errors."""


class InvalidInputError(KairoError):
    """The caller's text, file, name or setting cannot be used."""


class NotFoundError(KairoError):
    """No such user, conversation, memory or other record."""


class StorageError(KairoError):
    """A bank cannot be read or written."""


class VectorsUnavailableError(StorageError):
    """The vector index cannot be reached. Keyword search still works."""


class ModelError(KairoError):
    """A model call failed."""


class ModelUnavailableError(ModelError):
    """Ollama is down, slow or missing the model. The same call may work later."""


class UnusableOutputError(ModelError):
    """The model answered, but with nothing that can be used."""


class CancelledError(ModelError):
    """A model call was stopped, by the user or to make way for a reply."""
