"""Which playbook a report belongs to, and which case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from kairo.language.findings import Findings, findings
from kairo.language.labels.support import Cue, Mark
from kairo.language.words import stems
from kairo.support.closeness import Meaning
from kairo.support.details import IDENTIFYING
from kairo.support.phrases import canonical, devices, has_any, symptom_of, terms
from kairo.support.playbooks import GENERAL, Playbook
from kairo.support.records import UNDESCRIBED, Case, CaseStatus, Outcome
from kairo.support.reports import HINT, Report, split, whole

# Closeness to a playbook's examples, chosen on the complaints in tests/support/test_routing.py.
KEYWORD_BONUS = 0.25
BELONGS = 0.45
# Closeness to a case, chosen on the conversations in tests/support/.
SAME_PROBLEM = 0.4  # of a complaint that names no thing, to the issue
NEAR = 0.3  # of a report on a thing that no issue names, to anything said in the case
RELATED = 0.2  # of two issues that may be one, told in other words


@dataclass(frozen=True)
class Routed:
    report: Report
    book: Playbook | None  # None when its words do not say
    case: Case | None  # None when it continues none


@dataclass(frozen=True)
class Router:
    books: Mapping[str, Playbook]
    meaning: Meaning
    cases: Sequence[Case] = ()  # the newest first
    current: Case | None = None  # the one that the conversation was last about

    def route(self, found: Findings) -> list[Routed]:
        """One entry for each problem that the message is about."""
        routed: list[Routed] = []
        for report in split(found.marked_throughout(Mark.PROBLEM) if self._is_hinted(found) else found):
            entry = self._route(report)
            if routed and _one_problem(routed[-1], entry):
                earlier = routed.pop()
                both = Report(found, earlier.report.start, report.end)
                entry = Routed(both, earlier.book or entry.book, earlier.case)
            routed.append(entry)
        return routed

    def playbook(self, report: Report, complaint: str = "") -> Playbook | None:
        """`complaint` stands in where the reader marked none."""
        complaint = report.complaint or complaint
        # "I restarted the router" says nothing about a bill that will not load, so fixes come last.
        text = complaint or report.thing or " ".join(fix.text for fix in report.tried)
        if report.complaint and not (report.thing or report.tried):
            text = report.text  # "it seems high" has its subject in the words around it
        elif report.thing not in text:
            text = f"{report.thing} {text}"
        found = terms(text)

        def score(book: Playbook) -> float:
            close = self.meaning.closest(text, book.examples) if complaint else 0
            if not has_any(found, book.keywords):
                return close
            return max(close + KEYWORD_BONUS, BELONGS) if close else BELONGS + KEYWORD_BONUS

        best = max(self.books.values(), key=score)
        return best if score(best) >= BELONGS else self.books[GENERAL] if devices(text) else None

    def _is_hinted(self, found: Findings) -> bool:
        """The reader may never have met an operator's product, so a playbook's own words settle a doubt."""
        if Mark.PROBLEM in found or whole(found).outcome or whole(found).says(Cue.QUESTION, Cue.HISTORY):
            return False
        named = [book for book in self.books.values() if has_any(terms(found.text), book.keywords)]
        return any(found.chance(Mark.PROBLEM) >= HINT or symptom_of(found.text, book) for book in named)

    def _route(self, report: Report) -> Routed:
        book = self.playbook(report)
        return Routed(report, book, self._case(report, book if book and book.id != GENERAL else None))

    def _case(self, report: Report, book: Playbook | None) -> Case | None:
        current, again = self.current, report.says(Cue.AGAIN)
        # The case in hand comes first, then what is unsolved, then what is newest.
        cases = sorted(self.cases, key=lambda case: (case != current, case.status == CaseStatus.RESOLVED))
        in_hand = current if current and current.status != CaseStatus.RESOLVED else None
        apart = bool(report.complaint) and report.says(Cue.ANOTHER)
        answers = bool(report.outcome) and not apart
        if in_hand and (in_hand.issue == UNDESCRIBED or (answers and not report.thing)):
            return in_hand
        for case in cases:
            if self._is_about(case, report, book):
                return case
        if apart:
            return None
        if in_hand and report.outcome in (Outcome.FAILED, Outcome.SKIPPED) and not again:
            return in_hand  # "The laptop cannot connect either" is how the step went.
        if book and report.complaint:
            return None
        if report.thing:
            return self._nearest(report, cases)
        if report.complaint and not (in_hand or again or answers):
            close = (c for c in cases if self.meaning.closest(report.complaint, [c.issue]) >= SAME_PROBLEM)
            return next(close, None)
        return self._unnamed(report, cases)

    def _is_about(self, case: Case, report: Report, book: Playbook | None) -> bool:
        """Whether the report's own words point to the case."""
        ours, theirs = ({d for d in each.details if d.label in IDENTIFYING} for each in (report, case))
        as_new = bool(report.complaint) and not report.outcome and not report.says(Cue.AGAIN)
        turns = as_new and (case != self.current or report.says(Cue.ANOTHER))
        if ours & theirs or (turns and {d.label for d in ours} & {d.label for d in theirs}):
            return bool(ours & theirs)
        if book is None or book.id != case.playbook:
            # To be locked out of an email account is one problem, and its unsent mail another.
            return _names(case.issue, report.thing) and not (turns and case.playbook != GENERAL)
        symptom = symptom_of(report.complaint, book)
        if turns and symptom and case.symptom and symptom != case.symptom:
            return False
        named, known = _own_name(report.thing, book), _own_name(_thing_of(case.issue), book)
        is_other = known or (turns and report.says(Cue.ANOTHER))
        return not named or bool(named & canonical(case.issue)) or not is_other

    def _nearest(self, report: Report, cases: Sequence[Case]) -> Case | None:
        """For a thing that no issue names: the heating, of a case about the boiler."""

        def closeness(case: Case) -> float:
            one, other = devices(report.thing), devices(_thing_of(case.issue))
            if one and other and case.playbook == GENERAL:
                return 0
            told = [case.issue, *(attempt.wording for attempt in case.attempts if case == self.current)]
            return self.meaning.closest(report.complaint or report.thing, told)

        best = max(cases, key=closeness, default=None)
        as_new = report.complaint and not report.says(Cue.AGAIN) and best != self.current
        if best and closeness(best) >= (SAME_PROBLEM if as_new else NEAR):
            return best
        # The thing in "the hoover had pulled the lead out" is the cause.
        unknown = devices(report.thing) and not report.runs(Mark.ITSELF)
        return None if report.complaint or unknown else self._unnamed(report, cases)

    def _unnamed(self, report: Report, cases: Sequence[Case]) -> Case | None:
        """For a message that does not say which problem it means."""
        recalls = report.says(Cue.AGAIN, Cue.HISTORY)
        if self.current and (recalls or not report.outcome or self.current.status != CaseStatus.RESOLVED):
            return self.current
        if not (recalls or report.outcome or report.says(Cue.PERSON) or report.tried):
            return None
        said = stems(report.text)

        def fits(case: Case) -> bool:
            """ "It's down again" is a symptom that only one of the playbooks knows."""
            book = self.books.get(case.playbook)
            symptom = book and symptom_of(report.complaint or report.text, book)
            return bool(said & stems(case.issue) or symptom)

        usable = [case for case in cases if recalls or case.status != CaseStatus.RESOLVED]
        if self.current:  # Its case is solved. A failure can be that of a step that waits in another.
            usable = [c for c in usable if c.pending and report.outcome != Outcome.WORKED]
        return max(usable, key=fits, default=self.current)


def may_be_one(case: Case, other: Case, book: Playbook, meaning: Meaning) -> bool:
    """Whether two cases could be one problem that was filed twice. `book` is the first one's."""
    if case.playbook != other.playbook:
        return False
    one, two = (
        _own_name(_thing_of(each.issue), book) if book.separate else devices(each.issue)
        for each in (case, other)
    )
    if one and two and (book.separate or case.playbook == GENERAL):
        return bool(one & two)
    if case.playbook != GENERAL or not meaning.available:
        return True
    return meaning.closest(case.issue, [other.issue]) >= RELATED


def _one_problem(earlier: Routed, later: Routed) -> bool:
    if earlier.case or later.case:
        return earlier.case == later.case
    if not earlier.report.complaint or not later.report.complaint:
        return not later.report.thing and not later.report.complaint
    one, other = (each.book.id if each.book else GENERAL for each in (earlier, later))
    if earlier.book and one == other != GENERAL:
        named, known = (_own_name(each.report.thing, earlier.book) for each in (earlier, later))
        return not (named and known and not named & known)
    return not later.report.says(Cue.ANOTHER) and (GENERAL in (one, other))


@lru_cache(maxsize=256)
def _thing_of(issue: str) -> str:
    return whole(findings(issue)).thing


def _names(issue: str, thing: str) -> bool:
    """Whether an issue is about this thing. The coffee machine is not the washing machine."""
    named, known = canonical(thing), canonical(_thing_of(issue))
    return bool(named) and (named <= canonical(issue) or (bool(known) and known <= named))


def _own_name(thing: str, book: Playbook) -> frozenset[str]:
    """What tells one account or service from another, where the playbook keeps them apart."""
    common = terms(" ".join([*book.keywords, *book.examples]))
    return canonical(thing) - common if book.separate else frozenset()
