"""Writes a Hugging Face model as a q8_0 GGUF file, which every Ollama and llama.cpp can run."""

from kairo.models.conversion.architecture import FAMILIES, Architecture
from kairo.models.conversion.vocabulary import Vocabulary
from kairo.models.conversion.writing import write_gguf

__all__ = ["FAMILIES", "Architecture", "Vocabulary", "write_gguf"]
