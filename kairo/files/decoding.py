"""Bytes as text."""

import math
import unicodedata

from kairo.errors import InvalidInputError

# With further code pages on offer, charset-normalizer reads a short cp1252 "£40" as "Ł40".
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_CONTROLS = frozenset(map(chr, range(32))) - frozenset("\t\n\v\f\r\x1a\x1b")
_SAMPLE = 1 << 12
# Padding, DOS's end of file, and the marks at the seams of files that were joined.
_FILLER = "\x00\x1a\ufeff"


def text_and_encoding(data: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # Without samples to judge, the first encoding that fits wins. With them, a UTF-8 "£400" becomes "Â£400".
    found = from_bytes(data, steps=1, chunk_size=0, threshold=math.inf, cp_isolation=_ENCODINGS).best()
    if found is None or not _is_text(str(found)):
        raise InvalidInputError("This is not a text file. Save it as plain text or CSV, in UTF-8.")
    return str(found), found.encoding


def decode(data: bytes) -> str:
    """The text of a file, composed (NFC), with `\\n` line ends and no byte-order mark."""
    text = without_filler(text_and_encoding(data)[0])
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def without_filler(text: str) -> str:
    for character in _FILLER:
        text = text.replace(character, "")
    return text


def _is_text(text: str) -> bool:
    # A stray control character is a paste from a terminal; one in twenty is not text.
    sample = text[:_SAMPLE].rstrip(_FILLER)
    return sum(map(sample.count, _CONTROLS)) <= 1 + len(sample) / 20 and not text.startswith("%PDF-")
