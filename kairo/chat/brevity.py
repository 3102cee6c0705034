"""Ending a reply early for a user who wants short ones. Small models run on whatever they are told."""

from kairo.chat.markdown import ends_in_code, is_item
from kairo.chat.screen import Screen, Sentence
from kairo.language.words import tokens

# The sentence that passes this many words is the last: about two sentences of a chat reply.
WORD_BUDGET = 25
_MORE_THAN_A_GREETING = 4  # words


class KeptShort(Screen):
    """The reply up to the end of the sentence that spends the budget.

    Nothing is left half done: code is whole, and a list keeps every item, but only the item's first sentence.
    """

    trusting = True

    def __init__(self) -> None:
        self._kept = ""
        self._in_list = False

    def passed(self, sentence: Sentence) -> str:
        text = sentence.text.lstrip()
        gap = sentence.text.removesuffix(text)
        on_new_line = "\n" in gap or not self._kept
        item = on_new_line and (is_item(text.replace("**", "")) or text.startswith("|"))
        within_item = self._in_list and (not on_new_line or gap.endswith((" ", "\t")))
        promises = text.rstrip("*_").endswith((":", "：")) or text.startswith("#")
        kept = self._kept + sentence.text
        if not (self.trusting or promises or (item and self._in_list) or ends_in_code(kept)):
            self.over = not within_item
            return ""
        self._kept, self._in_list = kept, item or within_item
        self.trusting = promises or _words_in(kept) < WORD_BUDGET
        return sentence.text


class FirstSentences(Screen):
    """The reply's first sentence, or two if that is only a greeting. After them a small model starts to invent."""

    trusting = True

    def __init__(self) -> None:
        self._kept = ""

    def passed(self, sentence: Sentence) -> str:
        self._kept += sentence.text
        self.over = _words_in(self._kept) >= _MORE_THAN_A_GREETING
        return sentence.text


def _words_in(text: str) -> float:
    """In a script without spaces, two characters count as a word."""
    return sum(len(word[1]) / 2 if word[1] else 1 for word in tokens(text, joined_by="'’-"))
