"""One user's life in random order. Each fact holds a word of its own, by which it is followed through the files."""

import itertools
from collections import Counter

from hypothesis import HealthCheck, Phase, settings
from hypothesis import seed as seeded
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine

from kairo import Role
from tests.helpers import NAME, files_holding, name
from tests.transfer.samples import bring, exported

FACTS = (
    *("I live in {}.", "I moved to {}.", "I work at {}.", "my dog is called {} btw"),
    *("My sister {} is a nurse.", "I drive a {}. Any tips for winter?"),
)
BYSTANDERS = (
    *("What is a good max heart rate?", "Why do dogs eat grass?  ", "how do nurses work nights"),
    *("Fix this:\n```py\npassword = getpass.getpass()\n```", "Wie spät ist es in Zürich? 🙂"),
)
PICK = st.integers(0, 99)


def pick(items, number):
    return items[number % len(items)]


def marks(*texts):
    return {found.title() for text in texts for found in NAME.findall(text or "")}


class Life(RuleBasedStateMachine):
    def __init__(self, kairo, seen):
        super().__init__()
        self.seen = seen
        self.kairo, self.user = kairo, kairo.user("alex")
        self.history = kairo.backups.of_user("alex")
        self.names = map(name, itertools.count())
        self.conversation = None
        self.forgotten, self.exports, self.snapshots, self.settled = set(), [], {}, {}

    def teardown(self):
        self.seen.update(lives=1, forgotten=len(self.forgotten))
        self.kairo.erase("alex")

    def texts(self):
        return {each.id: each.text for each in (*self.user.messages.select(), *self.user.memory.all())}

    def state(self):
        return {m.id: (m.text, m.status, m.pinned, m.valid_until) for m in self.user.memory.all()}

    def wordings(self, memory):
        return [memory.text, *(change.previous_text for change in self.user.memory.history(memory.id))]

    def unchanged(self, before, aimed=()):
        after = self.texts()
        changed = [
            (text, after.get(key))
            for key, text in before.items()
            if after.get(key) != text and key not in aimed
        ]
        assert not changed, changed

    def conflicts(self, status):
        return [conflict for conflict in self.user.conflicts.all() if conflict.status == status]

    @initialize()
    def two_homes(self):
        for _ in range(2):
            self.chat(FACTS[0], False)

    @rule(text=st.sampled_from(FACTS + BYSTANDERS), goes_on=st.booleans())
    def chat(self, text, goes_on):
        before, text = self.texts(), text.format(next(self.names))
        reply = self.user.chat(text, conversation=self.conversation if goes_on else None)
        reply.wait()
        self.conversation = reply.conversation
        self.user.run_jobs()
        assert self.user.messages.get(reply.message).text == text.strip()
        self.unchanged(before)

    @precondition(lambda self: self.user.memory.count())
    @rule(which=PICK, text=st.sampled_from(FACTS[:3]))
    def edit(self, which, text):
        before, memory = self.texts(), pick(self.user.memory.all(), which)
        edited = self.user.memory.edit(memory.id, text.format(next(self.names)))
        assert memory.text in self.wordings(edited)
        self.unchanged(before, [memory.id])

    @precondition(lambda self: self.conflicts("open"))
    @rule(
        which=PICK, choice=st.sampled_from(["merge", "merge", "newer", "older", "both"]), regret=st.booleans()
    )
    def settle(self, which, choice, regret):
        before, state, conflict = self.texts(), self.state(), pick(self.conflicts("open"), which)
        self.user.conflicts.resolve(conflict.id, choice, older_when="in summer" if choice == "both" else None)
        self.unchanged(before, [conflict.older.id] * (choice == "both"))
        self.settled[conflict.id] = state, self.state()
        if regret:
            self.take_back(self.user.conflicts.get(conflict.id))

    @precondition(lambda self: self.conflicts("settled"))
    @rule(which=PICK)
    def undo(self, which):
        self.take_back(pick(self.conflicts("settled"), which))

    def take_back(self, conflict):
        before, state, merged = self.texts(), self.state(), conflict.resolution.merged
        if merged and merged.status == "superseded":
            return
        edited = merged and any(self.wordings(merged)[1:])
        resting = (
            [c.resolution.merged for c in self.user.conflicts.involving(merged.id) if c.resolution]
            if merged
            else []
        )
        self.user.conflicts.undo(conflict.id)
        earlier, later = self.settled.pop(conflict.id, (None, None))
        assert state != later or self.state() == earlier
        assert not edited or self.user.memory.get(merged.id).text == merged.text
        qualified = [conflict.older.id] * (conflict.resolution.choice == "both")
        self.unchanged(before, [*qualified, *(memory.id for memory in resting if memory)])

    @precondition(lambda self: self.user.memory.count())
    @rule(which=PICK)
    def forget(self, which):
        before, memory = self.texts(), pick(self.user.memory.all(), which)
        words = {each.id: marks(*self.wordings(each)) for each in self.user.memory.all()}
        sources = {each.id: each.sources for each in self.user.memory.all()}
        gone = [each.id for each in self.user.memory.forget(memory.id).memories]
        aimed = set().union(*(words[key] for key in gone))
        told = [self.user.messages.get(source) for key in gone for source in sources[key]]
        answers = [reply for message in told for reply in self.user.messages.replies_to(message)]
        holding = [key for key, text in before.items() if marks(text) & aimed]
        self.unchanged(before, [*gone, *holding, *(each.id for each in (*told, *answers))])
        # A word that another memory still has, such as a half of a forgotten merge, is that memory's.
        self.forgotten |= words[memory.id] - marks(*(each.text for each in self.user.memory.all()))

    @rule()
    def export(self):
        before = self.texts()
        self.exports.append(exported(self.user))
        self.unchanged(before)
        assert not marks(self.exports[-1].decode()) & self.forgotten

    @precondition(lambda self: self.exports)
    @rule(which=PICK, again=st.booleans())
    def bring_in(self, which, again):
        before, memories = self.texts(), self.user.memory.all()
        merges = [c.resolution.merged.id for c in self.conflicts("settled") if c.resolution.merged]
        bring(self.user, pick(self.exports, which), again=again)
        self.unchanged(before, [memory.id for memory in memories])
        for memory in memories:
            now = self.user.memory.get_many([memory.id])
            assert memory.text in self.wordings(now[0]) if now else memory.id in merges

    @rule()
    def back_up(self):
        self.snapshots[self.history.take().id] = self.texts()

    @precondition(lambda self: self.history.all())
    @rule(which=PICK)
    def restore(self, which):
        before, snapshot = self.texts(), pick(self.history.all(), which)
        self.snapshots[self.history.restore(snapshot.id).set_aside.id] = before
        self.conversation, then = None, self.snapshots[snapshot.id]
        answers = [message.id for message in self.user.messages.select() if message.role is Role.ASSISTANT]
        assert self.texts().keys() <= then.keys()
        self.unchanged(
            then,
            [key for key, text in then.items() if marks(text) or key in answers] if self.forgotten else (),
        )

    @invariant()
    def no_forgotten_word_is_in_any_file(self):
        left = {word: files_holding(self.kairo.settings.home, word) for word in self.forgotten}
        assert not any(left.values()), (left, self.texts())

    @invariant()
    def each_verdict_is_applied_whole(self):
        self.seen["steps"] += 1
        for conflict in self.conflicts("settled"):
            lost = {"newer": ["older"], "older": ["newer"], "merge": ["older", "newer"], "both": []}
            assert all(
                getattr(conflict, side).status == "superseded" for side in lost[conflict.resolution.choice]
            )


def live(kairo, lives, steps, seed=0):
    """Returns how many steps were checked, and how many words were forgotten."""
    seen = Counter()
    how = settings(
        max_examples=lives,
        stateful_step_count=steps,
        derandomize=False,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_machine(seeded(seed)(lambda: Life(kairo, seen)), settings=how)
    return seen
