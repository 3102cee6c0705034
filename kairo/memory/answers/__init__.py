"""Working out the answer to a question about the user's life, since a small model cannot count or reckon dates."""
