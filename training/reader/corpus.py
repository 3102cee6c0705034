"""The reader's examples: labelled public texts and our own, split once for training and validation."""

import hashlib
import json
from pathlib import Path

from training.reader.markup import Example, Span, read_examples, read_tags

HERE = Path(__file__).parent
LABELS = HERE / "labels.tsv"
VALIDATION_SHARE = 0.07


def text_hash(text: str, prev: str = "") -> str:
    return hashlib.sha256(f"{prev}\n{text}".encode()).hexdigest()[:12]


def is_held(example: Example) -> bool:
    """By the message alone, so that one message after two different turns is not on both sides."""
    return int(text_hash(example.text.lower()), 16) % 1000 < 1000 * VALIDATION_SHARE


def read_corpus(data: Path) -> list[Example]:
    return broad_examples(data) + close_examples() + last_examples()


def broad_examples(data: Path) -> list[Example]:
    return _labelled(data / "texts.jsonl") + _own(HERE / "examples")


def close_examples() -> list[Example]:
    """Kinds of wording that are easily taken for each other. The first pass does without them."""
    return _own(HERE / "examples" / "close")


def last_examples() -> list[Example]:
    """What only the last pass trains on."""
    return _own(HERE / "examples" / "last")


def _own(folder: Path) -> list[Example]:
    return [example for path in sorted(folder.glob("*.txt")) for example in read_examples(path)]


def _labelled(path: Path) -> list[Example]:
    if not path.is_file():
        raise SystemExit(f"{path} is missing. Name the folder that holds texts.jsonl.")
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    texts = {text_hash(row["text"], row.get("prev") or ""): row for row in rows}
    examples = []
    for line in LABELS.read_text(encoding="utf-8").splitlines():
        key, *spans = line.split("\t")
        if key not in texts:
            raise SystemExit(f"{path} lacks the labelled text {key}.")
        row = texts[key]
        examples.append(
            Example(row["text"], tuple(map(_span, spans)), row.get("prev") or "", source=row["source"])
        )
    return examples


def _span(field: str) -> Span:
    """From `tags|start-end|values|who`."""
    tags, *parts = field.split("|")
    [whole], values, who = (tuple(tuple(map(int, r.split("-"))) for r in part.split()) for part in parts)
    return Span(*whole, *read_tags(tags), values, who)
