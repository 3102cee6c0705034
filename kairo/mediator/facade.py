"""`user.mediator`: the household's log, and the mediator's part in a conversation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from kairo.chat.briefing import Briefing, Turn
from kairo.chat.markdown import as_typed, paragraphs
from kairo.chat.personas import Personas
from kairo.errors import InvalidInputError, NotFoundError
from kairo.language.analysis import analyse
from kairo.mediator import replies
from kairo.mediator.advice import involved
from kairo.mediator.answers import Answers
from kairo.mediator.drafts import Draft, answer_in, claims_of, latest_draft, orders_logging, speaker_named
from kairo.mediator.entries import MAX_NAME, Spellings
from kairo.mediator.household import Household
from kairo.mediator.knowledge import knowledge
from kairo.mediator.records import Agreement, Dispute, Scope
from kairo.mediator.safety import signals_danger
from kairo.mediator.sentences import Cast
from kairo.mediator.store import DraftAnswer
from kairo.memory.records import Role, StoredMessage
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.slots import slot_of

# A draft that has had no answer for this many messages has been passed over.
DRAFT_MESSAGES = 8


class Mediator(Household):
    def __init__(self, memories: MemoryStore, messages: MessageStore, personas: Personas, user: str) -> None:
        super().__init__(memories, personas, user)
        self._messages = messages

    def brief(self, turn: Turn) -> Briefing:
        """The adviser for personas whose role is "mediator"."""
        message, cast = turn.message, self._cast()
        said = self._said(turn.history)
        draft, answer = self._draft([*said, message], cast)
        self._keep_claims(message, cast)
        offered = draft is not None and answer is None and draft.last == message.id
        if signals_danger(message.text, cast.people):
            return Briefing(
                answer=paragraphs(knowledge().help, replies.offer(draft) if draft and offered else "")
            )
        if draft and offered:
            return Briefing(answer=replies.offer(draft))
        if draft and answer and turn.again and message.id in (draft.last, answer.answered_in):
            return Briefing(answer=self._receipt(answer))
        yes = answer_in(message.text)
        if (
            draft
            and not answer
            and yes is not None
            and (draft.last == said[-1].id or orders_logging(message.text))
        ):
            try:
                return Briefing(answer=self._receipt(self._settle(draft, yes, message.id)))
            except InvalidInputError as error:
                return Briefing(answer=f"I have not logged it. {as_typed(str(error))}")
        answers = Answers(self, turn, cast, self._proposed(turn.history))
        briefing = answers.briefing()
        self._store.set_proposal(message.id, answers.proposed)
        return briefing

    def draft(self, conversation: str) -> Draft | None:
        """The entry that the mediator has offered in this conversation, while it waits for an answer."""
        draft, answer = self._offered(conversation)
        return None if answer else draft

    def confirm(self, draft: Draft) -> None:
        """Log a draft, which the caller may have changed. Confirming it twice logs it once."""
        self._settle(draft, True, None)

    def dismiss(self, draft: Draft) -> None:
        self._settle(draft, False, None)

    def just_logged(self, conversation: str) -> Dispute | Agreement | None:
        """What the conversation's last exchange added to the log, if it is still there."""
        draft, answer = self._offered(conversation)
        said = self._said(self._messages.in_conversation(conversation))
        if not draft or not answer or said[-1].id not in (draft.last, answer.answered_in):
            return None
        return self._record(answer)

    def _offered(self, conversation: str) -> tuple[Draft | None, DraftAnswer | None]:
        messages = self._messages.in_conversation(conversation)
        if not messages or messages[-1].persona not in {persona.id for persona in self.mediators()}:
            return None, None
        return self._draft(self._said(messages), self._cast())

    def _draft(self, said: Sequence[StoredMessage], cast: Cast) -> tuple[Draft | None, DraftAnswer | None]:
        said = said[-DRAFT_MESSAGES:]
        answers = self._store.answers([message.id for message in said])
        draft = latest_draft(said, answers, cast)
        return draft, answers.get(draft.message) if draft else None

    def _said(self, messages: Sequence[StoredMessage]) -> list[StoredMessage]:
        """The user's messages, without those that another kind of persona answered."""
        ours = {None, *(persona.id for persona in self.mediators())}
        personas = [*(message.persona for message in messages[1:]), None]
        return [
            m
            for m, by in zip(messages, personas, strict=False)
            if m.role == Role.USER and by in ours and not m.muted
        ]

    def _proposed(self, history: Sequence[StoredMessage]) -> list[str | None]:
        """The action of each earlier reply. It comes last, so a reply that stopped early has not shown it."""
        actions, ours = self._store.proposals(), {persona.id for persona in self.mediators()}
        return [
            actions.get(asked.id) if reply.complete and reply.persona in ours else None
            for asked, reply in pairwise(history)
            if reply.role == Role.ASSISTANT
        ]

    def _cast(self) -> Cast:
        log = self._store.all()
        people, me = involved(log), Spellings(log).person(self._user[:MAX_NAME])
        topics = list(dict.fromkeys(dispute.topic for dispute in log))
        return Cast("Me" if "Me" in people and me not in people else me, people, topics)

    def _settle(self, draft: Draft, yes: bool, answered_in: str | None) -> DraftAnswer:
        with self._store.db.transaction():
            if self._messages.get(draft.message) is None:
                raise NotFoundError("The message behind this entry has been deleted.")
            if earlier := self._store.answers([draft.message]).get(draft.message):
                return earlier
            answer = DraftAnswer(answered_in, None, None)
            if yes and draft.agreement:
                answer = replace(
                    answer, agreement=self.agree(draft.description, draft.people, draft.topic, draft.at).id
                )
            elif yes:
                answer = replace(answer, dispute=self.log(**draft.arguments).id)
            self._store.set_answer(draft.message, answer)
        return answer

    def _record(self, answer: DraftAnswer) -> Dispute | Agreement | None:
        if answer.dispute:
            return self.get(answer.dispute)
        return self._store.agreement(answer.agreement) if answer.agreement else None

    def _receipt(self, answer: DraftAnswer) -> str:
        record = self._record(answer)
        if record is None:
            return "All right, it is not logged."
        if isinstance(record, Agreement):
            return "Recorded. In two weeks the Household page can show whether disputes fell."
        if instead := self.help_for(Scope(people=record.people)):
            return paragraphs("Logged.", instead)
        return replies.logged(record, self.patterns(topic=record.topic))

    def _keep_claims(self, message: StoredMessage, cast: Cast) -> None:
        """ "Ines: I need quiet" is a memory of Ines. Learned in the usual way, it would be the user's."""
        claims = claims_of(message)
        if message.speaker or not any(name.lower() not in ("i", "me") for name, _ in claims):
            return
        said = [(name, analyse(claim).clauses) for name, claim in claims]
        with self._store.db.transaction():
            stored = self._messages.get(message.id)
            if stored is None or stored.learned:
                return
            held = {(memory.speaker, memory.text) for memory in self._memories.select("speaker IS NOT NULL")}
            for name, clauses in said:
                speaker = speaker_named(name, cast)
                source = replace(message, speaker=None if speaker == cast.user else speaker)
                for clause in clauses:
                    if (source.speaker, clause.text) not in held:
                        self._memories.add(clause.text, sources=[source], slot=slot_of(clause))
            self._messages.mark_learned(message.id)
