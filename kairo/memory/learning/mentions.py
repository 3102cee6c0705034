"""Facts dropped in passing inside an English question or request, put as statements."""

import re

from kairo.memory.learning.language import english

_BEING = r"(?:<female>|<male>|<person>|<pet>)"
_NAME = r"(?-i:(?!I\b)[A-Z][^\W\d_]+(?: (?!I\b)[A-Z][^\W\d_]+)?)"
_MODIFIER = r"(?:(?!(?:<function>|<aux>|<preposition>|<negation>)\b(?!-))[\w.-]+ )"
_STOP = r"(?=[,;?!]|\.?$| (?:what|how|which|should|can|could|would|do you|is it|so|but)\b)"
_ROLE = (
    r"(?:^|(?<=, )|(?<=for me )|(?P<late>(?<= )))(?:speaking )?(?:as|being) (?P<role>(?:an? |someone |somebody )[^,;?!]{3,70}?)"
    rf"(?:{_STOP}|(?= I\b))"
)
_STATE = r"^being (?P<state>[^,;?!]{3,50}?)(?=,|$)"
_LIKE_ME = r"\bfor (?P<role>(?:an? |someone )[^,;?!]{3,50}?) like (?:me|myself)\b"
_RELATIVE = (
    rf"\b(?P<who>(?:my|our) {_MODIFIER}{{0,3}}?(?:{_BEING}|[\w-]+(?=,? which))(?:,? {_NAME})?),? (?:who|which)(?P<rest>(?:'s)? [^,;?!]{{3,120}}?)"
    r"(?=[,;?!]|\.?$)"
)
_APPOSITION = rf"\b(?P<who>(?:my|our) {_BEING}(?: {_NAME})?)(?:, | \()(?P<what>an? [^,;?!()]{{3,50}}?|\d\d?)(?=[,;?!)]|\.?$)"
_ACQUIRED = (
    rf"\b(?:the|this|that|a|an) (?P<thing>{_MODIFIER}{{1,3}})(?:that |which )?(?P<did>(?:I|we)(?:'ve)? (?:just |recently )?"
    r"(?:bought|got|adopted|inherited|planted|rescued|built|started|booked|own|keep|grow|drive|take|run|teach)"
    rf"|(?:I'm|we're|I am) (?:running|hosting|taking|building|writing|training for|restoring))(?P<rest>(?: [^,;?!]{{1,60}}?)??){_STOP}"
)
_WHEN = rf"\b(?:when|while|before|after|once|until) (?P<clause>(?:I|we)(?:'m|'re)? [^,;?!]{{3,80}}?){_STOP}"
_POSSESSION = (
    rf"\b(?P<whose>my|our) (?P<thing>{_MODIFIER}{{0,4}}(?!(?:<function>|<aux>|<preposition>)\b(?!-))[\w-]+)(?P<owns>'s)?"
    rf"(?P<rest>(?: (?:(?:to|in|at|on|with|as an?) (?:the )?(?:<time>|{_NAME}|\d\w*)|<time>)\b)*)"
)
# A question about what KAIRO remembers presupposes its facts without telling them.
_RECALL = (
    r"^(?:do you (?:know|remember|recall)|remind me|what did I|what do you (?:know|remember)|tell me about my|who(?:'s| is| was))\b"
    r"|^(?:what|when|where|how old|which)(?: \w+)?(?:'s| is| was| are| does| did| do) (?:my|our|I)\b"
)
_NOT_A_ROLE = (
    r"\b(?:result|rule|whole|joke|test|example|list|table|start|reminder|follow-up|matter|side|gift|present|treat|snack"
    r"|substitute|replacement|alternative|child|kid|teenager|first|last|next|bonus|favou?r|aside|note|ai|assistant|model)\b"
)
_TELLING = r"(?:\d.*|.*-old|<number>|new|bad|broken|sprained|torn|vegan|vegetarian|elderly|teenage|pregnant|electric|gluten-free)"
_DEPENDANT = r"<pet>|wife|husband|girlfriend|boyfriend|son|daughter|toddler|baby|newborn|twins"


def mentions(text: str) -> list[str]:
    """What a question or request lets slip about the user."""
    find = english().regex
    if find(_RECALL).search(text):
        return []
    found = roles(text)
    for match in find(_RELATIVE).finditer(text):
        found.append(
            match["who"].replace(",", "") + match["rest"].replace("'s ", " is ", match["rest"][0] == "'")
        )
        text = text.replace(match[0], ",")
    for match in find(_APPOSITION).finditer(text):
        found.append(f"{match['who']} is {match['what']}")
        text = text.replace(match[0], ",")
    for match in find(_ACQUIRED).finditer(text):
        found.append(f"{match['did']} {_with_article(match['thing'].strip())}{match['rest']}")
    found += [match["clause"] for match in find(_WHEN).finditer(text) if _is_dated_or_named(match["clause"])]
    return found + [fact for match in find(_POSSESSION).finditer(text) if (fact := _possession(match))]


def roles(text: str) -> list[str]:
    """ "As a nurse" and "being vegan", as "I am ..."."""
    find = english().regex
    found = []
    for match in (*find(_ROLE).finditer(text), *find(_LIKE_ME).finditer(text)):
        # Late in a sentence, "as a ..." describes the user only in "what should I eat as a runner".
        late = match.groupdict().get("late") is not None
        if late and not re.search(
            r"\b(?:should|can|do|could) I\b(?!.*\b(?:use|work|get|save|become|job)\b)", text[: match.start()]
        ):
            continue
        if not find(_NOT_A_ROLE).search(" ".join(match["role"].split()[:3])):
            found.append(f"I am {match['role']}")
    return found or [f"I am {match['state']}" for match in find(_STATE).finditer(text)]


def _is_dated_or_named(text: str) -> bool:
    return bool(
        english().finds("time", text) or english().regex(rf"\b(?:to|in|at|visit) {_NAME}").search(text)
    )


def _possession(match: re.Match[str]) -> str | None:
    find = english().regex
    words = match["thing"].split()
    have = "I have" if match["whose"].lower() == "my" else "We have"
    heads = [
        n for n, word in enumerate(words) if find(f"{_BEING}|<condition>|<occasion>|.*-old").fullmatch(word)
    ]
    if not heads:
        # No known noun ends the phrase, so keep only as much as is surely part of it.
        telling = find(
            rf"(?:(?:19|20)\d\d |new |old )?{_NAME}(?: \d+\w*)?|(?:bad|broken|sprained|torn|new|electric) [\w-]+"
        ).match(match["thing"])
        sure = (
            telling
            and " " in telling[0]
            and not find("<chatter>|code|password|file").fullmatch(telling[0].split()[-1])
        )
        return f"{have} {_with_article(telling[0])}" if telling and sure else None
    head = heads[0]
    while head + 1 in heads:
        head += 1
    thing, after = " ".join(words[: head + 1]), " ".join(words[head + 1 :])
    if find(f"{_BEING}|.*-old").fullmatch(words[head]):
        if name := find(_NAME).match(after):
            return f"{match['whose']} {thing} {'are' if _is_plural(thing) else 'is'} called {name[0]}"
        if match["owns"]:
            rest = match.string[match.end("owns") :]
            owned = find(
                rf" {_MODIFIER}{{0,2}}(?:<condition>|<occasion>)\b(?: (?:(?:to|in|on) )?(?:<time>|{_NAME}))*"
            ).match(rest)
            if owned and (
                _is_dated_or_named(owned[0])
                or english().finds("condition", owned[0])
                or re.search(r"\d", owned[0])
            ):
                return f"{match['whose']} {thing} has {_with_article(owned[0].strip())}"
        telling_word = head > 0 or words[head].endswith("-old") or find(_DEPENDANT).fullmatch(words[head])
        return f"{have} {_with_article(thing)}" if telling_word else None
    if after:
        return None
    if (
        find("<condition>").fullmatch(words[head])
        or match["rest"]
        or (head and find(_TELLING).fullmatch(words[0]))
    ):
        return f"{have} {_with_article(thing)}{match['rest']}"
    return None


def _is_plural(thing: str) -> bool:
    return re.search(r"(?:[^su]s|children)$", thing) is not None


def _with_article(thing: str) -> str:
    countable = re.search(
        r"(?:allergy|intolerance|injury|disorder|phobia|wheelchair|pacemaker|pregnancy)$", thing
    )
    if _is_plural(thing) or (thing.split()[-1].lower() in english().words("condition") and not countable):
        return thing
    return ("an " if re.match(r"[aeio]|u(?!ni|s|k)|8|1[18]-", thing, re.IGNORECASE) else "a ") + thing
