"""Forgetting: what a memory is recognised by, how far that reaches, and taking it out of every text."""
