"""Banks as an earlier way of learning left them."""

from datetime import datetime, timedelta

from kairo import Message, Role, Status
from kairo.conflicts.records import Choice, ConflictKind, Finding, Proposal
from kairo.conflicts.resolve import Resolver
from kairo.conflicts.store import ConflictStore
from kairo.memory.records import Slot

TASK = "Write a poem about the sea."
JUNK = "I want a poem about the sea."
ALLERGY = "I am allergic to peanuts."
UNFILED = Slot("user")


def said(user, text, conversation=None, role=Role.USER, **more):
    """Each message is a minute after the one before."""
    minutes = len(user.messages.select())
    at = datetime.now() - timedelta(days=2) + timedelta(minutes=minutes)
    message = user.messages.add(Message(text, at=at, conversation=conversation, role=role, **more))
    user.messages.mark_learned(message.id)
    return user.messages.get(message.id)


def learned(user, text, memory=None, conversation=None, **more):
    """The memory has been checked for conflicts, as it was when it was learned."""
    added = user.memories.add(memory or text, sources=[said(user, text, conversation)], **more)
    user.bank.db.run("INSERT INTO conflict_checks VALUES (?)", added.id)
    return added


def junk(user):
    return learned(user, TASK, JUNK, slot=UNFILED)


def clash(user, older, newer):
    return ConflictStore(user.memories).add(
        older, newer, Finding(ConflictKind.NEW_VALUE, "They differ."), None
    )


def replaced(user, older, newer, automatic=True):
    conflict = clash(user, older, newer)
    resolver = Resolver(ConflictStore(user.memories), user.memories, user.messages)
    resolver.settle(conflict, Proposal(Choice.NEWER), automatic=automatic)
    return conflict


def offered(user):
    return [(item.action.value, item.text) for item in user.tidy_up.read().items]


def tidied(user):
    user.tidy_up.read()
    outcome = user.tidy_up.apply()
    user.run_jobs()
    return outcome


def active(user):
    return [memory.text for memory in user.memory.all(Status.ACTIVE)]


def state(user):
    tables = ("memories", "memory_sources", "memory_changes", "conflicts", "messages")
    return {
        table: sorted(map(tuple, user.bank.db.rows(f"SELECT * FROM {table}")), key=str) for table in tables
    }


def kept_rows(user):
    return user.bank.db.column("SELECT key FROM preferences WHERE key GLOB 'tidy*'")
