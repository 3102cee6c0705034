"""JSON of any size, one record at a time."""

import codecs
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import IO, Any

from kairo.errors import InvalidInputError
from kairo.files.decoding import text_and_encoding, without_filler

MAX_RECORD = 128 << 20  # bytes in one conversation, with the pictures that Open WebUI embeds
MAX_DEPTH = 100
HEAD_BYTES = 1 << 20  # which tell the encoding
CHUNK_BYTES = 1 << 16

# Real exports hold NaN, which ijson refuses, and halves of characters, which it garbles.
# Backslashes and whole pairs are matched so that they are passed over.
_HALF = re.compile(r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..))")
_NAN = re.compile(r'"(?<=\w"): ?(?:NaN|-?Infinity)')
_NAMES = {"start_map": "an object", "start_array": "a list"}


def opening_text(file: IO[bytes]) -> tuple[str, str]:
    """The beginning of a file, and its encoding. The file is left at its start."""
    head = file.read(HEAD_BYTES)
    file.seek(0)
    if len(head) == HEAD_BYTES:  # Two plain bytes end a character in every encoding.
        head = head[: next((end for end in range(len(head), 0, -4) if head[end - 2 : end].isascii()), 0)]
    return text_and_encoding(head)


class JsonStream:
    """A cursor. `keys` and `elements` step into a container, and `value` reads what comes next whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._held = 0  # bytes read for the present record
        self._events = self._parse(file)
        self.next, self._scalar = next(self._events)  # "start_map", "start_array", "end" or another event

    def value(self, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise InvalidInputError(f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels.")
        if not depth:
            self._held = 0
        if self.next == "start_map":
            return {key: self.value(depth + 1) for key in self.keys()}
        if self.next == "start_array":
            return [self.value(depth + 1) for _ in self._members("start_array", "end_array")]
        scalar = self._step()
        return float(scalar) if isinstance(scalar, Decimal) else scalar

    def elements(self) -> Iterator[Any]:
        return (self.value() for _ in self._members("start_array", "end_array"))

    def keys(self) -> Iterator[str]:
        """The caller reads each key's value before asking for the next key."""
        return (self._step() for _ in self._members("start_map", "end_map"))

    def skip(self) -> None:
        depth = 0
        while True:
            depth += self.next.startswith("start_") - self.next.startswith("end_")
            self._held = 0
            self._step()
            if not depth:
                return

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        if self.next != opening:
            raise InvalidInputError(f"The JSON has something else where {_NAMES[opening]} belongs.")
        self._step()
        while self.next != closing:
            yield
        self._step()

    def _step(self) -> Any:
        scalar = self._scalar
        self.next, self._scalar = next(self._events, ("end", None))
        return scalar

    def _parse(self, file: IO[bytes]) -> Iterator[tuple[str, Any]]:
        import ijson

        events = ijson.sendable_list()
        parser, started = ijson.basic_parse_coro(events, multiple_values=True), False
        try:
            for text in self._chunks(file):
                text = _HALF.sub(lambda found: "\ufffd" if found[1] else found[0], without_filler(text))
                started = started or bool(text.strip())
                if started and text:  # ijson takes no bytes for the end of the file.
                    parser.send(_NAN.sub('":null', text).encode())
                yield from events
                events.clear()
            if started:
                parser.close()
        except UnicodeError:
            raise InvalidInputError("It is cut off, or mixes encodings. Save it as UTF-8.") from None
        except ijson.JSONError as error:
            cause, _, place = str(error).partition("\n")
            if "EOF" in cause:
                raise InvalidInputError(
                    "The JSON stops short, so the file was cut off. Download it again."
                ) from None
            near = " ".join(place.partition("\n")[0].split())
            raise InvalidInputError(f"This is not valid JSON ({cause.rstrip('.')}), near: {near}") from None
        except (ValueError, ArithmeticError, SystemError):  # ijson's C parser wraps the first in the last.
            raise InvalidInputError("This is not valid JSON: a number has thousands of digits.") from None
        yield from [*events, ("end", None)]

    def _chunks(self, file: IO[bytes]) -> Iterator[str]:
        """Each ends after a comma, so that none cuts what `_parse` mends."""
        decoder, rest = codecs.getincrementaldecoder(opening_text(file)[1])(), ""
        # Doubling keeps the cost of a long string, which ijson reads again with each chunk, linear.
        while data := file.read(max(CHUNK_BYTES, min(self._held, MAX_RECORD - self._held))):
            if self._held > MAX_RECORD:
                raise InvalidInputError(f"One record is larger than the limit of {MAX_RECORD >> 20} MB.")
            self._held += len(data)
            text, comma, rest = (rest + decoder.decode(data)).rpartition(",")
            yield text + comma
        yield rest + decoder.decode(b"", final=True)
