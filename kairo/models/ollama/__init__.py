"""Finds, installs and starts Ollama, and gets the chat model into it."""

from kairo.models.ollama.manager import Endpoint, Ollama
from kairo.models.ollama.names import DEFAULT_MODEL, FALLBACK_MODEL
from kairo.models.ollama.progress import SetupState, Step, size_text

__all__ = ["DEFAULT_MODEL", "FALLBACK_MODEL", "Endpoint", "Ollama", "SetupState", "Step", "size_text"]
