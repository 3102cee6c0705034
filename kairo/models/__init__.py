"""The chat model, the embedder, the reranker, and getting Ollama ready."""
