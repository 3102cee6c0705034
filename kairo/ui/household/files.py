"""The Import tab: a log from a spreadsheet, and the log for one."""

import streamlit as st

from kairo.errors import ColumnChoiceError
from kairo.language.display import count
from kairo.limits import MAX_LOG_BYTES
from kairo.mediator.records import YEARS, Scope
from kairo.ui.escaping import literal
from kairo.ui.session import attempt
from kairo.user import User

_ORDERS = {"From the file": None, "Day first": True, "Month first": False}


def render(user: User, _scope: Scope) -> None:
    st.write(
        "A CSV file or a workbook with the columns `date`, `person_a`, `person_b` and `topic`, and if you like "
        "`severity`, `description` and `context`. Rows that the log has already are skipped."
    )
    file = st.file_uploader("Dispute log", max_upload_size=MAX_LOG_BYTES // 10**6)
    order = st.radio("Dates such as 03/04/2026", list(_ORDERS), horizontal=True)
    year = st.number_input(
        "Year of the newest entry", YEARS[0], YEARS[-1], None, placeholder="Only for dates without a year"
    )
    asked_of, titles = st.session_state.get("household-date-columns", (None, ()))
    asking = file is not None and file.file_id == asked_of
    column = None
    if asking:
        question = "Several columns hold dates. Which says when each dispute took place?"
        column = st.radio(question, titles, index=None, format_func=literal)
    if st.button("Import", type="primary", disabled=file is None or (asking and not column)) and file:
        with attempt():
            try:
                st.session_state["household-imported"] = user.mediator.import_file(
                    file.getvalue(), _ORDERS[order], date_column=column, year=year
                )
            except ColumnChoiceError as error:
                st.session_state["household-date-columns"] = (file.file_id, error.choices)
            st.rerun()
    if imported := st.session_state.pop("household-imported", None):
        st.success(imported.summary)
        for note in imported.notes:
            st.caption(literal(note))
    _undo(user)
    st.divider()
    st.download_button(
        "Export the log as CSV",
        user.mediator.export_csv(),
        "disputes.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )


def _undo(user: User) -> None:
    if removed := st.session_state.pop("household-undone", None):
        st.success(f"Removed {count(removed, 'dispute')}.")
    if entries := user.mediator.last_import():
        with st.popover("Undo the last import", icon=":material/undo:", key=f"undo-import-{entries[0].id}"):
            st.write(f"From {entries[0].when} to {entries[-1].when}. Entries that you have edited stay.")
            if st.button(f"Remove {count(len(entries), 'dispute')}"):
                st.session_state["household-undone"] = user.mediator.undo_import()
                st.rerun()
