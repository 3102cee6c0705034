"""What a user's message says: how the last step went, what they ask for and how they feel."""

import re
from dataclasses import dataclass

from kairo.language.sentences import sentences
from kairo.support.records import Mood, Outcome
from kairo.support.vocabulary import either, plain

# A pasted log may follow the complaint. Reading its two ends keeps the patterns fast.
MAX_READ = 1_500

_FEW = r"(?: [\w'-]+){0,3}?"
_SUCCESS = (
    r"(?:work|help|fix|solv|resolv|sort|chang)\w*|do (?:it|any\w+|the trick|a thing|much)|make any|go away"
)
_REJECTS = either(
    r"^\W*(?:no+|nope|nah|naw|negative|nothing|nada|zilch|nein|non|wrong)(?! (?:problem|worries"
    r"|thanks|thank|need|internet"
    r"|wifi|sound|signal|connection|more|longer|one|idea|rush))",
    rf"(?:not|never|neither|none|nothing|hardly|barely){_FEW} (?:{_SUCCESS})",
    r"no (?:\w+ )?(?:luck|joy|dice|good|change|difference|effect|improvement|better|help|use|success"
    r"|go|cigar|different|avail)",
    r"(?:did|does|changed|achieved|made) (?:absolutely )?(?:nothing|zero)|nothing (?:happen|new"
    r"|doing)\w*|without (?:success|luck)",
    r"same(?! (?:here|to you|time|day|account|email|card))|unchanged|as (?:before|ever)|like before"
    r"|worse|square one|in vain",
    r"(?:tried|done|did) (?:all )?(?:that|this|it|those)(?: one)? (?:already|before|twice|\w+ times)"
    r"|already (?:tried|did|done)",
    r"even (?:slower|louder|higher|less)|even now|(?:solved|fixed|helped|sorted) (?:absolutely )?nothing",
    r"been there|useless|pointless|not (?:really|quite|at all|any better)|afraid not|sadly not|unfortunately",
    r"(?:that|it|this) (?:\w+ )?failed|waste of|a bust|a dud|wish (?:it|that|i could)|if only",
)
_PERSISTS = either(
    r"still(?! (?:work(?:s|ing)|fine|good|there\?|have to try|need to try))|persist\w*|continu(?:es"
    r"|ing)|remains|ongoing|unresolved",
    r"(?<!thanks )(?<!thank you )(?<!hello )(?<!hi )(?<!me )(?<!try )(?<!say that )again|once more"
    r"|(?:is|came|come|has come) back(?! (?:up|on|online|to normal))",
    r"(?:has|have) returned|same (?:\w+ )?(?:problem|issue|thing|error|story)|(?:\w+th|third|second) time|back about",
    r"(?:for|lasted) (?:a|an|about|like|\d+|\w+) (?:\w+ )?(?:bit|while|minutes?|hours?|days?),? (?:and |but )?then",
)
_WORKED = either(
    r"(?:that|it|this|which|\w+ing(?: \w+){0,3}?) (?:has |have |really |actually |finally |totally |seems to have )*"
    r"(?:worked|fixed|solved|sorted|helped|resolved|did it|cured|nailed|cracked)",
    r"that was the (?:problem|issue|cause|culprit)|(?:internet|wi-?fi|connection|signal|sound|picture"
    r"|power) (?:is|came) back",
    r"(?:did|done) the (?:trick|job)|^\W*(?:worked|works|fixed|solved|sorted|resolved|success|bingo)"
    r"|that was it|(?<!not )let me (?:back )?in|like a charm",
    r"(?:works|working|fine|good|ok|okay|right|correct|fixed|normal|loads?|loading|prints|printing"
    r"|connected|stable) (?:\w+ )?now",
    r"(?:works|working|online|fine) again|now (?:it |everything )?(?:works|does$|does\W|is (?:working"
    r"|fine|right|correct))|it works",
    r"(?:is|are|been|looks?|seems?|got it|all|problem|issue) (?:all |now |finally )?(?:fixed|solved"
    r"|sorted|resolved|corrected|working|cleared up)",
    r"all (?:good|set|fine)|back (?:online|to normal|in business|up and running)|(?:is|are"
    r"|am) back (?:up|on|in)|up and running",
    r"(?:i am|i got|we are) (?:back |finally )?(?:in|online)(?=\W*$|\W+(?:now|thank))"
    r"|i can (?:\w+ ){1,4}(?:now|again)|(?:can|managed to) (?:finally |now )?(?:log|sign|get) ?(?:in"
    r"|on)\w*",
    r"(?:problem|issue|error|charge|fee|noise) (?:is|has|have) (?:now )?(?:gone|stopped|disappeared)"
    r"|went away|no (?:more|longer) \w+",
    r"(?:refund|parcel|package|order|money|code|it) (?:has |just |finally )*(?:arrived|came through"
    r"|turned up|showed up)|close (?:the|this|my) (?:case|ticket)",
)
_YES = re.compile(r"\W*(?:yes|yep|yeah|yup|it did|it has)(?:\W+(?:it did|thanks|thank you|cheers))*\W*")
_DOUBTS = either(
    r"not|never|nothing|none|neither|if|whether|hope\w*|until|unless|wish|should|would|thought|said|says|claim\w*|told"
    r"|want|need|get (?:it|this)|last (?:time|week|month|year)|used to|was working|yesterday|before|only|when|supposed"
)
_LATER = either(
    rf"not{_FEW} (?:tried|done|had (?:a |the )?(?:chance|time)|got(?:ten)? (?:a?round|to)|try (?:it|that))|not yet",
    rf"(?:will|going to|let me|about to){_FEW} (?:try|do|give|check|look|test|see)",
    r"(?:have|need|yet) to try|(?:hold|hang) on|one (?:sec\w*|moment|minute)|trying (?:it |that )?now|give me a",
)
_CANNOT = either(
    r"(?:can|could|will) not (?:do|try|reach) (?:that|this|it)|(?:do|does) not (?:even )?(?:have|own"
    r"|use) (?:a|an|any|one|access)",
    r"not (?:possible|an option|applicable|able to do)|rather not|does not apply|skip (?:that|this"
    r"|it)|do not want to (?:do|try)",
)
_NEXT = either(
    r"what else|(?:any|some)thing (?:else|different|new)|(?:other|another|more|better"
    r"|different) (?:idea|suggestion|option|way|fix|solution|step)s?",
    r"now what|what (?:now|next)|next step|what (?:should|can|do) i (?:do|try)",
)
_PROBLEM = either(
    r"not|no|never|nothing|unable|without|wrong\w*|incorrect|invalid|broke\w*|bust\w*|dead|died|down"
    r"|off|offline|outage|error\w*|fault\w*",
    r"fail\w*|problem\w*|issue\w*|trouble|bug\w*|glitch\w*|crash\w*|fr[eo]+z\w+|hangs?|stuck|stop\w*"
    r"|slow\w*|dies|lag\w*|drop\w*|keeps?",
    r"miss\w+|lost|late|delayed|damaged|cracked|leak\w*|jam\w*|blank|flicker\w*|overheat\w*|drain\w*"
    r"|buffer\w*|disconnect\w*|times? out",
    r"overcharg\w+|overbill\w+|charged|billed|twice|double\w*|duplicate|too (?:high|much|big|low)"
    r"|higher|more than|instead of|should (?:be|have)",
    r"declin\w+|reject\w*|refus\w+|denied|locked|blocked|suspended|hacked|forgot\w*|expired|mistake"
    r"|dispute|complain\w*|refund|unexpected",
    r"(?:acting|playing|messed|screwed) up|cut\w* out|weird|strange|odd|nois[ey]|terrible|awful|flaky"
    r"|patchy|spotty|unstable|kick\w*|disappear\w*|vanish\w*",
)
_COURTESY = either(
    r"no (?:problems?|issues?|complaints?|trouble|worries|thanks|thank you|rush|need)|not (?:sure"
    r"|bad)|do not (?:know|understand|worry)|nothing else"
)
_ACKNOWLEDGES = either(
    r"ok(?:ay)?|k|alright|all right|right|sure|fine|great|cool|got it|will do|understood|thanks?(?: you)?|thx|cheers",
    r"(?:very|so) much|a lot|bye|goodbye|(?:no,? )?that is (?:all|it|everything)"
    r"|no,? thanks?(?: you)?|sounds good|then",
    r"no (?:problem|worries)|nothing else",
)
_SOMEONE = (
    r"(?:person|human(?: being)?|agent|(?<!password )(?<!task )(?<!device )manager|supervisor|representative|rep"
    r"|operator|advis[eo]r|technician|engineer|staff|employee|boss|colleague|specialist|real people"
    r"|customer (?:service|support|care))"
)
_ANYONE = rf"(?:{_SOMEONE}|some(?:one|body)|any(?:one|body))"
_PERSON = either(
    rf"(?:speak|talk|chat|deal)(?:ing)? (?:to|with){_FEW} {_ANYONE}",
    rf"(?:get|give|find|fetch|send|bring|connect|transfer|put|pass|hand|want|need|like|prefer|demand|request"
    rf"|reach|is there|(?:can|could|may) i have)(?: [\w'-]+){{0,5}}? (?:{_SOMEONE}|some(?:one|body))",
    rf"(?:real|actual|live|living) (?:person|human|agent|people)|^\W*(?:a )?{_SOMEONE}(?:\W+(?:please|pls|now))*\W*$",
    rf"(?:can|could|would|will) (?:an? )?{_ANYONE}(?: \w+){{0,4}}? (?:call|ring|phone|contact|look|take)",
    r"(?:some(?:one|body)|a person|a human) (?:needs )?to (?:call|ring|phone|contact|look|take over)|call me back",
    r"escalate|hand[- ]?(?:off|over)|put me through|transfer me|formal complaint|(?:i|to) complain",
    r"(?:done|enough|finished|tired|sick) (?:\w+ ){0,3}(?:ro|chat)?bots?",
)
_NO_PERSON = either(
    r"(?:do not|no|never) (?:want|need|wish|escalate)(?! (?:a|this|the|to talk to a) (?:ro)?bot)|not escalate",
    r"are you|am i|(?:was|after|tried|been) (?:to )?(?:talk|speak)\w*|(?:can"
    r"|could) not (?:\w+ )?(?:talk|speak|chat|hear)",
    r"(?:looks?|seems?|sounds?|feels?) like|(?:e-?mail|message|file|money|text)s? (?:to|from)",
)
_HISTORY = either(
    r"what (?:\w+ ){0,3}(?:we|i|you) (?:\w+ )?(?:tried|try|done|suggest\w*) (?:so far|already|before"
    r"|last time)|what have (?:we|i) (?:\w+ )?tried",
    r"(?:status|history|summary|progress|update|news) (?:of|on|about|with) (?:my|the|this|our)|recap"
    r"|where (?:are we|do we stand|were we)",
    r"(?:do you )?remember (?:my|the|what) (?:\w+ )?(?:problem|issue|case)|any (?:news|updates?)\W*$"
    r"|my (?:open )?(?:cases?|tickets?)\W*$",
)
_SENT = re.compile(
    r"\b(?:did|have|has|was|will|when|can|could)\b[^.!?]{0,40}\b(?:sen[dt]|forward\w*|escalated"
    r"|refund(?:ed| me| it)|pass\w* (?:it )?on|get back to me|call me)\b[^.!?]*\?"
)
_QUESTION = re.compile(
    r"\?\W*$|^\W*(?:how|what|where|which|why|who|(?:can|could|should|do|is|will) (?:i|you|it|that))\b"
)
_HOW = re.compile(
    r"\b(?:how (?:do|can|to|long|would)|where (?:is|do|can|are|to)|what (?:is|does|do you mean)|which"
    r"|explain|not (?:find|understand))\b"
)
_MOODS = {
    Mood.ANGRY: either(
        r"furious|angry|livid|fuming|outrage\w*|unacceptable|disgrace\w*|disgust\w*|appall\w+"
        r"|incompeten\w+|pathetic|scam\w*|thie\w+",
        r"f+u+c*k\w*|f\W+(?:k|ing)|wtf|ffs|(?:bull)?shit\w*|pissed|idiots?|worst|lawyer|sue you"
        r"|ombudsman|hate (?:this|you)|last straw",
    ),
    Mood.FRUSTRATED: either(
        r"frustrat\w+|fed up|(?:sick|tired) of|ridiculous|absurd|useless|wast(?:e|ed"
        r"|ing) (?:of )?(?:my )?time|how many (?:more )?times|a joke",
        r"had enough|had it|(?:losing|lost|out of) (?:my )?patience|driving me|give up|kidding"
        r"|exasperat\w+|unbelievable|damn\w*|upset|end of my|infuriat\w+|wits",
    ),
    Mood.ANNOYED: either(
        r"annoy\w+|irritat\w+|u+g+h+|a+r+g+h+|sigh|come on|seriously|disappoint\w+|not (?:happy"
        r"|impressed|great)|unhappy|yet again|getting old|hassle|(?:\w+th|third) time"
    ),
}  # fmt: skip
_UNFEELING = re.compile(r"\b(?:not|never) (?:\w+ )?(?:angry|upset|annoyed|frustrated|furious)\b")


@dataclass(frozen=True)
class Reading:
    text: str
    outcome: Outcome | None  # of the last step; PENDING when the user says that they have not tried it yet
    rejects: bool  # turns a step down in so many words, as opposed to repeating the complaint
    persists: bool  # "still", "again": speaks of a problem that is known
    problem: bool
    question: bool
    wants_person: bool
    wants_history: bool
    mood: Mood
    assents: bool  # a bare "yes", which is a success only in answer to "Did it work?"


def read(text: str) -> Reading:
    if len(text) > MAX_READ:
        text = f"{text[: MAX_READ * 2 // 3]}\n{text[-MAX_READ // 3 :]}"
    parts = [plain(sentence) for sentence in sentences(text)]
    said = " ".join(parts)
    statements = [part for part in parts if not _HOW.search(part)]
    clauses = [clause for part in parts for clause in re.split(r"[,;] | but ", part)]
    worked = _says_worked(parts)
    rejects = not worked and any(
        _REJECTS.search(part) or _NEXT.search(part) for part in statements if not _is_hypothetical(part)
    )
    persists = not worked and any(_PERSISTS.search(part) for part in statements)
    return Reading(
        text=text,
        outcome=_outcome(said, worked=worked, failed=rejects or persists),
        rejects=rejects,
        persists=persists,
        problem=not worked and any(map(is_complaint, statements)),
        question=any(_QUESTION.search(part) or _HOW.search(part) for part in parts),
        wants_person=any(_PERSON.search(clause) and not _NO_PERSON.search(clause) for clause in clauses),
        wants_history=bool(_HISTORY.search(said) or _SENT.search(said)),
        assents=bool(_YES.fullmatch(said)),
        mood=Mood.SATISFIED if worked else _mood(text, said),
    )


def is_acknowledgement(text: str) -> bool:
    """Thanks or an "OK", and nothing else."""
    return len(text) < 80 and not re.search(r"\w", _ACKNOWLEDGES.sub("", plain(text)))


def is_complaint(sentence: str) -> bool:
    return bool(_PROBLEM.search(_COURTESY.sub("", plain(sentence))))


def _outcome(said: str, *, worked: bool, failed: bool) -> Outcome | None:
    if worked:
        return Outcome.WORKED
    if "👎" in said:
        return Outcome.FAILED
    if _LATER.search(said) and not re.search(r"\b(?:did not (?:work|help)|nope|will not)\b", said):
        return Outcome.PENDING
    if _CANNOT.search(said):
        return Outcome.SKIPPED
    return Outcome.FAILED if failed else None


def _is_hypothetical(sentence: str) -> bool:
    return bool(re.search(r"\b(?:what if|in case)\b|^\W*(?:and |but )?if\b(?! only)", sentence))


def _says_worked(parts: list[str]) -> bool:
    """The last word counts: "it worked, but now it is down again" is a failure."""
    worked = False
    for part in parts:
        for clause in re.split(r"[,;]| - |—| (?=but |then |and (?:now|then) )", part):
            found = _WORKED.search(clause)
            if found and not part.endswith("?") and not _DOUBTS.search(clause) and not _unwell(clause, found):
                worked = True
            elif _PERSISTS.search(clause) or _REJECTS.search(f". x {clause}") or is_complaint(clause):
                worked = False
    return worked


def _unwell(clause: str, success: re.Match[str]) -> bool:
    """ "No longer crashes" is good news and "no longer works" is not, nor is "it arrived broken"."""
    if success[0].startswith("no "):
        return not is_complaint(success[0].split(" ", 2)[2])
    rest = clause[success.end() :]
    return bool(
        re.search(r"\bstopped\b", clause[: success.start()])
        or re.search(
            r"\b(?:nothing|broken|damaged|late|cracked|wrong|for (?:a|an|\d+|\w+ \w+s)|on my \w+)\b", rest
        )
    )


def _mood(text: str, said: str) -> Mood:
    said = _UNFEELING.sub("", said)
    mood = next((mood for mood, pattern in _MOODS.items() if pattern.search(said)), Mood.CALM)
    letters = [letter for letter in text if letter.isalpha()]
    shouts = len(re.findall(r"\b[A-Z]{2,}\b(?![-\d])", text)) >= 3 and sum(
        map(str.isupper, letters)
    ) > 0.6 * len(letters)
    if shouts or re.search("[😡🤬😠😤]", text):
        return max(mood, Mood.FRUSTRATED, key=lambda each: each.level)
    return Mood.ANNOYED if mood == Mood.CALM and re.search(r"[!?]{2}", text) else mood
