"""Words that mean the same to a search: "Where did I buy it?" must find "I bought it"."""

import functools

from kairo.paths import DATA_DIR


def forms(word: str) -> tuple[str, ...]:
    groups = _groups()
    singular = f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")
    return tuple(dict.fromkeys((word, *(groups.get(word) or groups.get(singular) or ()))))


@functools.cache
def _groups() -> dict[str, list[str]]:
    lines = (DATA_DIR / "word_forms.txt").read_text(encoding="utf-8-sig").splitlines()
    return {word: group for line in lines if (group := line.partition("#")[0].split()) for word in group}
