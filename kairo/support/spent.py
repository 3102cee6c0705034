"""The promise that a failed fix is not offered again: which fixes are spent, and which step is left."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kairo.language.findings import findings
from kairo.language.labels.support import REPLY
from kairo.language.words import content_words, stem
from kairo.support.closeness import Meaning
from kairo.support.fixes import WHOLE, fix_of, same_fix, steps_meant, steps_named
from kairo.support.phrases import terms
from kairo.support.playbooks import GENERAL, Playbook, Step
from kairo.support.records import Attempt, Case, CaseStatus, Outcome
from kairo.support.reports import HINT
from kairo.support.routing import may_be_one

# Closeness from which a sentence is held back, chosen on the paraphrases in tests/support/test_fixes.py.
SUSPECT = 0.42


def spent(case: Case, cases: Iterable[Case], book: Playbook, meaning: Meaning) -> tuple[Attempt, ...]:
    """What has failed for this problem or one of its kind, and what the user has just passed over.

    Cases that may be one share their failures, so the promise holds even if a return was filed as a new case.
    """
    alike = [other for other in cases if other.id != case.id and may_be_one(case, other, book, meaning)]
    # A step that waits in such a case was given for what may be this very problem.
    failed = (*(attempt for other in alike for attempt in (*other.failed, *other.pending)), *case.failed)
    if case.status == CaseStatus.RESOLVED:
        return failed
    return (*failed, *(a for a in case.attempts if a.outcome == Outcome.SKIPPED and a.round == case.reopened))


def next_step(
    case: Case, cases: Sequence[Case], book: Playbook, used: Sequence[Attempt], meaning: Meaning
) -> tuple[Step, Attempt | None] | None:
    """What worked last time, with that attempt, or else the playbook's first step that is still untried."""
    steps = {step.name: step for step in book.steps}
    barred = {attempt.step or attempt.fix for attempt in used}
    for attempt in used:
        if attempt.step not in steps:
            barred |= {step.name for step in steps_meant(fix_of(attempt.fix), book, meaning)}
    alike = [c for c in cases if c.playbook == case.playbook != GENERAL and c.symptom == case.symptom]
    for attempt in [*reversed(case.worked), *(a for other in alike for a in reversed(other.worked))]:
        if (attempt.step or attempt.fix) in barred:
            continue
        if attempt.step in steps:
            return steps[attempt.step], attempt
        if not any(same_fix(fix_of(attempt.fix), fix_of(other.fix), meaning) for other in used):
            return Step(attempt.fix, attempt.wording if attempt.suggested else f"“{attempt.fix}”."), attempt
    left = (step for step in book.steps_for(case.symptom) if step.name not in barred)
    return next(((step, None) for step in left), None)


@dataclass(frozen=True)
class Spent:
    """The fixes that the model's words must not offer."""

    attempts: tuple[Attempt, ...]
    books: tuple[Playbook, ...]
    meaning: Meaning
    issue: str = ""
    in_hand: tuple[Attempt, ...] = ()  # the fixes being tried now, which the model may explain
    elsewhere: tuple[Attempt, ...] = ()  # what failed for problems of any kind

    def includes(self, text: str) -> bool:
        said, steps = fix_of(text), {attempt.step for attempt in self.attempts}
        others = (fix_of(attempt.fix) for attempt in self.elsewhere if said.devices & terms(attempt.fix))
        return (
            any(map(said.is_plainly, others))
            or any(step.name in steps for book in self.books for step in steps_named(said, book))
            or any(self._resembles(text, attempt) for attempt in self.attempts)
        )

    def _resembles(self, text: str, attempt: Attempt) -> bool:
        said, fix = fix_of(text), fix_of(attempt.fix)
        # A playbook's step is known by its name. Its full text mentions other things in passing.
        wordings = {attempt.fix} if attempt.step else {attempt.fix, attempt.wording or attempt.fix}
        if any(same_fix(said, fix_of(wording), self.meaning) for wording in wordings):
            return True
        if said.on_other_device(fix) and said.kinds:
            return False
        if any(findings(text, REPLY).chance(kind) >= HINT for kind in fix.kinds & WHOLE):
            return True
        in_hand = [attempt.wording for attempt in self.in_hand]
        # To check the filter is to clean it again. A fix of no kind is known by its verb too: "bleed".
        verbs = [] if fix.kinds else [stem(word) for word in content_words(fix.text) if word != "try"][:1]
        if said.terms & fix.parts.union(verbs) - terms(" ".join([self.issue, *in_hand])):
            return True
        if said.devices & fix.devices - terms(" ".join(in_hand)) and not said.kinds and not said.parts:
            return True  # It hints at doing something to the same device, and does not say what.
        if said.kinds and fix.kinds and not said.kinds & fix.kinds:
            return False
        closeness = self.meaning.closest(text, [attempt.fix, attempt.wording or attempt.fix])
        return closeness >= max(SUSPECT, self.meaning.closest(text, in_hand))
