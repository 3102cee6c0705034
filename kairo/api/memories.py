"""Listing, changing and forgetting memories, and their graph."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kairo.api.bodies import Body, InProject, Limit, Listed, Offset, Time
from kairo.api.entry import Caller
from kairo.api.following import slowly
from kairo.conflicts.graph import Graph
from kairo.memory.curating.browsing import Filter, Order, Page
from kairo.memory.forgetting.forgetter import Forgetting
from kairo.memory.records import Change, Kind, Memory, Status, StoredMessage

router = APIRouter(tags=["memories"])


class Add(Body):
    text: str
    kind: Kind = Kind.SEMANTIC
    pinned: bool = False
    happened_at: Time | None = None
    project: InProject = None


class Edit(Body):
    text: str | None = None
    kind: Kind | None = None
    pinned: bool | None = None


class History(BaseModel):
    changes: list[Change]
    sources: list[StoredMessage] = Field(description="The messages that it came from.")


@router.get("/memories")
def list_memories(
    user: Caller,
    search: str = "",
    kind: Kind | None = None,
    status: Status | None = None,
    pinned: bool | None = None,
    since: date | None = None,
    until: date | None = None,
    as_of: Annotated[date | None, Query(description="Only those that held on this day.")] = None,
    order: Order = Order.NEWEST,
    limit: Limit = 100,
    offset: Offset = 0,
    project: Listed = None,
) -> Page:
    wanted = Filter(search, kind, status, since=since, until=until, pinned=pinned, as_of=as_of)
    with user.projects.showing(project):
        return user.memory.find(wanted, order=order, limit=limit, offset=offset)


@router.post("/memories", status_code=201)
async def add_memory(new: Add, user: Caller) -> Memory:
    """Store a memory as it is worded, without the chat model."""
    with user.projects.inside(new.project):
        return await slowly(
            user.memory.add, new.text, new.kind, pinned=new.pinned, happened_at=new.happened_at
        )


@router.get("/memories/{memory}")
def get_memory(memory: str, user: Caller) -> Memory:
    return user.memory.get(memory)


@router.get("/memories/{memory}/history")
def get_history(memory: str, user: Caller) -> History:
    return History(changes=user.memory.history(memory), sources=user.memory.sources(memory))


@router.patch("/memories/{memory}")
def edit_memory(memory: str, edit: Edit, user: Caller) -> Memory:
    """Change the fields that are sent."""
    if edit.text is not None or edit.kind is not None:
        user.memory.edit(memory, edit.text, kind=edit.kind)
    return user.memory.get(memory) if edit.pinned is None else user.memory.pin(memory, edit.pinned)


@router.post("/memories/{memory}/archive")
def archive_memory(memory: str, user: Caller) -> Memory:
    return user.memory.archive(memory)


@router.post("/memories/{memory}/restore")
def restore_memory(memory: str, user: Caller) -> Memory:
    return user.memory.restore(memory)


@router.delete("/memories/{memory}")
async def forget_memory(
    memory: str,
    user: Caller,
    preview: Annotated[bool, Query(description="Only say what would go.")] = False,
    everywhere: Annotated[bool, Query(description="Take its rare words from other memories too.")] = False,
    take: Annotated[tuple[str, ...], Query(description="Doubtful passages to erase too, by id.")] = (),
    keep: Annotated[tuple[str, ...], Query(description="Sure passages to leave as they are, by id.")] = (),
) -> Forgetting:
    """Remove a memory and all that surely repeats it, from the disk too. It cannot be undone."""
    choices = dict.fromkeys(take, True) | dict.fromkeys(keep, False)
    forget = user.memory.preview_forget if preview else user.memory.forget
    return await slowly(forget, memory, everywhere=everywhere, choices=choices)


@router.get("/graph")
def get_graph(
    user: Caller,
    around: Annotated[str, Query(description="A node's id, or words to search for.")] = "",
    size: Annotated[int, Query(description="At most this many memories.")] = 50,
    project: Listed = None,
) -> Graph:
    """Memories, the people and things that they mention, and their conflicts, with a layout."""
    with user.projects.showing(project):
        return user.views.graph(around, size)
