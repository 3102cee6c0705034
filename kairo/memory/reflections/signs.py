"""What each message of the user's offers as evidence. The reader reads a message for this only once."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from kairo.language.analysis import analyse
from kairo.language.context import sentence_around
from kairo.language.findings import question_findings
from kairo.language.labels.questions import Mark
from kairo.language.questions import ends_of, is_english
from kairo.language.rules.books import language_of
from kairo.language.sentences import sentences
from kairo.memory.records import StoredMessage
from kairo.memory.reflections.mentions import Mention, meaning_of, mentions_in
from kairo.memory.reflections.phrases import asked_for, phrased_in, styles
from kairo.storage.bank import Bank


class Labels(NamedTuple):
    """They hold no words, so that forgetting has nothing to find in them."""

    length: int  # of the message, which changes only by losing words
    requests: dict[str, str]  # the styles that it asks for, each with the language of the request
    opens: Sequence[int]  # where it leaves something open, if it does
    closes: bool


@dataclass(frozen=True)
class Signs:
    message: StoredMessage
    labels: Labels

    @cached_property
    def language(self) -> str:
        asked_in = (code for code in self.labels.requests.values() if code != "en")
        return next(asked_in, None) or language_of(ends_of(self.message.text)).code

    @cached_property
    def mentions(self) -> dict[str, Mention]:
        return mentions_in(ends_of(self.message.text))

    @cached_property
    def stems(self) -> frozenset[str]:
        return meaning_of(ends_of(self.message.text))

    @property
    def opening(self) -> str:
        return sentence_around(ends_of(self.message.text), *self.labels.opens) if self.labels.opens else ""


def signs_of(bank: Bank, said: Sequence[StoredMessage]) -> list[Signs]:
    """Call it outside a transaction. The labels are kept with the indexes, which no export holds."""
    saved = bank.db.value("SELECT value FROM search_state WHERE key = 'signs'") or "{}"
    known = {key: Labels(*labels) for key, labels in json.loads(saved).items()}
    cached: dict[str, Signs] = bank.cache.get("signs", {})
    found = {}
    for message in said:
        labels, signs = known.get(message.id), cached.get(message.id)
        if signs is None or signs.message != message:
            signs = Signs(
                message, labels if labels and labels.length == len(message.text) else _read(message)
            )
        found[message.id] = signs
    bank.cache["signs"] = found
    if (now := json.dumps({key: signs.labels for key, signs in found.items()})) != saved:
        bank.db.run("REPLACE INTO search_state VALUES ('signs', ?)", now)
    return sorted(found.values(), key=lambda signs: signs.message.at)


@lru_cache(maxsize=256)
def requests_in(text: str) -> dict[str, str]:
    """The styles that a text asks for. Two opposites ask for neither."""
    found = asked_for(text, styles())
    if "prose" not in found and "steps" in found:
        found.pop("bullets", None)
    axes = [styles()[name].axis for name in found]
    return {name: code for name, code in found.items() if axes.count(styles()[name].axis) == 1}


def _read(message: StoredMessage) -> Labels:
    text = ends_of(message.text)
    found = question_findings(text)
    opens = [said for said in sentences(text) if phrased_in(said, ["opens"])]
    closes = bool(phrased_in(text, ["closes"]))
    if is_english(text):
        opens += [run.text for run in found.runs(Mark.OPEN)]
        closes = closes or Mark.CLOSED in found
    own = [said for said in opens if said in " ".join(analyse(text).own_sentences)]
    place = [start := text.find(own[0]), start + len(own[0])] if own else []
    return Labels(len(message.text), requests_in(message.text), place, closes)
