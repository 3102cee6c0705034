"""A chat model on a server that speaks OpenAI's protocol, such as llama.cpp's, LM Studio or vLLM."""

from kairo.models.compatible.chatting import CompatibleBackend
from kairo.models.compatible.server import CompatibleServer

__all__ = ["CompatibleBackend", "CompatibleServer"]
