"""Messages and memories: storing, recalling, learning and forgetting them."""
