"""The words that a claim leans on, when it cannot be read alone."""

import re

from kairo.language.labels import Trait
from kairo.language.sentences import sentences
from kairo.language.words import content_words

MAX_CONTEXT = 160  # characters
_QUESTION_MARKS = ("?", "？")
_NOTES = {Trait.ANSWER: "Asked", Trait.BACK: "After", Trait.PART: "From"}
_NOTE = re.compile(rf" \((?:{'|'.join(_NOTES.values())}): “.*”\)$")


def noted(text: str, leaning: Trait, context: str) -> str:
    return f"{text} ({_NOTES[leaning]}: “{context}”)"


def without_context(memory: str) -> str:
    """A memory's own words, if it was kept with those that it leans on."""
    return _NOTE.sub("", memory)


def question_in(turn: str) -> str:
    """What an answer to the assistant's turn replies to: its last questions, or how it ended."""
    said = sentences(turn[-10 * MAX_CONTEXT :].replace("*", ""))
    questions = [place for place, sentence in enumerate(said) if sentence.endswith(_QUESTION_MARKS)]
    if not questions:
        return _ending(said)
    start = end = questions[-1]
    # "Do you?" and "Which one?" need the sentence before them.
    while start and (start - 1 in questions or not _names_something(said[start : end + 1])):
        start -= 1
    return _ending(said[start : end + 1])


def words_before(text: str, position: int) -> str:
    """The last two sentences before a position, unless they name nothing."""
    said = sentences(text[max(0, position - 4 * MAX_CONTEXT) : position])[-2:]
    return _ending(said).rstrip(" ,;:-") if len(content_words(" ".join(said))) > 1 else ""


def setting_of(text: str, start: int, end: int) -> str:
    """All of a short text, else the sentence of a stretch. Nothing if that adds no word of weight."""
    around = " ".join(text.split()) if len(text) <= MAX_CONTEXT else sentence_around(text, start, end)
    return around if len(content_words(around)) > len(content_words(text[start:end])) else ""


def sentence_around(text: str, start: int, end: int) -> str:
    before = sentences(f"{text[max(0, start - MAX_CONTEXT // 2) : start]}_")[-1][:-1]
    after = sentences(f"_{text[end : end + MAX_CONTEXT // 2]}")[0][1:]
    whole = f"{before}{text[start:end]}{after}".split()
    return " ".join(whole[len(before) == MAX_CONTEXT // 2 : len(whole) - (len(after) == MAX_CONTEXT // 2)])


def _names_something(said: list[str]) -> bool:
    words = content_words(" ".join(said))
    return len(words) > 1 or any(
        len(word) > 3 and word not in ("like", "favorite", "favourite") for word in words
    )


def _ending(said: list[str]) -> str:
    """As many of the last sentences as fit, or the end of the last one."""
    while len(said) > 1 and len(" ".join(said)) > MAX_CONTEXT:
        said = said[1:]
    text = " ".join(" ".join(said).split())
    return text if len(text) <= MAX_CONTEXT else text[-MAX_CONTEXT:].partition(" ")[2]
