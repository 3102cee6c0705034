import csv
import io
import json

import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from kairo.cli import main
from kairo.errors import InvalidInputError
from kairo.mediator.files import read_log
from kairo.mediator.files.rows import MAX_BYTES, MAX_ROWS
from tests.mediator.logs import HEADER, as_csv, fill, rows


def workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["Our disputes"], [], HEADER, *rows()):
        book.active.append(row)
    book.save(out)
    return out.getvalue()


SAVED = {
    "semicolons in Windows-1252": as_csv(delimiter=";").encode("cp1252"),
    "tabs in UTF-16": as_csv(delimiter="\t").encode("utf-16"),
    "a byte-order mark and old line ends": as_csv(lineterminator="\r").encode("utf-8-sig"),
    "other headers": as_csv(
        ["When", "Person A", "PERSON B", " Subject", "Severity ", "Details", "Context"]
    ).encode(),
    "stray spaces": as_csv(cell=lambda text: f" {text}\u00a0").encode(),
    "the day first": as_csv(date="%d/%m/%Y %H:%M").encode(),
    "the month first": as_csv(date="%m/%d/%y %I:%M %p").encode(),
    "month names": as_csv(date="%d %B %Y, %H:%M").encode(),
    "a title and blank rows": ("Our disputes,,,\n\n" + as_csv(lineterminator="\n,,,,,,\n")).encode(),
    "a workbook": workbook(),
    "Excel's separator line": ("sep=;\n" + as_csv(delimiter=";", date="%d.%m.%Y %H:%M")).encode("cp1252"),
    "every cell quoted, and a separator too many": as_csv(
        quoting=csv.QUOTE_ALL, lineterminator=",\r\n"
    ).encode(),
    "each line in one cell": "".join(
        '"' + line.replace('"', '""') + '";;\r\n' for line in as_csv().splitlines()
    ).encode(),
    "a reason for the topic": as_csv([title.replace("topic", "Reason") for title in HEADER]).encode(),
}


def read(data, **options):
    return [
        (d.at.replace(tzinfo=None), d.person_a, d.person_b, d.topic, d.severity, d.description, d.context)
        for d in read_log(data, **options).disputes
    ]


@pytest.mark.parametrize("way", SAVED)
def test_a_log_reads_alike_however_it_was_saved(way):
    assert read(SAVED[way]) == rows()


def test_a_second_import_adds_nothing_in_any_form_or_letter_case(alex):
    mediator = fill(alex)
    for data in (workbook(), as_csv(cell=str.upper).encode(), mediator.export_csv()):
        assert mediator.import_file(data).added == 0
    assert len(mediator.disputes()) == len(rows())


def test_dates_that_read_two_ways_are_named_and_can_be_settled():
    data = b"date,person_a,person_b,topic\n01/02/2025,Uma,Kofi,bins\n03/04/2025,Uma,Kofi,bins\n"
    with pytest.raises(InvalidInputError, match=r"01/02/2025|03/04/2025"):
        read(data)
    assert [row[0].month for row in read(data, day_first=True)] == [2, 4]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("someday,Uma,Kofi,bins,low,,", "someday"),
        ("2026-03-01,Uma,Kofi,bins,purple,,", "purple"),
        ("2026-03-01,Uma,,bins,low,,", "person"),
        ('2026-03-01,Uma,Kofi,bins,low,"never closed,', "quote"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(alex, row, cause):
    with pytest.raises(InvalidInputError, match=rf"Row 22\b.*{cause}"):
        alex.mediator.import_file((as_csv() + row).encode())
    assert alex.mediator.disputes() == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"name,age\nUma,31\n", "no column for"),
        (workbook()[:900], "damaged"),
        (b"x" * (MAX_BYTES + 1), "limit"),
        (b"date,person_a,person_b,topic\n" + b"2026-03-01,Uma,Kofi,bins\n" * (MAX_ROWS + 1), "limit"),
    ],
    ids=["empty", "another table", "cut off", "too large", "too long"],
)
def test_an_unusable_file_names_the_cause(data, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_log(data)


def test_the_export_holds_no_formula_and_comes_back_as_it_was(kairo, alex):
    alex.mediator.log("Uma", "Kofi", "bins", description="=1+1", context="@home", other_side="-5 degrees")
    exported = alex.mediator.export_csv()
    cells = [cell for row in csv.reader(io.StringIO(exported.decode("utf-8-sig"))) for cell in row]
    assert not any(cell.startswith(("=", "@", "-", "+")) for cell in cells)
    other = kairo.user("sam").mediator
    other.import_file(exported)
    assert [(d.description, d.context, d.other_side) for d in other.disputes()] == [
        ("=1+1", "@home", "-5 degrees")
    ]


@given(st.integers(0, 400), st.binary(max_size=12))
def test_a_damaged_log_is_read_or_refused_plainly(at, damage):
    data = as_csv().encode()
    try:
        assert len(read_log(data[:at] + damage + data[at:]).disputes) <= len(rows())
    except InvalidInputError as error:
        assert str(error)


def test_the_command_line_imports_and_lists(ollama, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, ["disputes", *arguments, "--user", "alex"])
        assert result.exit_code == 0, result.output
        return result.stdout

    (tmp_path / "log.xlsx").write_bytes(workbook())
    assert "Imported 20 disputes" in run("import", str(tmp_path / "log.xlsx"))
    listed = json.loads(run("list", "--json"))
    assert len(listed) == 20
    assert listed[0].keys() >= set(HEADER)
    assert listed[0]["date"].startswith("2026-01-15T07:00")
    assert "Thursday" in run("patterns")
    assert "Try, the best first" in run("advise", "--topic", "bins")
