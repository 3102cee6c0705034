"""Telling apart, in the model's words, sympathy, suggestions and claims to have acted."""

import re
from collections.abc import Iterable, Sequence

from kairo.chat.markdown import is_item, unmarked
from kairo.language.wording import FUNCTION_WORDS, stems, words
from kairo.support.vocabulary import WHOLE_ACTIONS, either, gist, plain

_VERBS = (
    r"try|check|make|ensure|go|open|close|click|tap|press|hold|select|choose|turn|switch|unplug|plug"
    r"|wait|give|use|look|take|put|keep"
    r"|find|locate|visit|navigate|log|sign|enter|type|run|remove|delete|clear|clean|install|uninstall"
    r"|update|download|connect|disconnect"
    r"|contact|call|ask|reach|verify|confirm|review|compare|consider|set|change|move|replace|disable"
    r"|enable|test|see|follow|pull|leave"
    r"|power|shut|start|adjust|inspect|examine|wipe|empty|charge|place|insert|push|pour|add|get"
    r"|do(?! you)|perform|double-check|load|force|track|request"
    r"|re-?(?:start|boot|set|install|connect|fresh|load|enter|seat|pair|calibrate)"
)
_ORDER = re.compile(
    r"(?:^|[,:;] |\bplease |\bjust )(?:(?:please|alternatively|otherwise|first|next|then|now|also|finally"
    r"|simply|just|and|so"
    rf"|maybe),? )*(?:{_VERBS})\b"
)
_SUGGESTS = either(
    r"try(?:ing)?|tried|suggest\w*|recommend\w*|advis\w+|let(?:'s| us) (?!know|get|see|work|figure"
    r"|sort)|how about|what about|why not|why do not|worth|good idea",
    r"you (?:can|could|should|may|might|must|(?:will |would )?(?:need|want|have) to)|(?:can|could"
    r"|would|have|did) you|make sure|be sure",
    r"(?:can|could|may|might|should|will|would|often|usually|sometimes) (?:\w+ )?(?:help|fix|solve"
    r"|resolve|clear|work|do)s?(?! you)",
    r"(?:step|option|solution|fix|thing|bet|way|trick) (?:\w+ ){0,3}(?:is|would be)|needs? (?:a|an|to be)|wonders",
)
_ASKS = either(
    r"tell me|let (?:me|us) know|provide|share|describe|(?:give|send) (?:me|us)|more (?:details"
    r"|information)|feel free|hesitate|anything else|clarify"
)
_SYMPATHY = either(
    r"sorry|apolog\w+|understand\w*|thanks?|appreciate|frustrat\w+|annoying|stressful|upsetting"
    r"|inconvenien\w+|disappoint\w+|worrying",
    r"glad|great|happy|pleased|wonderful|welcome|hello|hi|good (?:news|to hear|morning|afternoon"
    r"|evening)|i (?:see|hear)|noted|no problem|of course",
)
_KIND_WORDS = stems(
    """sorry apologise apologize apology understand understandable thank appreciate frustrate frustration annoy
    stressful stress upset inconvenience inconvenient disappoint disappointment worry concern glad great happy pleased
    welcome hello hi oh good news hear see note course problem issue trouble difficulty difficult situation experience
    face deal cause continue persist ongoing happen know feel sound seem truly sincerely deeply terribly patience
    patient help work resolve fix solve sort time tough hard bad wrong incorrect unexpected error mistake confusion
    imagine reach bring attention let especially expect properly correctly able unable having hassle matter
    service connection bill billing account charge internet access login log sign previous step solution"""
)
_DEEDS = (
    r"escalat\w+|forward(?:ed|ing)?|sen[dt]|sending|pass(?:ed|ing)?|transferr?\w*|refund\w*"
    r"|reimburs\w+|credit\w*|waiv\w+|revers\w+|cancel\w*"
    r"|rais\w+|fil(?:e|ed|ing)|submit\w*|creat\w+|open(?:ed|ing)?|logged|notif\w+|alert\w*|inform\w*"
    r"|contact\w*|e-?mail\w*|call\w*|connect\w*|report\w*"
    r"|issu(?:e|ed|ing)|process\w*|appl(?:y|ied)|adjust\w*|correct(?:ed|ing)?|updat\w+|fix\w*"
    r"|resolv\w+|reset\w*|unlock\w*|remov\w+|schedul\w+|book\w*"
    r"|arrang\w+|dispatch\w*|ship\w*|check\w*|review\w*|investigat\w+|look(?:ed|ing)?|verif\w+"
    r"|flag\w*|assign\w*|hand(?:ed|ing)?|initiat\w+|put|reach\w*"
    r"|ask\w*|shar\w+|sort\w*|approv\w+|order\w*|spoke\w*|take care|taken care|get back|follow up"
    r"|make sure|ensure|get (?:this|that|it|you|some\w+)|have (?:some\w+|a|an|our)"
)
_CLAIM = either(
    r"(?:i|we|let me|allow me to)(?: (?:have|had|am|are|will|shall|can|could|would|just|now|also"
    r"|already|be|been|go|gone|went|ahead|and|going|to|like|happy|need|do|my|best|try"
    rf"|\w+ly))* (?:{_DEEDS})",
    r"(?:has|have|had|will|is|are|was|were|should)(?: (?:now|already|just|\w+ly))? (?:been|be"
    rf"|being)(?: \w+ly)? (?!connected|fixed|resolved|updated|checked)(?:{_DEEDS})",
    r"(?:is|was|are|were|got|been)(?: now)? (?:escalated|forwarded|refunded|credited|sent|submitted"
    r"|raised|approved|passed)",
    r"(?:team|agent|specialist|technician|engineer|colleague|manager|supervisor|representative"
    r"|department|someone|somebody|they)s? (?:\w+ )?(?:will|is|are|has|have|should)",
    r"you (?:will|should|can expect to) (?:\w+ )?(?:receive|get|hear|see (?:a|the) (?:refund|credit))"
    r"|expect (?:a|an|the|your)|on (?:its|the|their) way|in touch",
    r"(?:ticket|case|reference) (?:number|id)|(?:our|my) (?:\w+ )?(?:team|records|system|department"
    r"|colleague)s?|(?:business|working) days|hold on|please hold|bear with",
    r"^\W*(?:refund|ticket|case|request|credit|escalat\w+|sent|forwarded|refunded|transferring"
    r"|connecting|done)|consider it|with (?:the|a) \w+ team|back (?:in|on|to) your (?:account|card)",
)
_POLITE = re.compile(
    r"(?i)^(?:(?:please|alternatively|otherwise|first|next|then|now|also|just|maybe|let['’]s|(?:can|could|would) you"
    r"|you (?:can|could|should|may|might)"
    r"(?: want to| need to)?|i(?: would|['’]d)? (?:suggest|recommend)(?: that)?(?: you)?|(?:if|since"
    r"|to) [^,]{1,70}(?=,)),? )+"
)
_CONTINUES = re.compile(
    r"^(?:and |then|after|once|wait|leave|this|that|it |when|finally|next)|\bback (?:on|in|up)\b"
)
_ALTERNATIVE = re.compile(
    r"^(?:if (?:that|this|it|the (?:problem|issue)|none|you are still|not)|alternatively|otherwise"
    r"|another|or |also|additionally)|\b(?:can|could|may|might) also\b"
)


def joined(group: Iterable[str]) -> str:
    """The sentences or list items of one fix, as running text."""
    parts = [unmarked(sentence) for sentence in group]
    return " ".join(part + "." if part[-1:].isalnum() else part for part in parts)


def bare(sentence: str) -> str:
    """A suggestion as a line on a case: "You could try cleaning it." is "Try cleaning it"."""
    text = re.sub(r"[*_`#]+", "", unmarked(sentence)).strip()
    text = _POLITE.sub("", text).rstrip(".?! ") or text
    return text[:1].upper() + text[1:]


def is_claim(sentence: str) -> bool:
    """Says or promises that something was sent, refunded, looked up or passed on. KAIRO can do none of it."""
    return bool(_CLAIM.search(plain(unmarked(sentence))))


def is_order(sentence: str) -> bool:
    return bool(_ORDER.search(plain(unmarked(sentence))))


def is_suggestion(sentence: str) -> bool:
    said = plain(unmarked(sentence))
    if gist(said).actions & WHOLE_ACTIONS or is_item(sentence):
        return True
    return not _ASKS.search(said) and bool(_ORDER.search(said) or _SUGGESTS.search(said))


def is_sympathy(sentence: str, known: str) -> bool:
    """A courtesy and nothing more, made of kind words and of those in `known`."""
    said = plain(sentence)
    return (
        bool(_SYMPATHY.search(said))
        and stems(said) <= _KIND_WORDS | stems(plain(known))
        and not gist(said).actions
        and "?" not in said
        and not _ASKS.search(said)
        and not is_suggestion(sentence)
    )


def is_english(text: str) -> bool:
    found = words(plain(text))
    common = sum(word in FUNCTION_WORDS and len(word) > 1 for word in found)
    return is_suggestion(text) or common >= max(1, len(found) / 5) or len(found) < 3


def suggestions(sentences: Sequence[str]) -> list[list[str]]:
    """The sentences grouped by fix, so that one fix spread over a list is judged, kept or dropped whole."""
    groups: list[list[str]] = []
    for sentence in sentences:
        said = plain(unmarked(sentence))
        before = gist(" ".join(groups[-1])).actions if groups else frozenset()
        adds = gist(said).actions - before
        starts = is_suggestion(sentence) and (
            _ALTERNATIVE.search(said)
            or (before and (adds or gist(said).actions - WHOLE_ACTIONS) and not _CONTINUES.search(said))
        )
        named = gist(said)
        # "Reconnect it" is the end of the fix before it.
        dangles = not (named.things or named.devices) and not _ALTERNATIVE.search(said)
        if (starts and not dangles) or not groups:
            groups.append([])
        groups[-1].append(sentence)
    return groups
