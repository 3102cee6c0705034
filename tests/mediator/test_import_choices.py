"""Logs from forms, without years or with a stray entry, and undoing an import."""

import json
from datetime import date, datetime, timedelta

import pytest
from click.testing import CliRunner
from streamlit.testing.v1 import AppTest

from kairo.cli import main
from kairo.errors import ColumnChoiceError, InvalidInputError, NotFoundError
from kairo.mediator.files import read_log
from kairo.mediator.records import FindingKind
from tests.mediator.logs import as_csv, fill, rows

NOW = datetime(2026, 2, 10, 12).astimezone()


def form(stamp, happened):
    return (
        f"{stamp},{happened},Person 1,Person 2,Topic,Severity (1-5),What happened\n"
        "28/01/2026 09:15:00,14/01/2026,Uma,Kofi,bins,1,Left out\n"
        "28/01/2026 09:16:00,21/01/2026,Uma,Kofi,heating,5,On all night\n"
    ).encode()


def days(data, **options):
    return [dispute.at.date().isoformat() for dispute in read_log(data, now=NOW, **options).disputes]


def dated(*dates):
    return "\n".join(["date,person_a,person_b,topic", *(f"{day},Uma,Kofi,bins" for day in dates)]).encode()


@pytest.mark.parametrize("title", ["Date of argument", "When did it happen?", "Date (dd/mm/yyyy)"])
def test_a_form_is_dated_by_the_dispute_and_not_by_its_stamp(title):
    log = read_log(form("Timestamp", title))
    assert [(d.at.day, d.severity) for d in log.disputes] == [(14, "low"), (21, "high")]
    assert f"Dated by “{title}”. Columns left out: Timestamp." in log.notes


def test_a_stamp_dates_a_log_that_has_no_other_date():
    assert days(dated("2026-01-28 09:15").replace(b"date", b"Timestamp")) == ["2026-01-28"]


def test_two_doubtful_date_columns_are_a_choice_before_anything_is_imported(alex):
    data = form("Timestamp", "Fell out on")
    with pytest.raises(ColumnChoiceError, match="--date-column") as raised:
        alex.mediator.import_file(data)
    assert (raised.value.choices, alex.mediator.disputes()) == (("Timestamp", "Fell out on"), [])
    assert days(data, date_column="fell out on") == ["2026-01-14", "2026-01-21"]
    with pytest.raises(InvalidInputError, match=r"called 'Then'.*“Fell out on”"):
        days(data, date_column="Then")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["28-Dec", "03-Jan"], ["2025-12-28", "2026-01-03"]),
        (["Jan 3", "Dec 28"], ["2026-01-03", "2025-12-28"]),
        (["14/10", "02/11"], ["2025-10-14", "2025-11-02"]),
        (["3. März", "9. Mai"], ["2025-03-03", "2025-05-09"]),
        (["Mon 4 Mar", "Thu 7 Mar"], ["2024-03-04", "2024-03-07"]),
    ],
)
def test_dates_without_a_year_are_the_latest_that_fit(written, read):
    assert days(dated(*written)) == read
    assert any("without a year" in note for note in read_log(dated(*written), now=NOW).notes)


def test_a_missing_year_can_be_given_and_is_not_guessed_beside_full_dates():
    assert days(dated("28-Dec", "03-Jan"), year=2021) == ["2020-12-28", "2021-01-03"]
    with pytest.raises(InvalidInputError, match=r"Row 3.*no year"):
        days(dated("2020-12-28", "03-Jan"))


def test_a_reason_beside_a_topic_is_the_description():
    [dispute] = read_log(b"Date,Person A,Person B,Topic,Reason\n2026-01-14,Uma,Kofi,bins,Left out").disputes
    assert (dispute.topic, dispute.description) == ("bins", "Left out")


def test_undoing_takes_back_one_import_at_a_time_but_no_edited_or_typed_entry(alex):
    mediator = fill(alex)
    edited = mediator.edit(mediator.disputes()[0].id, severity="low", description="Mine now.")
    mediator.import_file(dated("2025-05-05", "2025-05-06"))
    typed = mediator.log("Uma", "Kofi", "parking")
    assert [mediator.undo_import(), mediator.undo_import()] == [2, len(rows()) - 1]
    assert {dispute.id for dispute in mediator.disputes()} == {edited.id, typed.id}
    with pytest.raises(NotFoundError, match="no import"):
        mediator.undo_import()
    assert mediator.import_file(dated("2025-05-05", "2025-05-06")).added == 2


def test_the_command_line_chooses_a_column_and_undoes(ollama, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, ["disputes", *arguments, "--user", "alex"])

    (file := tmp_path / "form.csv").write_bytes(form("Timestamp", "Fell out on"))
    assert "“Timestamp”, “Fell out on”" in run("import", str(file)).output
    assert "Imported 2 disputes" in run("import", str(file), "--date-column", "Fell out on").output
    assert json.loads(run("undo-import", "--json").stdout) == {"removed": 2}


def test_the_page_asks_for_the_column_and_undoes(alex):
    def page(user):
        from kairo.mediator.records import Scope
        from kairo.ui.household import files

        files.render(user, Scope())

    def press(label):
        next(button for button in tab.button if button.label == label).click().run()

    tab = AppTest.from_function(page, args=(alex,), default_timeout=60).run()
    tab.file_uploader[0].set_value(("form.csv", form("Timestamp", "Fell out on"), "text/csv")).run()
    press("Import")
    assert alex.mediator.disputes() == []
    tab.radio[1].set_value("Fell out on").run()
    press("Import")
    assert sorted(dispute.at.day for dispute in alex.mediator.disputes()) == [14, 21]
    press("Remove 2 disputes")
    assert (tab.success[0].value, alex.mediator.disputes()) == ("Removed 2 disputes.", [])


def trends(mediator):
    return {f.value for f in mediator.patterns().patterns if f.kind == FindingKind.FREQUENCY}


@pytest.mark.parametrize("strays", [["2025-06-02"], ["2016-01-20", "2025-09-01"], ["2026-11-30"]])
def test_a_stray_entry_makes_no_trend(alex, strays):
    alex.mediator.import_file((as_csv() + "".join(f"{day},Uma,Kofi,rent,low,,\n" for day in strays)).encode())
    assert len(alex.mediator.disputes()) == len(rows()) + len(strays)
    assert trends(alex.mediator) == set()


def test_a_real_rise_is_still_a_trend(alex):
    offsets = [*range(0, 60, 15), *range(60, 120, 2)]
    alex.mediator.import_file(dated(*(date(2025, 1, 1) + timedelta(days=n) for n in offsets)))
    assert trends(alex.mediator) == {"rising"}
