"""English words evened out for comparison: contractions spelt out, and stems."""

import re
import unicodedata

_SPELLED_OUT = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"\bain'?t\b", "am not"),
        (r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should)n'?t\b", r"\1 not"),
        (r"\bi'?m\b", "I am"),
        (r"\bive\b", "I have"),
        (r"\b(i|we|they|you)'ve\b", r"\1 have"),
        (r"\b(we|they|you)'re\b", r"\1 are"),
        (r"\b(i|we|he|she|they|it)'ll\b", r"\1 will"),
        (r"\b(i|we|he|she|they)'d\b", r"\1 would"),
        (r"\b(\w+)'s(?= (?:been|got|gone|become|moved)\b)", r"\1 has"),
        (r"\b(it|he|she|that|there|name|birthday)'s\b", r"\1 is"),
        (r"\b(\w+)'s(?= (?:a|an|the|in|on|at|not|now|actually|called|my)\b)", r"\1 is"),
        (r"\b(am|is|are|was|were) gonna\b", r"\1 going to"),
        (r"\bany more\b(?=\W*$)", "anymore"),
        (r"\b(Dr|Mr|Mrs|Ms|St|Prof)\.", r"\1"),
        (r"(?<![a-z])([ap])\.m\b\.?", r"\1m"),
        (r"\bfavorite", "favourite"),
        (r"\bcolor\b", "colour"),
    )
]

FUNCTION_WORDS = frozenset(
    """a about above actually after again ago all almost already also although always am an and another any anymore
    anything are around as at away back be because been before being both but by can could currently definitely
    did do does doing down during each either else even ever every finally for from had has have having he her
    here hers him his honestly how i if in instead into is it its just lately me might mine more most mostly much
    must my myself near neither never no nor not now nowadays of off officially often on once only onto or other
    our ours out over own please pretty quite rather really recently shall she should since so some something
    sometimes still such than that the their them then there these they this those though through till to today
    tomorrow tonight too totally under until up us usually very was we were what when whenever where which while who
    whom why will with without would yesterday yet you your last next absolutely completely""".split()  # noqa: SIM905
)

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(_UNITS.split())},
    **{word: value * 10 for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    "once": 1,
    "twice": 2,
    "dozen": 12,
    "hundred": 100,
}

_IRREGULAR = {
    form: forms.split()[0]
    for forms in """eat ate eaten, drink drank, drive drove driven, run ran, swim swam swum, ride rode ridden,
    fly flew flown flight, buy bought, sell sold, teach taught, write wrote written, speak spoke spoken,
    take took taken, give gave given, go went gone goes, get got gotten, make made, pay paid, sleep slept,
    wear wore worn, sing sang sung, keep kept, leave left, lose lost, meet met, see saw seen, wake woke, win won,
    grow grew grown, spend spent, build built, catch caught, draw drew drawn, child children kid kids,
    mother mum mom mam mums moms, father dad dads, bike bicycle bicycles, flat apartment apartments, film movie movies,
    smoke smoker, tv television telly, holiday vacation, grandmother grandma granny gran nan nana,
    grandfather grandpa grandad granddad, allergy allergic allergies, member membership, university uni,
    subscribe subscription, neighbour neighbor neighbors, grey gray""".split(",")  # noqa: SIM905
    for form in forms.split()[1:]
}
_WORD = re.compile(r"[^\W_]+(?:[.,:/]\d+)*[+#]*")


def spell_out(text: str) -> str:
    """One spelling for quotes, spaces and contractions. Case is kept, since it marks names."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").replace("‘", "'").split())
    for pattern, replacement in _SPELLED_OUT:
        text = pattern.sub(replacement, text)
    return text


def words(text: str) -> list[str]:
    return _WORD.findall(re.sub(r"'s\b", "", text.casefold()))


def stem(word: str) -> str:
    """A key that the forms of one English word share. It need not be a word itself."""
    word = _IRREGULAR.get(word, word)
    if len(word) > 4 and word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    for suffix in ("ing", "ed"):
        root = word.removesuffix(suffix)
        if root != word and len(root) > 1 and re.search("[aeiouy]", root) and not word.endswith("eed"):
            word = root
            break
    word = word[:-1] if len(word) > 2 and word.endswith("e") and word != "care" else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word


def stems(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    return frozenset(stem(word) for word in words(text) if word not in FUNCTION_WORDS)
