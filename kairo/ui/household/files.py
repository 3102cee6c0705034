"""The Import tab: a log from a spreadsheet, and the log for one."""

import streamlit as st

from kairo.mediator.files.sheets import MAX_BYTES
from kairo.mediator.records import Imported, Scope
from kairo.ui.session import attempt
from kairo.ui.text import count, literal
from kairo.user import User

_ORDERS = {"From the file": None, "Day first": True, "Month first": False}


def render(user: User, _scope: Scope) -> None:
    st.write(
        "A CSV or Excel (.xlsx) file with the columns `date`, `person_a`, `person_b` and `topic`, and if you like "
        "`severity`, `description` and `context`. Rows that the log has already are skipped."
    )
    file = st.file_uploader("Dispute log", max_upload_size=MAX_BYTES // 10**6)
    order = st.radio("Dates such as 03/04/2026", list(_ORDERS), horizontal=True)
    if st.button("Import", type="primary", disabled=file is None) and file:
        with attempt():
            st.session_state["household-imported"] = user.mediator.import_file(
                file.getvalue(), _ORDERS[order]
            )
            st.rerun()
    if imported := st.session_state.pop("household-imported", None):
        _result(imported)
    st.divider()
    st.download_button(
        "Export the log as CSV",
        user.mediator.export_csv(),
        "disputes.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )


def _result(imported: Imported) -> None:
    skipped = f" Skipped {imported.skipped:,} that the log has already." if imported.skipped else ""
    st.success(f"Imported {count(imported.added, 'dispute')}.{skipped}")
    for note in imported.notes:
        st.caption(literal(note))
