"""A sample user with an invented past, so that every page has something to show. It needs no chat model."""

import itertools
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from kairo.chat.personas import Disposition
from kairo.conflicts.records import Argument, Choice, ConflictKind, Debate, Finding, Proposal
from kairo.conflicts.resolve import Resolver
from kairo.conflicts.store import ConflictStore
from kairo.core import Kairo
from kairo.errors import ModelUnavailableError, VectorsUnavailableError
from kairo.files.toml import load_toml
from kairo.inputs import moment
from kairo.mediator import sample as disputes
from kairo.memory.records import Kind, Memory, Message, Role, Slot, Source, Status, StoredMessage
from kairo.memory.store.slots import read_slot
from kairo.memory.store.summary import refresh_summary
from kairo.paths import DATA_DIR
from kairo.storage.database import new_id
from kairo.storage.users import Account
from kairo.support import sample as cases
from kairo.user import User

_FILLED = "sample_filled"

Slots = dict[str, Slot]
Table = Mapping[str, Any]


def fill(kairo: Kairo, *, fresh: bool = False) -> User:
    """The sample user, filled on first use and left alone after that. `fresh` starts it over."""
    story = load_toml(DATA_DIR / "demo.toml")
    if fresh:
        kairo.erase(_account(kairo, story["name"]).name)
    user = kairo.user_by_id(_account(kairo, story["name"]).id)
    now = moment()
    facts = (
        fact for chat in story["chats"] for turn in chat["turns"] for fact in turn.get("learns", {}).values()
    )
    slots = {fact["text"]: read_slot(fact["text"]) for fact in facts}
    # One transaction, so that neither a crash nor a second click leaves half a story, or two.
    with user.bank.db.transaction():
        if user.bank.preference(_FILLED):
            return user
        _tell(user, story, now, slots)
        cases.fill(user, now)
        disputes.fill(user, now)
        user.reflections.refresh()
        user.bank.set_preference(_FILLED, True)
    with suppress(ModelUnavailableError, VectorsUnavailableError):  # The worker tries again.
        user.index.sync()
    return user


def _account(kairo: Kairo, name: str) -> Account:
    names = itertools.chain([f"{name} (sample)"], (f"{name} (sample {n})" for n in itertools.count(2)))
    existing = (account for account in kairo.users() if account.sample)
    created = (kairo.accounts.find_or_create(name, sample=True) for name in names)
    return next(account for account in itertools.chain(existing, created) if account.sample)


def _tell(user: User, story: Table, now: datetime, slots: Slots) -> None:
    for persona in story["personas"]:
        user.personas.save(**{**persona, "disposition": Disposition(**persona["disposition"])})
    known: dict[str, Memory] = {}
    for chat in story["chats"]:
        conversation = new_id()
        start = now - timedelta(days=chat["days_ago"], hours=1)
        for number, turn in enumerate(chat["turns"]):
            at = start + timedelta(minutes=3 * number)
            said, reply = (
                user.messages.add(
                    Message(text, at=at, conversation=conversation, role=role), persona=chat["persona"]
                )
                for text, role in ((turn["say"], Role.USER), (turn["reply"], Role.ASSISTANT))
            )
            user.messages.mark_learned(said.id)
            if "thumb" in turn:
                user.messages.rate(reply.id, turn["thumb"])
            user.bank.db.run_many(
                "INSERT INTO reply_context (reply, source, record, found_by) VALUES (?, ?, ?, 'vector')",
                [(reply.id, Source.MEMORY, known[key].id) for key in turn.get("uses", ())],
            )
            for key in turn.get("repeats", ()):
                user.memories.strengthen(known[key].id, said)
            known |= {key: _learn(user, fact, said, slots) for key, fact in turn.get("learns", {}).items()}
        user.messages.rename(conversation, chat["title"])
        refresh_summary(user.messages, conversation)
    for conflict in story["conflicts"]:
        _clash(user, conflict, known[conflict["older"]], known[conflict["newer"]])


def _learn(user: User, fact: Table, said: StoredMessage, slots: Slots) -> Memory:
    happened = said.at + timedelta(days=fact["in_days"]) if "in_days" in fact else None
    memory = user.memories.add(
        fact["text"],
        kind=Kind(fact.get("kind", Kind.EPISODIC if happened else Kind.SEMANTIC)),
        confidence=fact.get("confidence", 0.8),
        sources=[said],
        happened_at=happened,
        slot=slots[fact["text"]],
    )
    user.memories.set_pinned(memory.id, fact.get("pinned", False))
    _date_changes(user, memory, "pinned", said.at)
    if "archived_after" in fact:
        user.memories.set_status(memory.id, Status.ARCHIVED)
        _date_changes(user, memory, "archived", said.at + timedelta(days=fact["archived_after"]))
    return memory


def _clash(user: User, spec: Table, older: Memory, newer: Memory) -> None:
    store = ConflictStore(user.memories)
    message = newer.sources[0]
    conflict = store.add(older, newer, Finding(ConflictKind(spec["kind"]), spec["reason"]), message)
    if debate := spec.get("debate"):
        proposal = Proposal(**{**spec["proposal"], "choice": Choice(spec["proposal"]["choice"])})
        turns = [*debate, f"{proposal.choice.label}. {proposal.reason}"]
        store.set_debate(
            conflict.id, Debate(tuple(map(Argument, ("older", "newer", "judge"), turns)), proposal)
        )
    at = newer.said_at.isoformat()
    if "settled" in spec:
        Resolver(store, user.memories, user.messages).settle(
            conflict, Proposal(Choice(spec["settled"])), automatic=not debate, message=message
        )
        user.bank.db.run("UPDATE conflicts SET settled_at = ? WHERE id = ?", at, conflict.id)
        _date_changes(user, older, "superseded", newer.said_at)
    user.bank.db.run("UPDATE conflicts SET found_at = ? WHERE id = ?", at, conflict.id)


def _date_changes(user: User, memory: Memory, action: str, at: datetime) -> None:
    """The stores stamp a change with the present, and the story took place in the past."""
    user.bank.db.run(
        "UPDATE memory_changes SET at = ? WHERE memory = ? AND action = ?", at.isoformat(), memory.id, action
    )
