"""One spelling for each repair and each thing, so that "power-cycle the modem" reads as "restart router"."""

import re
from dataclasses import dataclass

from kairo.language.wording import FUNCTION_WORDS, spell_out, stem, words


def either(*patterns: str) -> re.Pattern[str]:
    """Matches any of the patterns as whole words, in any case."""
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])", re.IGNORECASE)


def plain(text: str) -> str:
    """Lower case, with contractions spelled out and without Markdown's marks."""
    return re.sub(r"[*_`~#]+", "", spell_out(text)).lower()


_GAP = r"((?: [\w'-]+){0,4}?)"  # the object inside a phrasal verb, which the replacement keeps
_FAR = r"([^.!?]{0,90}?)"
_SWITCH = r"(?:turn|switch|power|shut|flick|flip)\w*"
_RADIO = r"(?:wifi|bluetooth|mobile data)"

# In order: an earlier rule takes its words away from the later ones.
_SPELLINGS = [
    (either(pattern), replacement)
    for pattern, replacement in (
        (r"wi[- ]?fi|wireless|wlan", "wifi"),
        (r"modems?|gateway|hub|access point|routers?|(?:internet|wifi|broadband|cable) box", "router"),
        (r"(?:power|mains) (?:cable|cord|lead|supply|adapter|source)s?|mains|electricity", "power"),
        (r"cables?|cabling|cords?|wires?|wiring|leads|connectors?|coax\w*", "cable"),
        ((
r"cached?s?|cookies?|(?:browsing|browser|site|stored|temporary)(?: internet)? (?:data|history"
        r"|files)"
), "cache"),
        (r"(?:private|guest) (?:window|tab|mode|browsing)|inprivate", "incognito"),
        (r"chrome|firefox|safari|edge|browsers", "browser"),
        (r"bank statements?|banking", "bank"),
        (r"invoices?|bills|statements?", "bill"),
        (r"itemi[sz]ed", "itemised"),
        (r"add[- ]?ons?|extras", "addon"),
        (r"junk", "spam"),
        (r"strainer|sieve", "filter"),
        (r"print ?heads?|nozzles?", "printhead"),
        (r"aaa?s|cells", "batteries"),
        (r"applications?|apps|programs?", "app"),
        (r"laptop|pc|mac|macbook|desktop|notebook", "computer"),
        (r"iphone|smartphone|handset|android", "phone"),
        (r"ipad", "tablet"),
        (r"television|telly", "tv"),
        (r"earbuds|earphones|headset", "headphones"),
        (r"cartridges?|toner", "ink"),
        (r"package", "parcel"),
        (r"carrier|(?:delivery|shipping) (?:company|service|firm)", "courier"),
        (r"customer (?:service|support|care)|(?:tech\w* )?support(?: team)?|help ?desk|isp", "provider"),
        (r"manufacturer|seller|retailer|vendor|company|supplier", "provider"),
        (r"factory[- ](?:reset\w*|settings|defaults?)|hard reset|default settings|pinhole", "factoryreset"),
        (r"re-?install\w*|uninstall\w*|(?:fresh|clean) install\w*", "reinstall"),
        (rf"(?:delet|remov)\w+{_GAP} app", "reinstall app"),
        (rf"install\w*{_GAP} (?:again|afresh)", r"reinstall \1"),
        (r"(?:sign|log)\w*(?: \w+)?[- ]?(?:out|off)|re-?log\w*", "signout"),
        (r"(?:sign|log)(?:ed|ged|ing|ging|s)?(?: me)?[- ]?(?:in|on|into)", "login"),
        (
            rf"(?:reset|chang|recover|updat|renew)\w*{_GAP} passwords?|(?:new|fresh|different) password"
            r"|password (?:reset|recovery|change)|forgot(?:ten)? password|(?:reset|recovery) (?:link|email)",
            "newpassword password",
        ),
        (rf"{_SWITCH}(?: off)?(?: \w+)? ({_RADIO})(?: off)?(?: and| then)+(?: back)? on", r"reconnect \1"),
        (rf"(?:forg[eo]t|remov|delet)\w*{_GAP} (?:network|wifi)|(?:airplane|flight) mode", "reconnect network"),
        (rf"(?:unplug|disconnect)\w*{_GAP} cable", "check cable"),
        (rf"{_SWITCH} off{_GAP} (vpn|proxy|firewall|antivirus)", r"disable \2"),
        (rf"{_SWITCH}(?: \w+)? (vpn|proxy|firewall|antivirus) off", r"disable \1"),
        (
            r"re-?start\w*|re-?boot\w*|re-?set\w*|(?:power[- ]?)?cycl(?:e|ed|es|ing)|re-?launch\w*|re-?open\w*"
            r"|unplug\w*|re-?plug\w*|shut ?down|force[- ](?:quit|stop|clos)\w*|bounc\w+(?= (?:the|your|my|it))"
            r"|off[- ,]+(?:(?:and|then|n|&)[- ]+)*(?:back )?on|(?:cold|fresh) (?:start|boot)|power button",
            "restart",
        ),
        (rf"{_SWITCH}{_GAP} (?:off|down|back on|back up|on again)", r"restart \1"),
        (rf"plug\w*{_GAP} (?:back|in again)", r"restart \1"),
        (rf"(?:pull|yank|cut|kill|remov|disconnect|tak|took)\w*{_GAP} (?:plug|power)", r"restart \1"),
        (rf"(?:pull|yank|disconnect|tak|took)\w*{_GAP} (?:from|out of) the (?:wall|socket|outlet)", r"restart \1"),
        (rf"(?:clos|quit|exit)\w*{_FAR} (?:open|launch|start)\w* it", r"restart \1"),
        (r"re-?connect\w*|re-?join\w*|re-pair\w*|unpair\w*|pair\w* (?:\w+ ){1,2}again", "reconnect"),
        (r"re-?enter\w*|re-?typ\w+|re-?add\w*", "reenter"),
        (r"re-download\w*", "redownload"),
        (r"re-?send\w*|resent", "resend"),
        (r"refresh\w*|re-?load\w*|f5", "refresh"),
        ((
r"updat\w+|upgrad\w+|up[- ]to[- ]date|(?:latest|newest|newer|most recent) (?:\w+ )?(?:version"
        r"|release)"
), "update"),
        (r"(?:latest|newest) (?=firmware|software|driver)", "update "),
        (rf"(?:clean|wip)\w+{_GAP} cache|clean{_GAP} cache", "clear cache"),
        (r"clear(?:s|ed|ing)?|delet\w+|empt(?:y|ied|ying)|flush\w*|purg\w+|eras\w+|remov\w+|free\w* up", "clear"),
        (r"clean\w*|wip(?:e|ed|ing)|dust(?:ed|ing)|rins\w+|descal\w+|unclog\w*|scrub\w*", "clean"),
        (r"replac\w+|swap\w*|chang(?:e|ed|ing)|switch\w*(?: to)?|different|another|alternat\w+|new|spare", "replace"),
        (r"mov(?:e|ed|ing)|relocat\w+|reposition\w*", "move"),
        (r"disabl\w+|deactivat\w+", "disable"),
        (r"enabl\w+|activat\w+", "enable"),
        (
            r"(?:double[- ]?|re-?)?check\w*|verif(?:y|ied|ying)|ma[kd]\w+ (?:sure|certain)|ensur\w+"
            r"|confirm\w*|inspect\w*"
            r"|review(?:ed|ing)|review(?= (?:the|your|my|each|all|it))|examin\w+|compar\w+|re-?seat\w*|tighten\w*"
            r"|look\w* (?:at|for|in|over|through)|(?:went|gone|go\w*|read\w*) (?:through"
            r"|over)(?= (?:the|your|my|each|every|it))",
            "check",
        ),
        ((
r"contact\w*|call(?:ed|ing)?|phoned|rang|ring|reach\w* out|in touch|(?:sp[eo]+a?k"
        r"|talk)\w* (?:to|with)"
), "contact"),
        (r"ask(?:ed|ing)?|emailed", "contact"),
    )
]  # fmt: skip


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


# These name a fix by themselves: "restart" is one fix whatever else the sentence says.
WHOLE_ACTIONS = _stems("restart factoryreset reinstall signout newpassword reconnect refresh update resend")
# These need their object: checking the ink is not checking the cable.
OPEN_ACTIONS = _stems(
    "check clear clean replace move disable enable contact reenter redownload download install run adjust"
    " calibrate recharge wait increase reduce lower request track"
)
DEVICES = _stems(
    "router computer phone tablet tv printer app browser headphones speaker console camera scanner monitor"
    " thermostat dishwasher washer dryer radiator doorbell microwave kettle remote fridge oven"
    " boiler keyboard mouse watch vacuum parcel"
)
_FILLER = _stems(
    """try tried please sure help issue problem fix resolve solve work suggest recommend step first second thing
    see need want like good idea worth give gave quick simply simple properly correctly minute second hour day
    time twice three four five ten thirty few couple several many one two bit moment let know able may maybe
    perhaps possible sorry hear understand device unit machine box equipment everything whole nothing luck way
    use go get take make keep seem start done morning night week ok okay yes nope well thank lot put""",
)


@dataclass(frozen=True)
class Gist:
    """What a fix comes down to."""

    actions: frozenset[str]
    devices: frozenset[str]
    things: frozenset[str]  # every other word that carries meaning


def canonical(text: str) -> str:
    text = plain(text)
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def terms(text: str) -> frozenset[str]:
    """Every word's stem, as written and in its one spelling."""
    return frozenset(stem(word) for word in words(f"{plain(text)} {canonical(text)}"))


def has_phrase(found: frozenset[str], phrase: str) -> bool:
    """Whether a text's `terms` hold all words of a playbook's phrase, in any order and form."""
    return any(
        (wanted := {stem(word) for word in words(form)} - {"the", "a", "an"}) and wanted <= found
        for form in (plain(phrase), canonical(phrase))
    )


def gist(text: str) -> Gist:
    found = {stem(word) for word in words(canonical(text)) if word not in FUNCTION_WORDS and word.isalpha()}
    actions = frozenset(found & (WHOLE_ACTIONS | OPEN_ACTIONS))
    return Gist(actions, frozenset(found & DEVICES), frozenset(found - actions - DEVICES - _FILLER))
