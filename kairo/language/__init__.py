"""The only place that reads language."""
