"""OpenAI's chat completions, with personas as models."""

import bisect
import time
from collections.abc import AsyncIterator
from typing import Literal
from uuid import uuid4

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field
from sse_starlette import ServerSentEvent

from kairo.api import following
from kairo.api.entry import Caller
from kairo.api.errors import describe, from_error
from kairo.chat.budget import tokens
from kairo.chat.personas import Persona
from kairo.chat.reply import Reply
from kairo.errors import InvalidInputError

router = APIRouter(prefix="/v1", tags=["openai"])

# No persona can have this id, since ids hold no capital letter.
OFF_RECORD = "Off-the-record"
# A limit this low is a client testing its connection, not a person asking something.
PROBE_TOKENS = 5


class Part(BaseModel):
    type: str
    text: str = ""


class Turn(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: str = "text"


# Not a `Body`: fields that KAIRO has no use for are ignored, since clients send many unasked.
class Ask(BaseModel):
    model: str = Field(min_length=1, description=f"A persona, or {OFF_RECORD}.")
    messages: list[Turn] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    n: Literal[1] | None = None
    response_format: ResponseFormat | None = None

    @property
    def limit(self) -> int | None:
        """Some clients send 0 or -1 for none."""
        return next((n for n in (self.max_completion_tokens, self.max_tokens) if n and n > 0), None)

    @property
    def off_record(self) -> bool:
        for_a_program = self.response_format is not None and self.response_format.type != "text"
        return self.model == OFF_RECORD or for_a_program or (self.limit or PROBE_TOKENS + 1) <= PROBE_TOKENS

    def over_limit(self, text: str) -> bool:
        return self.limit is not None and tokens(text) > self.limit

    def within_limit(self, text: str) -> str:
        if not self.over_limit(text):
            return text
        return text[: bisect.bisect(range(1, len(text)), False, key=lambda n: self.over_limit(text[:n]))]

    def turns(self) -> list[tuple[str, str]]:
        last = self.messages[-1]
        if isinstance(last.content, list) and any(part.type != "text" for part in last.content):
            raise InvalidInputError(
                "KAIRO reads text only. Send the message without its image, sound or file."
            )
        if last.role in ("tool", "function"):
            raise InvalidInputError("KAIRO calls no tools, so it cannot take a tool's result.")
        return [
            ("system" if turn.role == "developer" else turn.role, turn.text)
            for turn in self.messages
            if turn.role not in ("tool", "function")
        ]


class Said(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str
    reasoning_content: str | None = Field(None, exclude_if=lambda reasoning: not reasoning)


class Choice(BaseModel):
    index: int = 0
    message: Said
    finish_reason: Literal["stop", "length"]


class Usage(BaseModel):
    """Estimated from the request and the reply."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class _Head(BaseModel):
    id: str = Field(default_factory=lambda: f"chatcmpl-{uuid4().hex}")
    created: int = Field(default_factory=lambda: int(time.time()))
    model: str
    kairo_conversation: str | None = Field(description="Where the turn was saved. Null when it was not.")


class Completion(_Head):
    object: Literal["chat.completion"] = "chat.completion"
    choices: list[Choice]
    usage: Usage


class _Delta(BaseModel):
    index: int = 0
    delta: dict[str, str]
    finish_reason: Literal["stop", "length"] | None = None


class _Chunk(_Head):
    object: Literal["chat.completion.chunk"] = "chat.completion.chunk"
    choices: list[_Delta]
    usage: Usage | None = None


class Model(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "kairo"
    name: str
    description: str


class Models(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


_OFF_RECORD = Model(id=OFF_RECORD, name="KAIRO off the record", description="Recalls and stores nothing.")


@router.get("/models")
def list_models(user: Caller) -> Models:
    return Models(data=[*map(_model, user.personas.all()), _OFF_RECORD])


@router.get("/models/{model:path}")
def get_model(model: str, user: Caller) -> Model:
    return _OFF_RECORD if model == OFF_RECORD else _model(user.personas.get(model))


@router.post(
    "/chat/completions", response_model=Completion, responses={200: {"content": following.EVENT_STREAM}}
)
async def complete(ask: Ask, user: Caller, request: Request) -> Completion | Response:
    """Answer the newest message, and save it unless it is saved already."""
    persona = None if ask.model == OFF_RECORD else ask.model
    reply = await following.slowly(user.clients.answer, ask.turns(), persona, off_record=ask.off_record)
    # A stream waits for its first word, so that a model that is down is a 503 and not an empty answer.
    await following.wait(request, reply, bool if ask.stream else ask.over_limit)
    head = _Head(model=ask.model, kairo_conversation=reply.conversation)
    if reply.error and not (ask.stream and reply.so_far):
        return from_error(reply.error, reply.conversation)
    if ask.stream:
        return following.ReplyStream(reply, _chunks(ask, reply, head))
    await following.stop(reply)
    text = ask.within_limit(reply.so_far)
    choice = Choice(
        message=Said(content=text, reasoning_content=reply.reasoning), finish_reason=_ending(reply, text)
    )
    return Completion(**head.model_dump(), choices=[choice], usage=await following.slowly(_usage, ask, text))


async def _chunks(ask: Ask, reply: Reply, head: _Head) -> AsyncIterator[ServerSentEvent]:
    def chunk(*choices: _Delta, usage: Usage | None = None) -> ServerSentEvent:
        return following.event(_Chunk(**head.model_dump(), choices=list(choices), usage=usage))

    yield chunk(_Delta(delta={"role": "assistant", "content": ""}))
    if reply.reasoning:  # It is whole by the answer's first word.
        yield chunk(_Delta(delta={"reasoning_content": reply.reasoning}))
    text = ""
    async for piece in following.pieces(reply):
        fitting = ask.within_limit(text + piece)[len(text) :]
        text += fitting
        if fitting:
            yield chunk(_Delta(delta={"content": fitting}))
        if fitting != piece:
            await following.stop(reply)
            break
    if reply.error:
        yield following.event(describe(reply.error, reply.conversation)[1], sparse=True)
        return
    yield chunk(_Delta(delta={}, finish_reason=_ending(reply, text)))
    if ask.stream_options and ask.stream_options.include_usage:
        yield chunk(usage=await following.slowly(_usage, ask, text))
    yield following.event("[DONE]")


def _ending(reply: Reply, text: str) -> Literal["stop", "length"]:
    return "stop" if reply.complete and text == reply.so_far else "length"


def _usage(ask: Ask, text: str) -> Usage:
    read, written = sum(tokens(turn.text) for turn in ask.messages), tokens(text)
    return Usage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)


def _model(persona: Persona) -> Model:
    return Model(id=persona.id, name=f"KAIRO {persona.name}", description=persona.description)
