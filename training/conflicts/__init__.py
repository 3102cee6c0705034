"""The conflict scorer: its pairs and its training."""
