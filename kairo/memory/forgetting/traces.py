"""The words by which a memory can be recognised in other text, and how much each gives away."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum

from kairo.language.inflections import MIN_KANA, distinct_words, roots, telling_words, without_ending
from kairo.language.lexicon import is_empty, is_everyday, is_health_word
from kairo.language.names import given_names, subject_words
from kairo.language.rules.books import Language, english, language_of
from kairo.language.words import stem, words
from kairo.memory.records import Memory

_CODE = re.compile(r"(?=.{5})(?:.*@.*|.*[^\W\d]{2}\d.*|\d+[^\W\d]+\d.*|\d{6,})")
_YEAR = re.compile(r"(?:19|20)\d\d")

# A word this long is recognised inside a longer one: a compound, a handle, an address.
INSIDE_FROM = 6
COMPOUND_FROM = 3


class Weight(IntEnum):
    FRAME = 0  # "sister", "lives": it only helps to recognise the whole
    PLAIN = 1  # "red" in "I like red": the point of the memory, but an everyday word
    NUMBER = 2
    DETAIL = 3  # one of several uncommon words
    VALUE = 4  # the uncommon word that the memory is about
    PRIVATE = 5  # a word of health
    UNIQUE = 6  # a given name, a handle, a code: the word is the fact


@dataclass(frozen=True)
class Trace:
    """One wording of one memory."""

    memory: str
    text: str
    language: Language
    weights: Mapping[str, Weight]  # by folded word

    @property
    def points(self) -> frozenset[str]:
        """The words of which a repeat has at least one."""
        least = Weight.PLAIN if self.is_plain else Weight.NUMBER
        return frozenset(word for word, weight in self.weights.items() if weight >= least)

    @property
    def is_plain(self) -> bool:
        return all(weight <= Weight.PLAIN for weight in self.weights.values())


def trace(memory: Memory, wording: str | None = None) -> Trace:
    text = wording or memory.text
    language = language_of(text)
    value = set(words(memory.slot.value or "")) if text == memory.text else set()
    names = given_names(text)
    names |= value if memory.slot.attribute == "name" else set()
    subject = subject_words(text)

    weights: dict[str, Weight] = {}
    demoted: list[str] = []  # uncommon words in the place of a verb or a subject
    after_self = False
    for word, capital in telling_words(text):
        if is_empty(word, language) and not (capital and word in names):
            after_self = bool(language.regex("<self>").fullmatch(word)) or (after_self and _is_adverb(word))
            continue
        weight = _weight(word, language, named=word in names, is_value=word in value)
        if weight is Weight.DETAIL and not capital and (after_self or word in subject):
            weight = Weight.PLAIN if after_self else Weight.FRAME
            demoted.append(word)
        elif weight is Weight.PLAIN and word not in value | names:
            weight = Weight.FRAME
        weights[word] = max(weight, weights.get(word, weight))
        after_self = False

    if all(weight < Weight.NUMBER for weight in weights.values()):
        weights |= dict.fromkeys(demoted, Weight.DETAIL)
    telling = [word for word, weight in weights.items() if weight >= Weight.DETAIL]
    if len(telling) <= 2:
        weights |= {word: max(weights[word], Weight.VALUE) for word in telling}
    if not any(weights.values()):
        weights |= dict.fromkeys(list(weights)[1:] or list(weights), Weight.PLAIN)
    return Trace(memory.id, text, language, weights)


class Matcher:
    """Finds the words of some traces in any case, accent or inflection."""

    def __init__(self, traces: Iterable[Trace]) -> None:
        self._by_root: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._inside: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._known: dict[str, frozenset[str]] = {}
        self._languages = {"en"}
        for each in traces:
            code = each.language.code
            self._languages.add(code)
            for word, weight in each.weights.items():
                for root in roots(word, code) if weight >= Weight.DETAIL or code != "en" else {stem(word)}:
                    self._by_root[code, root].add(word)
                    least = MIN_KANA if "\u3040" <= root[0] <= "\u30ff" else INSIDE_FROM
                    if weight >= Weight.DETAIL and len(root) >= least:
                        self._inside[root[:MIN_KANA]].add((root, word))

    def __call__(self, word: str) -> frozenset[str]:
        """The traces' words of which this folded word is a form."""
        if word not in self._known:
            found = {
                known
                for code in self._languages
                for root in roots(word, code)
                for known in self._by_root.get((code, root), ())
            }
            for i in range(len(word) - MIN_KANA + 1):
                for root, known in self._inside.get(word[i : i + MIN_KANA], ()):
                    if word.startswith(root, i):
                        found.add(known)
            # A compound: "beekeeping" for one who keeps bees.
            for cut in range(COMPOUND_FROM, len(word) - COMPOUND_FROM + 1) if word.isalpha() else ():
                if first := self._by_root.get(("en", stem(word[:cut]))):
                    second = self._by_root.get(("en", stem(word[cut:]).removesuffix("er")))
                    found |= first | second if second else set()
            # "Bees" and "being" share a stem.
            self._known[word] = frozenset(found & {word} if is_empty(word, english()) else found)
        return self._known[word]

    def found_in(self, text: str) -> frozenset[str]:
        return frozenset().union(*map(self, distinct_words(text)))


def _weight(word: str, language: Language, *, named: bool, is_value: bool) -> Weight:
    if _CODE.fullmatch(word):
        return Weight.UNIQUE
    if word[0].isdigit():
        return (
            Weight.DETAIL if word.isdigit() and len(word) > 3 and not _YEAR.fullmatch(word) else Weight.NUMBER
        )
    if is_health_word(word):
        return Weight.PRIVATE
    short = len(word) < 3 and word.isascii() and not named
    forms = (word, word if word.isascii() else without_ending(word))
    if short or any(is_empty(form, language) or is_everyday(form, language) for form in forms):
        return Weight.VALUE if named and not is_empty(word, language) else Weight.PLAIN
    return Weight.UNIQUE if named else Weight.VALUE if is_value else Weight.DETAIL


def _is_adverb(word: str) -> bool:
    return word in english().words("adverb") or word in ("do", "don", "t", "not")
