"""Do the support desk and the mediator understand wordings that the reader was not trained on?

    python -m benchmarks.desks [--show] [--cases FILE]

The wordings are model-written and model-labelled. Each goes through the chat of a new user, and what is on
record afterwards is compared with what the case expects. The reader and code decide all of that, so the chat
model is scripted. Never train on these wordings.
"""

import argparse
import json
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.common import matches, print_table, scratch_kairo
from kairo import User
from kairo.mediator.knowledge import knowledge
from kairo.support import CaseStatus
from kairo.support.records import Need
from tests.fake_ollama import FakeOllama

CASES = Path(__file__).parent / "cases" / "desks.json"
Facts = dict[str, Any]


def talk(user: User, persona: str, turns: Sequence[str | None], at: datetime) -> tuple[str, list[str]]:
    """The last conversation, and every reply. A turn of None begins a new conversation on the next day."""
    conversation, replies = "", []
    for turn in turns:
        if turn is None:
            conversation, at = "", at + timedelta(days=1)
            continue
        reply = user.chat(turn, persona, conversation or None, at=at)
        replies.append("".join(reply))
        conversation, at = reply.conversation, at + timedelta(minutes=2)
    return conversation, replies


def support_facts(user: User) -> Facts:
    cases = sorted(user.support.cases(), key=lambda case: case.opened_at)
    return {
        "resolved": [case.status == CaseStatus.RESOLVED for case in cases],
        "failed": [attempt.fix for case in cases for attempt in case.failed],
        "worked": [attempt.fix for case in cases for attempt in case.worked],
        "offered": [attempt.fix for case in cases for attempt in case.pending],
        "person": any(mention.need == Need.PERSON for case in cases for mention in case.mentions),
    }


def mediator_facts(user: User, conversation: str, replies: Sequence[str]) -> Facts:
    def entry(people: Sequence[str], topic: str, at: object) -> str:
        return f"{at:%Y-%m-%d} {'+'.join(sorted(people))} {topic}"

    first = user.mediator.draft(conversation)
    drafts = (first, *first.others) if first else ()
    count = re.search(r"The log has (\d+|no) disputes? ?([^.(]*)", replies[-1])
    return {
        "help": any(knowledge().help in reply for reply in replies),
        "advice": knowledge().help not in replies[-1]
        and any(action.title in replies[-1] for action in knowledge().actions),
        "count": int(count[1].replace("no", "0")) if count else None,
        "filter": count[2].strip() if count else "",
        "drafts": [entry(draft.people, draft.topic, draft.at) for draft in drafts],
        "logged": [entry(each.people, each.topic, each.at) for each in user.mediator.disputes()],
    }


def holds(name: str, wanted: Any, facts: Facts) -> bool:
    """Texts are expected as patterns, and anything else exactly."""

    def among(pattern: str, texts: Sequence[str]) -> bool:
        return any(matches([pattern], text) for text in texts)

    if name == "tried":
        return all(among(fix, facts["failed"]) and not among(fix, facts["offered"]) for fix in wanted)
    if name == "filter":
        return matches(wanted, facts[name])
    if name in ("failed", "worked", "drafts", "logged"):
        return len(wanted) == len(facts[name]) and all(among(pattern, facts[name]) for pattern in wanted)
    return bool(wanted == facts[name])


def examine(user: User, data: Facts, group: Facts, case: Facts, show: bool) -> bool:
    """A group's `expect` holds for each of its cases, beside their own."""
    for day, *entry in data["log"] if group.get("log") else ():
        user.mediator.log(*entry, at=datetime.fromisoformat(day))
    conversation, replies = talk(user, group["persona"], case["turns"], datetime.fromisoformat(data["now"]))
    support = group["persona"] == "support"
    facts = support_facts(user) if support else mediator_facts(user, conversation, replies)
    expected = group.get("expect", {}) | case.get("expect", {})
    missed = {name: wanted for name, wanted in expected.items() if not holds(name, wanted, facts)}
    if missed and show:
        print(f"{case['turns']}\n  wanted {missed}\n  found {facts}\n  reply {replies[-1]!r}\n", flush=True)
    return not missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--show", action="store_true", help="print each miss")
    parser.add_argument("--cases", type=Path, default=CASES, metavar="FILE")
    options = parser.parse_args()
    data, rows = json.loads(options.cases.read_text(encoding="utf-8")), []
    with FakeOllama() as ollama:
        ollama.respond = lambda body: "I see."
        for group in data["groups"]:
            right = 0
            for case in group["cases"]:
                with scratch_kairo(ollama_host=ollama.url, model="scripted") as kairo:
                    right += examine(kairo.user(data["user"]), data, group, case, options.show)
            rows.append((group["kind"], right, len(group["cases"])))
    print_table(("Kind", "Right", "Of"), rows)


if __name__ == "__main__":
    main()
