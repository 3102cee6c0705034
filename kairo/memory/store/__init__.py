"""Storing: messages, memories, their slots, and what makes them searchable."""
