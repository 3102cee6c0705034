"""Taking what repeats a forgotten memory out of one text, and no more than that."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from kairo.language.inflections import Token, placed_words
from kairo.language.lexicon import is_empty, is_everyday, listed
from kairo.language.prose import Stretch
from kairo.language.rules.books import Language, english, language_of
from kairo.language.sentences import clause_spans, sentence_spans, trimmed
from kairo.memory.forgetting.passages import Cut
from kairo.memory.forgetting.senses import Place, Senses
from kairo.memory.forgetting.traces import Matcher, Trace, Weight

# Two words of three, or three of five: enough for "Ana lives in Porto" to repeat "My sister Ana lives in Porto".
REPEAT_SHARE = 0.6
# A cut-off word shorter than this could be the start of too many others.
CUT_OFF_FROM = 4

_PERSONAL = frozenset(
    "i my we our you your user ich mein meine du dein deine yo mi mis tu tus je mon ma ton ta 我 你 您 私".split()  # noqa: SIM905
)
_UNREAD = "_"  # stands for a word that means something else


@dataclass(frozen=True)
class _Clause:
    span: Stretch
    tokens: Sequence[Token]
    found: frozenset[str]


class Redactor:
    def __init__(
        self,
        going: Sequence[Trace],
        staying: Sequence[Trace],
        loose: Collection[str],
        shared: Collection[str],
        senses: Senses,
    ) -> None:
        """`loose` words go on sight. `shared` ones are also those of a memory that stays."""
        self._senses = senses
        self._loose = frozenset(loose)
        self._shared = frozenset(shared)
        self._match = Matcher([*going, *staying])
        self._going_by_word = _by_word(going)
        self._staying_by_word = _by_word(staying)
        self._signs = frozenset(w for each in going for w, weight in each.weights.items() if weight)
        # A memory of emoji or of grammar alone can only be recognised whole.
        bare = [
            re.escape(each.text.rstrip(".!")) for each in going if not each.weights and each.text.rstrip(".!")
        ]
        self._verbatim = re.compile(rf"(?<!\w)(?:{'|'.join(bare)})(?!\w)", re.IGNORECASE) if bare else None

    def cuts(self, text: str, place: Place, *, loose_only: bool = False) -> list[Cut]:
        """With `loose_only`, repeating a memory is no reason for a cut."""
        odd = [match.span() for match in self._verbatim.finditer(text)] if self._verbatim else []
        odd += self._cut_off(text) if place.knew or place.taught else ()
        cuts = [] if loose_only else [Cut((0, len(text)), odd)] * bool(odd)
        if not self._signs.isdisjoint(self._match.found_in(text)):
            for sentence in sentence_spans(text):
                if not self._signs.isdisjoint(self._match.found_in(text[slice(*sentence)])):
                    cuts += self._sure_and_doubtful(text, sentence, place, loose_only)
        return cuts

    def _sure_and_doubtful(self, text: str, shown: Stretch, place: Place, loose_only: bool) -> list[Cut]:
        """The sure cut is what goes if each doubted word means something else."""
        sentence = trimmed(text, shown)
        spans = list(self._in_sentence(text, sentence, place, loose_only, ()))
        start = shown[0]
        doubted = self._senses.doubted(text[slice(*shown)], place) if spans else ()
        words = sorted((start + token.start, start + token.end) for token in doubted)
        sure = list(self._in_sentence(text, sentence, place, loose_only, words)) if words else spans
        doubtful = [word for word in words if _within(word, spans) and not _within(word, sure)]
        return [cut for cut in (Cut(shown, sure), Cut(shown, doubtful, False)) if cut.spans]

    def _in_sentence(
        self, text: str, sentence: Stretch, place: Place, loose_only: bool, unread: Collection[Stretch]
    ) -> Iterator[Stretch]:
        clauses = [self._clause(text, span, unread) for span in clause_spans(text, sentence)]
        whole = self._clause(text, sentence, unread)
        for clause in clauses:
            yield from ((t.start, t.end) for t in clause.tokens if self._match(t.word) & self._loose)
            for each in _sharing(self._going_by_word, clause.found & self._signs):
                if loose_only or not self._repeats(each, clause, whole, place):
                    continue
                if each.memory in place.taught:
                    others = [
                        s for s in _sharing(self._staying_by_word, whole.found) if s.memory in place.taught
                    ]
                elif self._is_another_fact(each, clause):
                    continue
                else:
                    others = []
                if place.is_reply and each.memory in place.taught and not _speaks_of(others, whole, each):
                    yield sentence  # The rest of it is a comment on the same fact.
                else:
                    elsewhere = frozenset().union(*(other.found for other in clauses if other is not clause))
                    yield from self._cut(each, clause, others, elsewhere)

    def _repeats(self, each: Trace, clause: _Clause, sentence: _Clause, place: Place) -> bool:
        here = {word: each.weights[word] for word in clause.found if each.weights.get(word)}
        if each.memory in place.taught:
            return bool(here)
        if each.points.isdisjoint(here):
            return False
        if each.memory in place.knew and any(
            _gives_away(*item) for item in here.items() if item[0] not in self._shared
        ):
            return True
        count = len(sentence.found.intersection(each.weights))
        if count < REPEAT_SHARE * len(each.weights):
            return False
        if count > 1 and not each.is_plain:
            return True
        # Everyday words, or a single one, repeat the memory only when said of the user and of little else.
        others = [t for t in clause.tokens if self._is_other(t, each) and not is_empty(t.word, each.language)]
        return len(others) <= 1 and any(token.word in _PERSONAL for token in sentence.tokens)

    def _is_another_fact(self, each: Trace, clause: _Clause) -> bool:
        """Whether a memory that stays explains the clause at least as well."""
        rivals = _sharing(self._staying_by_word, clause.found & each.points)
        return any(_fit(rival, clause) >= _fit(each, clause) for rival in rivals) and not (
            clause.found & each.points - self._shared
        )

    def _cut(
        self, each: Trace, clause: _Clause, others: Sequence[Trace], elsewhere: frozenset[str]
    ) -> Iterator[Stretch]:
        """The whole clause if it says nothing else; otherwise only the memory's own words."""
        spared = {word for other in others for word in other.weights}
        if not (clause.found & spared) - elsewhere and not any(
            self._is_other(token, each) and _is_uncommon(token.word, each.language) for token in clause.tokens
        ):
            yield clause.span
            return
        covered = [token for token in clause.tokens if self._match(token.word).intersection(each.weights)]
        for token in covered:
            if self._match(token.word).isdisjoint(spared):
                yield token.start, token.end

    def _is_other(self, token: Token, each: Trace) -> bool:
        """Whether a word is none of the memory's. A Chinese character counts if it is in none of its pairs."""
        if "\u3400" <= token.word[0] <= "\u9fff":
            return (
                len(token.word) == 1 and token.word not in each.text and token.word not in listed("between")
            )
        return self._match(token.word).isdisjoint(each.weights)

    def _cut_off(self, text: str) -> Iterator[Stretch]:
        """A stopped reply or a shortened title can end in the middle of a word."""
        start = max(0, len(text) - 80)
        for token in placed_words(text[start:]):
            is_last = text[start + token.end :] in ("", "…")
            telling = len(token.word) >= CUT_OFF_FROM and _is_uncommon(token.word, english())
            if is_last and telling and any(word.startswith(token.word) for word in self._loose):
                yield start + token.start, start + token.end

    def _clause(self, text: str, span: Stretch, unread: Collection[Stretch]) -> _Clause:
        placed = ((t.word, (t.start + span[0], t.end + span[0])) for t in placed_words(text[slice(*span)]))
        found = [Token(_UNREAD if at in unread else word, *at) for word, at in placed]
        return _Clause(span, found, frozenset().union(*(self._match(token.word) for token in found)))


def says_nothing(text: str) -> bool:
    """Whether only gaps and grammar are left."""
    language = language_of(text)
    small_talk = language.words("chatter")
    return all(is_empty(token.word, language) or token.word in small_talk for token in placed_words(text))


def _within(word: Stretch, spans: Iterable[Stretch]) -> bool:
    return any(start <= word[0] and word[1] <= end for start, end in spans)


def _gives_away(word: str, weight: Weight) -> bool:
    return weight >= Weight.DETAIL or (weight is Weight.NUMBER and len(word) > 1)


def _is_uncommon(word: str, language: Language) -> bool:
    return not is_empty(word, language) and not is_everyday(word, language)


def _speaks_of(others: Iterable[Trace], sentence: _Clause, going: Trace) -> bool:
    return any(sentence.found & other.points.difference(going.weights) for other in others)


def _fit(each: Trace, clause: _Clause) -> tuple[float, int]:
    count = len(clause.found.intersection(each.weights))
    return count / len(each.weights), count


def _by_word(traces: Iterable[Trace]) -> dict[str, list[Trace]]:
    found = defaultdict(list)
    for each in traces:
        for word in each.weights:
            found[word].append(each)
    return found


def _sharing(by_word: dict[str, list[Trace]], found: Iterable[str]) -> list[Trace]:
    return list({id(each): each for word in found for each in by_word.get(word, ())}.values())
