"""JSON of any size, one record at a time.

The standard decoder reads each record, since it takes the half characters and the NaNs that real
exports hold. Only the brackets around the records are read here.
"""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from kairo.errors import InvalidInputError
from kairo.textfile import SAMPLE_BYTES, unicode_form

MAX_RECORD = 128 << 20  # characters in one conversation, with the pictures that Open WebUI embeds
MAX_DEPTH = 100
CHUNK_BYTES = 1 << 20

_DECODER = json.JSONDecoder(strict=False)
_NOT_SPACE = re.compile("[^ \t\r\n\ufeff\x00\x1a]")
# A token cut by the end of the buffer, such as `-Infinit` or `\ud83`, fails this close to it.
_CUT_TOKEN = 12
_LEGACY = "kairo-cp1252"


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_LEGACY, _as_cp1252)


class JsonStream:
    """A cursor. `keys` and `elements` step into a container, and `value` reads what comes next whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        head = file.read(SAMPLE_BYTES)
        encoding = unicode_form(head) or "utf-8"
        self._decoder = codecs.getincrementaldecoder(encoding)(_LEGACY if encoding == "utf-8" else "replace")
        self._text = self._decoder.decode(head)
        self._at = 0
        self._lines = 0  # in the text that has been dropped

    def peek(self) -> str:
        """The next character that is not space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._text) - _CUT_TOKEN or error.msg.startswith("Unterminated")
                if cut and self._read_more():
                    continue
                position = len(self._text) if error.msg.startswith("Unterminated") else error.pos
                raise self._broken(
                    error.msg.removesuffix(" at").lower(), min(position, len(self._text))
                ) from None
            except RecursionError:
                raise _too_deep() from None
            except ValueError:
                raise self._broken("a number has thousands of digits", self._at) from None
            # A number may go on in the next chunk.
            if isinstance(value, int | float) and end > len(self._text) - _CUT_TOKEN:
                length = end - self._at
                if self._read_more():
                    continue
                end = self._at + length
            self._at = end
            _check_depth(value)
            return value

    def elements(self) -> Iterator[Any]:
        for _ in self._members("[", "]"):
            yield self.value()

    def keys(self) -> Iterator[str]:
        """The caller reads each key's value before asking for the next key."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._broken("expecting a name in double quotes", self._at)
            key = self.value()
            self._expect(":")
            yield key

    def skip(self, levels: int = 2) -> None:
        """Pass over a value, holding only what lies below its first levels."""
        opening = self.peek()
        if levels and opening == "{":
            for _ in self.keys():
                self.skip(levels - 1)
        elif levels and opening == "[":
            for _ in self._members("[", "]"):
                self.skip(levels - 1)
        else:
            self.value()

    def expect_end(self) -> None:
        if self.peek():
            raise self._broken("there is text after the end", self._at)

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._at += 1

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._broken(f"expecting '{character}'", self._at)
        self._at += 1

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_RECORD:
            raise InvalidInputError(f"One record is larger than the limit of {MAX_RECORD >> 20} MB.")
        # Doubling keeps the cost of decoding a long record again and again linear.
        data = self._file.read(min(max(CHUNK_BYTES, held), MAX_RECORD + CHUNK_BYTES - held))
        if data:
            self._lines += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + self._decoder.decode(data), 0
        return bool(data)

    def _broken(self, cause: str, position: int) -> InvalidInputError:
        if not self._text[position : position + _CUT_TOKEN].strip():
            return InvalidInputError("The JSON stops short, so the file was cut off. Download it again.")
        line = self._lines + self._text.count("\n", 0, position) + 1
        return InvalidInputError(f"This is not valid JSON: {cause}, on line {line:,}.")


def _check_depth(value: Any) -> None:
    level = [value] if type(value) in (dict, list) else []
    for _ in range(MAX_DEPTH):
        if not level:
            return
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (dict, list)
        ]
    if level:
        raise _too_deep()


def _too_deep() -> InvalidInputError:
    return InvalidInputError(f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels.")
