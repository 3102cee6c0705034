"""Whether a model's sentence could be a failed fix.

Holding back a new idea costs less than repeating a failed one, so a sentence has to be plainly different
to pass: sharing a telling word with a failed fix is enough to stop it.
"""

from dataclasses import dataclass

from kairo.language.sentences import sentences
from kairo.language.wording import stems
from kairo.support.advice import is_order
from kairo.support.fixes import core, other_device, same_fix, same_words, steps_named
from kairo.support.meaning import Meaning
from kairo.support.playbooks import Playbook
from kairo.support.records import Attempt
from kairo.support.vocabulary import gist, terms

# Closeness from which a sentence is held back, chosen on the paraphrases in tests/support/test_fixes.py.
SUSPECT = 0.42

# What a description of each repair cannot do without, whatever verb it uses.
_SIGNS = {
    action: stems(signs) | set(signs.split())
    for repair, signs in {
        "restart": "power plug outlet socket off offline toggle boot button switch rest cycle shut quit exit",
        "factoryreset": "factory default original wipe erase restore",
        "reinstall": "install installation download copy store",
        "newpassword": "password passphrase passcode credential recovery recover",
        "reconnect": "pair paired forget join disconnect",
        "update": "version firmware patch driver outdated",
        "signout": "login session",
    }.items()
    for action in gist(repair).actions
}
_CLEANING = stems("clear clean")
# Words that many different fixes share.
_COMMON = stems(
    """setting menu option page button side back front top bottom end set open close find look turn click tap press
    hold choose select section account right left full firm free clean new old small little long any each
    case cause prevent allow follow instruction manual model type part inside place soft gently carefully"""
)


@dataclass(frozen=True)
class Spent:
    """The fixes that a reply must not offer."""

    attempts: tuple[Attempt, ...]
    books: tuple[Playbook, ...]
    meaning: Meaning
    issue: str = ""
    in_hand: tuple[Attempt, ...] = ()  # the fixes being tried now, which the model may explain
    elsewhere: tuple[Attempt, ...] = ()  # what failed for problems of any kind

    def includes(self, text: str) -> bool:
        said = gist(text)
        for other in (gist(attempt.fix) for attempt in self.elsewhere):
            if said.devices & other.devices and same_words(said, other):
                return True
        steps = {attempt.step for attempt in self.attempts}
        if any(step.name in steps for book in self.books for step in steps_named(text, book)):
            return True
        return any(self._resembles(text, attempt) for attempt in self.attempts)

    def _resembles(self, text: str, attempt: Attempt) -> bool:
        said, fix = gist(text), gist(core(attempt.fix))
        # A playbook's step is known by its name. Its full text mentions other things in passing.
        wordings = (
            [attempt.fix] if attempt.step else list(dict.fromkeys([attempt.fix, *sentences(attempt.wording)]))
        )
        if any(same_fix(text, wording, self.meaning) for wording in wordings):
            return True
        if other_device(said, fix) and said.actions:
            return False
        in_hand = [attempt.wording for attempt in self.in_hand]
        expected = terms(" ".join([self.issue, *in_hand]))
        signs = (fix.things - _COMMON).union(*(_SIGNS.get(action, ()) for action in fix.actions))
        if terms(text) & (signs - expected):
            return True
        if said.devices & fix.devices and not said.actions and not is_order(text):
            return True  # It hints at doing something to the same device, and does not say what.
        alike = fix.actions | _CLEANING if fix.actions & _CLEANING else fix.actions
        if said.actions and fix.actions and not said.actions & alike:
            return False
        closeness = self.meaning.closest(
            core(text), [core(attempt.fix), core(attempt.wording or attempt.fix)]
        )
        return closeness >= max(SUSPECT, self.meaning.closest(core(text), in_hand))
