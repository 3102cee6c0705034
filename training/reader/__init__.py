"""The reader: its labels, its examples and its training."""
