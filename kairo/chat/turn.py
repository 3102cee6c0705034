"""One turn: recall, consult the advisers, stream the persona chain, and save whatever was written."""

import functools
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from kairo.chat import grounding, pointing, system_message
from kairo.chat.briefing import Adviser, Briefing, Turn
from kairo.chat.budget import is_slow
from kairo.chat.personas import Persona
from kairo.chat.prompt import Aside, Planner, Prompt, within
from kairo.chat.reasoning import Reasonings
from kairo.chat.reply import WritableReply
from kairo.errors import CancelledError, KairoError, ModelUnavailableError, UnusableOutputError
from kairo.files.documents import Document
from kairo.imports import LANGCHAIN
from kairo.inputs import moment
from kairo.language.secrets import mask_secrets
from kairo.memory.answers.answering import Answering
from kairo.memory.answers.records import Worked
from kairo.memory.recall.recaller import Recaller
from kairo.memory.recall.selection import Setting
from kairo.memory.records import Message, Recalled, Role, StoredMessage
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.sight import from_conversation, seeing
from kairo.models.call import Call, ReasoningFoundError
from kairo.models.chat import READ_ONLY, ChatModel
from kairo.settings import Settings

if TYPE_CHECKING:
    from langchain_core.prompts import ChatPromptTemplate

log = logging.getLogger(__name__)

# A reply in progress is written to the bank this often, for a crash that runs no `finally`.
SAVE_SECONDS = 1.0


@functools.cache
def _template() -> "ChatPromptTemplate":
    with LANGCHAIN:
        from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder

    return ChatPromptTemplate([("system", "{system}"), MessagesPlaceholder("history"), ("user", "{message}")])


@dataclass(frozen=True)
class _Cached:
    """What the server was last given for this user."""

    conversation: str | None = None
    remarks: tuple[str, ...] = ()
    system: str = ""
    first: tuple[tuple[str, str], ...] = ()  # where its history starts
    calls: int = -1

    def begins(self, prompt: Prompt) -> bool:
        return (self.system, self.first) == (prompt.system, _first(prompt))


@dataclass
class TurnWriter:
    messages: MessageStore
    recaller: Recaller
    answering: Answering
    planner: Planner
    model: ChatModel
    settings: Settings
    advisers: Callable[[Persona], Sequence[Adviser]]
    off_record_advisers: Callable[[], Sequence[Adviser]] = tuple
    _cached: _Cached = field(default_factory=_Cached, init=False)

    def write(
        self,
        reply: WritableReply,
        message: StoredMessage,
        persona: Persona,
        replaces: Sequence[StoredMessage],
        *,
        again: bool,
        lent: Sequence[Document] = (),
    ) -> None:
        """Answer a saved message. The replies in `replaces` go only once the new one is the better."""
        saved_at, ended = 0.0, False

        def save(*, last: bool) -> None:
            longer = all(not old.complete and len(old.text) < len(reply.so_far) for old in replaces)
            if ended or longer:
                self._save(reply, [old.id for old in replaces], message, last=last)

        def pieces(second_try: bool) -> Iterator[str]:
            nonlocal saved_at, ended
            if reply.id:  # What the first try saved was reasoning.
                with self.messages.bank.deleting("messages", [reply.id]):
                    self.messages.delete([reply.id])
                reply.id = None
            replacing = any(old.complete for old in replaces)
            turn = Turn(message, (), persona, (), again or second_try, replacing, tuple(lent))
            for piece in self._pieces(reply, turn):
                yield piece
                if time.monotonic() - saved_at > SAVE_SECONDS:
                    save(last=False)
                    saved_at = time.monotonic()
            ended = True

        self._run(reply, pieces, lambda: save(last=True), message.conversation)

    def write_off_record(
        self,
        reply: WritableReply,
        text: str,
        history: Sequence[tuple[str, str]],
        persona: Persona,
        lent: Sequence[Document] = (),
    ) -> None:
        def pieces(_second_try: bool) -> Iterator[str]:
            *earlier, message = (
                StoredMessage("", "", Role(role), said, moment()) for role, said in (*history, ("user", text))
            )
            turn = Turn(message, tuple(earlier), persona, (), lent=tuple(lent))
            briefings = _consult(self.off_record_advisers(), turn)
            reply.give([note for briefing in briefings for note in briefing.notes])
            if briefings and briefings[-1].answer:
                yield briefings[-1].answer
                reply.complete = True
                return
            system = system_message.build(persona, moment(), (), "", (), (), remembers=False)
            asked = _aside(message, None, (), briefings).around(text)
            prompt = Prompt(system, tuple(history), asked, self.planner.budget().window)
            yield from self._generate(reply, prompt, persona, briefings)

        self._run(reply, pieces, lambda: None, None)

    def warm(self, conversation: str | None, persona: Persona) -> None:
        """Have the model read the start of the next prompt now, unless it still holds it."""
        with seeing(self.messages.bank, from_conversation(self.messages.bank, conversation)):
            history = self.messages.in_conversation(conversation) if conversation else []
            plan = self.planner.current(conversation, history)
        remarks = self._cached.remarks if self._cached.conversation == conversation else ()
        prompt = self.planner.prompt(plan, persona, history, pointing.LIKELY_OPENING, remarks, moment())
        if not self._cached.begins(prompt) or self._cached.calls != self.model.calls:
            self.model.in_background(self._call(prompt, persona, max_tokens=READ_ONLY))
            self._cached = _Cached(conversation, remarks, prompt.system, _first(prompt), self.model.calls)

    def _run(
        self,
        reply: WritableReply,
        pieces: Callable[[bool], Iterator[str]],
        save: Callable[[], None],
        conversation: str | None,
    ) -> None:
        def write(second_try: bool) -> None:
            with seeing(self.messages.bank, from_conversation(self.messages.bank, conversation)):
                for piece in pieces(second_try):
                    reply.add(piece)

        try:
            try:
                write(False)
            except ReasoningFoundError:
                reply.withdraw()
                write(True)
            finally:
                save()
        except CancelledError:
            pass
        except KairoError as error:
            reply.error = error
        except Exception as error:
            log.exception("A reply crashed")
            reply.error = KairoError(
                f"KAIRO hit an internal error ({type(error).__name__}). Your message is saved."
            )
        finally:
            self.model.end_reply()
            reply.finish()

    def _pieces(self, reply: WritableReply, turn: Turn) -> Iterator[str]:
        message, persona = turn.message, turn.persona
        conversation = self.messages.in_conversation(message.conversation)
        history = conversation[: [m.id for m in conversation].index(message.id)]
        plan = self.planner.current(message.conversation, history)
        previous = next((m.text for m in reversed(history) if m.role == Role.USER), "")
        visible = {m.id for m in conversation[plan.start :]}
        setting = Setting(message.conversation, message.id, visible, previous)
        limit = max(self.planner.budget().notes, plan.budget.notes)
        recollection = self.recaller.recall(message.text, limit, message.at, setting)
        reply.warning = recollection.warning

        turn = replace(turn, history=tuple(history), recalled=tuple(recollection.found))
        briefings = _consult(self.advisers(persona), turn)
        briefings = [replace(each, fallback=None) if turn.replacing else each for each in briefings]
        withheld = {record for briefing in briefings for record in briefing.withheld}
        doubted = {record for briefing in briefings for record in briefing.doubted}
        recollection = recollection.without(withheld, doubted)
        answer, worked = briefings[-1].answer if briefings else None, None
        if answer is None and persona.role == "chat" and not any(each.decisive for each in briefings):
            question = self.recaller.read(message.text, message.at, setting)
            worked = self.answering.answer(question, recollection, message.at, setting, withheld, doubted)
            if worked and worked.quotes and worked.sure:
                briefings = [each for each in briefings if not each.lead]
            elif any(each.lead for each in briefings):
                worked = None
            answer = (worked and worked.reply) or None
        if answer is not None:
            reply.give([])
            yield answer
            reply.complete = True
            return

        remarks = tuple(briefing.context for briefing in briefings if briefing.context)
        plan = plan.without(withheld)
        found = worked.leading(recollection.found) if worked else recollection.found
        start = self.planner.prompt(plan, persona, history, "", remarks, message.at)
        if not start.history or not self._cached.begins(start):
            plan = self.planner.current(message.conversation, history, afresh=True).without(withheld)
            plan = plan.rebuilt(found, len(found) if recollection.about_me else plan.budget.notes)
        lacking = plan.lacking(found, len(found) if recollection.about_me else plan.budget.notes)
        aside = _aside(message, worked, lacking, briefings)
        plan = replace(plan, asides=(*plan.asides, aside))
        self.planner.save(message.conversation, plan)
        reply.give(list(plan.given))
        is_a_lookup = recollection.quiz or any(each.lead for each in briefings)
        if is_a_lookup and persona.role == "chat" and not turn.again:
            persona = replace(persona, temperature=0)
        if worked:
            briefings.append(grounding.briefing_for(worked, message.text, in_a_chat=bool(history)))
        prompt = self.planner.prompt(plan, persona, history, aside.around(message.text), remarks, message.at)
        calls = self.model.calls + 1
        self._cached = _Cached(message.conversation, remarks, prompt.system, _first(prompt))
        yield from self._generate(reply, prompt, persona, briefings)
        added = (worked and worked.working) or any(each.opening or each.closing for each in briefings)
        # Else the server holds all of the history. A slow one gains by reading even the tokens that open the next turn.
        if not added and not is_slow(self.model.capacity.speed):
            self._cached = replace(self._cached, calls=calls)

    def _generate(
        self, reply: WritableReply, prompt: Prompt, persona: Persona, briefings: Sequence[Briefing]
    ) -> Iterator[str]:
        limits = [briefing.max_tokens for briefing in briefings if briefing.max_tokens]
        call = reply.watch(self._call(prompt, persona, min(limits, default=None)))
        yield from (f"{briefing.opening}\n\n" for briefing in briefings if briefing.opening)
        stream = _not_empty(call)
        for briefing in briefings:
            stream = briefing.screen(stream) if briefing.screen else stream
        try:
            yield from stream
            # A screen may end the reply early, and a briefing's limit is meant to.
            whole = call.finished or any(briefing.screen or briefing.max_tokens for briefing in briefings)
        except ModelUnavailableError as error:
            fallback = next((briefing.fallback for briefing in briefings if briefing.fallback), None)
            if fallback is None:
                raise
            reply.warning, whole = str(error), True
            yield fallback if reply.so_far[-1:] in ("", "\n") else f"\n\n{fallback}"
        finally:
            call.cancel()
        closings = [each.afterword(reply.so_far) if each.afterword else each.closing for each in briefings]
        yield from (f"\n\n{closing}" for closing in closings if closing)
        reply.complete = whole

    def _call(self, prompt: Prompt, persona: Persona, max_tokens: int | None = None) -> Call:
        longest = self.settings.reply_tokens

        def variables(room: int) -> dict[str, Any]:
            fitted = within(prompt, min(room, max(prompt.window - longest, prompt.window // 2)))
            return {"system": fitted.system, "history": list(fitted.history), "message": fitted.message}

        limit = min(max_tokens or longest, longest)
        return self.model.stream(_template(), variables, max_tokens=limit, temperature=persona.temperature)

    def _save(
        self, reply: WritableReply, replaces: Sequence[str], message: StoredMessage, *, last: bool
    ) -> None:
        text, bank = mask_secrets(reply.so_far.strip()), self.messages.bank
        with bank.db.transaction():
            if not text or (asked := self.messages.get(message.id)) is None:
                return
            if reply.id is None:
                self.messages.delete(replaces)
                # A message sent with a time of its own is answered at that time.
                at = moment() if abs((moment() - message.at).total_seconds()) < 3600 else message.at
                draft = Message(text, at=at, conversation=message.conversation, role=Role.ASSISTANT)
                reply.id = self.messages.add(draft, persona=reply.persona, complete=False).id
                bank.db.run_many(
                    "INSERT OR IGNORE INTO reply_context VALUES (?, ?, ?, ?)",
                    [(reply.id, note.source, note.id, ",".join(note.found_by)) for note in reply.recalled],
                )
                if asked.muted:  # A reply repeats what it answers.
                    self.messages.mute(reply.id)
            self.messages.rewrite(reply.id, text, complete=last and reply.complete)
            if last:
                Reasonings(bank).keep(reply.id, reply.reasoning)
                bank.jobs.add("summarise", message.conversation)
                bank.jobs.add("reflect")


def _consult(advisers: Sequence[Adviser], turn: Turn) -> list[Briefing]:
    briefings = []
    for adviser in advisers:
        if briefing := adviser(turn):
            briefings.append(briefing)
            if briefing.answer is not None:
                break
    return briefings


def _aside(
    message: StoredMessage,
    worked: Worked | None,
    lacking: Sequence[Recalled],
    briefings: Sequence[Briefing],
) -> Aside:
    reminded = [note for briefing in briefings for note in briefing.notes]
    notes = worked.quotes if worked else [note for note in lacking if note.id not in {r.id for r in reminded}]
    before = pointing.to_answer(worked) if worked else pointing.to_notes(notes)
    before += "".join(briefing.lead for briefing in briefings)
    after = "".join(f"\n({briefing.reminder})" for briefing in briefings if briefing.reminder)
    return Aside(message.id, before, after, (*notes, *reminded))


def _first(prompt: Prompt) -> tuple[tuple[str, str], ...]:
    return prompt.history[:1] or ((Role.USER.value, prompt.message),)


def _not_empty(call: Call) -> Iterator[str]:
    empty = True
    for piece in call:
        empty = False
        yield piece
    if empty:
        raise UnusableOutputError("The model gave an empty reply. Try again, or choose another model.")
