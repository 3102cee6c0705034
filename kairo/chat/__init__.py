"""Personas, the prompt and one turn of a conversation."""
