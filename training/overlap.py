"""Find sentences that the training files share with the evaluation sets.

    python -m training.overlap DATA

Lists each as FILE:LINE, and exits with 1 if there are any, or with 2 if the check could not be made.
It finds copies only, whatever their case and punctuation. A paraphrase has to be found by reading.
"""

import argparse
import csv
import json
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from training.reader.cued import AREAS, read_cued
from training.reader.markup import read_example

TRAINING = Path(__file__).parent
FOR_TRAINING = "texts.jsonl"
FEWEST_WORDS = 4  # shorter sentences, such as "I'm a nurse", coincide by chance

# Not KAIRO's own splitter: a change to the product must not change what counts as a copy.
_SHORTENED = ("Dr", "Mr", "Mrs", "Ms", "St", "Prof", "Jan", "Feb", "Aug", "Sep", "Sept", "Oct", "Nov", "Dec")
_NOT_SHORTENED = "".join(rf"(?<!\b{word})" for word in _SHORTENED)
_SENTENCE_END = re.compile(rf"(?:{_NOT_SHORTENED}\.|[!?…])[\"'”’)]*\s+|[。！？\n]", re.IGNORECASE)
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
Line = tuple[int, str]


class CheckError(Exception):
    pass


@dataclass(frozen=True)
class Overlap:
    path: Path
    line: int
    sentence: str
    source: str


def letters(sentence: str) -> str:
    """What is compared. Spaces go with the punctuation, so "e-mail", "e mail" and "email" are one."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", sentence).casefold()))


def count_words(sentence: str) -> int:
    """In scripts without spaces, a character counts as a word."""
    return sum(bool(letters(word)) for word in _UNSPACED.sub(r" \g<0> ", sentence).split())


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if letters(part)]


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig")


def written_lines(path: Path) -> Iterator[Line]:
    for number, line in enumerate(read(path).splitlines(), 1):
        if line.strip() and not line.startswith("# "):
            yield number, line


def strings(value: object) -> Iterator[str]:
    """Every string at any depth, so that a new evaluation set needs no reader of its own."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


def quoted_inputs(path: Path) -> Iterator[str]:
    """What stands in quotes in the Input column of a page's tables."""
    column = None
    for line in read(path).splitlines():
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line)]
        if "Input" in cells:
            column = cells.index("Input")
        elif column is not None and column < len(cells):
            yield from _QUOTED.findall(cells[column].replace("⏎", "\n"))


def evaluation_texts(path: Path) -> list[str]:
    try:
        match path.suffix:
            case ".md":
                return list(quoted_inputs(path))
            case ".csv":
                return list(strings(list(csv.reader(read(path).splitlines(keepends=True)))))
            case ".jsonl":
                return list(strings([json.loads(line) for line in read(path).split("\n") if line.strip()]))
            case _:
                return list(strings(json.loads(read(path))))
    except (OSError, ValueError, csv.Error) as error:
        raise CheckError(f"cannot read {path}: {error}") from error


def evaluation_sentences(data: Path) -> dict[str, str]:
    """The letters of each evaluation sentence, and the name of a file that holds it."""
    if not data.is_dir():
        raise CheckError(f"{data} is not a folder; give the one that holds the evaluation sets")
    sets = {
        path.relative_to(data).as_posix(): evaluation_texts(path)
        for path in sorted(data.rglob("*"))
        if path.suffix in (".json", ".jsonl", ".csv") and path.name != FOR_TRAINING
    }
    if not any(sets.values()):
        raise CheckError(
            f"{data} holds no evaluation text (.json, .csv, or .jsonl other than {FOR_TRAINING})"
        )
    if (cases := data.resolve().parent / "user-cases.md").exists():
        sets[cases.name] = evaluation_texts(cases)
    found: dict[str, str] = {}
    for name, texts in sets.items():
        for text in texts:
            # The whole text too: a copy that drops its stops is one sentence.
            for sentence in (text, *sentences(text)):
                found.setdefault(letters(sentence), name)
    return found


def pair_texts(path: Path) -> Iterator[Line]:
    for number, line in written_lines(path):
        if not re.fullmatch(r"\[.*\]", line):
            yield from ((number, text) for text in line.split(" | "))


def frame_texts(path: Path) -> Iterator[Line]:
    """Each frame with each of its values, since training may draw any of them."""
    source, position = read(path), 0
    kinds = tomllib.loads(source)
    values = kinds.pop("values")
    for by_list in kinds.values():
        for name, frames in by_list.items():
            for frame in frames:
                # tomllib gives no line numbers, but keeps the file's order.
                position = max(position, source.find(f'"{frame}"', position) + 1)
                number = source.count("\n", 0, position) + 1
                for half in frame.split(" | "):
                    yield from ((number, half.replace("{}", value)) for value in values[name].split())


def example_texts(path: Path, read_line=read_example) -> Iterator[Line]:
    for number, line in written_lines(path):
        try:
            example = read_line(line)
        except ValueError as error:
            raise CheckError(f"{path}:{number}: {error}") from error
        yield from ((number, example.prev), (number, example.text))


READERS = {
    "conflicts/*.txt": pair_texts,
    "conflicts/frames.toml": frame_texts,
    "reader/examples/**/*.txt": example_texts,
    **{
        f"reader/{area}/*.txt": partial(example_texts, read_line=partial(read_cued, source="", area=area))
        for area in AREAS
    },
}


def overlaps(data: Path, training: Path = TRAINING) -> list[Overlap]:
    held = evaluation_sentences(data)
    stock = {letters(phrase) for _, phrase in written_lines(training / "stock-phrases.txt")}
    found = (
        Overlap(path, number, sentence, held[key])
        for pattern, texts in READERS.items()
        for path in sorted(training.glob(pattern))
        for number, text in texts(path)
        for sentence in sentences(text)
        if (key := letters(sentence)) in held and key not in stock and count_words(sentence) >= FEWEST_WORDS
    )
    return list(dict.fromkeys(found))


def main(arguments: list[str] | None = None, training: Path = TRAINING) -> int:
    parser = argparse.ArgumentParser(prog="python -m training.overlap", description=__doc__.splitlines()[0])
    parser.add_argument("data", metavar="DATA", type=Path, help="the folder of evaluation sets")
    try:
        found = overlaps(parser.parse_args(arguments).data, training)
    except CheckError as error:
        parser.error(str(error))
    for one in found:
        print(f'{one.path.relative_to(training.parent)}:{one.line}: "{one.sentence}" is in {one.source}')
    print(f"Sentences shared with the evaluation sets: {len(found)}")
    return 1 if found else 0


if __name__ == "__main__":
    raise SystemExit(main())
