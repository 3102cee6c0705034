"""Reading LoCoMo (Maharana et al., ACL 2024), whose evidence was labelled by its authors' annotators."""

import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from kairo import Message

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
# Weights are fitted on the first three conversations. The rest only check them.
TUNED_ON = 3


@dataclass(frozen=True)
class Asked:
    text: str
    category: int
    evidence: frozenset[str]


@dataclass(frozen=True)
class Dialogue:
    name: str
    messages: list[Message]
    questions: list[Asked]
    asked_at: datetime


def read_dialogues(folder: Path) -> list[Dialogue]:
    dialogues = []
    for sample in json.loads((folder / "locomo-half.json").read_text(encoding="utf-8")):
        talk, messages = sample["conversation"], []
        sessions = [key for key, turns in talk.items() if isinstance(turns, list)]
        for session in sorted(sessions, key=lambda key: int(key.split("_")[1])):
            at = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").astimezone()
            for turn in talk[session]:
                photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                messages.append(Message(turn["text"] + photo, turn["speaker"], at, session, turn["dia_id"]))
        refs = {message.ref for message in messages}
        questions = [
            Asked(entry["question"], entry["category"], evidence)
            for entry in sample["qa"]
            if entry["category"] in CATEGORIES
            and (evidence := frozenset(re.findall(r"D\d+:\d+", str(entry.get("evidence")))) & refs)
        ]
        asked_at = max(message.at for message in messages) + timedelta(days=1)
        dialogues.append(Dialogue(sample["sample_id"], messages, questions, asked_at))
    return dialogues


def evidence_recall(refs: list[str | None], asked: Asked, k: int) -> float:
    return 100 * len(asked.evidence.intersection(refs[:k])) / len(asked.evidence)
