"""Every failure is JSON of one shape, which OpenAI's clients read too."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from kairo import errors
from kairo.access import SignInError
from kairo.language.display import shorten

# The first match counts.
_KINDS: tuple[tuple[type[errors.KairoError], int, str], ...] = (
    (SignInError, 401, "unauthorized"),
    (errors.InvalidInputError, 400, "invalid_input"),
    (errors.NotFoundError, 404, "not_found"),
    (errors.ModelUnavailableError, 503, "model_unavailable"),
    (errors.CancelledError, 503, "cancelled"),
    (errors.ModelError, 502, "model_failed"),
    (errors.StorageError, 503, "storage_failed"),
    (errors.KairoError, 500, "internal"),
)
# A message may quote what was sent.
MAX_MESSAGE = 600


class Problem(BaseModel):
    message: str = Field(description="One plain line that names the cause.")
    type: str = Field(description="The kind of failure, for programs.")
    conversation: str | None = Field(
        None, description="Where the message was saved, when only its reply failed."
    )


class Failure(BaseModel):
    error: Problem


def describe(error: errors.KairoError, conversation: str | None = None) -> tuple[int, Failure]:
    status, kind = next((status, kind) for cause, status, kind in _KINDS if isinstance(error, cause))
    return status, _failure(kind, str(error), conversation)


def from_error(error: errors.KairoError, conversation: str | None = None) -> Response:
    return _response(*describe(error, conversation))


def refusal(status: int, kind: str, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return _response(status, _failure(kind, message), headers)


def answer_in_json(app: FastAPI) -> None:
    @app.exception_handler(errors.KairoError)
    async def refused(_: Request, error: errors.KairoError) -> Response:
        return from_error(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return refusal(400, "invalid_input", f"The body is not valid JSON: {first['ctx']['error']}.")
        field = ".".join(map(str, first["loc"][1:])) or "The body"
        return refusal(400, "invalid_input", f"{field}: {first['msg'].removeprefix('Value error, ')}.")

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        if error.status_code == HTTPStatus.BAD_REQUEST:
            return refusal(400, "invalid_input", "The body is not valid JSON.")
        if error.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return refusal(413, "too_large", error.detail)
        message = f"There is no route {request.method} {request.scope['path']}. See /api/openapi.json."
        return refusal(error.status_code, HTTPStatus(error.status_code).name.lower(), message, error.headers)

    @app.exception_handler(Exception)
    async def crashed(_: Request, error: Exception) -> Response:
        return refusal(500, "internal", f"KAIRO hit an internal error ({type(error).__name__}).")


def _failure(kind: str, message: str, conversation: str | None = None) -> Failure:
    line = shorten(message, MAX_MESSAGE).encode(errors="replace").decode()
    return Failure(error=Problem(message=line, type=kind, conversation=conversation))


def _response(status: int, failure: Failure, headers: Mapping[str, str] | None = None) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else {}
    return Response(
        failure.model_dump_json(exclude_none=True),
        status,
        {**challenge, **(headers or {})},
        "application/json",
    )
