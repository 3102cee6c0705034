"""Everything KAIRO raises on purpose. Each message is one plain line that names the cause and the fix."""

from collections.abc import Sequence


class KairoError(Exception):
    """The root of KAIRO's errors."""


class InvalidInputError(KairoError):
    """The caller's text, file, name or setting cannot be used."""


class ColumnChoiceError(InvalidInputError):
    """A table has several columns that could be meant. `choices` are their titles."""

    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choices = tuple(choices)


class NotFoundError(KairoError):
    """No such user, conversation, memory or other record."""


class StorageError(KairoError):
    """A bank cannot be read or written."""


class DamagedError(StorageError):
    """A bank or the user list is missing, empty or broken. `kairo restore` brings it back."""


class VectorsUnavailableError(StorageError):
    """The vector index cannot be reached. Keyword search still works."""


class ModelError(KairoError):
    """A model call failed."""


class ModelUnavailableError(ModelError):
    """The server is down, slow or missing the model. The same call may work later."""


class UnusableOutputError(ModelError):
    """The model answered, but with nothing that can be used."""


class CancelledError(ModelError):
    """A model call was stopped, by the user or to make way for a reply."""
