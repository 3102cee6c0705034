"""Checking what was read against a type, with an error that names the key and the cause."""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from kairo.errors import InvalidInputError

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic_core import ErrorDetails

T = TypeVar("T")


@dataclass(frozen=True)
class Checked:
    """For `Annotated`: a function that returns the value or raises ValueError. It needs no import of pydantic."""

    check: Callable[[Any], object]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(self.check, handler(source))


def validated(shape: type[T], value: object) -> T:
    """`value` as `shape`: a dataclass, a container of them, or any other type that pydantic knows."""
    from pydantic import ValidationError

    try:
        checked: T = _adapter(shape).validate_python(value, extra="forbid")  # type: ignore[arg-type]
    except ValidationError as error:
        # A mistyped key is both unknown and missing, and the first says more.
        fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
        raise InvalidInputError(_worded(fault)) from error
    return checked


@functools.lru_cache(maxsize=256)
def _adapter(shape: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(shape)


def _worded(fault: "ErrorDetails") -> str:
    key = ".".join(str(step + 1) if isinstance(step, int) else step[:60] for step in fault["loc"])
    if fault["type"] == "missing":
        return f'"{key}" is missing.'
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f'"{key}" is an unknown key.'
    cause = fault["msg"].removeprefix("Value error, ").replace("Input", "it").replace("tuple", "list")[:200]
    if isinstance(fault["input"], dict) or not key:
        return f'"{key}": {cause}.' if key else f"{cause}."
    return f'"{key}" cannot be {json.dumps(fault["input"], ensure_ascii=False, default=str)[:60]}: {cause}.'
