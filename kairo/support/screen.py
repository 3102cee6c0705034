"""Checking the model's words before the user sees them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from kairo.support import advice
from kairo.support.details import find_details
from kairo.support.spent import Spent

MAX_SYMPATHY = 2  # sentences; a third only repeats them

_CONTACT = re.compile(r"\d[\d -]{6,}\d|[\w.]{1,60}@\w[\w.]+\w|(?:https?://|www\.)\S+\w|\[[^\]]*\]")
_LEADS_ON = re.compile(
    r"(?i)^(?:if (?:that|this|it) (?:does|did)[^,]{0,30}|alternatively|otherwise|additionally|also"
    r"|next|first(?:ly)?|second(?:ly)?), (\w)"
)


def only_sympathy(pieces: Iterable[str], spent: Spent, known: str) -> Iterator[str]:
    """For a reply whose step comes from a playbook: the model may be kind, and nothing else.

    Only words of sympathy and the user's own, which are in `known`, get through. That is why this holds for
    wordings that nobody foresaw.
    """
    for count, sentence in enumerate(advice.whole_sentences(pieces), 1):
        if not advice.is_finished(sentence) or not advice.is_sympathy(sentence, known):
            return
        if advice.is_claim(sentence) or spent.includes(sentence):
            return
        yield sentence
        if count == MAX_SYMPATHY:
            return


def _invents(sentence: str, known: str) -> bool:
    """Gives a sum, a reference, a phone number or an address that the user never did."""
    figures = [detail.value for detail in find_details(sentence) if detail.label != "Message"]
    return any(figure not in known for figure in (*figures, *_CONTACT.findall(sentence)))


@dataclass
class FreshAdvice:
    """For a reply in which the model may suggest things: all but what has failed, and no claims."""

    spent: Spent
    known: str  # what the user has said, which is where a sum or a reference has to come from
    limit: int | None = None  # how many fixes may pass
    shown: list[str] = field(default_factory=list)  # the fixes that did, each in full
    answered: bool = False  # something more than sympathy passed

    def screen(self, pieces: Iterable[str]) -> Iterator[str]:
        held: list[str] = []
        for number, sentence in enumerate(advice.whole_sentences(pieces)):
            stump = number and not advice.is_finished(sentence)
            if stump or advice.is_claim(sentence) or _invents(sentence, self.known):
                continue
            # From the first suggestion on, a sentence is judged with those after it: "Find the switch on the
            # router" is half a restart.
            if held or advice.is_suggestion(sentence) or sentence.rstrip().endswith(":"):
                held.append(sentence)
            elif advice.is_sympathy(sentence, self.known):
                if not self.spent.includes(sentence):
                    yield sentence
            # With one fix wanted, anything else would be advice that no case keeps track of.
            elif self.limit is not None:
                held.append(sentence)
            elif not self._repeats([sentence]):
                self.answered = True
                yield sentence
        yield from self._release(held)

    def _release(self, held: list[str]) -> Iterator[str]:
        groups = advice.suggestions([sentence for sentence in held if not sentence.rstrip().endswith(":")])
        fixes = [group for group in groups if any(map(advice.is_suggestion, group))]
        fresh = [group for group in fixes if not self._repeats(group)][: self.limit]
        self.answered = self.answered or bool(fresh)
        if fresh and fresh == groups:
            self.shown = [advice.joined(group) for group in fresh]
            yield "".join(held)
            return
        # With items gone, the list's numbers and its "if that fails" would point at nothing.
        for group in fresh:
            text = _LEADS_ON.sub(lambda found: found[1].upper(), advice.joined(group))
            self.shown.append(text)
            yield f"{text} "

    def _repeats(self, group: list[str]) -> bool:
        whole = advice.joined(group)
        if self.spent.attempts and not advice.is_english(whole):
            return True  # What cannot be checked is not shown.
        # "Press it again" only means something beside the sentences before it.
        return any(self.spent.includes(text) for text in {whole, *map(advice.unmarked, group)})
