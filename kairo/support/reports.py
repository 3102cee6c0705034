"""What a user's message reports, problem by problem, as the reader marks it."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from kairo.language.findings import LIKELY, Findings, Marked, column_name, findings
from kairo.language.labels.support import Cue, Mark
from kairo.language.sentences import sentence_spans
from kairo.language.words import stems, tokens, words
from kairo.support.details import find_details
from kairo.support.fixes import Fix, fix_in
from kairo.support.phrases import devices
from kairo.support.records import Detail, Mood, Outcome

MAX_REPORTS = 8
# The chance that a verdict on a step needs; below it KAIRO asks. On the reader's validation split this gets as
# many right as 0.5 does, with fewer false ones.
SURE = 0.75
HINT = 0.15  # the chance from which a mark counts where something else speaks for it

_OUTCOMES: dict[Enum, Outcome] = {
    Mark.WORKED: Outcome.WORKED,
    Mark.ITSELF: Outcome.WORKED,
    Mark.FAILED: Outcome.FAILED,
    Mark.LATER: Outcome.PENDING,
    Mark.CANNOT: Outcome.SKIPPED,
}
_MOODS = {Cue.ANGRY: Mood.ANGRY, Cue.FRUSTRATED: Mood.FRUSTRATED, Cue.ANNOYED: Mood.ANNOYED}


@dataclass(frozen=True)
class Report:
    """The stretch of a message that is about one problem."""

    found: Findings
    start: int
    end: int

    def says(self, *cues: Cue) -> bool:
        """Whether any of them holds. A cue is true of the whole message."""
        return any(cue in self.found for cue in cues)

    def runs(self, *marks: Enum) -> list[Marked]:
        runs = (run for mark in marks for run in self.found.runs(mark))
        return sorted((run for run in runs if self.start <= run.start < self.end), key=lambda run: run.start)

    @property
    def text(self) -> str:
        return self.found.text[self.start : self.end]

    @cached_property
    def outcome(self) -> Outcome | None:
        """How the last step went; PENDING if it is still to be tried. The last word counts."""
        runs = [run for run in self.runs(*_OUTCOMES) if run.chance >= SURE]
        ended = [run for run in runs if run.mark is Mark.ITSELF]
        if ended and not any(run.start >= ended[-1].end for run in self.runs(Mark.PROBLEM)):
            # "It is back, and I did nothing" ends on words that would be a failure by themselves.
            runs = [run for run in runs if run.start < ended[-1].end]
        overlapping = (run for run in runs if run.end > runs[-1].start)
        last = max(overlapping, key=lambda run: run.chance, default=None)
        return _OUTCOMES[last.mark] if last else None

    @property
    def credits(self) -> bool:
        """Whether a fix did it. A false credit is the costly mistake, since that fix would come first next time."""
        named = any(run.chance >= SURE for run in self.runs(Mark.CURE))
        against = [run for run in self.runs(Mark.ITSELF) if run.chance >= SURE or not named]
        return self.outcome == Outcome.WORKED and not against

    @property
    def only_closes(self) -> bool:
        """Whether it ends the case, and says nothing else."""
        ending = " ".join(run.text for run in self.runs(Mark.ITSELF, Mark.WORKED, Mark.THING))
        closes = self.outcome == Outcome.WORKED and not self.credits
        return closes and stems(self.text) <= stems(ending)

    @cached_property
    def problems(self) -> list[Marked]:
        """A run that has stopped before any word with a meaning, at "My", stands for the rest of its sentence."""
        text, runs = self.found.text, []
        for run in self.runs(Mark.PROBLEM):
            if not stems(run.text):
                end = min(self.end, next((b for _, b in sentence_spans(text) if b >= run.end), run.end))
                run = replace(run, end=end, text=text[run.start : end])
            runs.append(run)
        return runs

    @cached_property
    def complaint(self) -> str:
        """All that it says is wrong."""
        return "" if self.outcome == Outcome.WORKED else " ".join(run.text for run in self.problems)

    @property
    def issue(self) -> str:
        """The sentence of the complaint that names its subject."""
        runs = self.problems
        run = next((run for run in runs if self.found.runs(Mark.THING, within=run)), runs[0])
        text = self.found.text
        start, end = next(((a, b) for a, b in sentence_spans(text) if b > run.start), (run.start, run.end))
        # A run's edges may be a word short: "bill is wrong".
        start = start if words(text[start : run.start]) in (["my"], ["our"], ["the"]) else run.start
        rest = next((word.start() for word in tokens(text[run.end : end])), None)
        return text[start:end] if rest is None else text[start : run.end + rest].rstrip(" ,;:(-")

    @cached_property
    def thing(self) -> str:
        """What it is about, if it says."""
        told = " ".join(run.text for run in self.runs(Mark.PROBLEM, Mark.WORKED))
        return next((run.text for run in self.runs(Mark.THING)), min(devices(told), default=""))

    @cached_property
    def fixes(self) -> tuple[list[Fix], list[Fix]]:
        """Those that the user tried in vain, and those that they credit."""
        tried, cures = self.runs(Mark.TRIED), self.runs(Mark.CURE)
        if not self.credits:
            # "I plugged it back in" is part of the story of what the cat did.
            over = self.outcome == Outcome.WORKED and not self.runs(Mark.FAILED)
            tried, cures = [] if over else tried or cures, []
        elif not cures and not self.runs(Mark.FAILED):
            cures = tried[-1:]
        tried = [run for run in tried if not any(run.start < c.end and c.start < run.end for c in cures)]
        return self._named(tried), self._named(cures)

    @property
    def tried(self) -> list[Fix]:
        return [fix for fix in self.fixes[0] if not fix.is_vague]

    def _named(self, runs: list[Marked]) -> list[Fix]:
        """A lone word that runs on into the next fix is its verb: "ran" and "vinegar through it"."""
        joined: list[Marked] = []
        for run in runs:
            if joined and " " not in joined[-1].text and self.found.text[joined[-1].end : run.start] == " ":
                start = joined.pop().start
                run = replace(run, start=start, text=self.found.text[start : run.end])
            joined.append(run)
        return [fix_in(self.found, run) for run in joined if stems(run.text) or len(words(run.text)) > 2]

    @cached_property
    def details(self) -> list[Detail]:
        return find_details(self.text, expected=" ".join(run.text for run in self.runs(Mark.EXPECTED)))

    @property
    def mood(self) -> Mood:
        # The reader is surer that someone is upset than of how much.
        if sum(map(self.found.chance, _MOODS)) >= LIKELY:
            return _MOODS[max(_MOODS, key=self.found.chance)]
        return Mood.SATISFIED if self.outcome == Outcome.WORKED else Mood.CALM


def answer_to(step: str, text: str) -> Findings:
    """The mood is read without the step, after which the reader looks mostly for a verdict."""
    found, alone = findings(text, step), findings(text).columns
    moods = {name: alone[name] for name in map(column_name, _MOODS) if name in alone}
    return replace(found, columns=found.columns | moods)


def whole(found: Findings) -> Report:
    return Report(found, 0, len(found.text))


def split(found: Findings) -> list[Report]:
    """The message, cut wherever it may turn to another problem: "That worked. Now my bill is wrong." """
    message = whole(found)
    openings = [start for start, _ in sentence_spans(found.text)]
    cuts, end = [0], 0
    for run in message.runs(Mark.PROBLEM, *_OUTCOMES):
        if 0 < end <= run.start and len(cuts) < MAX_REPORTS:
            # What leads up to it belongs to it: the start of its sentence, or its cure.
            leads = [*openings, *(cure.start for cure in message.runs(Mark.CURE))]
            cut = max((start for start in leads if end <= start <= run.start), default=run.start)
            if _turns(Report(found, cuts[-1], cut), Report(found, cut, run.end)):
                cuts.append(cut)
        end = max(end, run.end)
    return [Report(found, *stretch) for stretch in zip(cuts, [*cuts[1:], message.end], strict=True)]


def _turns(earlier: Report, later: Report) -> bool:
    if later.says(Cue.ANOTHER) and later.complaint:
        return True
    return bool(later.thing and (earlier.thing or earlier.complaint or (earlier.credits and later.complaint)))
