"""Read "Merk dir, dass ...", "vergiss das" and "das stimmt nicht", in a language that has a rule file."""

from dataclasses import replace

from kairo.language.clauses import Request
from kairo.language.labels import Act
from kairo.language.rules.books import Language
from kairo.language.rules.pieces import asks, pieces
from kairo.language.rules.speech import own_speech
from kairo.language.rules.words import substance

_EDGES = " ,:;.!?-–—，：。！"


def find_request(message: str) -> Request | None:
    speech = own_speech(message)
    for place, sentence in enumerate(speech.sentences):
        text, language = sentence.text, sentence.language
        request = _remember(text, language) or _forget(text, language)
        if request:
            return replace(request, about=tuple(map(speech.restore, request.about)))
        if place == 0 and language.opens("wrong", text):
            return Request(Act.WRONG)
    return None


def _remember(text: str, language: Language) -> Request | None:
    verb = language.opens("remember", text)
    if not verb:
        return None
    about = text[verb.end() :].lstrip(_EDGES)
    if text.rstrip("!").endswith("?") and len(pieces(about, language)) == 1:
        return None
    if not about or language.regex(r"<last_said>\W*").fullmatch(about):
        return Request(Act.REMEMBER)
    said = ""
    for piece in pieces(about, language):
        if asks(piece.text, language) and said:
            break
        said += piece.link + piece.text
    said = said.strip(_EDGES)
    if language.finds("verb_last", verb[0]):
        # "..., dass ich Tee mag" stands alone as "Ich mag Tee".
        said = language.regex(r"^(<self>|<own> \w+) (.+) (\w+)$").sub(r"\1 \3 \2", said)
    return Request(Act.REMEMBER, (said,))


def _forget(text: str, language: Language) -> Request | None:
    verb = language.opens("forget", text)
    if not verb:
        return None
    about = text[verb.end() :].strip(_EDGES)
    if language.regex("<last_said>").fullmatch(about):
        return Request(Act.FORGET)
    if that := language.opens("that", about):
        about = about[that.end() :].lstrip(_EDGES)
    names_own = language.finds("own", about) and substance(about, language)
    return Request(Act.FORGET, (about,)) if names_own and len(pieces(about, language)) == 1 else None
