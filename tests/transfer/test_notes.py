"""Reading notes: text, Markdown, PDF and tables."""

import contextlib
import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from kairo.errors import InvalidInputError
from tests.transfer.samples import read, texts, zipped

ROWS = [("2026-03-14", None, "I keep bees, on the roof."), ("2026-04-02", "Zoë", "I drum.")]


def dated(content, name, **choices):
    return [(m.at and m.at.date().isoformat(), m.speaker, m.text) for m in read(content, name, **choices)]


@pytest.mark.parametrize("content", [b"%PDF-1.7 words", bytes(range(256)), b"<!DOCTYPE html><p>Hi"])
def test_file_that_is_not_plain_text_is_refused(content):
    with pytest.raises(InvalidInputError, match=r"notes.txt: .*plain text"):
        read(content, "notes.txt")


def test_each_line_is_a_note_unless_an_editor_wrapped_it():
    wrapped = "Last summer we drove along the whole coast of Portugal with my\nsister and her two dogs."
    assert texts(f"I keep bees\nI row\n\n{wrapped}", "a.txt") == [
        "I keep bees",
        "I row",
        wrapped.replace("\n", " "),
    ]


def test_markdown_headings_date_and_explain_their_notes():
    text = (
        "---\ndate: 2026-01-05\n---\nI row.\n\n## 14 March 2026\n- [x] I sold the van.\n\n##"
        " Allergies\n* walnuts\n* dust"
    )
    assert dated(text, "a.md") == [
        ("2026-01-05", None, "I row."),
        ("2026-03-14", None, "I sold the van."),
        ("2026-03-14", None, "Allergies\nwalnuts"),
        ("2026-03-14", None, "Allergies\ndust"),
    ]


def test_code_stays_one_note():
    assert texts("```\n# one\n\ntwo\n```\nI row.", "a.md") == ["```\n# one\n\ntwo\n```", "I row."]


def test_note_that_starts_with_brackets_is_not_taken_for_json():
    assert texts("[[Bees]] need water.", "a.txt") == ["[[Bees]] need water."]


def test_zip_of_daily_notes_is_dated_by_their_names():
    vault = zipped(
        {"2026-03-14.md": "I row.", ".obsidian/app.json": {}, "plugin.json": {"on": 1}, "a.png": b"x"}
    )
    assert dated(vault, "vault.zip") == [("2026-03-14", None, "I row.")]


@pytest.mark.parametrize(
    "table",
    [
        'date,speaker,text\n2026-03-14,Alex,"I keep bees, on the roof."\n2026-04-02,Zoë,I drum.',
        "date,speaker,text\n2026-03-14,alex.,I keep bees, on the roof.\n2026-04-02,Zoë,I drum.",
        "sep=;\nMy notes;;\n\nDatum;From;Note\n14.03.2026;me;I keep bees, on the roof.\n;;\n2.4.2026;Zoë;I drum.\n",
        " Text \tCreated At\tAuthor\nI keep bees, on the roof.\t3/14/2026\t\nI drum.\t4/2/2026\tZoë",
        ',date,who,note\n0,46095,,"I keep bees, on the roof."\n1,46114,Zoë,I drum.',
        '```csv\ndate,speaker,text\n14 Mar 2026,,"I keep bees, on the roof."\n"April 2, 2026",Zoë,I drum.\n```',
    ],
)
def test_table_reads_alike_however_it_was_saved(table):
    assert dated(table, "a.csv") == ROWS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "2026-03-14 Zoë’s rent is £40.\n"),
        ("a.md", "## 14 March 2026\n\n- Zoë’s rent is £40.\n"),
        ("a.csv", "Date;Text;\n14/03/2026;Zoë’s rent is £40.;\n;;\n"),
        ("a.tsv", "Date\tText\n3/14/26\tZoë’s rent is £40.\n"),
    ],
)
def test_notes_read_alike_as_windows_saves_them(name, text, encoding):
    saved = text.replace("\n", "\r\n").encode(encoding)
    assert dated(saved, name) == [("2026-03-14", None, "Zoë’s rent is £40.")]


def test_workbook_gives_the_notes_of_its_visible_sheets():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [
        ("My notes",),
        (),
        ("Date", "From", "Note"),
        *((date.fromisoformat(d), *r) for d, *r in ROWS),
    ]:
        book.active.append(row)
    book.create_sheet("Lookups").append(["Not a note."])
    book["Lookups"].sheet_state = "hidden"
    book.save(file)
    assert dated(file.getvalue(), "a.xlsx") == ROWS


def pdf(*lines):
    writer, file = PdfWriter(), io.BytesIO()
    for line in lines:
        page, stream = writer.add_blank_page(300, 100), ContentStream(None, None)
        font = DictionaryObject(
            {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")}
        )
        stream.set_data(f"BT /F 9 Tf 10 50 Td ({line}) Tj ET".encode())
        page.replace_contents(stream)
        page[NameObject("/Resources")] = DictionaryObject(
            {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
        )
    writer.write(file)
    return file.getvalue()


def test_pdf_gives_the_text_of_every_page():
    assert texts(pdf("I keep bees.", "I drum."), "a.pdf") == ["I keep bees.", "I drum."]


@pytest.mark.parametrize(
    ("content", "cause"), [(pdf(""), "no text"), (pdf("I drum.")[:200], "damaged")], ids=["scan", "cut"]
)
def test_unreadable_pdf_names_the_cause(content, cause):
    with pytest.raises(InvalidInputError, match=f"a.pdf: .*{cause}"):
        read(content, "a.pdf")


def test_table_without_a_header_loses_no_row():
    assert texts("I keep bees, on the roof.\nI drum.", "a.csv") == [text for _, _, text in ROWS]


def test_table_of_things_keeps_every_cell_with_its_column():
    assert texts("name,birthday\nInes,1990-05-01", "a.csv") == ["name: Ines\nbirthday: 1990-05-01"]


def test_replies_in_a_table_are_not_the_users_words():
    said = read("role,speaker,content\nuser,Claude,I row.\nassistant,,You would love pottery.", "a.csv")
    assert [(m.role, m.speaker) for m in said] == [("user", "Claude"), ("assistant", None)]


def test_date_that_reads_two_ways_is_asked_about():
    table = "date,text\n01/02/2026,I row."
    with pytest.raises(InvalidInputError, match=r"01/02/2026 can be read.*--day-first"):
        read(table, "a.csv")
    assert dated(table, "a.csv", day_first=True)[0][0] == "2026-02-01"
    assert dated(table, "a.csv", day_first=False)[0][0] == "2026-01-02"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('text\nI row.\n"I drum.\nI sing.', "Row 3: a quote"),
        ("date,text\nsoon,I row.", "Row 2: 'soon' is not a date"),
    ],
)
def test_broken_table_names_the_row(table, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(table, "a.csv")


@given(
    st.lists(st.text('ab ,;"\né|', min_size=1).map(lambda t: f"I {t}."), min_size=1), st.sampled_from(",;\t")
)
def test_notes_written_by_a_spreadsheet_come_back_as_they_were(notes, delimiter):
    rows = [("date", "text"), *(("2026-03-14", note) for note in notes)]
    csv.writer(table := io.StringIO(), delimiter=delimiter).writerows(rows)
    assert texts(table.getvalue(), "a.csv") == notes


PIECES = [
    "text",
    "date",
    "id",
    "=",
    ",",
    ";",
    '"',
    "\n",
    "# ",
    "- ",
    "```",
    "---",
    "2026-03-14",
    "1/2/26",
    " ",
    "é",
]


@pytest.mark.parametrize("name", ["a.csv", "a.md"])
@given(st.binary(max_size=40) | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_file_is_read_or_refused_plainly(name, content):
    with contextlib.suppress(InvalidInputError):
        assert all(m.at is None or m.at.tzinfo for m in read(content, name))
