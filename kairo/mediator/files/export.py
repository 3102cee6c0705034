"""The log as CSV in which a spreadsheet finds no formula."""

import csv
import io
import re
from collections.abc import Sequence

from kairo.mediator.records import TEXT_FIELDS, Dispute

# A spreadsheet set to another separator starts a cell after each semicolon, tab and line break too.
_CELL_START = r'((?:\A|[;\t\n])[ "]*)'
_FORMULA = r"(?='*[=+\-@＝＋－＠])"


def as_csv(log: Sequence[Dispute]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["date", *TEXT_FIELDS])
    for dispute in log:
        cells = (re.sub(_CELL_START + _FORMULA, r"\1'", getattr(dispute, name)) for name in TEXT_FIELDS)
        writer.writerow([dispute.at.strftime("%Y-%m-%d %H:%M" if dispute.timed else "%Y-%m-%d"), *cells])
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel assumes a code page.


def unguarded(cell: str) -> str:
    """Without what exports add to keep a cell text: a leading apostrophe, or ="…"."""
    if cell.startswith('="') and cell.find('"', 2) == len(cell) - 1:
        return cell[2:-1]
    return re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", cell)
