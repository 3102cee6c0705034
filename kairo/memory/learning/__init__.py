"""Learning: from a user's message to the memories that it supports."""

from kairo.language.analysis import asserted_clauses
from kairo.language.clauses import Clause
from kairo.memory.learning.retain import Learner

__all__ = ["Clause", "Learner", "asserted_clauses"]
