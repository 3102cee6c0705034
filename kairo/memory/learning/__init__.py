"""Learning: from a user's message to the memories that it supports."""

from kairo.memory.learning.gate import Clause, asserted_clauses
from kairo.memory.learning.retain import Learner

__all__ = ["Clause", "Learner", "asserted_clauses"]
