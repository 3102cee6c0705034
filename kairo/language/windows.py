"""Lay a message out as the reader's input. Training uses the same layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from kairo.paths import DATA_DIR

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

FOLDER = DATA_DIR / "reader"
VOCABULARY = FOLDER / "vocabulary.tsv"
# The vocabulary begins with these. "Roleplay" opens a message that is sent during one.
SPECIAL = ("[PAD]", "[CLS]", "[SEP]", "[UNK]", "▁roleplay", "▁.")
_START, _END, _UNKNOWN, _PLAYING, _CUT = range(1, 6)
# In tokens. A question stands at the end of the assistant's turn, so only that end is read.
BEFORE = 30
BODY = 96
# A later window also sees how the message begins and ends, where "reply to this" stands, and what led up to it.
HEAD, TAIL, LEAD = 20, 12, 16
_STOPS = frozenset(".!?¶")
# The tokenizer drops line breaks, which show where a pasted text begins. Each stand-in keeps the offsets.
_VISIBLE = str.maketrans({"\n": "¶", "’": "'", "‘": "'", "“": '"', "”": '"'})


@dataclass(frozen=True)
class Window:
    ids: list[int]
    first: int  # where the tokens that this window judges begin, in `ids`
    judged: range  # the same tokens, counted in the message


@cache
def _tokenizer() -> "Tokenizer":
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    rows = (line.split("\t") for line in VOCABULARY.read_text(encoding="utf-8").splitlines())
    tokenizer = Tokenizer(models.Unigram([(piece, float(score)) for piece, score in rows], _UNKNOWN))
    spaces = normalizers.Replace(Regex(r"\s+"), " ")
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), spaces, normalizers.Strip()])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def tokenise(text: str) -> "Encoding":
    return _tokenizer().encode(text.translate(_VISIBLE).encode(errors="replace").decode())


def windows(message: "Encoding", before: str, playing: bool) -> Iterator[Window]:
    """Windows that together judge each token of the message once."""
    context = [_START, *[_PLAYING, _END] * playing, *tokenise(before[-8 * BEFORE :]).ids[-BEFORE:], _END]
    ids, tokens, start = message.ids, message.tokens, 0
    while start < len(ids):
        end = start + BODY
        if end + TAIL >= len(ids):
            end = len(ids)
        else:
            end = next((i + 1 for i in range(end - 1, start + BODY // 2, -1) if tokens[i][-1] in _STOPS), end)
        lead = [*ids[:HEAD], _CUT, *ids[start - LEAD : start]] if start else []
        tail = [_CUT, *ids[-TAIL:]] if end < len(ids) else []
        laid_out = [*context, *lead, *ids[start:end], *tail, _END]
        yield Window(laid_out, len(context) + len(lead), range(start, end))
        start = end
