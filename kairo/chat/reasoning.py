"""What a model thought before a reply. It can be read for a while, and is never written to disk or sent on."""

import re

from kairo.storage.bank import DIGEST, Bank
from kairo.storage.database import new_id

_KEPT = 40  # replies, as many as the chat page shows
_KEY = f"{DIGEST}reasoning"
# How chat clients fold reasoning into a reply that they send back.
_FOLDED = re.compile(r'\s*(<think>.*?</think>|<details type="reasoning".*?</details>)\s*', re.DOTALL)


class Reasonings:
    """It may quote any memory, so all of it goes when any process erases something in the bank."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank

    def keep(self, reply_id: str, reasoning: str) -> None:
        if reasoning:
            self._bank.db.run("INSERT OR IGNORE INTO search_state VALUES (?, ?)", _KEY, new_id())
            kept = [*self._all().items(), (reply_id, reasoning)][-_KEPT:]
            self._bank.cache[_KEY] = self._mark(), dict(kept)

    def of(self, reply_id: str) -> str:
        return self._all().get(reply_id, "")

    def _all(self) -> dict[str, str]:
        mark, kept = self._bank.cache.get(_KEY, (None, {}))
        return dict(kept) if kept and mark == self._mark() else {}

    def _mark(self) -> object:
        return self._bank.db.value("SELECT value FROM search_state WHERE key = ?", _KEY)


def without_reasoning(reply: str) -> str:
    return reply[folded.end() :] if (folded := _FOLDED.match(reply)) else reply
