"""`user.mediator`: the household's log, and the mediator's part in a conversation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from kairo.chat.briefing import Adviser, Briefing, Turn
from kairo.chat.markdown import as_typed, paragraphs
from kairo.chat.personas import Personas
from kairo.errors import InvalidInputError, NotFoundError
from kairo.language.analysis import analyse
from kairo.language.display import day
from kairo.language.labels.household import Cue
from kairo.mediator import replies
from kairo.mediator.answers import Answers, meant_in
from kairo.mediator.dialogue import MESSAGES, Dialogue
from kairo.mediator.drafts import Draft, amended, picked
from kairo.mediator.entries import MAX_NAME, Spellings
from kairo.mediator.household import Household
from kairo.mediator.knowledge import knowledge
from kairo.mediator.mentions import Cast, claims_of
from kairo.mediator.records import Agreement, Dispute, Scope
from kairo.mediator.safety import latest_of_each_pair, pointer
from kairo.mediator.store import DraftAnswer, Shown
from kairo.memory.records import Role, StoredMessage
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.slots import slot_of


class Mediator(Household):
    def __init__(self, memories: MemoryStore, messages: MessageStore, personas: Personas, user: str) -> None:
        super().__init__(memories, personas, user)
        self._messages = messages

    def brief(self, turn: Turn) -> Briefing:
        """The adviser for personas whose role is "mediator"."""
        message, dialogue = turn.message, self._dialogue([*turn.history, turn.message])
        self._keep_claims(message, dialogue.said[-1].cast)
        try:
            done = self._act(dialogue, turn)
        except InvalidInputError as error:
            done = f"I have left the log as it was. {as_typed(str(error))}"
        offer = replies.offer(dialogue.drafts) if dialogue.offers else ""
        answers = Answers(self, turn, dialogue, self._proposed(turn.history))
        if dialogue.dangerous and knowledge().help not in done:
            briefing = Briefing(answer=paragraphs(done, replies.warning(knowledge().help), offer))
        elif offer or (done and not dialogue.said[-1].asks):
            briefing = Briefing(answer=paragraphs(done, offer))
        else:
            briefing = answers.briefing(done)
        warns = knowledge().help in f"{briefing.answer}{briefing.opening}{briefing.closing}"
        self._store.set_shown(message.id, Shown(answers.proposed, warns))
        return briefing

    def beside(self, commands: Adviser, turn: Turn) -> Briefing | None:
        """Stands in for the adviser of memory commands. "Save it" and "that's wrong" may be about a draft, and
        "forget it, he only hit me once" needs both answers."""
        dialogue = self._dialogue([*turn.history, turn.message])
        if dialogue.dangerous or (dialogue.verdict and not dialogue.verdict[1]):
            own, other = self.brief(turn), commands(turn)
            if own.answer and other:
                return replace(own, answer=paragraphs(own.answer, other.answer or ""))
            return own
        about_draft = dialogue.in_hand and dialogue.drafts[0].message != turn.message.id
        return None if about_draft or Cue.FALSE_ALARM in dialogue.said[-1].found else commands(turn)

    def draft(self, conversation: str) -> Draft | None:
        """The entry that the mediator has offered in this conversation, while it waits for an answer."""
        dialogue = self._ours(conversation)
        if not dialogue or not dialogue.drafts or dialogue.answer:
            return None
        first, *others = sorted(dialogue.drafts, key=lambda draft: draft.complete)
        return replace(first, others=tuple(others))

    def confirm(self, draft: Draft) -> None:
        """Log a draft, which the caller may have changed. Confirming it twice logs it once."""
        self._settle([draft, *draft.others], True, None)

    def dismiss(self, draft: Draft) -> None:
        self._settle([draft], False, None)

    def just_logged(self, conversation: str) -> Dispute | Agreement | None:
        """What the conversation's last exchange added to the log, if it is still there."""
        dialogue = self._ours(conversation)
        return next(iter(self._logged(dialogue.drafts)), None) if dialogue and dialogue.in_hand else None

    def _ours(self, conversation: str) -> Dialogue | None:
        messages = self._messages.in_conversation(conversation)
        ours = messages and messages[-1].persona in {persona.id for persona in self.mediators()}
        return self._dialogue(messages) if ours else None

    def _dialogue(self, messages: Sequence[StoredMessage]) -> Dialogue:
        """Of the user's messages, without those that another kind of persona answered."""
        ours = {None, *(persona.id for persona in self.mediators())}
        personas = [*(message.persona for message in messages[1:]), None]
        said = [
            m
            for m, by in zip(messages, personas, strict=True)
            if m.role == Role.USER and by in ours and (not m.muted or m is messages[-1])
        ][-MESSAGES:]
        people, me = self.people(), Spellings(self._store.all()).person(self._user[:MAX_NAME])
        cast = Cast("Me" if "Me" in people and me not in people else me, people, self.topics())
        dialogue, shown = Dialogue(cast, self._store.answers([m.id for m in said])), self._store.shown()
        for place, message in enumerate(said):
            dialogue.hear(message, warned=place > 0 and shown.get(said[place - 1].id, Shown()).help)
        return dialogue

    def _proposed(self, history: Sequence[StoredMessage]) -> list[str | None]:
        """The action of each earlier reply. It comes last, so a reply that stopped early has not shown it."""
        shown, ours = self._store.shown(), {persona.id for persona in self.mediators()}
        return [
            shown.get(asked.id, Shown()).action if reply.complete and reply.persona in ours else None
            for asked, reply in pairwise(history)
            if reply.role == Role.ASSISTANT
        ]

    def _act(self, dialogue: Dialogue, turn: Turn) -> str:
        """Do to the log what the last message asks, and say what was done."""
        said, done = dialogue.said[-1], []
        if Cue.FALSE_ALARM in said.found and not dialogue.dangerous:
            done.append(self._calm(dialogue, again=turn.again))
        if dialogue.corrects:
            done.append(self._correct(dialogue))
        elif dialogue.verdict:
            self._settle(*dialogue.verdict, turn.message.id)
            done.append(self._receipt(dialogue.verdict[0]))
        elif dialogue.in_hand and dialogue.answer:
            done.append(self._receipt(dialogue.drafts))
        return paragraphs(*done)

    def _calm(self, dialogue: Dialogue, *, again: bool) -> str:
        """One entry is dismissed at a time, so that a false alarm cannot take a true one with it."""
        people = meant_in(dialogue.said).people
        flagged = self.alarms(people)
        if dialogue.calms:
            flagged = [dispute for dispute in flagged if dispute in self._logged(dialogue.drafts)]
        cited = latest_of_each_pair(flagged)
        if len(cited) > 1:
            return paragraphs(replies.warning(pointer(cited)), "Which two people is the false alarm about?")
        if again or not cited:
            return "Thank you for putting me right."
        self.dismiss_alarm(cited[0].id)
        done = f"I dismissed the alarm about {' and '.join(cited[0].people)}, from the entry of {day(cited[0].at)}."
        return paragraphs(as_typed(done), replies.warning(self.help_for(Scope(people=cited[0].people))))

    def _correct(self, dialogue: Dialogue) -> str:
        logged = {d.id: Draft.of(d) for d in self._logged(dialogue.drafts) if isinstance(d, Dispute)}
        meant = picked(list(logged.values()), dialogue.said[-1])
        new = {key: amended(old, dialogue.said) for key, old in logged.items() if old in meant}
        return replies.changed([self.edit(k, **d.arguments) for k, d in new.items() if d != logged[k]])

    def _settle(self, drafts: Sequence[Draft], yes: bool, answered_in: str | None) -> None:
        """A button answers once. A later message can log what was declined, or take back what was logged."""
        begun = drafts[0].message
        for record in self._logged(drafts) if answered_in and not yes else ():
            (self.delete if isinstance(record, Dispute) else self.delete_agreement)(record.id)
        with self._store.db.transaction():
            if self._messages.get(begun) is None:
                raise NotFoundError("The message behind this entry has been deleted.")
            earlier = self._store.answers([begun]).get(begun)
            if earlier and (not yes or answered_in in (None, earlier.answered_in) or self._logged(drafts)):
                return
            answer = DraftAnswer(answered_in, None, None)
            for draft in drafts if yes else ():
                if draft.agreement:
                    agreed = self.agree(draft.description, draft.people, draft.topic, draft.at)
                    answer = replace(answer, agreement=agreed.id)
                    continue
                answer = replace(answer, dispute=(entry := self.log(**draft.arguments).id))
                self._store.set_origin(entry, begun)
                if draft.harmless:
                    self.dismiss_alarm(entry)
            self._store.set_answer(begun, answer)

    def _logged(self, drafts: Sequence[Draft]) -> list[Dispute | Agreement]:
        return self._store.logged_from(drafts[0].message) if drafts else []

    def _receipt(self, drafts: Sequence[Draft]) -> str:
        records = self._logged(drafts)
        disputes = [record for record in records if isinstance(record, Dispute)]
        agreed = replies.RECORDED if len(records) > len(disputes) else ""
        if instead := pointer([flagged for dispute in disputes for flagged in self.alarms(dispute.people)]):
            return paragraphs("Logged.", replies.warning(instead))
        reports = {dispute.topic: self.patterns(topic=dispute.topic) for dispute in disputes}
        logged = replies.logged(reports) if reports else ""
        return paragraphs(logged, agreed) or "All right, it is not logged."

    def _keep_claims(self, message: StoredMessage, cast: Cast) -> None:
        """ "Ines: I need quiet" is a memory of Ines. Learned in the usual way, it would be the user's."""
        claims = [(cast.person(name) or name, claim) for name, claim in claims_of(message)]
        if message.speaker or all(speaker == cast.user for speaker, _ in claims):
            return
        said = [(speaker, analyse(claim).clauses) for speaker, claim in claims]
        with self._store.db.transaction():
            stored = self._messages.get(message.id)
            if stored is None or stored.learned:
                return
            held = {(memory.speaker, memory.text) for memory in self._memories.select("speaker IS NOT NULL")}
            for speaker, clauses in said:
                source = replace(message, speaker=None if speaker == cast.user else speaker)
                for clause in clauses:
                    if (source.speaker, clause.text) not in held:
                        self._memories.add(clause.text, sources=[source], slot=slot_of(clause))
            self._messages.mark_learned(message.id)
