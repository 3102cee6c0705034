"""Which of the model's sentences a mediator may say. Counts reach the user only from code."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kairo.chat.screen import Screen, Sentence
from kairo.language.amounts import NUMBER_WORDS
from kairo.language.findings import findings
from kairo.language.labels.household import REPLY, Cue
from kairo.language.words import stem, words
from kairo.mediator.knowledge import Action
from kairo.mediator.week import WEEKDAYS, WEEKEND

# "One step" and "the two of you" count nothing, so those are left to the reader.
_FIGURES = {stem(word.lower()) for word in (*NUMBER_WORDS, *WEEKDAYS, WEEKEND)} - {"one", "two", "first"}


@dataclass
class Impartial(Screen):
    known: str  # what the user said and what is remembered: the only figures and days that may be repeated
    barred: Sequence[Action]
    otherwise: str  # said when no sentence passes
    advising: bool = False
    max_sentences: int = 6
    shown: list[str] = field(default_factory=list)

    def passed(self, sentence: Sentence) -> str:
        text = sentence.body
        if not text or sentence.is_stump or text.endswith(":") or text in self.shown or not self.allows(text):
            return ""
        self.shown.append(text)
        self.over = len(self.shown) == self.max_sentences
        return f" {text}"

    def ending(self) -> list[str]:
        return [] if self.shown else [self.otherwise]

    def allows(self, sentence: str) -> bool:
        new = set(map(stem, words(sentence))) - set(map(stem, words(self.known)))
        return not (
            any(word in _FIGURES or word[0].isdigit() for word in new)
            # The stock answer for a gap in the notes is wrong beside counts from the log.
            or (self.advising and "haven t told me" in " ".join(words(sentence)))
            or any(action.named_in(sentence) for action in self.barred)
            or Cue.UNFOUNDED in findings(sentence, REPLY)
        )
