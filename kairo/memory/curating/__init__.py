"""Curating: browsing memories, changing them by hand, and their ageing."""
