"""How the last fix went, for a message that the rules of reading.py leave open."""

from kairo.memory.text import sentences
from kairo.support.meaning import Meaning
from kairo.support.reading import Reading, is_acknowledgement, read
from kairo.support.records import Outcome
from kairo.support.vocabulary import either

# Chosen on the wordings in tests/support/test_reading.py. A false success is the costly mistake, since that
# fix would come first next time; below these scores KAIRO asks.
FAILED_WITH_COMPLAINT = 0.35
FAILED = 0.55
WORKED = 0.75

_NO_NEWS = either(r"will|hope\w*|tip|idea|suggestion|advice|try\w*|no (?:problem|worries)")


def verdict(reading: Reading, meaning: Meaning) -> Outcome | None:
    only_persists = reading.outcome == Outcome.FAILED and not reading.rejects and not reading.problem
    if reading.outcome and not only_persists:
        return reading.outcome
    if reading.question:
        # "That got me nowhere. Is it the line?" has its verdict in the part that is no question.
        told = [sentence for sentence in sentences(reading.text) if not read(sentence).question]
        return reading.outcome or (
            verdict(read(" ".join(told)), meaning) if told and reading.problem else None
        )
    if reading.assents or reading.wants_person or reading.wants_history or is_acknowledgement(reading.text):
        return reading.outcome
    scores = meaning.scores(reading.text, "verdict")
    if not scores:
        return Outcome.FAILED if reading.problem else reading.outcome
    if scores["worked"] >= WORKED and not reading.problem and not _NO_NEWS.search(reading.text):
        return Outcome.WORKED
    if reading.problem:
        return Outcome.FAILED if scores["failed"] >= FAILED_WITH_COMPLAINT else None
    failed = scores["failed"] >= FAILED and scores["failed"] == max(scores.values())
    return Outcome.FAILED if failed else reading.outcome
