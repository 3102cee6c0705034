"""Which of the model's sentences a mediator may say. Counts reach the user only from code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from kairo.chat.screen import Screen, Sentence
from kairo.language.words import words
from kairo.mediator.knowledge import Action
from kairo.mediator.sentences import QUARREL
from kairo.mediator.week import WEEKDAYS

_NUMBER = re.compile(
    r"\d+|\b(?:zero|one(?! another| of you| step| thing| way| small| clear| rule)|two(?! of you)"
    r"|three|four|five|six|seven|eight|nine|ten|"
    r"eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundreds?|dozens?|once|twice"
    r"|thrice|half|third|quarter|percent)\b",
    re.IGNORECASE,
)
_WHEN = re.compile(rf"\b(?:{'|'.join(WEEKDAYS)}|weekend)", re.IGNORECASE)
_TALLY = re.compile(
    r"%|\b(?:times|percent|incidents?|occasions?|entries|conflicts?|cases|issues|out of|of (?:the|your|them|these))\b",
    re.IGNORECASE,
)
_HOW_OFTEN = re.compile(
    r"\b(?:always|never|mostly|usually|often|rarely|frequent\w*|most|majority|all|every|none|only|more|fewer|less|"
    r"increas\w+|decreas\w+|worse|patterns?|tends?|several|multiple|many|few|couple)\b",
    re.IGNORECASE,
)
_MOTIVE = re.compile(
    r"\b(?:on purpose|deliberate\w*|intentional\w*|lazy|selfish|inconsiderate|careless|disrespectful"
    r"|irresponsible|jealous|"
    r"spite\w*|resent\w*|manipulat\w+|passive.aggressive|to blame|at fault|\w+['’]s fault|does(?: not"
    r"|n['’]t) (?:care|respect)|"
    r"(?:is|are|was) (?:just )?trying to (?:annoy|provoke|avoid|control|get)|because (?:he|she|they)"
    r"|in the (?:wrong|right)|"
    r"(?:he|she|they|(?-i:(?!It|This|That|You)[A-Z]\w+)) (?:probably|likely|may|might|must|seems? to"
    r"|could be) (?:just |be )*"
    r"(?:want|feel|think|try|stress|tired|overwhelm|frustrat|upset|not (?:care|realis|realiz|be aware))\w*)\b",
    re.IGNORECASE,
)
# Only code logs anything, and the stock answer for a gap in the notes is wrong beside counts from the log.
_UNTRUE = re.compile(
    r"\bI(?: have|['’]ve| will|['’]ll)? (?:just |now )?(?:log|record|sav|add|not|talk|sp[eo])\w* "
    r"|\b(?:been|is|was) (?:logged|recorded|saved)\b"
    r"|\bend of notes",
    re.IGNORECASE,
)
_STOCK = re.compile(r"haven['’]t told me|\bas an ai\b", re.IGNORECASE)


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
        figures = {found.lower() for found in (*_NUMBER.findall(sentence), *_WHEN.findall(sentence))}
        counts = QUARREL.search(sentence) or _TALLY.search(sentence)
        return not (
            (figures and (self.advising or counts or not figures <= set(words(self.known))))
            or (counts and _HOW_OFTEN.search(sentence))
            or _MOTIVE.search(sentence)
            or _UNTRUE.search(sentence)
            or (self.advising and _STOCK.search(sentence))
            or any(action.named_in(sentence) for action in self.barred)
        )
