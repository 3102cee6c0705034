"""Chat, conversations and personas."""

from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field
from sse_starlette import ServerSentEvent

from kairo.api import following
from kairo.api.bodies import MAX_PAGE, Body, InProject, Limit, Listed
from kairo.api.entry import Caller
from kairo.api.errors import describe, from_error
from kairo.chat.personas import Persona
from kairo.chat.reply import Reply
from kairo.chat.searching import Found
from kairo.memory.records import Conversation, Recalled, StoredMessage

router = APIRouter(tags=["chat"])

_STREAMED: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The events `start`, any number of `text`, then `done` or `error`. "
        "With `stream` false, only what `done` holds.",
        "content": following.EVENT_STREAM,
    }
}


class Again(Body):
    persona: str | None = Field(None, description="By default, the one last used.")
    stream: bool = True


class Say(Again):
    text: str
    conversation: str | None = Field(None, description="By default, a new one.")
    off_record: bool = Field(False, description="Recall nothing and store nothing.")
    files: list[str] = Field([], description="The ids that `POST /files` has given.")
    project: InProject = None


class Reworded(Again):
    text: str


class Search(Body):
    text: str
    limit: int = Field(20, ge=1, le=MAX_PAGE)
    project: InProject = None


class Started(BaseModel):
    conversation: str | None
    message: str | None = Field(description="The id of the user's message, which is saved by now.")
    persona: str


class Piece(BaseModel):
    text: str


class Answered(Started):
    id: str | None = Field(description="The id of the saved reply.")
    text: str
    complete: bool = Field(description="False when the reply was stopped or reached the token limit.")
    recalled: list[Recalled]
    warning: str | None
    reasoning: str = Field(description="What a model that reasons thought first. It is not saved.")


class Transcript(BaseModel):
    conversation: Conversation
    messages: list[StoredMessage]


@router.post("/chat", response_model=Answered, responses=_STREAMED)
async def chat(say: Say, user: Caller, request: Request) -> Answered | Response:
    """Send a message. Learning from it follows in the background. Disconnecting stops the reply."""

    def send() -> Reply:
        files = [user.files.get(file) for file in say.files]
        return user.chat(
            say.text,
            say.persona,
            say.conversation,
            off_record=say.off_record,
            files=files,
            project=say.project,
        )

    return await _answer(request, await following.slowly(send), stream=say.stream)


@router.post("/messages/{message}/edit", response_model=Answered, responses=_STREAMED)
async def edit_message(message: str, new: Reworded, user: Caller, request: Request) -> Answered | Response:
    """Send a message again in other words. What it and all after it have taught is withdrawn."""
    reply = await following.slowly(user.conversations.edit, message, new.text, new.persona)
    return await _answer(request, reply, stream=new.stream)


@router.get("/messages/{message}/versions")
def earlier_versions(message: str, user: Caller) -> list[list[StoredMessage]]:
    """Each earlier wording of an edited message with what followed it, the oldest first."""
    return user.conversations.earlier_versions(message)


@router.post("/search")
def search_conversations(asked: Search, user: Caller) -> list[Found]:
    """In every message and title, but for those of sealed projects. With a sealed `project`, only in its own."""
    with user.projects.inside(asked.project):
        return user.conversations.search(asked.text, asked.limit)


@router.get("/markdown/{conversation:path}", response_class=PlainTextResponse)
def download_conversation(conversation: str, user: Caller) -> Response:
    return PlainTextResponse(user.transfer.conversation(conversation), media_type="text/markdown")


@router.post("/conversations/{conversation:path}/regenerate", response_model=Answered, responses=_STREAMED)
async def regenerate(
    conversation: str, user: Caller, request: Request, again: Again | None = None
) -> Answered | Response:
    """Answer the last message again."""
    again = again or Again.model_validate({})
    reply = await following.slowly(user.conversations.regenerate, conversation, again.persona)
    return await _answer(request, reply, stream=again.stream)


@router.get("/conversations")
def list_conversations(
    user: Caller, limit: Limit = 50, search: str = "", project: Listed = None
) -> list[Conversation]:
    """The most recent first. `search` looks in titles."""
    with user.projects.showing(project):
        return user.conversations.all(limit, search)


@router.get("/conversations/{conversation:path}")
def get_conversation(conversation: str, user: Caller) -> Transcript:
    return Transcript(
        conversation=user.conversations.get(conversation), messages=user.conversations.messages(conversation)
    )


@router.delete("/conversations/{conversation:path}", status_code=204)
async def delete_conversation(conversation: str, user: Caller, forget: bool = False) -> None:
    """With `forget`, the memories that it taught go too."""
    await following.slowly(user.delete_conversation, conversation, forget=forget)


@router.get("/personas")
def list_personas(user: Caller) -> list[Persona]:
    return user.personas.all()


async def _answer(request: Request, reply: Reply, *, stream: bool) -> Answered | Response:
    if stream:
        return following.ReplyStream(reply, _events(reply))
    await following.wait(request, reply)
    return from_error(reply.error, reply.conversation) if reply.error else _answered(reply)


async def _events(reply: Reply) -> AsyncIterator[ServerSentEvent]:
    started = Started(conversation=reply.conversation, message=reply.message, persona=reply.persona)
    yield following.event(started, "start")
    async for text in following.pieces(reply):
        yield following.event(Piece(text=text), "text")
    if reply.error:
        yield following.event(describe(reply.error, reply.conversation)[1], "error", sparse=True)
    else:
        yield following.event(_answered(reply), "done")


def _answered(reply: Reply) -> Answered:
    return Answered(
        conversation=reply.conversation,
        message=reply.message,
        persona=reply.persona,
        id=reply.id,
        text=reply.so_far,
        complete=reply.complete,
        recalled=reply.recalled if reply.done else [],
        warning=reply.warning,
        reasoning=reply.reasoning,
    )
