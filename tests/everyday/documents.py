"""Invented files of each kind."""

import io

TOPICS = "gutters ladders pumps valves hinges boilers meters fuses drains vents".split()  # noqa: SIM905
FACT = "The deposit for a bicycle locker is 85 euros, and is repaid within nine days."


def pages(count, planted=None):
    """Filler on each page, and `planted` sentences by their page's number."""
    return [
        f"Section {number} covers the upkeep of {TOPICS[number % 10]}. "
        f"The caretaker inspects the {TOPICS[number % 10]} and writes down what was found. "
        * 3
        + (planted or {}).get(number, "")
        for number in range(1, count + 1)
    ]


def pdf(texts, password=None):
    from fpdf import FPDF

    document = FPDF()
    document.set_font("helvetica", size=10)
    if password:
        document.set_encryption(owner_password="owner", user_password=password)
    for text in texts:
        document.add_page()
        document.multi_cell(0, 5, text) if text else document.rect(20, 20, 100, 100)
    return bytes(document.output())


def docx(texts, table=()):
    import docx

    document = docx.Document()
    for number, text in enumerate(texts):
        if number:
            document.add_page_break()
        document.add_paragraph(text)
    for row in table:
        cells = document.add_table(1, len(row)).rows[0].cells
        for cell, text in zip(cells, row, strict=True):
            cell.text = text
    document.save(file := io.BytesIO())
    return file.getvalue()


def xlsx(rows):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.title = "Costs"
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def handbook(folder):
    (path := folder / "handbook.pdf").write_bytes(pdf(pages(30, {17: FACT})))
    return path
