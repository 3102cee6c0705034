"""What makes the weights in data/."""
