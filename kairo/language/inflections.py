"""Recognising a word in its other forms. It reaches further than a stem, since forgetting must miss none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kairo.language.lexicon import listed
from kairo.language.secrets import GAP, MASK
from kairo.language.words import fold, pairs, stem, tokens

_SCRIPT_RUN = re.compile(
    "(?P<han>[\u3400-\u9fff\uf900-\ufaff]+)|(?P<hiragana>[\u3040-\u309f]+)|[^\u3040-\u309f\u3400-\u9fff\uf900-\ufaff]+"
)
_PARTICLES = re.compile(
    "(?:[っしんい]?[てで]い)?(?:です|ます|でした|ました|ません)$|^[はがをにのでともへ]|[はがをにのでともへ]$|とい[いう]"
)
# What a stemmer leaves: a number's unit, a Korean particle, and what makes "violinist" of "violin".
_ENDING = re.compile(
    r"(?<=\d{2})[^\W\d]+$|(?<=[가-힣])(?:입니다|이에요|예요|이야|에서|에게|으로|이랑|[은는이가을를에의도와과로])$"
    r"|(?<=\w{3})ists?$|(?<=\w{4}e)se$|(?<=\w{5})(?:ations?|ians?|isms?|ions?|ers?|(?<=p)tic|(?<=p)sy|ics?|ese?|cy|al|y|(?<=n)t)$"
)
MIN_KANA = 3  # a shorter run of hiragana is grammar


@dataclass(frozen=True)
class Token:
    word: str  # folded
    start: int
    end: int


def placed_words(text: str) -> Iterator[Token]:
    """Chinese characters come singly and in pairs."""
    for run in _runs(text):
        start, end = run.span()
        spans = [(i, i + n) for i in range(start, end) for n in (1, 2)][:-1] if run["han"] else [(start, end)]
        yield from (Token(_key(text[a:b]), a, b) for a, b in spans)


def distinct_words(text: str) -> set[str]:
    """Those of `placed_words`, without the cost of places where the text is plain."""
    if not text.isascii():
        return {token.word for token in placed_words(text)}
    return {token[0].replace(",", "") for token in tokens(text.replace(GAP, " ").replace(MASK, " ").lower())}


def telling_words(text: str) -> Iterator[tuple[str, bool]]:
    """The words of a memory without particles, each with whether it is capitalised inside a sentence."""
    for run in _runs(text):
        word = _key(run[0])
        if run["han"]:
            yield from ((part, False) for part in _han_words(word))
        elif not run["hiragana"]:
            yield word, run.start() > 0 and run[0][0].isupper()
        elif len(name := _PARTICLES.sub("", word)) >= MIN_KANA:
            yield name, False


def roots(word: str, language: str) -> set[str]:
    return {word, stem(word, language), without_ending(word)}


def without_ending(word: str) -> str:
    return _ENDING.sub("", word)


def _runs(text: str) -> Iterator[re.Match[str]]:
    """Words, cut where Japanese changes its script. A hole that is already there is none."""
    text = text.replace(GAP, " " * len(GAP)).replace(MASK, " " * len(MASK))
    return (run for token in tokens(text) for run in _SCRIPT_RUN.finditer(text, *token.span()))


def _key(word: str) -> str:
    return fold(word).replace(",", "")


def _han_words(run: str) -> Iterator[str]:
    """The known words of a run, and pairs of the characters between them."""
    known = sorted((w for w in listed("common") | listed("between") if w in run), key=len, reverse=True)
    for part in re.split(f"({'|'.join(known)})", run) if known else [run]:
        if part and part not in listed("between"):
            yield from pairs(part) or [part]
