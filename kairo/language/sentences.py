"""A text as sentences, clauses and passages."""

import re
from collections.abc import Iterator

import sentencex

from kairo.language.prose import Stretch

# sentencex judges full stops. It reads on over a line break, Markdown's ".**", and "!" or "?" before lower case.
_LINE = re.compile(r"(?:^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+)?(.+?(?:[!?] |[.!?]\*{1,3} |$))", re.MULTILINE)
_CLAUSE_BREAK = re.compile(
    r"[,;:]\s+|[，；、：]|\s[-–]\s|—|(?<!\w)(?:and|but|because|although|though|whereas|so|und|aber|pero|et|mais)\s+",
    re.IGNORECASE,
)


def sentence_spans(text: str, language: str = "en") -> Iterator[Stretch]:
    """A list's bullets and numbers belong to no sentence."""
    for line in _LINE.finditer(text.encode(errors="replace").decode()):
        done = line.start(1)
        for sentence in filter(None, map(str.strip, sentencex.segment(language, line[1]))):
            start = line.string.index(sentence, done)
            yield start, (done := start + len(sentence))


def sentences(text: str, language: str = "en") -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, language)]


def clause_spans(text: str, sentence: Stretch) -> Iterator[Stretch]:
    """What lies between a sentence's commas and conjunctions, without the quotation marks and stops around it."""
    start, end = sentence
    for stop, resume in [*(found.span() for found in _CLAUSE_BREAK.finditer(text, start, end)), (end, end)]:
        if (clause := trimmed(text, (start, stop)))[0] < clause[1]:
            yield clause
        start = resume


def trimmed(text: str, stretch: Stretch) -> Stretch:
    start, end = stretch
    piece = text[start:end].rstrip(' \t"“”.!?…。！？')
    return start + len(piece) - len(piece.lstrip(' \t"“”')), start + len(piece)


def passages(text: str, size: int) -> list[str]:
    """Pieces of at most `size` characters, cut between sentences where that is possible."""
    if len(text) <= size:
        return [text]
    pieces = [""]
    for sentence in sentences(text):
        start = 0
        while start < len(sentence):
            end = start + size
            if end < len(sentence) and (space := sentence.rfind(" ", start, end)) > start:
                end = space
            part, start = sentence[start:end].strip(), end
            if len(pieces[-1]) + len(part) < size:
                pieces[-1] = f"{pieces[-1]} {part}".lstrip()
            else:
                pieces.append(part)
    return [piece for piece in pieces if piece]
