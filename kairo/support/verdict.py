"""How the last fix went, for a message that the rules of reading.py leave open."""

import re

from kairo.language.sentences import sentences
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
_ONLY_NAMES = re.compile(r"(?:about )?(?:my|our|the) \w+(?: \w+(?<!s)(?<!ed))?\W*", re.IGNORECASE)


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
    # "My bill!" is as short and as loud as "Hooray!", and only names the problem.
    no_news = reading.problem or _NO_NEWS.search(reading.text) or _ONLY_NAMES.fullmatch(reading.text)
    if scores["worked"] >= WORKED and not no_news:
        return Outcome.WORKED
    if reading.problem:
        return Outcome.FAILED if scores["failed"] >= FAILED_WITH_COMPLAINT else None
    failed = scores["failed"] >= FAILED and scores["failed"] == max(scores.values())
    return Outcome.FAILED if failed else reading.outcome
