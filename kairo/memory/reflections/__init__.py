"""Insights that code forms from several pieces of evidence, and answers that cite them."""

from kairo.memory.reflections.records import (
    Answer,
    Evidence,
    Reflection,
    ReflectionKind,
    ReflectionStatus,
    Voice,
)
from kairo.memory.reflections.service import Reflections

__all__ = ["Answer", "Evidence", "Reflection", "ReflectionKind", "ReflectionStatus", "Reflections", "Voice"]
