"""Projects, and files."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field

from kairo.api.bodies import Body, Listed
from kairo.api.entry import Caller
from kairo.api.following import slowly
from kairo.attachments import File
from kairo.memory.records import Conversation, Memory, Recalled
from kairo.projects import Project

router = APIRouter(tags=["projects"])

_BYTES = {
    "requestBody": {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string"}}}}
}


class NewProject(Body):
    name: str
    instructions: str = ""
    sealed: bool = False


class ChangedProject(Body):
    name: str | None = None
    instructions: str | None = None
    sealed: bool | None = None


class Move(Body):
    project: str | None = Field(description="Null is outside every project.")


@router.get("/projects")
def list_projects(user: Caller) -> list[Project]:
    return user.projects.all()


@router.post("/projects", status_code=201)
def create_project(new: NewProject, user: Caller) -> Project:
    return user.projects.create(new.name, new.instructions, sealed=new.sealed)


@router.get("/projects/{project}")
def get_project(project: str, user: Caller) -> Project:
    return user.projects.get(project)


@router.patch("/projects/{project}")
def change_project(project: str, change: ChangedProject, user: Caller) -> Project:
    return user.projects.update(project, **change.model_dump())


@router.delete("/projects/{project}", status_code=204)
async def delete_project(project: str, user: Caller, contents: bool = False) -> None:
    """Without `contents`, its conversations, memories and reminders move outside."""
    await slowly(user.projects.delete, project, contents=contents)


@router.post("/conversations/{conversation:path}/move")
def move_conversation(conversation: str, to: Move, user: Caller) -> Conversation:
    """The memories that only it has taught go along."""
    return user.projects.move_conversation(conversation, to.project)


@router.post("/memories/{memory}/move")
def move_memory(memory: str, to: Move, user: Caller) -> Memory:
    return user.projects.move_memory(memory, to.project)


@router.post("/files", status_code=201, openapi_extra=_BYTES)
async def add_file(
    request: Request,
    user: Caller,
    name: Annotated[str, Query(description="With its ending, which says how to read it.")],
    project: Annotated[
        str | None, Query(description="Without one, attach it by its id in `POST /chat`.")
    ] = None,
) -> File:
    """The body is the file itself. It is indexed before the answer comes."""
    return await slowly(user.files.add, await request.body(), name, project=project)


@router.get("/files")
def list_files(user: Caller, project: Listed = None) -> list[File]:
    with user.projects.showing(project):
        return user.files.all()


@router.get("/files/{file}")
def get_file(file: str, user: Caller) -> list[Recalled]:
    """Its passages, in order."""
    return user.files.passages(file)


@router.delete("/files/{file}", status_code=204)
async def delete_file(file: str, user: Caller) -> None:
    await slowly(user.files.delete, file)
