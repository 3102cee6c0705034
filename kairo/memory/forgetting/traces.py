"""The words by which a memory can be recognised in other text, and how much each gives away."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

from kairo.language.lexicon import is_empty, is_everyday, is_health_word, listed
from kairo.language.rules.books import Language, english, language_of
from kairo.language.secrets import GAP, MASK
from kairo.language.wording import stem
from kairo.language.words import fold, words
from kairo.memory.records import Memory

_HAN, _HIRAGANA, _KATAKANA = "\u3400-\u9fff\uf900-\ufaff", "\u3040-\u309f", "\u30a0-\u30ff\uff66-\uff9f"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0eff\u1000-\u109f\u1780-\u17ff"
_TOKEN = re.compile(
    rf"(?P<skip>{re.escape(GAP)}|{re.escape(MASK)})|(?P<han>[{_HAN}]+)|[{_HIRAGANA}]+|[{_KATAKANA}]+"
    r"|[A-Za-z0-9][A-Za-z0-9._+-]{0,63}@[A-Za-z0-9.-]{1,80}[A-Za-z]|\d+(?:[.,:]\d+)+"
    rf"|(?:[^\W_{_HAN}{_HIRAGANA}{_KATAKANA}]|[{_MARKS}])+"
)
_IS_HAN = re.compile(f"[{_HAN}]")
_IS_HIRAGANA = re.compile(f"[{_HIRAGANA}]")
_PARTICLES = re.compile(
    "(?:[っしんい]?[てで]い)?(?:です|ます|でした|ました|ません)$|^[はがをにのでともへ]|[はがをにのでともへ]$|とい[いう]"
)
_KOREAN_ENDING = re.compile(
    "(?<=[가-힣])(?:입니다|이에요|예요|이야|에서|에게|으로|이랑|[은는이가을를에의도와과로])$"
)
_ENGLISH_ENDING = re.compile(
    r"(?<=\w{3})ists?$|(?<=\w{4}e)se$|(?<=\w{5})(?:ations?|ists?|ians?|isms?|ions?|ers?|(?<=p)tic|(?<=p)sy|ics?|ese?|cy|al|y|(?<=n)t)$"
)
_OTHER_ENDING = re.compile(
    r"(?<=\w{4})(?:ami|ach|iem|ern|[aeo][nsmr]|[aeiouyns]|ами|ями|[оеая][йюмвх]|[аеиоуыяюь])$"
)
_CODE = re.compile(r"(?=.{5})(?:.*@.*|.*[^\W\d]{2}\d.*|\d+[^\W\d]+\d.*|\d{6,})")
_NUMBERS = re.compile(r"\d+(?:[.,:]\d+)+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NAMING = re.compile(
    r"\b(?:(?<!\bI )(?<!\bwe )(?<!just )(?<!have )called|named|call me|calls me|go by"
    r"|\w*name is|\w*name's|alias is|hei(?:ß|ss)[et]|llam[oa]|appelle)\s+[\"“']?(\w+(?: (?-i:[A-Z])\w+){0,2})",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"^(?:my|our|the) (.{1,40}?)(?: (?:is|are|was|were|has|have|went)\b|:)", re.IGNORECASE)

# A word this long is recognised inside a longer one: a compound, a handle, an address.
INSIDE_FROM = 6
KANA_INSIDE_FROM = 3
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
class Token:
    word: str  # folded
    start: int
    end: int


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


def tokens(text: str) -> Iterator[Token]:
    """Words with their places. Chinese characters come singly and in pairs."""
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if match["han"]:
            for i in range(start, end):
                yield Token(fold(text[i]), i, i + 1)
                if i + 1 < end:
                    yield Token(fold(text[i : i + 2]), i, i + 2)
        elif not match["skip"]:
            yield Token(fold(match[0]).replace(",", ""), start, end)


def trace(memory: Memory, wording: str | None = None) -> Trace:
    text = wording or memory.text
    language = language_of(text)
    value = set(words(memory.slot.value or "")) if text == memory.text else set()
    names = {word for match in _NAMING.finditer(text) for word in words(match[1])}
    names |= value if memory.slot.attribute == "name" else set()
    subject = set(words(match[1])) if (match := _SUBJECT.match(text)) else set()

    weights: dict[str, Weight] = {}
    demoted: list[str] = []  # uncommon words in the place of a verb or a subject
    after_self = False
    for word, capital in _words(text):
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
        self._by_root: dict[tuple[bool, str], set[str]] = defaultdict(set)
        self._inside: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._known: dict[str, frozenset[str]] = {}
        for each in traces:
            is_english = each.language is english()
            for word, weight in each.weights.items():
                roots = (
                    _roots(word, is_english) if weight >= Weight.DETAIL or not is_english else {stem(word)}
                )
                for root in roots:
                    self._by_root[is_english, root].add(word)
                    least = KANA_INSIDE_FROM if "\u3040" <= root[0] <= "\u30ff" else INSIDE_FROM
                    if weight >= Weight.DETAIL and len(root) >= least:
                        self._inside[root[:KANA_INSIDE_FROM]].add((root, word))

    def __call__(self, word: str) -> frozenset[str]:
        """The traces' words of which this folded word is a form."""
        if word not in self._known:
            found = {
                known
                for is_english in (True, False)
                for root in _roots(word, is_english)
                for known in self._by_root.get((is_english, root), ())
            }
            for i in range(len(word) - KANA_INSIDE_FROM + 1):
                for root, known in self._inside.get(word[i : i + KANA_INSIDE_FROM], ()):
                    if word.startswith(root, i):
                        found.add(known)
            # A compound: "beekeeping" for one who keeps bees.
            for cut in range(COMPOUND_FROM, len(word) - COMPOUND_FROM + 1) if word.isalpha() else ():
                if first := self._by_root.get((True, stem(word[:cut]))):
                    second = self._by_root.get((True, stem(word[cut:]).removesuffix("er")))
                    found |= first | second if second else set()
            # "Bees" and "being" share a stem.
            self._known[word] = frozenset(found & {word} if is_empty(word, english()) else found)
        return self._known[word]

    def found_in(self, text: str) -> frozenset[str]:
        if text.isascii() and "@" not in text:  # The usual case, without the cost of places.
            distinct = set(words(text.replace(GAP, " "))) | {
                n.replace(",", "") for n in _NUMBERS.findall(text)
            }
        else:
            distinct = {token.word for token in tokens(text)}
        return frozenset().union(*map(self, distinct))


def _words(text: str) -> Iterator[tuple[str, bool]]:
    """A memory's words, each with whether it is capitalised inside a sentence."""
    for match in _TOKEN.finditer(text):
        word = fold(match[0]).replace(",", "")
        if match["han"]:
            yield from ((part, False) for part in _han_words(word))
        elif _IS_HIRAGANA.match(word):
            if len(name := _PARTICLES.sub("", word)) >= KANA_INSIDE_FROM:
                yield name, False
        elif not match["skip"]:
            yield word, match.start() > 0 and match[0][0].isupper()


def _han_words(run: str) -> Iterator[str]:
    """Without a dictionary, each pair of characters between two known words has to stand for a word."""
    known = sorted((w for w in listed("common") | listed("between") if w in run), key=len, reverse=True)
    for part in re.split(f"({'|'.join(known)})", run) if known else [run]:
        if part and part not in listed("between"):
            yield from (part[i : i + 2] for i in range(max(1, len(part) - 1)))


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
    forms = (word, _KOREAN_ENDING.sub("", word))
    if short or any(is_empty(form, language) or is_everyday(form, language) for form in forms):
        return Weight.PLAIN
    return Weight.UNIQUE if named else Weight.VALUE if is_value else Weight.DETAIL


def _is_adverb(word: str) -> bool:
    return word in english().words("adverb") or word in ("do", "don", "t", "not")


def _roots(word: str, is_english: bool) -> set[str]:
    if _IS_HAN.match(word):
        return {word}
    if word[0].isdigit():
        return {word, re.sub(r"(?<=\d)[^\W\d]+$", "", word)} if len(word) > 3 else {word}
    if is_english:
        return {word, stem(word), _ENGLISH_ENDING.sub("", word)}
    return {word, _KOREAN_ENDING.sub("", _OTHER_ENDING.sub("", word))}
