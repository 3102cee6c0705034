"""Retain, recall and reflect."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from kairo.api.bodies import Body, InProject, Time
from kairo.api.entry import Caller
from kairo.api.following import slowly
from kairo.memory.records import Memory, Message, Recalled, Role
from kairo.memory.reflections import Answer, Reflection
from kairo.user import User

router = APIRouter(tags=["memory"])


class Told(Body):
    text: str
    at: Time | None = Field(None, description="When it was said. By default, now.")
    speaker: str | None = Field(None, description="Who said it, if not the user.")


class Retain(Told):
    project: InProject = None


class Retained(BaseModel):
    memories: list[Memory] = Field(description="What the message taught or strengthened.")
    problem: str | None = Field(description="Why learning failed. The message is saved all the same.")


class Said(Told):
    conversation: str | None = None
    ref: str | None = Field(None, description="Your own id for it. Sent again, the message is skipped.")
    role: Role = Role.USER


class Ingest(Body):
    messages: list[Said]
    learn: bool = Field(False, description="Queue learning, behind live chat.")


class Ingested(BaseModel):
    added: int


class Recall(Body):
    query: str
    limit: int = 5
    at: Time | None = Field(None, description="When the question is asked. By default, now.")
    project: InProject = None


class Found(BaseModel):
    results: list[Recalled] = Field(description="The best first.")
    warning: str | None = Field(description="Why only keywords were searched.")


class Reflect(Body):
    question: str
    project: InProject = None


@router.post("/retain")
async def retain(said: Retain, user: Caller) -> Retained:
    """Save a message, learn from it and check for conflicts, before answering."""
    with user.projects.inside(said.project):
        return await slowly(_retain, user, said)


@router.post("/ingest")
async def ingest(batch: Ingest, user: Caller) -> Ingested:
    """Store and index messages without the chat model, all or none."""
    messages = [Message(**said.model_dump()) for said in batch.messages]
    return Ingested(added=await slowly(user.memory.ingest, messages, batch.learn))


@router.post("/recall")
async def recall(asked: Recall, user: Caller) -> Found:
    """Search memories, messages and summaries. A POST keeps the query out of proxies' logs."""
    with user.projects.inside(asked.project):
        recollection = await slowly(user.memory.search, asked.query, asked.limit, asked.at)
    return Found(results=recollection.found, warning=recollection.warning)


@router.post("/reflect")
async def reflect(asked: Reflect, user: Caller) -> Answer:
    """Answer a question about the user, citing the evidence."""
    with user.projects.inside(asked.project):
        return await slowly(user.memory.reflect, asked.question)


@router.get("/reflections")
def list_reflections(user: Caller) -> list[Reflection]:
    """What KAIRO has concluded from several conversations."""
    return user.memory.reflections.all()


def _retain(user: User, said: Retain) -> Retained:
    earlier = {message.id for message, _ in user.memory.failures()}
    memories = user.memory.retain(said.text, said.at, speaker=said.speaker)
    problems = [why for message, why in user.memory.failures() if message.id not in earlier]
    return Retained(memories=memories, problem=problems[-1] if problems and not memories else None)
