"""Words that mean the same to a search: "Where did I buy it?" must find "I bought it"."""

from kairo.language.words import stem, word_forms


def forms(word: str) -> list[str]:
    return [word, *(form for group in word_forms() if stem(group[0]) == stem(word) for form in group)]
