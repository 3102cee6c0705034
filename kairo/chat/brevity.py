"""Ending a reply early for a user who wants short ones. Small models run on whatever they are told."""

import re
from collections.abc import Iterator

# The sentence that passes this many words is the last: about two sentences of a chat reply.
WORD_BUDGET = 25

_BREAK = re.compile(
    r"(?<=\S)(?=[^\S\n]*\n\s*\S)|(?P<stop>[.!?…][\"”’')*_]*)(?=[^\S\n]+(?P<next>\S))|[。！？](?=[^\s」』）”。！？])"
)
_NOT_AN_END = re.compile(
    r"(?:^\W*\d+|\b(?:[^\W\d]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Fig|vs|cf|approx|ca|bzw|Inc|Ltd)|(?<![\d.,])\d{1,2})\.$"
)
_ITEM = re.compile(r"[-*•+] |(?:\*\*)?(?:Step )?\d+[.):]|\|")
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")
_FENCE = "```"


def kept_short(pieces: Iterator[str]) -> Iterator[str]:
    """The reply up to the end of the sentence that spends the budget.

    Nothing is left half done: code is whole, and a list keeps every item, but only the item's first sentence.
    """
    reply = _Reply()
    sentence, shown = "", 0
    for piece in pieces:
        sentence += piece
        while (end := _end_of_sentence(sentence)) is not None:
            whole, sentence = sentence[:end], sentence[end:]
            if reply.takes(whole):
                yield whole[shown:]
            elif reply.over:
                return
            shown = 0
        # Spaces wait, since what follows them decides whether the sentence has ended.
        if reply.has_room and len(sentence.rstrip()) > shown:
            yield sentence.rstrip()[shown:]
            shown = len(sentence.rstrip())
    if sentence.strip() and reply.takes(sentence):
        yield sentence[shown:]


class _Reply:
    def __init__(self) -> None:
        self.over = False
        self._words = 0
        self._in_code = self._in_list = self._promised = False

    @property
    def has_room(self) -> bool:
        return self._words < WORD_BUDGET or self._in_code or self._promised

    def takes(self, sentence: str) -> bool:
        body = sentence.strip()
        lead = sentence[: sentence.index(body)]
        on_new_line = "\n" in lead or not self._words
        is_item = on_new_line and bool(_ITEM.match(body))
        within_item = self._in_list and (not on_new_line or lead[-1:] in (" ", "\t"))
        promises = body.rstrip("*_").endswith((":", "：")) or body.startswith("#")
        if not (self.has_room or promises or body.startswith(_FENCE) or (is_item and self._in_list)):
            self.over = not within_item
            return False
        self._words += len(_WORD.findall(body))
        self._in_code ^= body.count(_FENCE) % 2 == 1
        self._in_list = is_item or within_item
        self._promised = promises
        return True


def _end_of_sentence(text: str) -> int | None:
    """Where the first sentence ends, once the start of the next shows that it has."""
    for found in _BREAK.finditer(text):
        before = text[: found.end()]
        if not found["stop"]:
            return found.end()
        unclosed = before.count("(") > before.count(")") or any(
            before.count(mark) % 2 for mark in ('"', "**", "`")
        )
        if not (found["next"].islower() or unclosed or _NOT_AN_END.search(before)):
            return found.end()
    return None
