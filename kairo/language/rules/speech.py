"""The sentences in which the user speaks for themself: no code, pasted text, text to work on or role-play."""

import re
import textwrap
import unicodedata
from dataclasses import dataclass

from kairo.language.rules.books import Language, language_of
from kairo.language.sentences import sentences as split
from kairo.language.words import words

_FIRST_STAND_IN = 0xE000  # a private-use character stands in for each quotation, so that no rule looks inside
_MAX_QUOTATIONS = 6000
STAND_IN = re.compile("[\ue000-\uf8ff]")
_NOT_PROSE = re.compile(r'""".*?(?:"""|\Z)|^[ \t]*(?:From|Subject): .*', re.DOTALL | re.MULTILINE)
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f\u200b\ufeff\ud800-\udfff\ue000-\uf8ff]")
_EMOJI = re.compile("(?:[\U0001f000-\U0001faff\u2600-\u27bf\ufe0f\u200d]|(?<!\\S)[:;]-?[()DP](?!\\S))+")
_QUOTATION = re.compile(
    r'(?<!\d)"[^"]{1,2000}"|[“„][^“”„]{1,2000}[”“]|«[^«»]{1,2000}»|「[^「」]{1,2000}」|`[^`\n]{1,200}`'
    r"|(?<![\w'])'(?=\w)(?:[^'\n]|(?<=\w)'(?=\w)){1,400}'(?!\w)"
)
_WRAPPED = re.compile(r"(?<=.{55}[^.!?:\n])\n(?=[a-zß-ÿа-я])")  # a long line that goes on in the next
# Longer than any sentence that people type. Cutting there bounds the work of each pattern.
_MAX_SENTENCE = 1200


@dataclass(frozen=True)
class Sentence:
    text: str
    language: Language


@dataclass(frozen=True)
class Speech:
    sentences: tuple[Sentence, ...]
    quotations: tuple[str, ...]

    def restore(self, text: str) -> str:
        """Put the quotations back into a piece of a sentence."""
        return STAND_IN.sub(lambda found: self.quotations[ord(found[0]) - _FIRST_STAND_IN], text)


def own_speech(message: str) -> Speech:
    quotations: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if len(quotations) == _MAX_QUOTATIONS:
            return " "
        quotations.append(found[0])
        return chr(_FIRST_STAND_IN + len(quotations) - 1)

    text = _UNSEEN.sub("", unicodedata.normalize("NFC", message).replace("\r", "\n"))
    text = _NOT_PROSE.sub("\n", re.sub("[’‘´]", "'", text))
    text = _QUOTATION.sub(set_aside, _EMOJI.sub(", ", text))
    usual = language_of(text[:2000])
    lines = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    parts = (part for sentence in split(_WRAPPED.sub(" ", lines), usual.code) for part in _bounded(sentence))
    sentences = [Sentence(part, language_of(part, usual)) for part in parts]
    return Speech(tuple(_in_earnest(sentences)), tuple(quotations))


def without_filler(text: str, language: Language, *, trailers: bool = True) -> str:
    """`text` without the "oh, by the way" before it and the "lol" after it."""
    text = text.lstrip(" ,;:-–—，、¡")
    while filler := language.opens("filler", text):
        text = text[filler.end() :].lstrip(" ,;:.!-–—，、")
    trailer = language.regex(r"[ ,]+<trailer>[ ,.!]*$")
    while trailers and (found := trailer.search(text, max(0, len(text) - 60))):
        text = text[: found.start()]
    return text.rstrip(" ,;:") if trailers else text


def _bounded(sentence: str) -> list[str]:
    return textwrap.wrap(sentence, _MAX_SENTENCE, break_on_hyphens=False) if sentence.strip(" ,.") else []


def _in_earnest(sentences: list[Sentence]) -> list[Sentence]:
    kept: list[Sentence] = []
    pretending = False
    for place, sentence in enumerate(sentences):
        text, language = sentence.text, sentence.language
        following = sentences[place + 1].text if place + 1 < len(sentences) else ""
        if retraction := language.finds("retraction", text):
            if not words(without_filler(text[: retraction.start()], language)):
                del kept[-1:]
            text = text[retraction.end() :]
        if pretending:
            continue
        if (start := _fiction_start(text, following, language)) is not None:
            pretending, text = True, text[:start]
        elif task := _task_in(text, language):
            rest = text[task.end() :]
            named = not STAND_IN.search(rest)  # a quotation is the whole of the text to work on
            points = named and language.finds("pointer", task[0] + " ".join(rest.split(" ")[:3]))
            announces = bool(re.search(r"[:：](?!\d|//)", rest)) or (named and len(rest.split()) < 3)
            # A task that names no text is about the next sentence.
            announces |= bool(named and following and language.regex(r" <preposition> ").match(rest))
            if points and not following and not announces and len(rest) < 40:
                del kept[-1:]  # "I have two cats. Translate that into French."
            if points or announces:
                return [*kept, *_before_task(text, task.start(), language)]
            dictated = rest.split(", ")[0]
            if (
                language.finds("self", dictated)
                or language.opens("own", dictated.strip())
                or not language.spaced
            ):
                kept += _before_task(text, task.start(), language)
                continue
        kept.append(Sentence(text, language))
    return kept


def _task_in(text: str, language: Language) -> re.Match[str] | None:
    """The words that ask for work on a text."""
    return language.finds("task", text, len(text) - len(without_filler(text, language, trailers=False)))


def _before_task(text: str, start: int, language: Language) -> list[Sentence]:
    """What was said before a task, with the task as a bare request so that no half clause is left."""
    breaks = list(language.regex(r"[,;，] ?| <joiner> ").finditer(text, 0, start))
    said = text[: breaks[-1].start()] if breaks else ""
    return [Sentence(said, language), Sentence(f"{text[len(said) : start]}?", language)]


def _fiction_start(text: str, following: str, language: Language) -> int | None:
    """Where make-believe begins in a sentence. The casting may run into the next: "You are X. I am Y.\""""
    for boundary in re.finditer(r"^|[,;:] (?:but |so |and )?| (?:but|so) ", text):
        rest = without_filler(text[boundary.end() : boundary.end() + 200], language)
        if language.opens("fiction", f"{rest} {following[:100]}" if rest.endswith(".") else rest):
            return boundary.start()
    return None
