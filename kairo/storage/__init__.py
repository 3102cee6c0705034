"""Banks on disk: SQLite as the record, a job queue, and the vector index."""
