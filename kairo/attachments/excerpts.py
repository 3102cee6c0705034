"""The sentences that stand for a file that is too long to be read whole.

Two cores would need ten minutes to read 30 pages, so code picks from each stretch its most telling sentence.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kairo.chat.budget import tokens
from kairo.language.display import shorten
from kairo.language.sentences import sentences
from kairo.language.words import content_words
from kairo.memory.records import Recalled

SENTENCE_TOKENS = 40
SENTENCE_LENGTH = 220
LOOKED_AT = 12  # passages of one stretch
_SHORT = 8  # words. Dividing by fewer would favour headings.


def excerpts(passages: Sequence[Recalled], room: int) -> list[Recalled]:
    """From the start to the end, within `room` tokens. The opening is always one of them."""
    count = max(1, min(len(passages), room // SENTENCE_TOKENS))
    stretches = [
        passages[len(passages) * n // count : len(passages) * (n + 1) // count] for n in range(count)
    ]
    said = [list(_sentences(stretch[:: len(stretch) // LOOKED_AT + 1])) for stretch in stretches]
    used = [Counter(word for sentence in part for word in content_words(sentence.text)) for part in said]
    spread = Counter(word for words in used for word in words)

    def telling(sentence: Recalled, words: Counter[str]) -> float:
        own = content_words(sentence.text)
        return sum(words[word] * math.log((1 + count) / spread[word]) for word in own) / max(len(own), _SHORT)

    chosen = [
        max(part, key=lambda each: telling(each, words))
        for part, words in zip(said, used, strict=True)
        if part
    ]
    chosen = [replace(passages[0], text=shorten(passages[0].text, SENTENCE_LENGTH)), *chosen]
    chosen = list({each.text: each for each in chosen}.values())
    while len(chosen) > 1 and sum(tokens(each.text) + 2 for each in chosen) > room:
        chosen.remove(max(chosen[1:], key=lambda each: len(each.text)))
    return chosen


def _sentences(passages: Sequence[Recalled]) -> Iterator[Recalled]:
    for passage in passages:
        # In a PDF every line of a paragraph ends in a line break.
        for sentence in sentences(" ".join(passage.text.split())):
            yield replace(passage, text=shorten(sentence, SENTENCE_LENGTH))
