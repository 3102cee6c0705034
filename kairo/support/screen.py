"""Which of the model's sentences the support desk may say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kairo.chat.markdown import unmarked
from kairo.chat.screen import Screen, Sentence
from kairo.support import advice
from kairo.support.details import find_details
from kairo.support.spent import Spent

MAX_SYMPATHY = 2  # sentences; a third only repeats them

_CONTACT = re.compile(r"\d[\d -]{6,}\d|[\w.]{1,60}@\w[\w.]+\w|(?:https?://|www\.)\S+\w|\[[^\]]*\]")
_LEADS_ON = re.compile(
    r"(?i)^(?:if (?:that|this|it) (?:does|did)[^,]{0,30}|alternatively|otherwise|additionally|also"
    r"|next|first(?:ly)?|second(?:ly)?), (\w)"
)


@dataclass
class OnlySympathy(Screen):
    """For a reply whose step comes from a playbook: the model may be kind, and nothing else.

    Only words of sympathy and the user's own, which are in `known`, get through. That is why this holds for
    wordings that nobody foresaw.
    """

    spent: Spent
    known: str
    left: int = MAX_SYMPATHY

    def passed(self, sentence: Sentence) -> str:
        text = sentence.text
        kind = sentence.finished and advice.is_sympathy(text, self.known)
        allowed = kind and not advice.is_claim(text) and not self.spent.includes(text)
        self.left -= 1
        self.over = not allowed or not self.left
        return text if allowed else ""


def _invents(sentence: str, known: str) -> bool:
    """Gives a sum, a reference, a phone number or an address that the user never did."""
    figures = [detail.value for detail in find_details(sentence) if detail.label != "Message"]
    return any(figure not in known for figure in (*figures, *_CONTACT.findall(sentence)))


@dataclass
class FreshAdvice(Screen):
    """For a reply in which the model may suggest things: all but what has failed, and no claims."""

    spent: Spent
    known: str  # what the user has said, which is where a sum or a reference has to come from
    limit: int | None = None  # how many fixes may pass
    shown: list[str] = field(default_factory=list)  # the fixes that did, each in full
    answered: bool = False  # something more than sympathy passed
    held: list[str] = field(default_factory=list)

    def passed(self, sentence: Sentence) -> str:
        text = sentence.text
        if sentence.is_stump or not sentence.body or advice.is_claim(text) or _invents(text, self.known):
            return ""
        # From the first suggestion on, a sentence is judged with those after it: "Find the switch on the
        # router" is half a restart.
        if self.held or advice.is_suggestion(text) or text.endswith(":"):
            self.held.append(text)
        elif advice.is_sympathy(text, self.known):
            return "" if self.spent.includes(text) else text
        # With one fix wanted, anything else would be advice that no case keeps track of.
        elif self.limit is not None:
            self.held.append(text)
        elif not self._repeats([text]):
            self.answered = True
            return text
        return ""

    def ending(self) -> Iterator[str]:
        groups = advice.suggestions([sentence for sentence in self.held if not sentence.endswith(":")])
        fixes = [group for group in groups if any(map(advice.is_suggestion, group))]
        fresh = [group for group in fixes if not self._repeats(group)][: self.limit]
        self.answered = self.answered or bool(fresh)
        if fresh and fresh == groups:
            self.shown = [advice.joined(group) for group in fresh]
            yield "".join(self.held)
            return
        # With items gone, the list's numbers and its "if that fails" would point at nothing.
        for group in fresh:
            text = _LEADS_ON.sub(lambda found: found[1].upper(), advice.joined(group))
            self.shown.append(text)
            yield f" {text}"

    def _repeats(self, group: list[str]) -> bool:
        whole = advice.joined(group)
        if self.spent.attempts and not advice.is_english(whole):
            return True  # What cannot be checked is not shown.
        # "Press it again" only means something beside the sentences before it.
        return any(self.spent.includes(text) for text in {whole, *map(unmarked, group)})
