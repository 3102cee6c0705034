"""The text of a Word document, with its tables, by page."""

import io
from typing import Any

from kairo.errors import InvalidInputError
from kairo.files.workbooks import check_unpacked_size

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_BREAK = "\f"
_MARKS = {"tab": "\t", "cr": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": _BREAK}


def word_pages(data: bytes) -> list[str]:
    """A page ends where the file says: at its own page breaks, and where Word last drew one."""
    import docx

    if data.startswith(_OLD_OR_ENCRYPTED):
        raise InvalidInputError(
            "The document has a password, or is an old .doc. Save it as .docx, without one."
        )
    try:
        check_unpacked_size(data, "document")
        text = _text(docx.Document(io.BytesIO(data)).element.body)
    except InvalidInputError:
        raise
    except Exception as error:  # python-docx passes on whatever zipfile and lxml raise.
        raise InvalidInputError("The document is damaged or cut off. Save or download it again.") from error
    # Word marks a break that was typed a second time when it draws the next page.
    return [page for page in text.split(_BREAK) if page.strip()]


def _text(element: Any) -> str:
    tag = str(element.tag).removeprefix(_W)
    if tag == "t":
        return element.text or ""
    if tag == "br":
        return _BREAK if element.get(f"{_W}type") == "page" else "\n"
    if tag == "pPr":
        before = element.find(f"{_W}pageBreakBefore")
        return _BREAK * (before is not None and before.get(f"{_W}val") not in ("0", "false"))
    if tag == "moveFrom" or tag.endswith("Fallback"):  # These words stand elsewhere too.
        return ""
    parts = [_text(child) for child in element]
    if tag == "tr":
        row = " | ".join(" ".join(cell.split()) for cell in parts if cell)
        return _BREAK * any(_BREAK in cell for cell in parts) + f"{row}\n"
    return _MARKS.get(tag, "".join(parts)) + "\n" * (tag == "p")
