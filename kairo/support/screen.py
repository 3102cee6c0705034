"""Which of the model's sentences the support desk may say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kairo.chat.markdown import is_item, unmarked
from kairo.chat.screen import Screen, Sentence
from kairo.language.findings import Findings, findings
from kairo.language.labels.support import REPLY, Cue, Mark
from kairo.language.rules.books import english, language_of
from kairo.language.sentences import sentences
from kairo.support.details import find_details
from kairo.support.fixes import WHOLE, fix_in, fix_of
from kairo.support.spent import Spent

MAX_SYMPATHY = 2  # sentences; a third only repeats them

_CONTACT = re.compile(r"\d[\d -]{6,}\d|[\w.]{1,60}@\w[\w.]+\w|(?:https?://|www\.)\S+\w|\[[^\]]*\]")


@dataclass(frozen=True)
class Suggestion:
    """One fix in the model's words. Spread over a list, it is still judged, kept or dropped whole."""

    sentences: tuple[str, ...]

    @property
    def text(self) -> str:
        """As running text, without an "If that fails," that would point at nothing."""
        text = _joined(self.sentences)
        lead, comma, rest = text.partition(", ")
        leads = comma and text.find(_core(text)) > len(lead)
        return rest[:1].upper() + rest[1:] if leads else text

    @property
    def name(self) -> str:
        """As a line on a case: "You could try cleaning it." is "try cleaning it"."""
        parts = sentences(_core(self.text))
        return next((part for part in parts if fix_of(part).kinds), parts[0]).rstrip(".?! ")


def suggestions(said: Sequence[str]) -> list[Suggestion]:
    """The fixes in these sentences, each with the sentences that explain it."""
    groups: list[list[str]] = []
    for sentence in said:
        if groups and not (_advises(sentence) and _begins_fix(groups[-1], sentence)):
            groups[-1].append(sentence)
        elif _advises(sentence):
            groups.append([sentence])
    return [Suggestion(tuple(group)) for group in groups if not _only_asks(_joined(group))]


def _only_asks(text: str) -> bool:
    """A question that names no repair and no thing gives the user nothing to try."""
    fix = fix_of(text)
    return all(part.endswith("?") for part in sentences(text)) and not (fix.kinds or fix.parts or fix.devices)


def _begins_fix(group: list[str], sentence: str) -> bool:
    found, before = _read(_joined([*group, sentence])), _read(_joined(group))
    fixes = [fix_in(found, run) for run in found.runs(Mark.ADVICE) if run.start > len(before.text)]
    # "Press it again" is the end of the fix before it.
    return any(fix.parts or fix.devices or fix.kinds - fix_in(before).kinds for fix in fixes)


def _core(text: str) -> str:
    """The advice in a text, without its lead-in and its reasons."""
    runs = [run.text for run in _read(text).runs(Mark.ADVICE) if " " in run.text]
    return runs[0] if runs else text


def _joined(group: Sequence[str]) -> str:
    return " ".join(part + "." if part[-1:].isalnum() else part for part in map(unmarked, group))


def _read(sentence: str) -> Findings:
    return findings(unmarked(sentence).replace("*", ""), REPLY)


def _advises(sentence: str) -> bool:
    names_fix = fix_of(unmarked(sentence)).kinds & WHOLE
    return bool(Mark.ADVICE in _read(sentence) or is_item(sentence) or names_fix)


def _sympathises(sentence: str) -> bool:
    return Cue.SYMPATHY in _read(sentence) and "?" not in sentence and not _advises(sentence)


def _invents(sentence: str, known: str) -> bool:
    """Claims a deed, or gives a sum, a reference, a phone number or an address that the user never did."""
    figures = [detail.value for detail in find_details(sentence) if detail.label != "Message"]
    figures += _CONTACT.findall(sentence)
    return Cue.CLAIM in _read(sentence) or any(figure not in known for figure in figures)


@dataclass
class OnlySympathy(Screen):
    """For a reply whose step comes from a playbook: the model may be kind, and nothing else."""

    spent: Spent
    known: str  # what the user has said, which is where a sum or a reference has to come from
    left: int = MAX_SYMPATHY

    def passed(self, sentence: Sentence) -> str:
        text = sentence.text
        kind = sentence.finished and _sympathises(text) and not _invents(text, self.known)
        allowed = kind and not self.spent.includes(sentence.body)
        self.left -= 1
        self.over = not allowed or not self.left
        return text if allowed else ""


@dataclass
class FreshAdvice(Screen):
    """For a reply in which the model may suggest things: all but what has failed, and no claims."""

    spent: Spent
    known: str
    limit: int | None = None  # how many fixes may pass
    shown: list[Suggestion] = field(default_factory=list)  # the fixes that did
    answered: bool = False  # something more than sympathy passed
    held: list[str] = field(default_factory=list)

    def passed(self, sentence: Sentence) -> str:
        text = sentence.text
        if sentence.is_stump or not sentence.body or _invents(text, self.known):
            return ""
        # From the first suggestion on, a sentence is judged with those after it: "Find the switch on the
        # router" is half a restart.
        if self.held or _advises(text) or text.endswith(":"):
            self.held.append(text)
        elif _sympathises(text):
            return "" if self.spent.includes(sentence.body) else text
        # With one fix wanted, anything else could be advice that no case keeps track of.
        elif self.limit is None and not self._repeats([text]):
            self.answered = True
            return text
        return ""

    def ending(self) -> Iterator[str]:
        said = [sentence for sentence in self.held if not sentence.endswith(":")]
        self.shown = [each for each in suggestions(said) if not self._repeats(each.sentences)][: self.limit]
        self.answered = self.answered or bool(self.shown)
        if self.shown and sum(len(each.sentences) for each in self.shown) == len(said):
            yield "".join(self.held)
        else:  # With items gone, the list's numbers would be wrong.
            yield from (f" {each.text}" for each in self.shown)

    def _repeats(self, group: Sequence[str]) -> bool:
        whole = _joined(group)
        if self.spent.attempts and language_of(whole) is not english():
            return True  # What cannot be checked is not shown.
        # "Press it again" only means something beside the sentences before it.
        return any(self.spent.includes(text) for text in {whole, *map(unmarked, group)})
