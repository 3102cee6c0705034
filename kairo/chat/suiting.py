"""Keeps what a constraint rules out from a suggestion. A small model falls back on the usual recipe."""

import re
from collections.abc import Callable, Iterable

from kairo.chat.markdown import is_balanced, is_item
from kairo.chat.screen import Screen, Sentence
from kairo.language.words import content_words, words

# With fewer words of weight left, the reply is no answer, and is better shown whole above its warning.
ENOUGH = 8
_LISTED, _LAST_LISTED = 4, 10  # the most words of one thing among others in a sentence, and of the last
_LEANS = frozenset(words("it this that these they both"))
_NUMBER = re.compile(r"(?<=\n)\d{1,2}(?=[.)] )|^\d{1,2}(?=[.)] )")
_ENDING = re.compile(r"[.!?]*$")


class Suited(Screen):
    """Leaves out an item of a list, a thing among others in a sentence, or else the sentence."""

    def __init__(self, unsuitable: Callable[[str], bool]) -> None:
        self.left_out: list[str] = []
        self._unsuitable = unsuitable
        self._kept = self._withheld = ""
        self._dropped: Sentence | None = None  # the last sentence, or the item that it belongs to
        self._missing = 0  # numbered items of the list under way

    def passed(self, sentence: Sentence) -> str:
        text = sentence.text
        number = _NUMBER.search(text)
        if number and number[0] == "1":
            self._missing = 0
        if self._follows_dropped(sentence):
            self._withheld += text
            return ""
        self._dropped = None
        if self._unsuitable(sentence.body):
            self.left_out.append(text)
            if (text := self._without(sentence)) == "":
                self._dropped, self._missing = sentence, self._missing + bool(number)
                self._withheld += sentence.text
                return ""
        text = _NUMBER.sub(lambda found: str(int(found[0]) - self._missing), text, 1)
        self._kept += text
        return text

    def ending(self) -> Iterable[str]:
        if len(content_words(self._kept)) >= ENOUGH or not self._withheld:
            return ()
        self.left_out.clear()
        return [self._withheld if self._withheld[0].isspace() else f" {self._withheld}"]

    def _follows_dropped(self, sentence: Sentence) -> bool:
        if self._dropped is None:
            return False
        gap = sentence.text.removesuffix(sentence.text.lstrip())
        if is_item(self._dropped.text):
            return _indent(gap) > _indent(self._dropped.text) if "\n" in gap else True
        return "\n" not in gap and not _LEANS.isdisjoint(words(sentence.body)[:1])

    def _without(self, sentence: Sentence) -> str:
        """Without the unsuitable things, if they only stand in a row of others. Else nothing."""
        first, *others = sentence.text.split(", ")
        if len(others) < 2 or self._unsuitable(first):
            return ""
        kept = [first]
        for place, piece in enumerate(others, 1):
            ends_row = place == len(others) and piece.startswith(("and ", "or "))
            if not self._unsuitable(piece):
                kept.append(piece)
            elif not is_balanced(piece) or len(words(piece.partition("(")[0])) > (
                _LAST_LISTED if ends_row else _LISTED
            ):
                return ""
        ending = _ENDING.search(sentence.text)
        text = _ENDING.sub("", ", ".join(kept)) + (ending[0] if ending else "")
        return "" if self._unsuitable(text) or not is_balanced(text.lstrip().partition(" ")[2]) else text


def _indent(text: str) -> int:
    return len(text.removesuffix(text.lstrip()).rpartition("\n")[2]) if "\n" in text else 0
