"""The support desk: cases, the fixes tried for them, escalation and the hand-off."""

from kairo.support.facade import Support
from kairo.support.records import Attempt, Case, CaseStatus, Detail, Mood, Outcome, as_dict
from kairo.support.store import erasable

__all__ = ["Attempt", "Case", "CaseStatus", "Detail", "Mood", "Outcome", "Support", "as_dict", "erasable"]
