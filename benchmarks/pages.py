"""How long each tab of the Memory page takes to draw, in a small bank and in one ten times the size.

    python -m benchmarks.pages [--sizes 1000 10000] [--repeats 5]

It times the page's script, from the database to the elements for the browser, in a new session each time.
No model is needed.
"""

import argparse
import random
import statistics
import sys
from datetime import timedelta
from unittest.mock import patch

from streamlit.testing.v1 import AppTest

from benchmarks.common import print_table, scratch_kairo, seconds
from kairo.conflicts.records import Choice, ConflictKind, Finding, Proposal
from kairo.conflicts.resolve import Resolver
from kairo.conflicts.store import ConflictStore
from kairo.inputs import moment
from kairo.memory.records import Kind, Message, Slot
from kairo.ui.memory.page import TABS
from kairo.user import User

MAX_RATIO = 3
SCRIPT = "from kairo.ui.memory import render\nrender()"
PEOPLE = ("Ana", "Ben", "Chloe", "Dev", "Elif", "Femi", "Greta", "Hugo", "Ines", "Jun", "Kofi", "Lena")
PLACES = ("Lisbon", "Ghent", "Oslo", "Leeds", "Kyoto", "Quito", "Accra", "Perth", "Turin", "Riga")
THINGS = ("chess", "pottery", "sailing", "baking", "jazz", "climbing", "gardening", "cinema")


def seed(user: User, size: int) -> None:
    """Three years of memories, each with its message. One in 20 replaces another; one in 100 is disputed."""
    choose, now = random.Random(0).choice, moment()
    store = ConflictStore(user.memories)
    resolver = Resolver(store, user.memories, user.messages)
    homes = {}
    with user.bank.db.transaction():
        for number in range(size):
            at = now - timedelta(days=1095 * (1 - number / size))
            person, place, thing = choose(PEOPLE), choose(PLACES), choose(THINGS)
            moved, event = number % 20 == 0, number % 3 == 1
            text = (
                f"{person} lives in {place}."
                if moved
                else f"I went to {place} with {person} for {thing}, trip {number}."
                if event
                else f"{person} likes {thing}, note {number}."
            )
            said = user.messages.add(
                Message(text, at=at, conversation=f"chat-{number // 10}"), persona="friendly"
            )
            memory = user.memories.add(
                text,
                kind=Kind.EPISODIC if event and not moved else Kind.SEMANTIC,
                sources=[said],
                happened_at=at if event and not moved else None,
                slot=Slot(person.lower(), "residence", place.lower()) if moved else Slot("user"),
            )
            if moved and person in homes:
                conflict = store.add(
                    homes[person], memory, Finding(ConflictKind.NEW_VALUE, "Two homes."), said.id
                )
                resolver.settle(conflict, Proposal(Choice.NEWER), automatic=True)
            if moved:
                homes[person] = memory
            if number % 100 == 2:
                disputed = memory
            if number % 100 == 5:
                store.add(disputed, memory, Finding(ConflictKind.REVERSAL, "Opposites."), said.id)
    user.reflections.refresh()


def draw(user: User, tab: str) -> float:
    page = AppTest.from_string(SCRIPT, default_timeout=120)
    page.session_state["user"] = user.id
    page.session_state["tab"] = tab
    taken = seconds(page.run)
    if page.exception or page.error:
        raise SystemExit(f"{tab} failed: {[*page.exception, *page.error][0].value}")
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs=2, default=(1_000, 10_000), metavar=("SMALL", "LARGE"))
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    rows = []
    with scratch_kairo() as kairo, patch("kairo.ui.server._kairo", kairo):
        users = [kairo.user(name) for name in ("small", "large")]
        for user, size in zip(users, arguments.sizes, strict=True):
            seed(user, size)
            print(f"Seeded {size:,} memories and {len(user.conflicts.all()):,} conflicts", flush=True)
        for tab in TABS:
            # The sizes take turns, so that a busy moment slows both. The first round pays for imports.
            rounds = [[draw(user, tab) for user in users] for _ in range(arguments.repeats + 1)][1:]
            small, large = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
            rows.append((tab, round(small), round(large), large / small))
            print(*rows[-1], flush=True)
    print_table(["Tab", *(f"{size:,} memories (ms)" for size in arguments.sizes), "Ratio"], rows)
    sys.exit(any(ratio > MAX_RATIO for *_, ratio in rows))


if __name__ == "__main__":
    main()
