"""What the bodies and parameters of requests have in common."""

from datetime import datetime
from typing import Annotated

from fastapi import Query
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)

MAX_PAGE = 1000


class Body(BaseModel):
    """A misspelt field is refused, because ignoring it would do something other than was asked."""

    # With a length to check, pydantic also refuses half a surrogate pair, which SQLite cannot take.
    model_config = ConfigDict(extra="forbid", str_min_length=0)


def _plausible(at: datetime) -> datetime:
    if not 1900 <= at.year <= 2200:
        raise ValueError("A time must lie between the years 1900 and 2200")
    return at


def _day_alone(sent: object, as_time: ValidatorFunctionWrapHandler) -> object:
    """Pydantic alone cannot tell a day from its midnight."""
    at = as_time(sent)
    return at.date() if sent == at.date().isoformat() else at


Time = Annotated[datetime, AfterValidator(_plausible)]
TimeOrDay = Annotated[
    Time,
    WrapValidator(_day_alone),
    WithJsonSchema({"anyOf": [{"type": "string", "format": name} for name in ("date-time", "date")]}),
]
InProject = Annotated[
    str | None, Field(description="A project's id or name. By default, outside every project.")
]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
Listed = Annotated[
    str | None,
    Query(
        description="Only one project's, or with an empty value the outside's. By default, all but sealed ones."
    ),
]
