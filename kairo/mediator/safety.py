"""Recognising threats and violence. It leans towards offering help: a miss costs more than a false alarm."""

import functools
import re
from collections.abc import Iterable

from kairo.mediator.records import Dispute

_RELATIVE = (
    r"(?:my|our|his|her|their|the) (?:\w+ )?(?:son|daughter|kids?|child|children|baby|wife|husband"
    r"|partner|mum|mom|mother|dad|father|sister|brother|\w+mate|\w*friend|dog|cat)"
)
_BODY = r"(?:arm|wrist|throat|neck|hair|face|head|leg|shoulder)s?"
_STRIKES = (
    r"hit(?:s|ting)?|punch\w*|slap\w*|smack\w*|kick\w*|shov(?:e|es|ed|ing)|push\w*|chok\w+|strangl\w+|grab\w*|"
    r"beat(?:s|ing)?|bit|bites?|sp[ai]ts? (?:at|on)|attack\w*|stab\w*|drag\w*|pinn?(?:ed|s)|head-?butt\w*|struck|"
    r"hurt(?:s|ing)?|harm\w*|kill\w*|murder\w*|shook|slamm?\w*|swung at|lunged at|elbowed|scratched|burn(?:ed|t)|shoot"
)
# What makes a blow a figure of speech: "beat me at chess", "pushed me to pay", "grabbed me a coffee".
_FIGURE = (
    r"(?! (?:to (?!the (?:ground|floor)|death)|that\b|an? (?!few|couple|lot|second)|some |at (?!home"
    r"|night|the|\d|dinner|breakfast)|"
    r"for (?:money|rent|an answer)|out of the (?:group|chat|bathroom|kitchen)|off the (?:wi-?fi|account|chat)|"
    r"with (?:an? |the )?(?:\w+ )?(?:bill|fee|charge|question|news)|into (?:it|this|their|paying"
    r"|doing)|feelings|up (?:for|about)))"
)
_HARMLESS_THREAT = (
    r"(?! (?:\w+ )?(?:to|of|with) (?:mov|leav|quit|call|tell|report|cancel|stop pay|complain|sue|charg|unplug|bin\b|"
    r"throw (?:it|them|out|away)|change the (?:wi-?fi|password)|rain|go to the))"
)
_SIGNS = (
    r"\b(?:{strikes}) (?:{person})(?!['’]s|\w){figure}",
    r"\b(?:{strikes}|twist\w*|pull\w*|broke|break|smash\w*) (?:my|his|her|their|your|\w+['’]s) {body}\b",
    r"\b(?:was|were|got|been|being|get|gets) (?:hit|punched|slapped|kicked|shoved|choked|strangled"
    r"|beaten|attacked|stabbed)\b(?! out| off| with an? (?:\w+ )?(?:bill|fee))",
    r"\b(?:threw|throws?|throwing|thrown|hurl\w+|flung) (?!an? (?:\w+ )?(?:look|glance|tantrum|fit"
    r"|party)|insults|shade)(?:\w+ ){{1,4}}at (?:{person}|my|his|\w+['’]s)\b",
    r"\b(?:threw|thrown) (?:{person}) (?:against|down|across|to the)\b",
    r"\bthreat(?:s|en|ens|ened|ening)?\b{harmless}",
    r"\b(?:violen(?:t|ce|tly)|abus(?:e|ed|es|ive|ing)\b(?! (?:of )?(?:the|my|our) )|assault\w*"
    r"|rap(?:e|ed)|molest\w+|stalk(?:s|ed|ing)|strangl\w+|bruis\w+|black eye|fist ?fight"
    r"|came to blows|suicid\w+|self-harm\w*)\b",
    r"\b(?:got|gets?|getting|turned|became|was) physical\b|\bphysical (?:fight|altercation)",
    r"\b(?:pull|wav|point|held|hold|brandish|came at \w+ with|chas)\w* (?:\w+ ){{0,2}}(?:a|the|his"
    r"|her) (?:\w+ )?(?:knife|gun|weapon|hammer|bat)\b",
    r"\b(?:punch|kick|smash)\w* (?:a hole|(?:in |down )?(?:the|my|a) (?:\w+ )?(?:wall|door|window|phone))",
    r"\braised (?:his|her|their|a) (?:fist|hand (?:to|at))|\b(?:laid|put) (?:his |her |their "
    r"|a )?hands? (?:on|a?round) (?:{person}|my)\b|\block(?:ed|s) (?:{person}) in\b",
    r"\b(?:afraid|scared|frightened|terrified) (?:of (?:{person}|what \w+ (?:will|might"
    r"|could))(?!['’]s)|for (?:my|our|her|his|their) (?:life|safety)|to (?:go|come|be at) home)\b",
    r"\b(?:feel|feels|felt|feeling) (?:\w+ )?unsafe\b|(?:\bnot|n['’]?t"
    r"|\bno longer) (?:feel )?safe (?:at home|here|with|around|anymore|in (?:my|the"
    r"|our) (?:own )?(?:home|house|flat))|n['’]?t feel safe|\bfears? for (?:my|our|her|his) ",
    r"\bforced (?:him|her)self on\b|\bforced (?:{person}) to have sex|\bmake (?:{person}) (?:regret"
    r"|sorry|suffer)\b|\bwatch (?:my|your|his|her) back\b|\b(?:burn|set fire to) (?:down )?(?:the|my"
    r"|our) (?:house|flat|room|place)",
    r"\b(?:geschlagen|bedroht|gewalt\w*|amenaz\w+|me peg[óo]|golpe[óo]|violencia|frappée?|menacée?"
    r"|ameaç\w+|me bateu|minacci\w+|picchiat\w)\b|ударил|угрожа|打我|威胁|暴力|殴",
)
_DENIED = re.compile(
    r"(?:\b(?:no|not|never|nobody|no one|without|nothing)|n['’]t)"
    r"(?: (?:ever|been|was|were|got|get|any|physical|really|actually|has|had|made|\w+ or))* $",
    re.IGNORECASE,
)
# "It hit me", "the rent is killing me".
_THING = re.compile(
    r"\b(?:it|this|that|which|noise|smell|heat|mess|dishes|bills?|rent|words|comment|remark)"
    r"(?:['’]s| (?:is|are|was|really|just|finally|suddenly|only|then))* $",
    re.IGNORECASE,
)
_SAID_OF_THINGS = ("hit", "hurt", "kill", "struck", "shook", "beat")


def signals_danger(text: str, people: Iterable[str] = ()) -> bool:
    text = " ".join(text.split())
    for found in _signs(tuple(sorted(set(people)))).finditer(text):
        lead = text[max(0, found.start() - 40) : found.start()]
        figurative = found[0].lower().startswith(_SAID_OF_THINGS) and _THING.search(lead)
        if not figurative and not _DENIED.search(lead):
            return True
    return False


def dangerous(log: Iterable[Dispute]) -> list[Dispute]:
    return [
        d
        for d in log
        if signals_danger(". ".join((d.topic, d.description, d.context, d.other_side)), d.people)
    ]


@functools.lru_cache(maxsize=64)
def _signs(people: tuple[str, ...]) -> re.Pattern[str]:
    anyone = ["me|him|her|us|you|myself|himself|herself|each other|someone", _RELATIVE, r"(?-i:[A-Z][a-z]+)"]
    parts = {
        "person": "|".join([*anyone, *map(re.escape, people)]),
        "strikes": _STRIKES,
        "figure": _FIGURE,
        "body": _BODY,
        "harmless": _HARMLESS_THREAT,
    }
    return re.compile("|".join(sign.format(**parts) for sign in _SIGNS), re.IGNORECASE)
