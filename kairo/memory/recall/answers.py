"""The few words of the user's that answer a question about them, by keywords and likeness alone.

It serves where the models of `kairo.memory.answers` cannot: in other languages, and before they are downloaded.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from kairo.language.amounts import figures_in
from kairo.language.labels.questions import Cue
from kairo.language.questions import Question, only_asks
from kairo.language.sentences import sentences
from kairo.language.words import stems
from kairo.memory.recall.results import Result
from kairo.memory.records import Recalled

# What counts as a plain answer. "What's my sister's name?" shares half its words with "My name is Noor."
COVERAGE = 0.6
SIMILARITY = 0.55
SHARE_OF_BEST = 0.7
MAX_ANSWERS = 3
# A later telling of the same matter seldom uses all of the first one's words.
SHARE_TO_UPDATE = 0.5


def answering(
    results: Sequence[Result], question: Question, source: Callable[[Result], str]
) -> list[Recalled]:
    """The earliest first, each cut to one sentence. There are none if even the best is a loose match.

    Of two tellings a small model repeats the first, so a question with one answer gets only the latest.
    `source` gives the message behind a memory, which may hold a detail that the memory lacks.
    """
    near_best = [r for r in results if r.recalled.score >= SHARE_OF_BEST * results[0].recalled.score]
    close = near_best[:MAX_ANSWERS]
    if not any(r.coverage >= COVERAGE or r.similarity >= SIMILARITY for r in close):
        return []
    terms = stems(" ".join(question.terms))

    def fit(text: str) -> float:
        counts = question.has(Cue.NUMBER) and bool(figures_in(text) - figures_in(question.text))
        return len(terms & stems(text)) + 2 * counts - 1.5 * only_asks(text)

    def cut(result: Result) -> Recalled:
        own = [result.recalled.text] if result.memory else sentences(result.recalled.text)
        return replace(result.recalled, text=max([*own, *sentences(source(result))], key=fit))

    if question.has(Cue.SEVERAL, Cue.FORMER) or any(result.recalled.outdated for result in close):
        return sorted(map(cut, close), key=lambda found: found.at)

    def shared(result: Result) -> int:
        return len(terms & stems(f"{result.recalled.text} {source(result)}"))

    best, least = cut(results[0]), max(2, SHARE_TO_UPDATE * shared(results[0]))
    others = [cut(result) for result in results[1:] if shared(result) >= least]
    tellings = [best, *(found for found in others if fit(found.text) >= max(2, fit(best.text) / 2))]
    return [max(tellings, key=lambda found: (found.at, fit(found.text)))]
