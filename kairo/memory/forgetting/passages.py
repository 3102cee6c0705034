"""The passages that forgetting would change, and the user's say over each."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kairo.language.prose import Stretch
from kairo.language.secrets import GAP

_GAPS = re.compile(rf"{re.escape(GAP)}(?:[ ,.!'’-]*{re.escape(GAP)})+")


@dataclass(frozen=True)
class Cut:
    """Words of one sentence, by their places in the whole text."""

    sentence: Stretch
    spans: Sequence[Stretch]
    sure: bool = True


@dataclass(frozen=True)
class Passage:
    """One sentence, however often it stands in the bank."""

    id: str
    label: str  # where it first stands: "message", "reply", "title", "memory", or a feature's own word
    before: str
    after: str
    sure: bool  # whether it surely means the forgotten thing
    taken: bool  # whether it changes: a sure one does, unless the user has chosen otherwise


class Passages:
    def __init__(self, choices: Mapping[str, bool]) -> None:
        """`choices` says, by a passage's id, whether to take it."""
        self._choices = choices
        self._found: dict[str, Passage] = {}

    def apply(self, text: str, cuts: Sequence[Cut], label: str) -> str:
        """The text after the cuts that are to be made. All of them are noted."""
        return _replace(
            text, [span for cut in cuts if self._noted(text, cut, label).taken for span in cut.spans]
        )

    def all(self) -> list[Passage]:
        """The sure ones first."""
        return sorted(self._found.values(), key=lambda passage: not passage.sure)

    def _noted(self, text: str, cut: Cut, label: str) -> Passage:
        start, end = cut.sentence
        before = text[start:end]
        key = hashlib.sha256(f"{cut.sure} {before}".encode()).hexdigest()[:8]
        if key not in self._found:
            after = _replace(before, [(a - start, b - start) for a, b in cut.spans])
            self._found[key] = Passage(key, label, before, after, cut.sure, self._choices.get(key, cut.sure))
        return self._found[key]


def _replace(text: str, spans: Sequence[Stretch]) -> str:
    if not spans:
        return text
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], GAP]
        done = max(done, end)
    return _GAPS.sub(GAP, "".join(parts) + text[done:])
