"""Learning: from a user's message to the memories that it supports."""

from kairo.memory.learning.gate import Clause, asserted_clauses

__all__ = ["Clause", "asserted_clauses"]
