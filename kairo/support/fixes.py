"""What a fix comes down to, whether two wordings are one fix, and which of a playbook's steps it is."""

from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest

from kairo.language.findings import Findings, Marked, findings
from kairo.language.labels.support import KINDS, REPLY, Mark
from kairo.language.words import stem, stems
from kairo.support.closeness import Meaning
from kairo.support.phrases import canonical, devices, has_any, terms
from kairo.support.playbooks import Playbook, Step

# Closeness at which two wordings are one fix. Chosen on the paraphrases in tests/support/test_fixes.py, and
# set low: holding back a new idea costs less than repeating a failed one.
SAME_FIX = 0.55
SAME_FIX_DESPITE_WORDS = 0.8  # when their kinds or what they act on differ
NAMES_STEP = 0.62  # for filing the user's own words under a playbook's step

# A restart is one fix however it is put. The other kinds need their object: the ink is not the cable.
WHOLE = KINDS - {Mark.CLEAN, Mark.REPLACE, Mark.CHECK, Mark.CONTACT}


@dataclass(frozen=True)
class Fix:
    text: str
    kinds: frozenset[Mark]
    devices: frozenset[str]
    parts: frozenset[str]  # what else it acts on

    @property
    def terms(self) -> frozenset[str]:
        """With the names of its kinds, so that a playbook's "check bill" finds "went over the invoice"."""
        return terms(self.text) | {stem(kind.name.lower()) for kind in self.kinds}

    @property
    def is_vague(self) -> bool:
        """One word of no known kind. It is a stray, like the "usual" of "done the usual", unless a playbook has it."""
        return not (self.kinds or self.parts or self.devices or " " in self.text)

    def on_other_device(self, other: "Fix") -> bool:
        return bool(self.devices and other.devices and not self.devices & other.devices)

    def is_plainly(self, other: "Fix") -> bool:
        """The same kind of repair, to the same thing."""
        shared = self.kinds & other.kinds
        alike = shared & WHOLE or self.parts & other.parts or not self.parts | other.parts
        return bool(shared and alike) and not self.on_other_device(other)


def fix_in(found: Findings, run: Marked | None = None) -> Fix:
    """The fix that a run names, or the whole text."""
    text = run.text if run else found.text
    chances = {kind: max(each.chance for each in runs) for kind in KINDS if (runs := found.runs(kind, run))}
    # One fix is of one kind, and a whole text may hold several.
    kinds = set(nlargest(1, chances, key=chances.__getitem__) if run else chances)
    # The word itself settles it, whatever the reader makes of the sentence.
    kinds |= {kind for kind in WHOLE - {Mark.PASSWORD} if stem(kind.name.lower()) in canonical(text)}
    parts = canonical(" ".join(part.text for part in found.runs(Mark.PART, within=run)))
    return Fix(text, frozenset(kinds), devices(text), parts - devices(text))


@lru_cache(maxsize=512)
def fix_of(text: str) -> Fix:
    """Of a step's name, a line on a case or the model's words."""
    return fix_in(findings(text.replace("*", ""), REPLY))


def same_fix(one: Fix, other: Fix, meaning: Meaning) -> bool:
    if one.is_plainly(other):
        return True
    # Two steps for one printer are close in meaning just because both name the printer.
    pairs = ((one.kinds, other.kinds), (one.devices, other.devices), (one.parts, other.parts))
    differ = any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in pairs)
    return meaning.closest(one.text, [other.text]) >= (SAME_FIX_DESPITE_WORDS if differ else SAME_FIX)


def steps_named(fix: Fix, book: Playbook) -> list[Step]:
    """The steps that it names in so many words."""
    found, whole = fix.terms, fix.kinds & WHOLE
    return [
        step
        for step in book.steps
        if has_any(found, (step.name, *step.also))
        or (whole and whole & (own := fix_of(step.name)).kinds and fix.is_plainly(own))
    ]


def steps_meant(fix: Fix, book: Playbook, meaning: Meaning) -> list[Step]:
    """The steps that it names, or else the one that it describes."""
    if named := steps_named(fix, book):
        return named

    def closeness(step: Step) -> float:
        own = fix_of(step.name)
        if fix.on_other_device(own) or (fix.kinds and own.kinds and (fix.kinds ^ own.kinds) & WHOLE):
            return 0
        if stems(fix.text) and stems(fix.text) <= own.terms:
            return 1  # "cables", in a list of what was tried
        return meaning.closest(fix.text, [step.name, step.say])

    best = max(book.steps, key=closeness, default=None)
    return [best] if best and closeness(best) >= NAMES_STEP else []
