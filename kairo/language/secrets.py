"""Hide passwords, keys and card numbers before a text is stored, indexed or shown to a model.

Patterns find what has a secret's form, and the reader finds one that is plain words.
Every pattern has bounded repeats or is anchored at the start of a token, so the cost is linear.
"""

import re

from kairo.language.labels.mentions import Mark

MASK = "[hidden]"
# What stands where forgotten words were.
GAP = "[forgotten]"

_PHRASES = r"pass ?phrase|(?:seed|recovery|secret) (?:phrase|words)|mnemonic phrase"
_PASSWORDS = (
    r"pass ?words?|passwd|pwd|pw|passcode|passwort|kennwort|mot de passe|mdp|contraseña|contrasena|"
    r"senha|palavra-passe|wachtwoord|hasło|haslo|lösenord|adgangskode|salasana|şifrem?|пароль"
)
_KEYS = (
    r"(?:api|secret|access|private|licen[cs]e|product|recovery|encryption|wi-?fi|wpa2?|network)[ _-]?key|"
    r"(?:api|access|auth|bot|refresh|session|github|gitlab|slack)[ _-]?token|client[ _-]?secret|token|"
    r"secret(?! santa)"
)
_CODES = (
    r"pin(?:[ -]?(?:code|number|nummer))?|cvv2?|cvc2?|ssn|social security (?:number|no\.?)|safe combination|"
    r"(?:security|alarm|door|gate|safe|unlock|access|backup|recovery|verification|2fa) code|otp|"
    r"geheimzahl|code secret|пин(?:-код)?"
)
_CARDS = r"(?:card|karten|carte|tarjeta|carta|cartão) ?(?:number|no\.?|nummer|#)"
_LABEL = re.compile(
    rf"(?<![^\W_])(?:(?P<phrase>{_PHRASES})|(?P<password>{_PASSWORDS})|(?P<key>{_KEYS})|(?P<code>{_CODES})"
    rf"|(?P<card>{_CARDS}))(?![^\W_])|(?P<joined>passwort|wachtwoord|密码|密碼|パスワード|暗証番号|비밀번호)",
    re.IGNORECASE,
)
# Substring tests are far cheaper than the patterns, and most messages hold none of these.
_LABEL_HINTS = (
    *("pass", "pw", "phrase", "words", "kennw", "mdp", "contras", "senha", "wachtw", "hasł", "hasl", "lösen"),
    *("adgang", "salas", "şifre", "парол", "key", "token", "secret", "pin", "cvv", "cvc", "security"),
    *("ssn", " code", "combination", "otp"),
    *("geheim", "пин", "cart", "card", "kart", "tarj", "密", "パスワ", "暗証", "비밀"),
)
_LINK = re.compile(
    r"""["']?(?:\ ?(?P<sign>[:：]=?|=>?|是|为|為|は|는)|['’]s(?=\ )"""
    r"|(?:\ (?:for|to|of|on|at|in|from|I|we|für|vom|pour|de|du|del|para|do|da|di|voor|от)"
    r"(?:\ [^\s:=,;!?]{1,40}(?<!\.)){1,6}?)??"
    r"(?:\ (?:is|was|are|to(?!\ (?:my|the|our)\ )|ist|lautet|est|c'est|es|è|é|jest|är|er"
    r"|on(?=\ \S*\d)|[-–—])(?=[\s:])"
    r"|\ ?[:=]))"
    r"(?:\ (?:now|still|just|actually|currently|literally|jetzt|ahora|set\ to|changed\ to)(?=\ ))?:?\s{0,3}",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""(["'`])(?P<a>[^\n]{1,120}?)\1(?!\w)|[“‘«„](?P<b>[^\n]{1,120}?)[”’»“]""")
_TOKEN = re.compile(r"[^\s，。、\u3040-\u9fff\uac00-\ud7af]+")
_DIGITS = re.compile(
    r"\d(?:[ -]?\d){2,18}(?![\w:/])|(?<=[ :])(?=\w{0,11}\d)[A-Z\d]{4,12}(?:-[A-Z\d]{4,12}){0,5}\b"
)
# A call, a subscript, an attribute or a placeholder stands for a secret, and is none.
_CODE = re.compile(
    r"[A-Za-z_][\w.]{0,80}(?:\(.{0,200}\)|\[.{0,200}\]|[(\[](?!\S))|\$[{(]|<.{0,60}>|\{.{0,60}\}|%\(|\.\.\."
    r"|(?:[A-Za-z_]+(?:\.[A-Za-z_]+)+|\w+\.\w*(?:pass|pw|key|token)\w*|\$[A-Z_][A-Z_\d]*|%s|%\w+%|\*+)"
    r"(?![^\s.,;:)\"'`])"
)
_RANDOM = re.compile(
    r"(?=.{4})(?!(?:[a-z]+\d*_)+[a-z]+\d*$).*\d.*"
)  # it has a digit, and is no variable's name
_LINE = re.compile(r"[^\n]{1,400}")

_KNOWN_KEY = re.compile(
    r"(?<![\w-])(?:(?:sk|pk|rk)[-_](?=[\w-]{0,60}\d)[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}"
    r"|glpat-[\w-]{16,}"
    r"|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}"
    r"|(?:hf|npm|gsk|whsec)_[A-Za-z0-9]{24,}"
    r"|pypi-[\w-]{40,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
    r"|(?<=Bearer )(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{16,}",
    re.ASCII,
)
_KEY_HINTS = ("_", "k-", "glpat-", "xox", "AKIA", "ASIA", "AIza", "pypi-", "eyJ", "Bearer ")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----.*?(?:-----END [A-Z ]{0,40}-----|\Z)", re.DOTALL
)
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)")
_CARD = re.compile(
    r"(?<![\d+/=])(?<!\d[.,-])"
    r"(?:\d{13,19}|\d{4}([ .-])\d{6}\1\d{4,5}|\d{4}([ .-])\d{4}\2\d{4}\2\d{4}(?:\2\d{3}(?!\d))?)(?!\d)",
    re.ASCII,
)
_CARD_WORD = re.compile(r"card|visa|amex|karte|carte|tarjeta|carta|cartão|карт|卡|カード", re.IGNORECASE)
_OTHER_NUMBER = re.compile(r"isbn|imei|tracking|order|serial|parcel", re.IGNORECASE)
_FOUR_DIGITS = re.compile(r"[0-9]{4}")


def mask_secrets(text: str) -> str:
    """Return `text` with each secret replaced by `MASK`. Masking twice changes nothing more."""
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(MASK, text)
    if "://" in text:
        text = _URL_PASSWORD.sub(rf"\1{MASK}", text)
    if any(hint in text for hint in _KEY_HINTS):
        text = _KNOWN_KEY.sub(MASK, text)
    if _FOUR_DIGITS.search(text):
        text = _CARD.sub(_mask_card, text)
    lowered = text.lower()
    if any(hint in lowered for hint in _LABEL_HINTS):
        text = _LINE.sub(_mask_worded, _mask_labelled(text))
    return text


def _mask_card(match: re.Match[str]) -> str:
    number = match.group()
    digits = re.sub(r"\D", "", number)
    before = match.string[max(0, match.start() - 30) : match.start()]
    if _OTHER_NUMBER.search(before) and not _CARD_WORD.search(before):
        return number
    # A mistyped card number gives nearly as much away, so the word "card" stands in for the checksum.
    if _CARD_WORD.search(before) or (digits[0] in "23456" and _passes_luhn(digits)):
        return MASK
    if len(digits) == 19 and not number.isdigit() and _passes_luhn(digits[:16]):
        return MASK  # sixteen digits, then the security code
    return number


def _passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in doubled) % 10 == 0


def _mask_labelled(text: str) -> str:
    pieces, done = [], 0
    for label in _LABEL.finditer(text):
        if label.start() >= done and (span := _value_of(label, text)):
            pieces += [text[done : span[0]], MASK]
            done = span[1]
    return "".join(pieces) + text[done:]


def _value_of(label: re.Match[str], text: str) -> tuple[int, int] | None:
    """Where the secret that `label` announces is, if it announces one."""
    kind = label.lastgroup or ""
    if text.startswith(" ", label.end()) and (bare := _value_at(text, label.end() + 1, kind, "bare")):
        return bare
    link = _LINK.match(text, label.end())
    if not link or MASK in link.group():
        return None
    return _value_at(text, link.end(), kind, "sign" if link["sign"] else "verb")


def _value_at(text: str, start: int, kind: str, link: str) -> tuple[int, int] | None:
    """The looser the link between label and value, the more the value must look like a secret."""
    if text.startswith(MASK, start):
        return start, start + len(MASK)
    if kind in ("code", "card"):
        digits = _DIGITS.match(text, start + text.startswith(("'", '"'), start))
        return digits.span() if digits else None
    quoted, token = _QUOTED.match(text, start), _TOKEN.match(text, start, start + 4096)
    if quoted:
        start, end = quoted.span("a" if quoted["a"] else "b")
    else:
        end = start + len(token[0].rstrip(".,;:)") if token else "")
    value = text[start:end]
    if MASK in value or " " in value or _CODE.match(text, start):
        return None
    least = 8 if kind == "key" else 5 if link == "bare" else 4
    # The reader knows no other script.
    foreign = link == "sign" and not any(character.isascii() for character in value)
    return (start, end) if len(value) >= least and (foreign or _RANDOM.fullmatch(value)) else None


def _mask_worded(line: re.Match[str]) -> str:
    """Only the reader can tell "my password is marmalade" from "my password is outdated"."""
    from kairo.language.findings import findings  # It loads NumPy, which `import kairo` must not wait for.

    text = line[0]
    while _LABEL.search(text):
        runs = findings(text.replace(">", " ").replace("`", "'")).runs(Mark.SECRET)
        secret = next((run for run in runs if _is_maskable(text, run.start, run.end)), None)
        if secret is None:
            break
        text = text[: secret.start] + MASK + text[secret.end :]
    return text


def _is_maskable(text: str, start: int, end: int) -> bool:
    around = text[text.rfind(" ", 0, start) + 1 : end + 1]
    return not (
        _CODE.match(text, start) or _LABEL.fullmatch(text[start:end]) or "[" in around or "]" in around
    )
