"""A released import path for the types of `Clause`."""

from kairo.language.clauses import Basis, Clause

__all__ = ["Basis", "Clause"]
