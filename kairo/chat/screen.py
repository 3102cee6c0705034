"""The model's words on their way out, a sentence at a time. An adviser subclasses `Screen` to say what passes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from string import ascii_letters

from kairo.chat.markdown import is_balanced, unmarked
from kairo.language.sentences import sentences

_STOPS = (".", "!", "?", "。", "！", "？")
_CLOSERS = "\"”’')*_」』）"


@dataclass(frozen=True)
class Sentence:
    text: str  # as written, with the white space and any list mark before it
    finished: bool = True  # false when the reply ended before its stop
    first: bool = False

    @property
    def body(self) -> str:
        return unmarked(self.text)

    @property
    def is_stump(self) -> bool:
        """What a token limit leaves. A reply of one sentence may simply lack its stop."""
        return not self.finished and not self.first


class Screen:
    """It keeps count of one reply, so each reply needs its own."""

    over = False  # nothing more will pass, so the model is not waited for
    trusting = False  # the sentence under way will pass as written, so its words are shown as they come

    def passed(self, sentence: Sentence) -> str:
        """What to show for this sentence, which may be nothing."""
        return sentence.text

    def ending(self) -> Iterable[str]:
        """What to show once the model's words have ended."""
        return ()

    def __call__(self, pieces: Iterable[str]) -> Iterator[str]:
        begun = False
        for text in self._shown(pieces):
            if text := text if begun else text.lstrip():
                begun = True
                yield text

    def _shown(self, pieces: Iterable[str]) -> Iterator[str]:
        held, shown, first = "", 0, True
        for piece in chain(pieces, [None]):
            held += piece or ""
            # A half-written word waits, and so do spaces: what they grow into decides whether a sentence has ended.
            while end := _first_end(settled := held if piece is None else held.rstrip(ascii_letters)):
                yield self.passed(Sentence(held[:end], True, first))[shown:]
                held, shown, first = held[end:], max(0, shown - end), False
                if self.over:
                    yield from self.ending()
                    return
            if self.trusting:
                yield settled.rstrip()[shown:]
                shown = max(shown, len(settled.rstrip()))
        if last := held.rstrip():
            finished = "\n" in held[len(last) :] or last.rstrip(_CLOSERS).endswith(_STOPS)
            yield self.passed(Sentence(last, finished and bool(unmarked(last)), first))[shown:]
        yield from self.ending()


def split(reply: str) -> Iterator[str]:
    """The sentences of a whole reply, as a screen would be given them."""
    while end := _first_end(reply):
        yield reply[:end]
        reply = reply[end:]
    yield reply.rstrip()


def _first_end(text: str) -> int:
    """Where the first sentence ends, once the start of the next shows that it has. Until then, 0."""
    end = start = len(text.rstrip()) - len(unmarked(text))
    line, _, rest = text[start:].partition("\n")
    for sentence, following in pairwise(sentences(line)):
        end = text.index(sentence, end) + len(sentence)
        # A cut inside a quotation or emphasis would leave it open.
        if is_balanced(text[start:end]) and not following[0].islower():
            return end
    return start + len(line.rstrip()) if rest.strip() else 0
