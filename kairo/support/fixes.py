"""Whether two wordings are one fix, and which step comes next."""

import re
from collections.abc import Iterable, Sequence

from kairo.support.meaning import Meaning
from kairo.support.playbooks import GENERAL, Playbook, Step
from kairo.support.records import Attempt, Case, CaseStatus, Outcome
from kairo.support.vocabulary import WHOLE_ACTIONS, Gist, gist, has_phrase, plain, terms

# Closeness at which two wordings are one fix. Chosen on the paraphrases in tests/support/test_fixes.py, and
# set low: holding back a new idea costs less than repeating a failed one.
SAME_FIX = 0.55
SAME_FIX_DESPITE_WORDS = 0.8  # when their verbs or their devices differ
RELATED = 0.2  # two problems outside the playbooks that may be one, told in other words
NAMES_STEP = 0.62  # for filing the user's own words under a playbook's step

_LEAD_IN = re.compile(
    r"^.*\b(?:try(?:ing)?(?: to)?|suggest(?: that)?(?: you)?|recommend(?: that)?(?: you)?|please|(?:can|could) you"
    r"|you (?:can|could|should|may|might)(?: want to| need to)?) (?=\w+ \w)"
)
_PURPOSE = re.compile(
    r",? (?:(?:and|to) see (?:if|whether)|to (?:fix|resolve|help|clear|refresh|ensure|make sure)"
    r"|so that|which|as (?:this|it)) .*"
)


def core(text: str) -> str:
    """A suggestion without its courtesies and its reasons."""
    return _PURPOSE.sub("", _LEAD_IN.sub("", plain(text))) or plain(text)


def same_words(one: Gist, other: Gist) -> bool:
    shared = one.actions & other.actions
    if not shared or other_device(one, other):
        return False
    if shared & WHOLE_ACTIONS or one.things & other.things:
        return True
    return not one.things and not other.things


def same_fix(text: str, wording: str, meaning: Meaning) -> bool:
    """Whether `text` proposes what `wording` did."""
    one, other = gist(text), gist(core(wording))
    if same_words(one, other):
        return True
    differ = other_device(one, other) or bool(
        one.actions and other.actions and not one.actions & other.actions
    )
    # Two steps for one printer are close in meaning just because both name the printer.
    differ = differ or bool(
        one.devices & other.devices and one.things and other.things and not one.things & other.things
    )
    return meaning.closest(core(text), [core(wording)]) >= (SAME_FIX_DESPITE_WORDS if differ else SAME_FIX)


def symptom_of(text: str, book: Playbook) -> str | None:
    found = terms(text)
    return next(
        (name for name, phrases in book.symptoms.items() if any(has_phrase(found, p) for p in phrases)), None
    )


def assumed_symptom(book: Playbook) -> str | None:
    """A playbook lists its commonest symptom last. The one that covers everything has no such symptom."""
    return None if book.id == GENERAL else next(reversed(list(book.symptoms)), None)


def steps_named(text: str, book: Playbook) -> list[Step]:
    """The steps that a text names in so many words."""
    found, said = terms(text), gist(text)
    return [
        step
        for step in book.steps
        if any(has_phrase(found, phrase) for phrase in (step.name, *step.also))
        or (said.actions & gist(step.name).actions & WHOLE_ACTIONS and same_words(said, gist(step.name)))
    ]


def steps_meant(text: str, book: Playbook, meaning: Meaning) -> list[Step]:
    """The steps that a text names, or else the one that it describes."""
    if named := steps_named(text, book):
        return named
    said = gist(text)
    scored = [
        (meaning.closest(core(text), [step.name, step.say]), n)
        for n, step in enumerate(book.steps)
        if not other_device(said, own := gist(step.name))
        and not (said.actions and own.actions and (said.actions ^ own.actions) & WHOLE_ACTIONS)
    ]
    score, best = max(scored, default=(0.0, 0))
    return [book.steps[best]] if score >= NAMES_STEP else []


def spent(case: Case | None, cases: Iterable[Case], meaning: Meaning) -> tuple[Attempt, ...]:
    """What has failed for this problem or one of its kind, and what the user has just passed over.

    Cases of one playbook share their failures, so the promise holds even if a return was filed as a new case.
    """
    related = [
        other
        for other in cases
        if case is None
        or other.id == case.id
        or (
            other.playbook == case.playbook
            and (case.playbook != GENERAL or _may_be_one(case, other, meaning))
        )
    ]
    failed = [attempt for other in related for attempt in other.failed]
    # A step that waits in a sibling case was given for what may be this very problem.
    failed += [attempt for other in related if case and other.id != case.id for attempt in other.pending]
    if case is None or case.status == CaseStatus.RESOLVED:
        return tuple(failed)
    return (*failed, *(a for a in case.attempts if a.outcome == Outcome.SKIPPED and a.round == case.reopened))


def next_step(
    case: Case, cases: Sequence[Case], book: Playbook, used: Sequence[Attempt], meaning: Meaning
) -> tuple[Step, Attempt | None] | None:
    """What worked last time, with that attempt, or else the playbook's first step that is still untried."""
    barred = {attempt.step or attempt.fix for attempt in used}
    for attempt in used:
        if attempt.step not in {step.name for step in book.steps}:
            barred |= {step.name for step in steps_meant(attempt.fix, book, meaning)}
    steps = {step.name: step for step in book.steps}
    alike = [c for c in cases if c.playbook == case.playbook != GENERAL and c.symptom == case.symptom]
    for attempt in [*reversed(case.worked), *(a for other in alike for a in reversed(other.worked))]:
        if (attempt.step or attempt.fix) in barred:
            continue
        if attempt.step in steps:
            return steps[attempt.step], attempt
        if not any(same_fix(attempt.fix, other.fix, meaning) for other in used):
            return Step(attempt.fix, attempt.wording if attempt.suggested else f"“{attempt.fix}”."), attempt
    symptom = case.symptom or assumed_symptom(book)
    for step in book.steps:
        if (not step.symptoms or symptom in step.symptoms) and step.name not in barred:
            return step, None
    return None


def other_device(one: Gist, other: Gist) -> bool:
    return bool(one.devices and other.devices and not one.devices & other.devices)


def _may_be_one(case: Case, other: Case, meaning: Meaning) -> bool:
    one, two = gist(case.issue), gist(other.issue)
    if one.devices and two.devices:
        return not other_device(one, two)
    return not meaning.available or meaning.closest(case.issue, [other.issue]) >= RELATED
