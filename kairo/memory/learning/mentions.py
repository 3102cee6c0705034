"""Facts dropped in passing inside an English question or request, put as statements."""

import re

from kairo.memory.learning.language import english

_BEING = r"(?:<female>|<male>|<person>|<pet>)"
_NAME = r"(?-i:(?!I\b)[A-Z][^\W\d_]+(?: (?!I\b)[A-Z][^\W\d_]+)?)"
_MODEL = r"(?:[a-z]{1,2}-?){0,2}\d[\w-]*"
_MODIFIER = r"(?:(?!(?:<function>|<aux>|<preposition>|<negation>)\b(?!-))[\w.-]+ )"
_STOP = r"(?=[,;?!]|\.?$| (?:what|how|which|should|can|could|would|do you|is it|so|but)\b)"
_ROLE = (
    r"(?:^|(?<=, )|(?<=for me )|(?P<late>(?<= )))(?:speaking )?(?:as|being) "
    r"(?P<role>(?:an? |someone |somebody )[^,;?!]{3,70}?)"
    rf"(?:{_STOP}|(?= I\b))"
)
_STATE = r"^being (?P<state>[^,;?!]{3,50}?)(?=,|$)"
_LIKE_MINE = rf"\b(?P<what>{_MODIFIER}{{0,2}}?(?:<condition>|<belonging>|<pet>)) like (?:mine|ours)\b"
_MOVE = rf"\b(?:my|our) move(?P<where>(?: from {_NAME})? to {_NAME})"
_WORKPLACE = (
    rf"\bmy (?:\w+ )?(?:shifts?|job|work|colleagues|desk) (?P<where>at (?:the )?{_MODIFIER}?[\w-]+){_STOP}"
)
_LIKE_ME = r"\bfor (?P<role>(?:an? |someone )[^,;?!]{3,60}?),? like (?:me|myself|I (?:do|am))\b"
_RELATIVE = (
    rf"\b(?P<who>(?:my|our) {_MODIFIER}{{0,3}}?(?:{_BEING}|[\w-]+(?=,? which))(?:,? {_NAME})?),? "
    rf"(?:who|which)(?P<rest>(?:'s)? [^,;?!]{{3,120}}?)"
    r"(?=[,;?!]|\.?$)"
)
_APPOSITION = (
    rf"\b(?P<who>(?:my|our) {_BEING}(?: {_NAME})?)(?:, | \()(?P<what>an? [^,;?!()]{{3,50}}?|\d\d?)"
    r"(?=[,;?!)]|\.?$)"
)
_ACQUIRED = (
    rf"\b(?:the|this|that|a|an) (?P<thing>{_MODIFIER}{{1,3}})(?<!ing )(?:that |which )?"
    r"(?P<did>(?:I|we)(?:'ve)? (?:just |recently )?"
    r"(?:bought|got|adopted|inherited|planted|rescued|built|started|booked|had|own|keep|grow|drive"
    r"|take|run|teach)"
    r"|(?:I'm|we're|I am) (?:running|hosting|taking|building|writing|training for|restoring|studying"
    rf"|teaching|planning|organi[sz]ing|renting))(?P<rest>(?: [^,;?!]{{1,60}}?)??){_STOP}"
)
_WHEN = rf"\b(?:when|while|before|after|once|until) (?P<clause>(?:I|we)(?:'m|'re)? [^,;?!]{{3,80}}?){_STOP}"
_TOLD = (
    rf"\b(?:tell|explain to|let) (?:my|our) [^,;?!]{{3,30}}? (?:know )?that "
    rf"(?P<clause>(?:I|we)(?:'m|'re|'ve)? [^,;?!]{{3,80}}?){_STOP}"
)
_TAKEN = rf"\bthe (?P<thing>{_MODIFIER}{{1,2}})(?:that )?I(?:'m| am) on{_STOP}"
_POST = (
    rf"\bmy (?:\w+ )?(?:job|work|role|career|day|week|month|year) as (?P<role>an? [^,;?!]{{3,40}}?){_STOP}"
)
_AGED = r"\b(\d\d?|<number>)[ -](year|yr|month|week)s?[ -]old\b"
_POSSESSION = (
    rf"\b(?P<whose>my|our) (?P<thing>{_MODIFIER}{{0,4}}"
    r"(?!(?:<function>|<aux>|<preposition>)\b(?!-))[\w-]+)(?P<owns>'s)?"
    rf"(?P<rest>(?: (?:(?:to|in|at|on|with|as an?) (?:the )?(?:<time>|{_NAME}|\d\w*)|<time>)\b)*)"
)
# A question about what KAIRO remembers presupposes its facts without telling them.
_RECALL = (
    r"^(?:do you (?:remember|recall|know (?:my|our|<wh>))|remind me|what (?:did|have) I"
    r"|what do you (?:know|remember)"
    r"|tell me (?:about )?my|who(?:'s| is| was)|(?:do|did|have|am) I (?!need|have to|supposed|allowed))\b"
    r"|^(?:what|when|where|how old|which)(?: \w+)?(?:'s| is| was| are| does| did| do) (?:my|our)\b"
)
_NOT_A_ROLE = (
    r"\b(?:result|rule|whole|joke|test|example|list|table|start|reminder|follow-up|matter|side|gift"
    r"|present|treat|snack"
    r"|substitute|replacement|alternative|child|kid|teenager|first|last|next|bonus|favou?r|aside|note"
    r"|ai|assistant|model)\b"
)
_TELLING = (
    r"(?:\d.*|.*-old|<number>|new|bad|broken|sprained|torn|vegan|vegetarian|elderly|teenage|pregnant"
    r"|electric|gluten-free)"
)
_HEAD = rf"{_BEING}|<condition>|<occasion>|<belonging>|<household>|.*-old"
_DESCRIBED = (
    rf"(?:(?:19|20)\d\d|new|old) {_NAME}(?: {_MODEL})?|{_NAME} (?:{_MODEL}|{_NAME})"
    r"|(?:two|three|four|five|six) [\w-]+ies|(?:bad|broken|sprained|torn|new|electric|vintage"
    r"|(?:gluten|dairy)-free|low-\w+|vegan|keto) [\w-]+"
)
_NOT_OWNED = "<chatter>|code|password|file|link|script|build"
_THEIRS = rf" {_MODIFIER}{{0,2}}(?:<condition>|<occasion>)\b(?: (?:(?:to|in|on) )?(?:<time>|{_NAME}))*"
_HOME = rf"(?P<place>{_NAME}),? \(?where (?P<does>(?:I|we) (?:live|work|study|grew up))\b"
_SOMEONE = rf"\b(?:someone|somebody|people) like me (?P<what>(?:with|who) [^,;?!]{{3,60}}?){_STOP}"
_DEPENDANT = r"<pet>|wife|husband|girlfriend|boyfriend|son|daughter|toddler|baby|newborn|twins"


def mentions(text: str) -> list[str]:
    """What a question or request lets slip about the user."""
    return [re.sub(r"^I am some(?:one|body) with ", "I have ", fact) for fact in _mentions(text)]


def _mentions(text: str) -> list[str]:
    find = english().regex
    if find(_RECALL).search(text):
        return []
    text = find(_AGED).sub(r"\1-\2-old", text)
    found = roles(text)
    found += [match["clause"] for match in find(_TOLD).finditer(text)]
    found += [f"I am on {match['thing'].strip()}" for match in find(_TAKEN).finditer(text)]
    found += [f"I have {_with_article(match['what'])}" for match in find(_LIKE_MINE).finditer(text)]
    found += [f"I am moving{match['where']}" for match in find(_MOVE).finditer(text)]
    found += [f"I work {match['where']}" for match in find(_WORKPLACE).finditer(text)]
    found += [f"I work as {match['role']}" for match in find(_POST).finditer(text)]
    for match in find(_RELATIVE).finditer(text):
        found.append(
            match["who"].replace(",", "") + match["rest"].replace("'s ", " is ", match["rest"][0] == "'")
        )
        text = text.replace(match[0], ",")
    for match in find(_APPOSITION).finditer(text):
        found.append(f"{match['who']} is {match['what']}")
        text = text.replace(match[0], ",")
    found += [f"{match['does']} in {match['place']}" for match in find(_HOME).finditer(text)]
    found += [f"I am someone {match['what']}" for match in find(_SOMEONE).finditer(text)]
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
    """What "my ..." tells, when it tells more than that the user owns an everyday thing."""
    find = english().regex
    words = match["thing"].split()
    have = "I have" if match["whose"].lower() == "my" else "We have"
    heads = [place for place, word in enumerate(words) if find(_HEAD).fullmatch(word)]
    if not heads:
        # No known noun ends the phrase, so keep only as much as is surely part of it.
        sure = find(_DESCRIBED).match(match["thing"])
        if not sure or find(_NOT_OWNED).fullmatch(sure[0].split()[-1]):
            return None
        return f"{have} {_with_article(sure[0])}"
    head = heads[0]
    while head + 1 in heads:
        head += 1
    noun, thing, after = words[head], " ".join(words[: head + 1]), " ".join(words[head + 1 :])
    if find(f"{_BEING}|.*-old").fullmatch(noun):
        if about := _about_someone(match, thing, after):
            return about
        tells = head > 0 or noun.endswith("-old") or find(_DEPENDANT).fullmatch(noun)
        return f"{have} {_with_article(thing)}" if tells else None
    rest = "" if after else match["rest"]
    tells = (
        rest
        or find("<condition>|<belonging>").fullmatch(noun)
        or (head and find(_TELLING).fullmatch(words[0]))
    )
    if (
        not tells
        or match["owns"]
        or (after and not find(r"(?:<verb>s?|\w+ing|\w+er|alive|worse)\b").match(after))
    ):
        return None
    return f"{have} {_with_article(thing)}{rest}"


def _about_someone(match: re.Match[str], who: str, after: str) -> str | None:
    """ "My son Eli", "my mum in Accra" or "my sister's wedding in May"."""
    find = english().regex
    subject, verb = f"{match['whose']} {who}", "are" if _is_plural(who) else "is"
    if name := find(_NAME).match(after):
        return f"{subject} {verb} called {name[0]}"
    if match["owns"]:
        owned = find(_THEIRS).match(match.string, match.end("owns"))
        if owned and (_is_dated_or_named(owned[0]) or find(r"\d|<condition>").search(owned[0])):
            return f"{subject} has {_with_article(owned[0].strip())}"
    elif suffers := find(rf" with (?P<what>{_MODIFIER}{{0,2}}<condition>)\b").match(
        match.string, match.end("thing")
    ):
        return f"{subject} has {_with_article(suffers['what'])}"
    elif place := find(rf" in {_NAME}").match(match["rest"]):
        return None if english().finds("time", place[0]) else f"{subject} {verb}{place[0]}"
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
