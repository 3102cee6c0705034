"""A text as sentences and passages."""

import re

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\bDr\.)(?<!\bMr\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bSt\.)\s+|(?<=[。！？])|\n+"
)


def sentences(text: str) -> list[str]:
    return [part for sentence in _SENTENCE_END.split(text) if (part := sentence.strip())]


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
