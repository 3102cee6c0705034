"""What the mediator says to a message that is not about a draft: counts, agreements, advice or talk."""

from collections.abc import Sequence

from kairo.chat.briefing import Briefing, Turn
from kairo.chat.markdown import as_typed, paragraphs
from kairo.language.labels.household import Cue, Mark
from kairo.language.words import stems
from kairo.mediator import replies
from kairo.mediator.dialogue import Dialogue
from kairo.mediator.filters import Condition, conditions, unread_time
from kairo.mediator.household import Household
from kairo.mediator.knowledge import knowledge
from kairo.mediator.mentions import Mentions
from kairo.mediator.recommending import barred
from kairo.mediator.records import FindingKind, Outcome, Scope
from kairo.mediator.screen import Impartial
from kairo.memory.records import Source

# Two sentences, with room for one that the screen drops.
ADVICE_TOKENS = 80
TALK_TOKENS = 140

_KINDS = {
    Cue.BY_PERSON: (FindingKind.PERSON,),
    Cue.BY_TOPIC: (FindingKind.TOPIC,),
    Cue.BY_TIME: (FindingKind.WEEKDAY, FindingKind.TIME),
    Cue.BY_TRIGGER: (FindingKind.TRIGGER,),
    Cue.BY_TREND: (FindingKind.SEVERITY, FindingKind.FREQUENCY),
}
_WORDING = "In two short sentences, say that you understand and why this advice helps. Give no other advice."
_RULES = "Do not count, and do not say when disputes happen."


def meant_in(said: Sequence[Mentions]) -> Scope:
    """What the last message names, or else what the conversation was last about."""
    scopes = ((each.without(Mark.EXCLUDED).scope(), Cue.EVERYONE in each.found) for each in reversed(said))
    return next((scope for scope, everyone in scopes if everyone or scope != Scope()), Scope())


class Answers:
    def __init__(
        self, household: Household, turn: Turn, dialogue: Dialogue, earlier: Sequence[str | None]
    ) -> None:
        """`earlier` has the action that each earlier reply proposed, if it proposed one."""
        self.proposed: str | None = None  # the action that this reply proposes
        self._household, self._turn, self._dialogue, self._earlier = household, turn, dialogue, earlier
        self._said, self._now = dialogue.said[-1], turn.message.at
        self._scope = self._said.without(Mark.EXCLUDED).scope()

    def briefing(self, lead: str) -> Briefing:
        """`lead` opens the reply."""
        if verdict := self._verdict():
            return verdict
        # "And about noise?" asks the question before once more.
        questions = [self._said]
        for earlier in reversed(self._dialogue.said[:-1]):
            if Cue.FOLLOW not in questions[0].found:
                break
            questions.insert(0, earlier)
        question = next((each for each in reversed(questions) if each.asks), self._said)
        match question.asks:
            case Cue.ENTRIES:
                answer = self._entries(questions)
            case Cue.PATTERNS:
                answer = self._patterns(question)
            case Cue.AGREEMENTS:
                answer = replies.agreements(self._agreed(self._scope))
            case None:
                return self._talk(self._scope, lead)
            case cue:
                lead = paragraphs(lead, replies.NO_SIDE if cue == Cue.BLAME else "")
                return self._advice(meant_in(self._dialogue.said), lead)
        return Briefing(answer=paragraphs(lead, answer))

    def _entries(self, questions: Sequence[Mentions]) -> str:
        applied: list[Condition] = []
        for question in questions:
            new = conditions(question)
            replaced = {c.kind for c in new} | ({"people"} if Cue.EVERYONE in question.found else set())
            applied = [c for c in applied if c.kind not in replaced] + new
        log = self._household.disputes()
        inside = [dispute for dispute in log if all(dispute in condition for condition in applied)]
        return replies.entries(
            inside, len(log), [c.wording for c in applied], unread_time(self._said, applied)
        )

    def _patterns(self, question: Mentions) -> str:
        scope, by = self._scope, max(_KINDS, key=question.found.chance)
        report = self._household.patterns(scope.people, scope.topic)
        if not report.total:
            return replies.nothing_logged(scope)
        unused = [c.wording for c in conditions(self._said) if not c.wanted or c.kind in ("days", "severity")]
        return paragraphs(
            replies.findings(report, scope, _KINDS[by] if by in question.found else ()),
            f"I did not narrow this to those {as_typed(', '.join(unused))}." if unused else "",
            replies.ahead(self._household.warnings(self._now)),
        )

    def _advice(self, scope: Scope, lead: str) -> Briefing:
        others = self._scope.people and self._dialogue.involved.isdisjoint(self._scope.people)
        if self._dialogue.alarmed and not others and Cue.EVERYONE not in self._said.found:
            return Briefing(answer=paragraphs(lead, replies.warning(knowledge().help)))
        advice = self._household.advise(scope.people, scope.topic, self._turn.persona, self._now)
        if not advice.evidence and advice.help:
            return Briefing(answer=paragraphs(lead, replies.warning(advice.help)))
        if not advice.evidence:
            return self._talk(scope, paragraphs(lead, replies.nothing_logged(scope)))
        unwanted = self._said.marked(Mark.EXCLUDED)
        seen = [a.id for a in knowledge().actions if a.named_in(unwanted)]
        seen += filter(None, self._earlier if Cue.ELSE in self._said.found else ())
        steps = [step for step in advice.recommendations if step.action not in seen]
        self.proposed = steps[0].action if steps else None
        opening = paragraphs(lead, "" if seen else replies.evidence(advice))
        closing = paragraphs(replies.steps(steps), replies.warning(advice.help))
        if seen or not steps:
            return Briefing(answer=paragraphs(opening, closing))
        # The action is chosen here, so the model may not bring in another.
        rest = [action for action in knowledge().actions if action.id != self.proposed]
        topic, title = advice.scope.topic, steps[0].title.lower()
        plain = f"Here is what I would try first about {as_typed(topic)}."
        return Briefing(
            context=f"The household's dispute is about {topic}. Your advice is: {title}. {_WORDING} {_RULES}",
            opening=opening,
            closing=closing,
            screen=Impartial("", rest, plain, advising=True, max_sentences=2),
            fallback=plain,
            max_tokens=ADVICE_TOKENS,
        )

    def _talk(self, scope: Scope, opening: str) -> Briefing:
        turn = self._turn
        if len(scope.people) == 2 and (instead := self._household.help_for(scope)):
            return Briefing(answer=replies.warning(instead))
        known = [
            turn.message.text,
            *(found.text for found in turn.recalled if found.source != Source.SUMMARY),
        ]
        otherwise = f"I am listening. {'' if opening else replies.HOW_TO_LOG}".strip()
        ruled_out = (
            knowledge().actions if self._dialogue.alarmed else barred(self._agreed(scope), turn.persona)
        )
        return Briefing(
            context=_RULES,
            opening=opening,
            closing="" if turn.history else replies.ahead(self._household.warnings(self._now)),
            screen=Impartial(" ".join(known), ruled_out, otherwise),
            fallback=otherwise,
            max_tokens=TALK_TOKENS,
        )

    def _verdict(self) -> Briefing | None:
        """ "The rota didn't work" judges that agreement, and records it first if it never was."""
        mark = max((Mark.HELD, Mark.BROKE), key=self._said.found.chance)
        if not (text := self._said.marked(mark)):
            return None
        scope, actions = meant_in(self._dialogue.said), knowledge().actions
        agreed = [outcome.agreement for outcome in self._agreed(scope)]
        named = [action for action in actions if action.named_in(text)]
        meant = [a for a in agreed if any(act.id == a.action or act.named_in(a.text) for act in named)]
        meant = meant or [a for a in agreed if len(stems(a.text) & stems(text)) > 2]
        if not meant and not named:
            named = [action for action in actions if action.id in self._earlier[-1:]]
            meant = [a for a in agreed if not named or a.action == named[0].id]
        if not meant and mark == Mark.BROKE and named:
            meant = [self._household.agree(named[0].title, scope.people, scope.topic, self._now, named[0].id)]
        if not meant:
            return None
        self._household.judge(meant[-1].id, mark == Mark.HELD)
        marked = f"I marked “{as_typed(meant[-1].text)}” as"
        if mark == Mark.HELD:
            return Briefing(answer=f"Good to hear. {marked} working.")
        return self._advice(meant[-1].scope, f"{marked} failed, and will not propose it again.")

    def _agreed(self, scope: Scope) -> list[Outcome]:
        return [o for o in self._household.agreements(self._now) if o.agreement.scope.overlaps(scope)]
