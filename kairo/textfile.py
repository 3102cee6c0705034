"""Text files as people save them: any Unicode form, with or without a mark, or a legacy code page."""

import codecs
import re
import tomllib
import unicodedata
from typing import Any

from kairo.errors import InvalidInputError
from kairo.paths import DATA_DIR

SAMPLE_BYTES = 1 << 16

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# What Windows, old Macs and DOS save in, most likely first.
_LATIN_PAGES = ("cp1252", "cp1250", "mac_roman", "cp850")
_OTHER_PAGES = (
    "cp1251",
    "koi8_r",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp874",
    "cp932",
    "gb18030",
    "big5",
    "cp949",
)
_SIGNATURES = (
    b"%PDF-",
    b"PK\x03\x04",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"\x1f\x8b",
    b"\xd0\xcf\x11\xe0",
)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_WORD_WITH_ACCENT = re.compile(r"(?<![A-Za-z])[A-Za-z]*[^\x00-\x7f][A-Za-z\x80-\U0010ffff]*")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_PUNCTUATION = "‘’“”«»‹›–—…\xa0\xad´·•°ºª€£¥¢©®™"


def decode(data: bytes) -> str:
    """The text of a file, composed (NFC), with `\\n` line ends and no byte-order mark."""
    text = "" if (binary := data.startswith(_SIGNATURES)) else _decoded(data).rstrip("\x00\x1a")
    sample = text[:SAMPLE_BYTES]
    # A stray control character is a paste from a terminal; one in fifty is not text.
    if binary or len(_CONTROLS.findall(sample)) > 1 + len(sample) / 50:
        raise InvalidInputError("This is not a text file. Save it as plain text or CSV and try again.")
    # Files joined with `cat` carry a mark at each seam.
    text = text.replace("\ufeff", "").replace("\x00", "")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def unicode_form(head: bytes) -> str | None:
    """The encoding that a file's first bytes prove, or None for UTF-8 without a mark and for code pages."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Spaces, digits and line ends put a zero in every other byte of UTF-16, in any script.
    head = head[:SAMPLE_BYTES].rstrip(b"\x00")
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 50 and min(even, odd) <= max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decoded(data: bytes) -> str:
    encoding = unicode_form(data)
    if encoding and encoding != "utf-8":
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            raise InvalidInputError(
                f"This file starts as {encoding[:6].upper()} text, but it is cut off or is not text."
            ) from None
    try:
        return data.decode()
    except UnicodeDecodeError:
        pass
    mixed = data.decode(errors="surrogateescape")
    strays = len(_NOT_UTF8.findall(mixed))
    sound = len(mixed) - len(mixed.encode("ascii", "ignore")) - strays
    if encoding or sound > strays:  # UTF-8 with a few lines added by an older program.
        return _NOT_UTF8.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"), mixed)
    return data.decode(_code_page(data), "replace")


def _code_page(data: bytes) -> str:
    lines = (line for line in data.splitlines() if not line.isascii())
    sample = b"\n".join(lines)[:SAMPLE_BYTES]
    oddness = {page: _oddness(sample.decode(page, "replace")) for page in _LATIN_PAGES}
    latin = min(oddness, key=lambda page: oddness[page])
    # In another script, nearly every word is odd to Windows' Western page, and a word has no plain letter.
    high = len(sample) - len(sample.decode("ascii", "ignore"))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff](?:[\x40-\x7e]?[\x80-\xff]){2,}", sample)))
    if oddness["cp1252"] < 0.5 or in_runs < high * 0.7:
        # Detectors guess wildly on a few accents, so another page must be clearly better.
        return "cp1252" if oddness["cp1252"] < 0.15 else latin
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=list(_OTHER_PAGES)).best()
    return best.encoding if best else latin


def _oddness(text: str) -> float:
    """The share of accented words that no Latin-script language would spell so."""
    words = _WORD_WITH_ACCENT.findall(text)
    return sum(map(_is_odd, words)) / max(len(words), 1)


def _is_odd(word: str) -> bool:
    if "\ufffd" in word or re.search(r"[^\x00-\x7f]{4}", word):
        return True
    if re.search(r"[a-z][‘“”‹›«»•°][a-z]", word):
        return True
    for part in re.split(f"[{_PUNCTUATION}]", word.lstrip("¿¡„‚")):
        if len(part) > 2 and not (part.isalpha() and (part.isupper() or part[1:].islower())):
            return True
    return False


def read_table(name: str) -> dict[str, Any]:
    """One of KAIRO's own TOML files in data/."""
    try:
        return tomllib.loads((DATA_DIR / name).read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InvalidInputError(f"data/{name} cannot be read: {error}") from error
