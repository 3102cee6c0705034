"""Read "Remember that ...", "forget that" and "that's wrong" from a message."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from kairo.memory.learning.clauses import asks, pieces
from kairo.memory.learning.gate import Basis, Clause, asks_something, candidate_clauses
from kairo.memory.learning.language import Language
from kairo.memory.learning.speech import own_speech
from kairo.memory.learning.words import as_sentence, content, is_negative, spelt_out, substance
from kairo.memory.messages import MAX_MESSAGE
from kairo.memory.records import Memory
from kairo.memory.secrets import MASK
from kairo.memory.slots import attributes
from kairo.memory.store import MAX_MEMORY

_EDGES = " ,:;.!?-–—，：。！"
# A reply draws on a memory when it holds this share of the memory's words; it may drop an adverb or a verb.
_USED_SHARE = 0.6


class Action(StrEnum):
    REMEMBER = "remember"
    FORGET = "forget"
    FORGET_ALL = "forget all"
    WRONG = "wrong"


@dataclass(frozen=True)
class Command:
    action: Action
    language: Language
    about: str = ""  # what to remember or forget; empty when it is what was last said
    asks_more: bool = False  # the message also holds a question or request for the model


def read_command(message: str) -> Command | None:
    if len(message) > MAX_MESSAGE:
        return None
    speech = own_speech(message)
    texts = [_without_lead(sentence.text, sentence.language) for sentence in speech.sentences]
    spoken = [
        (text, sentence.language) for text, sentence in zip(texts, speech.sentences, strict=True) if text
    ]
    for place, (text, language) in enumerate(spoken):
        before = spoken[place - 1][0] if place else ""
        after = spoken[place + 1][0] if place + 1 < len(spoken) else ""
        others = [other for other, _ in spoken if other is not text]
        command = _remember(text, before, after, language)
        if not command and place == 0 and language.opens("wrong", text):
            command = Command(Action.WRONG, language)
        # Forgetting cannot be undone, so it must be all that the message asks.
        if not command and not substance(" ".join(others), language) and "?" not in "".join(others):
            command = _forget(text, language)
        if command:
            more = _asks_more(text, others, language)
            return replace(command, about=speech.restore(command.about), asks_more=more)
    return None


def commanded_clauses(command: Command, earlier: str = "") -> list[Clause]:
    """What a "Remember that ..." names. It is kept however little it looks like a fact."""
    about, language = command.about, command.language
    found = [clause for clause in candidate_clauses(about, earlier) if clause.basis is not Basis.MENTIONED]
    kept = {word for clause in found for word in substance(clause.text, language)}
    whole = found and kept >= set(substance(about, language))
    if about and not whole and MASK not in about and len(about) < MAX_MEMORY:
        found = [Clause(as_sentence(about), Basis.COMMANDED, language)]
    return [
        clause if clause.basis is Basis.INSTRUCTION else replace(clause, basis=Basis.COMMANDED)
        for clause in found
    ]


def named_memories(command: Command, memories: list[Memory]) -> list[Memory]:
    """The memories that "forget ..." names: by their own words, or by their attribute, as in "my address"."""
    language = command.language
    wanted = set(content(command.about, language))
    if not wanted:
        return []

    def own_words(memory: Memory) -> set[str]:
        return set(content(memory.text, language))

    if language.opens("self", command.about) or (
        language.finds("aux", command.about) and not language.opens("wh", command.about)
    ):
        subject = spelt_out(command.about, language)[:1]
        fitting = [
            memory
            for memory in memories
            if wanted <= own_words(memory)
            and is_negative(memory.text, language) == is_negative(command.about, language)
            and (spelt_out(memory.text, language)[:1] == subject or not language.opens("self", command.about))
        ]
        return [memory for memory in fitting if own_words(memory) == wanted] or fitting
    topics = {
        name for name, known in attributes().items() if wanted <= set(content(known.asked_as, language))
    }
    return [memory for memory in memories if wanted <= own_words(memory)] or [
        memory for memory in memories if memory.slot.subject == "user" and memory.slot.attribute in topics
    ]


def is_used(memory: Memory, reply: str, question: str, language: Language) -> bool:
    """Whether a reply repeats a memory, beyond the words that the question gave it."""
    own = set(content(memory.text, language)) - set(content(question, language))
    return bool(own) and len(own & set(content(reply, language))) >= _USED_SHARE * len(own)


def _without_lead(text: str, language: Language) -> str:
    while lead := language.opens("lead", text):
        text = text[lead.end() :].lstrip(_EDGES)
    return text


def _remember(text: str, before: str, after: str, language: Language) -> Command | None:
    verb = language.opens("remember", text)
    if not verb:
        closing = language.regex(r"(?:,|;| -| so| and) <remember_it>[.!]*$").search(text)
        return _about(text[: closing.start()], language) if closing else None
    rest = text[verb.end() :]
    about = rest.lstrip(_EDGES)
    inquires = text.rstrip("!").endswith("?") and len(pieces(about, language)) == 1
    if inquires and not language.opens("polite", text):
        return None  # "Remember that I had a dog?"
    if not about or language.regex(r"(?:it|<last_said>)\W*").fullmatch(about):
        return _about(after if rest.endswith(":") or not before else before, language)
    if wish := language.regex(r"to (?=(?:always|never) |call me )").match(about):
        return _about(about[wish.end() :], language)
    command = _about(about, language)
    if language.finds("verb_last", verb[0]):
        # "..., dass ich Tee mag" stands alone as "Ich mag Tee".
        turned = language.regex(r"^(<self>|<own> \w+) (.+) (\w+)$").sub(r"\1 \3 \2", command.about)
        return replace(command, about=turned)
    if rest.startswith(":") or language.code != "en":
        return command
    # "Don't forget the title" and "remember that time in Rome" hold no statement.
    states = (
        language.finds("finite", command.about) or language.opens("self", about) or re.search(r"\d", about)
    )
    announced = language.regex(r"<that>$").search(verb[0]) and len(command.about.split()) > 2
    return command if (states or announced) and not language.opens("not_a_note", about) else None


def _asks_more(text: str, others: list[str], language: Language) -> bool:
    later = [piece.text for piece in pieces(text, language)[1:]] + others
    return any(
        asks_something(part) and not language.opens("remember", _without_lead(part, language))
        for part in later
    )


def _about(text: str, language: Language) -> Command:
    """The command for `text` up to where a question or request takes over."""
    said = ""
    for piece in pieces(text, language):
        if asks(piece.text, language) and said:
            break
        said += piece.link + piece.text
    return Command(Action.REMEMBER, language, said.strip(_EDGES))


def _forget(text: str, language: Language) -> Command | None:
    verb = language.opens("forget", text)
    if not verb:
        return None
    about = language.regex(r"[ ,]+(?:please|thanks)$").sub("", text[verb.end() :].strip(_EDGES))
    if language.regex("(?:about )?(?:<last_said>)").fullmatch(about):
        return Command(Action.FORGET, language)
    if language.regex("<everything>").fullmatch(about):
        return Command(Action.FORGET_ALL, language)
    naming = language.opens("naming", about) or language.opens("that", about)
    if naming and about[naming.end() :][:1] not in (" ", ":"):
        return None  # "Forget that, new topic"
    about = about[naming.end() :].lstrip(_EDGES) if naming else about
    personal = language.finds("own", about) or (naming and len(naming[0].split()) > 1)
    personal = personal or (naming and language.finds("finite", about))
    if not personal or not substance(about, language) or language.finds("once", about):
        return None
    return Command(Action.FORGET, language, about) if len(pieces(about, language)) == 1 else None
