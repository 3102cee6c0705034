"""What the mediator says to a message that is not about a draft: counts, agreements, advice or talk."""

import re
from collections.abc import Sequence

from kairo.chat.briefing import Briefing, Turn
from kairo.chat.markdown import as_typed, paragraphs
from kairo.language.dates import find_period
from kairo.language.sentences import sentences
from kairo.language.words import content_words
from kairo.mediator import replies
from kairo.mediator.choice import barred
from kairo.mediator.drafts import is_question
from kairo.mediator.household import Household
from kairo.mediator.knowledge import knowledge
from kairo.mediator.records import FindingKind, Outcome, Scope
from kairo.mediator.screen import Impartial
from kairo.mediator.sentences import QUARREL, Cast, people_in, topic_in
from kairo.memory.records import Role, Source

# Two sentences, with room for one that the screen drops.
ADVICE_TOKENS = 80
TALK_TOKENS = 140
# How far back "it" and "we" are looked up.
EARLIER_MESSAGES = 6


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_ADVICE = _pattern(
    r"\b(?:advi[cs]e|suggest\w*|recommend\w*|ideas?|tips?|solution|compromise|mediate|help|what (?:else|now|next)|"
    r"(?:should|can|could|do) (?:\w+ ){1,3}(?:do|try)\b|how (?:do|can|could|should|to)\b|what to (?:do|try)|"
    r"(?:keeps?|always|tired of|sick of) (?:\w+ )?(?:argu|fight|bicker)\w*)"
)
_ELSE = _pattern(
    r"\b(?:what else|anything else|something else|another (?:idea|option|suggestion)|other (?:ideas?|options?))\b"
)
_PATTERNS = _pattern(
    r"\b(?:patterns?|trends?|keeps? (?:coming|happening)|summar\w+|overview|statistics|stats"
    r"|triggers?|(?:the|our|my) log)\b"
)
_KINDS = (
    (_pattern(r"\bwho\b"), (FindingKind.PERSON,)),
    (_pattern(r"\btrigger|\bcause|\bwhy\b|\bsets? (?:\w+ )?off"), (FindingKind.TRIGGER,)),
    (
        _pattern(r"\bworse|\bbetter|\btrend|\bsever|\bmore often"),
        (FindingKind.SEVERITY, FindingKind.FREQUENCY),
    ),
    (
        _pattern(r"\bwhen\b|\b(?:what|which) (?:time|day|weekday)|days\b"),
        (FindingKind.WEEKDAY, FindingKind.TIME),
    ),
    (
        _pattern(r"\babout\b.*\bmost|\bmost\b.*\babout|\btopics?\b|^what do .* about\W*$"),
        (FindingKind.TOPIC,),
    ),
)
_ENTRIES = _pattern(
    r"\bhow (?:many|often)|\b(?:last|latest|recent)\b|\b(?:list|show)\b|^(?:did|have|has|was|were)\b"
    r"|\bwhat (?:happened|did)"
)
_OF_THE_LOG = _pattern(r"\b(?:involved|logged|conflicts?|rows|getting (?:worse|better))\b")
_BLAME = _pattern(
    r"\b(?:whose fault|to blame|at fault|who(?:['’]s| is| was) (?:right|wrong|in the)|on purpose|take my side)\b"
)
_AGREEMENTS = _pattern(r"\bagree(?:d|ments?)?\b|\b(?:is|did|has) (?:it|that|the \w+(?: \w+)?) (?:work|help)")
_FAILED = _pattern(
    r"(?:\bnot|n['’]t|\bnever|\bstopped) (?:\w+ )?(?:work|help|last|hold)\w*|\b(?:failed|fell apart"
    r"|useless|no use)\b|\bnobody (?:\w+ )?(?:stuck|sticks|follow\w*)"
)
_WORKED = _pattern(
    r"\b(?:works|worked|is working|helped|helps|is helping)\b(?! (?:night|late|early|from|at|on|in"
    r"|until|shift|weekend|me|with))"
)
_POINTS_BACK = _pattern(
    r"^\W*(?:\w+,? ){0,2}(?:it|that|this)\b|\b(?:agreement|deal|plan|tried (?:it|that))\b"
)

_RULES = "Do not count, and do not say when disputes happen."


class Answers:
    def __init__(self, household: Household, turn: Turn, cast: Cast, earlier: Sequence[str | None]) -> None:
        """`earlier` has the action that each earlier reply proposed, if it proposed one."""
        self.proposed: str | None = None  # the action that this reply proposes
        self._earlier = earlier
        self._household = household
        self._turn = turn
        self._cast = cast
        self._text = turn.message.text[:2000]
        self._now = turn.message.at
        self._scope = self._named_in(self._text)

    def briefing(self) -> Briefing:
        text = self._text
        if verdict := self._verdict():
            return verdict
        if _BLAME.search(text):
            return self._advice("I take no side, and I cannot know anyone's motives.")
        if _ADVICE.search(text) and not (_AGREEMENTS.search(text) and re.match(r"(?i)did|has|is|does", text)):
            return self._advice()
        if is_question(text) and _AGREEMENTS.search(text):
            return Briefing(answer=replies.agreements(self._agreed(self._scope)))
        about_log = QUARREL.search(text) or _OF_THE_LOG.search(text)
        if _PATTERNS.search(text) or (about_log and any(map(is_question, sentences(text)))):
            return Briefing(answer=self._counts())
        return self._talk(self._scope)

    def _counts(self) -> str:
        scope, text = self._scope, self._text
        disputes = self._household.disputes(scope.people, scope.topic)
        if not disputes:
            return replies.nothing_logged(scope)
        kinds = next((kinds for pattern, kinds in _KINDS if pattern.search(text)), ())
        weekday = re.search(r"(?i)\bon (?:an? )?(\w+day)(s?)\b", text)
        if weekday and (weekday[2] or "how" in text.lower()):
            on = [d for d in disputes if f"{d.at:%A}".lower() == weekday[1].lower()]
            return replies.entries(on, scope, f"{weekday[1].capitalize()}s, out of {len(disputes)}")
        period = find_period(text, self._now)
        if (
            not _PATTERNS.search(text)
            and FindingKind.PERSON not in kinds
            and (period or _ENTRIES.search(text))
        ):
            inside = [d for d in disputes if period is None or d.at in period]
            return replies.entries(
                inside, scope, re.sub(r"(?i)^(?:in|on|during) ", "", period.text) if period else ""
            )
        found = replies.findings(self._household.patterns(scope.people, scope.topic), scope, kinds)
        return paragraphs(found, replies.ahead(self._household.warnings(self._now)))

    def _advice(self, lead: str = "") -> Briefing:
        scope = self._meant()
        advice = self._household.advise(scope.people, scope.topic, self._turn.persona, self._now)
        if advice.help:
            return Briefing(answer=advice.help)
        if not advice.evidence:
            return self._talk(scope, paragraphs(lead, replies.nothing_logged(scope)))
        fresh = [r for r in advice.recommendations if r.action not in self._earlier]
        if _ELSE.search(self._text) and fresh:
            self.proposed = fresh[0].action
            return Briefing(answer=replies.steps(fresh))
        opening = paragraphs(lead, replies.evidence(advice))
        if not advice.recommendations:
            return Briefing(answer=paragraphs(opening, replies.steps(())))
        first, topic = advice.recommendations[0], advice.scope.topic
        self.proposed = first.action
        # The action is chosen here, so the model may not bring in another.
        others = [action for action in knowledge().actions if action.id != first.action]
        plain = f"Here is what I would try first about {as_typed(topic)}."
        return Briefing(
            context=(
                f"The household's dispute is about {topic}. Your advice is: {first.title.lower()}. In two short "
                f"sentences, say that you understand and why this advice helps. Give no other advice. {_RULES}"
            ),
            opening=opening,
            closing=replies.steps(advice.recommendations),
            screen=Impartial("", others, plain, advising=True, max_sentences=2),
            fallback=plain,
            max_tokens=ADVICE_TOKENS,
        )

    def _talk(self, scope: Scope, opening: str = "") -> Briefing:
        turn = self._turn
        if (scope.people or scope.topic) and (instead := self._household.help_for(scope)):
            return Briefing(answer=instead)
        known = [self._text, *(found.text for found in turn.recalled if found.source != Source.SUMMARY)]
        otherwise = f"I am listening. {'' if opening else replies.HOW_TO_LOG}".strip()
        return Briefing(
            context=_RULES,
            opening=opening,
            closing="" if turn.history else replies.ahead(self._household.warnings(self._now)),
            screen=Impartial(" ".join(known), barred(self._agreed(scope), turn.persona), otherwise),
            fallback=otherwise,
            max_tokens=TALK_TOKENS,
        )

    def _verdict(self) -> Briefing | None:
        """ "The rota didn't work" judges that agreement, and records it first if it never was."""
        text = " ".join(s for s in sentences(self._text) if not is_question(s))
        failed = bool(_FAILED.search(text))
        if not failed and not _WORKED.search(text):
            return None
        scope = self._meant()
        named = [action for action in knowledge().actions if action.named_in(text)]
        agreed = [outcome.agreement for outcome in self._agreed(scope)]
        meant = [
            a for a in agreed if any(action.id == a.action or action.named_in(a.text) for action in named)
        ]
        meant = meant or [a for a in agreed if len(set(content_words(a.text)) & set(content_words(text))) > 2]
        if not meant and not named and _POINTS_BACK.search(text):
            named = [action for action in knowledge().actions if action.id in self._earlier[-1:]]
            meant = [a for a in agreed if not named or a.action == named[0].id]
        if not meant and not (failed and named):
            return None
        topic = scope.topic if meant or scope.topic else None
        agreement = (
            meant[-1]
            if meant
            else self._household.agree(named[0].title, scope.people, topic, self._now, named[0].id)
        )
        self._household.judge(agreement.id, not failed)
        quoted = f"“{as_typed(agreement.text)}”"
        if not failed:
            return Briefing(answer=f"Good to hear. I marked {quoted} as working.")
        self._scope = agreement.scope
        return self._advice(f"I marked {quoted} as failed, and will not propose it again.")

    def _agreed(self, scope: Scope) -> list[Outcome]:
        return [o for o in self._household.agreements(self._now) if o.agreement.scope.overlaps(scope)]

    def _meant(self) -> Scope:
        """What the message names, or else what the conversation was last about."""
        if self._scope != Scope() or re.search(
            r"(?i)\b(?:household|everyone|all of us|overall)\b", self._text
        ):
            return self._scope
        said: Sequence[str] = [m.text for m in self._turn.history if m.role == Role.USER][-EARLIER_MESSAGES:]
        return next((scope for text in reversed(said) if (scope := self._named_in(text)) != Scope()), Scope())

    def _named_in(self, text: str) -> Scope:
        people = people_in(text[:2000], self._cast, guess=False)
        if (
            not people
            and re.search(r"\b(?:have|do|did|am|was) I\b(?! do)", text)
            and self._cast.user in self._cast.people
        ):
            people = [self._cast.user]
        topic = topic_in(
            text[:2000],
            self._cast,
            guess=bool(QUARREL.search(text) and re.search(r"(?i)how (?:many|often)", text)),
        )
        return Scope(topic, tuple(sorted(people)) if len(people) <= 2 else ())
