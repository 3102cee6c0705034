"""The references and figures that a person taking over a case would ask for."""

import re

from kairo.support.records import Detail

MAX_DETAILS = 20
# Two cases that differ in one of these are about different things.
IDENTIFYING = ("Invoice", "Order")

_NUMBER = r"\d+(?:[.,]\d+)*"
_MONEY = re.compile(
    rf"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF) ?){_NUMBER}"
    rf"|\b{_NUMBER} ?(?:[$€£¥₹]|(?:dollars?|euros?|pounds?|bucks|quid|USD|EUR|GBP|CHF)\b)"
    r"|(?<![\w.:-])\d+\.\d\d(?![\w.:]\w|\w)",
    re.IGNORECASE,
)


def _labelled(words: str) -> re.Pattern[str]:
    """A code with a digit in it, after one of these words. A sum, a date or a count is not one."""
    return re.compile(
        rf"\b(?:{words})\b(?: (?:number|no\.?|id|code|ref\w*))?(?: is| was)?[ :(]*#?"
        r"(?P<value>(?=[A-Z/-]{0,12}\d)[A-Z0-9][A-Z0-9/-]{1,30}[A-Z0-9])(?<!\dth)(?<!\d[snr][td])"
        r"(?![\w%$€£]|[.,]\d| (?:dollars?|euros?|pounds?|bucks|quid|times|days|weeks|months|[$€£]))",
        re.IGNORECASE,
    )


_REFERENCES = (
    ("Invoice", re.compile(r"\b(?P<value>INV[-/]?\d[\w/-]{0,30})", re.IGNORECASE)),
    ("Invoice", _labelled("invoice|bill(?! is| was)|statement(?! is| was)")),
    ("Order", _labelled("order")),
    ("Account", _labelled("account|customer")),
    ("Tracking", _labelled("tracking")),
    ("Reference", _labelled("ticket|reference|ref")),
    ("Error", _labelled("error")),
    ("Model", _labelled("model|serial")),
    ("Plan", re.compile(r"\b(?:on|have) (?:the|a|your) (?P<value>\w+(?: \w+)?) (?:plan|tariff)\b")),
    (
        "Message",
        re.compile(r"\b(?:says?|saying|shows?|error|message)[ :,]+[\"“](?P<value>[^\"”\n]{3,100})[\"”]"),
    ),
)


def find_details(text: str, expected: str = "") -> list[Detail]:
    """`expected` holds the sums that should have been charged."""
    found = [
        Detail(label, match["value"]) for label, pattern in _REFERENCES for match in pattern.finditer(text)
    ]
    owed = _MONEY.findall(expected)
    found += [Detail("Expected" if amount in owed else "Amount", amount) for amount in _MONEY.findall(text)]
    return list(dict.fromkeys(found))[:MAX_DETAILS]


def parse_detail(line: str) -> Detail:
    """The reverse of `str(detail)`. A line without a label is a note."""
    label, colon, value = line.partition(":")
    if colon and label.strip() and value.strip():
        return Detail(label.strip(), value.strip())
    return Detail("Note", line.strip())
