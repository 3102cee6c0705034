"""Conflicts between memories."""

from fastapi import APIRouter
from pydantic import Field

from kairo.api.bodies import Body
from kairo.api.entry import Caller
from kairo.api.following import slowly
from kairo.conflicts import Choice, Conflict, ConflictStatus

router = APIRouter(prefix="/conflicts", tags=["conflicts"])


class Resolve(Body):
    choice: Choice
    text: str | None = Field(None, description="With `merge`: the memory that replaces both.")
    older_when: str | None = Field(None, description="With `both`: when the older memory applies.")
    newer_when: str | None = None


@router.get("")
def list_conflicts(user: Caller, status: ConflictStatus | None = None) -> list[Conflict]:
    """In the order they were found."""
    return [conflict for conflict in user.conflicts.all() if status in (None, conflict.status)]


@router.get("/{conflict}")
def get_conflict(conflict: str, user: Caller) -> Conflict:
    return user.conflicts.get(conflict)


@router.post("/{conflict}/debate")
async def debate_conflict(conflict: str, user: Caller) -> Conflict:
    """Have the model argue both sides and propose a way out. No memory changes."""
    return await slowly(user.conflicts.debate, conflict)


@router.post("/{conflict}/resolve")
def resolve_conflict(conflict: str, how: Resolve, user: Caller) -> Conflict:
    return user.conflicts.resolve(conflict, **how.model_dump())


@router.post("/{conflict}/undo")
def undo_conflict(conflict: str, user: Caller) -> Conflict:
    """Put both memories back as they were, and open the conflict again."""
    return user.conflicts.undo(conflict)
