"""The phrases that recur in the context of disputes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kairo.language.phrases import stemmed
from kairo.language.sentences import clause_spans, sentence_spans
from kairo.language.words import STOP_WORDS, fold, tokens
from kairo.mediator.records import Dispute

MAX_WORDS = 5
# Bounds the number of tests, and so the correction that every other pattern pays for.
MAX_PHRASES = 30

_LEADS = frozenset({"after", "before", "during", "no", "not"})
_ENDS = frozenset({"over", "off", "up"})
# They say nothing alone, though "busy week" does. Weekdays and parts of the day have tests of their own.
_VAGUE = frozenset(
    stemmed(
        """day week month year time morning afternoon evening night weekend today yesterday last next first long big bad
        really still got went came home house thing none nothing unknown na usual normal back late early lot
        monday tuesday wednesday thursday friday saturday sunday"""
    ).split()
)


def recurring_phrases(disputes: Sequence[Dispute]) -> dict[str, frozenset[str]]:
    """Each phrase with the ids of its disputes, the commonest first. Of phrases that go together, the longest."""
    names = {word for name in {n for d in disputes for n in d.people} for word in stemmed(name).split()}
    holders: dict[str, set[str]] = defaultdict(set)
    wording: dict[str, str] = {}
    for dispute in disputes:
        empty = _VAGUE | names | set(stemmed(dispute.topic).split())
        for key, phrase in _phrases(dispute.context, empty):
            holders[key].add(dispute.id)
            wording.setdefault(key, phrase)
    longest: dict[frozenset[str], str] = {}
    for key in sorted(holders, key=lambda key: (-len(holders[key]), -len(key), key)):
        if len(holders[key]) > 1:
            longest.setdefault(frozenset(holders[key]), wording[key])
    return {phrase: ids for ids, phrase in list(longest.items())[:MAX_PHRASES]}


def _phrases(context: str, empty: frozenset[str]) -> Iterator[tuple[str, str]]:
    clauses = (clause for sentence in sentence_spans(context) for clause in clause_spans(context, sentence))
    for clause in clauses:
        said = [token[0] for token in tokens(context[slice(*clause)], "'’-")]
        plain, stems = [fold(token) for token in said], [stemmed(token) for token in said]
        glue = [word.partition("'")[0] in STOP_WORDS for word in plain]
        telling = [
            not glue[i] and len(plain[i]) > 1 and stems[i].removesuffix(" s") not in empty
            for i in range(len(said))
        ]
        for start in range(len(said)):
            if (glue[start] and plain[start] not in _LEADS) or (start and plain[start - 1] in ("no", "not")):
                continue
            for end in range(start + 1, min(start + MAX_WORDS, len(said)) + 1):
                if any(telling[start:end]) and (not glue[end - 1] or plain[end - 1] in _ENDS):
                    yield " ".join(stems[start:end]), " ".join(said[start:end])
