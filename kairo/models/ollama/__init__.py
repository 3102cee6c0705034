"""Finds, installs and starts Ollama, and gets the chat model into it."""

from kairo.models.ollama.manager import Endpoint, Ollama
from kairo.models.ollama.progress import SetupState, Step

__all__ = ["Endpoint", "Ollama", "SetupState", "Step"]
