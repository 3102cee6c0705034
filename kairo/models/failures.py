"""A failed call to the chat model, as one line with its fix."""

from http import HTTPStatus

from kairo.errors import ModelError, ModelUnavailableError
from kairo.models.ollama.progress import one_line
from kairo.models.serving import Backend, RefusalError, Served


def explained(error: Exception, backend: Backend, served: Served, timeout: int) -> ModelError:
    """Unless the server was only slow or busy, the next call looks at it afresh."""
    name = backend.name
    if isinstance(error, TimeoutError):
        return ModelUnavailableError(
            f"{name} took more than {timeout} seconds to answer. "
            "Try again, choose a smaller model, or raise KAIRO_TIMEOUT."
        )
    status = error.status if isinstance(error, RefusalError) else None
    if status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        return ModelUnavailableError(f"{name} is busy with other requests. Try again in a moment.")
    backend.invalidate()
    if isinstance(error, ConnectionError):
        return ModelUnavailableError(
            f"{name} does not answer at {served.connection.address}. {backend.fix_when_down}"
        )
    if not isinstance(error, RefusalError):
        return ModelUnavailableError(
            f"{name} stopped before it had finished. Try again, or run `kairo doctor`."
        )
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return ModelUnavailableError(
            f"{name} did not let KAIRO in. Check {backend.key_variable}, or the password in its address."
        )
    if status == HTTPStatus.NOT_FOUND:
        return ModelUnavailableError(f"{name} has no model {served.model}. {backend.fix_when_missing}")
    detail = one_line(served.connection.discreet(error.detail))
    if HTTPStatus.BAD_REQUEST <= error.status < HTTPStatus.INTERNAL_SERVER_ERROR:
        return ModelError(f"{name} refused the request: {detail}.")
    return ModelUnavailableError(f"{name} failed: {detail}. Try again, or run `kairo doctor`.")
