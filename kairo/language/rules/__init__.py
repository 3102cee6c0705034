"""Reading by the rule files in data/languages, for the languages that the reader does not know."""
