"""Telling a forgotten thing from another that is spelt the same: the dog Max from a max heart rate."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

from kairo.errors import ModelUnavailableError
from kairo.language.inflections import Token, placed_words
from kairo.language.lexicon import is_everyday
from kairo.language.mentions import bearers, is_ordinary, known_names, may_name
from kairo.language.names import given_names
from kairo.language.people import relations_in
from kairo.memory.forgetting.traces import Matcher, Trace, Weight
from kairo.models.embedder import Embedder, Vectors

# The cosine between a sentence and a memory from which an ordinary word of both is taken to mean the same.
# It takes less where the memory had been told. The first was chosen on benchmarks/cases/mentions.json.
ALIKE, ALIKE_IF_TOLD = 0.5, 0.25


@dataclass(frozen=True)
class Place:
    """How close a text is to each forgotten memory. The closer, the less it takes to repeat one."""

    taught: Collection[str] = ()  # the memories that this message taught, or that its reply answers
    knew: Collection[str] = ()  # those that were in the conversation or in the prompt
    is_reply: bool = False


class Readings:
    """What the models make of each sentence, kept for one forgetting so that none runs in its transaction."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._available = True
        self.names = cache(known_names)
        self.may_name = cache(may_name)
        self._vector = cache(self._embed)

    def likeness(self, one: str, other: str) -> float:
        try:
            return float(self._vector(one) @ self._vector(other)) if self._available else 0.0
        except ModelUnavailableError:
            self._available = False
            return 0.0  # The mention is then doubtful, and is reported.

    def _embed(self, text: str) -> Vectors:
        vector: Vectors = self._embedder.embed([text])[0]
        return vector


class Senses:
    def __init__(
        self, going: Iterable[Trace], staying: Iterable[str], readings: Readings, everywhere: bool
    ) -> None:
        """`staying` are the other memories that hold a word of those going.

        With `everywhere`, only a name that is an everyday word too, such as Mark, is ever doubted.
        """
        self._everywhere = everywhere
        self._readings = readings
        self._going = list(going)
        self._match = Matcher(self._going)
        self._names = {
            each.text: given_names(each.text) | {token.word for token in readings.names(each.text)}
            for each in self._going
        }
        self._namesakes = {
            (each.text, token.word)
            for text in staying
            for token, each, _ in self._mentions(text)
            if token.word in self._names[each.text] and _is_another(text, token, each)
        }

    def doubted(self, sentence: str, place: Place) -> set[Token]:
        """The words of a sentence that are spelt like a forgotten thing, and may mean another."""
        doubted, meant = set[Token](), set[Token]()
        for token, each, word in self._mentions(sentence):
            judge = self._is_the_named if word in self._names[each.text] else self._is_the_thing
            on_sight = self._everywhere and not (
                word in self._names[each.text] and is_everyday(word, each.language)
            )
            (meant if on_sight or judge(sentence, token, each, word, place) else doubted).add(token)
        return doubted - meant

    def _mentions(self, text: str) -> list[tuple[Token, Trace, str]]:
        found = [(token, word) for token in placed_words(text) for word in self._match(token.word)]
        return [(t, each, word) for t, word in found for each in self._going if each.weights.get(word)]

    def _is_the_named(self, sentence: str, token: Token, each: Trace, word: str, place: Place) -> bool:
        told = each.memory in place.knew or each.memory in place.taught
        if _is_another(sentence, token, each):
            return False
        if (each.text, word) in self._namesakes and not told:
            return bool(relations_in(sentence) & relations_in(each.text))
        if not is_ordinary(word):  # "Clover" is rare enough to be a name, unless nothing else suggests one.
            has_other_sense = is_ordinary(word, 3) and relations_in(each.text)
            return told or not has_other_sense or self._readings.may_name(sentence, token)
        if token.word in given_names(sentence) and (told or bearers(sentence, token)):
            return True
        # Chatting about the name itself ("Max is a fine name!") names nobody.
        praised = place.is_reply and each.memory in place.taught and sentence[token.start].isupper()
        return praised or token in self._readings.names(sentence)

    def _is_the_thing(self, sentence: str, token: Token, each: Trace, word: str, place: Place) -> bool:
        # An everyday word or a number goes only where the memory is repeated, which is proof enough.
        if each.memory in place.taught or each.weights[word] not in (Weight.DETAIL, Weight.VALUE):
            return True
        if not (is_ordinary(word) or word.isdigit()):
            return True
        if _has_capital(sentence, token) and any(
            t.word == word and _has_capital(each.text, t) for t in placed_words(each.text)
        ):
            return True  # "cafes in Bath"
        least = ALIKE_IF_TOLD if each.memory in place.knew else ALIKE
        return self._readings.likeness(sentence, each.text) >= least


def _has_capital(text: str, word: Token) -> bool:
    return word.start > 0 and text[word.start].isupper()


def _is_another(text: str, name: Token, each: Trace) -> bool:
    """Whether the text gives the name to a boss, say, and the memory to a dog."""
    here, there = bearers(text, name), relations_in(each.text)
    return bool(here and there and here.isdisjoint(there))
