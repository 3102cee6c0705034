"""Settings: import, export and erase."""

import io
import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import IO, Any

import streamlit as st

from kairo.errors import KairoError
from kairo.ui.escaping import literal
from kairo.ui.session import POLL_SECONDS, attempt, callback, kairo, sign_out
from kairo.ui.status import work_problem
from kairo.user import User

log = logging.getLogger(__name__)

# A small file is done within this time, and so never shows a progress bar.
PATIENCE_SECONDS = 1.0
_DATE_ORDERS = {"Work it out from the file": None, "Day first": True, "Month first": False}
_EXPORTS = (("JSON", "json", "application/json"), ("Markdown", "md", "text/markdown"))


@dataclass
class _Import:
    """It runs in a thread of its own, so that neither a click nor a refresh cuts it short."""

    label: str = "Reading…"
    share: float = 0.0
    outcomes: list[tuple[str, str]] = field(default_factory=list)  # success, warning or error, and the text
    over: threading.Event = field(default_factory=threading.Event)

    def run(self, user: User, files: Sequence[tuple[str, IO[bytes]]], options: dict[str, Any]) -> None:
        for name, file in files:
            self.label, self.share = f"Reading {name}…", 0.0
            try:
                imported = user.transfer.import_file(file, name, embed=False, progress=self._note, **options)
                self.outcomes.append(("success", f"{name}: {imported}"))
                if imported.warning:
                    self.outcomes.append(("warning", imported.warning))
            except KairoError as error:
                self.outcomes.append(("error", str(error)))
            except Exception as error:
                log.exception("An import crashed")
                self.outcomes.append(
                    ("error", f"{name}: KAIRO hit an internal error ({type(error).__name__}).")
                )
        self.over.set()

    def _note(self, step: str, done: int, total: int) -> None:
        self.label, self.share = f"{step}: {done:,} of {total:,}", done / total


_imports: dict[str, _Import] = {}  # by user id, until the outcome has been shown


def render(user: User) -> None:
    _import_form(user)
    _progress(user, _is_busy(user))
    _export(user)
    _erase(user)


def _import_form(user: User) -> None:
    st.subheader("Bring your history in")
    st.caption(
        "An export from ChatGPT, Claude, Open WebUI, mem0 or KAIRO, as the zip or JSON file that you were "
        "given, or notes as text, Markdown, PDF, CSV or a workbook. Importing a file twice adds nothing."
    )
    if (ended := _imports.get(user.id)) and ended.over.is_set():
        st.session_state["import-outcomes"] = _imports.pop(user.id, ended).outcomes
        # A new key empties the uploader. After an error the file stays, for another try with other options.
        if all(kind != "error" for kind, _ in ended.outcomes):
            st.session_state["import-round"] = st.session_state.get("import-round", 0) + 1
    files = st.file_uploader(
        "Files to import",
        accept_multiple_files=True,
        key=f"import-files-{st.session_state.get('import-round', 0)}",
        label_visibility="collapsed",
    )
    with st.expander("Options"):
        options = {
            "learn": st.checkbox(
                "Learn from my messages", True, help="Without it they can be recalled, but make no memories."
            ),
            "again": st.checkbox("Bring back what I imported before and have deleted since"),
            "me": st.text_input("My name in the file", help="For a file with several speakers.").strip()
            or None,
            "day_first": _DATE_ORDERS[st.selectbox("Dates such as 01/02/2026", list(_DATE_ORDERS))],
        }
    if st.button(
        "Import", type="primary", icon=":material/upload:", disabled=not files or user.id in _imports
    ):
        started = _imports[user.id] = _Import()
        st.session_state["import-outcomes"] = []
        arguments = (user, [(file.name, io.BytesIO(file.getvalue())) for file in files], options)
        threading.Thread(target=started.run, args=arguments, name="kairo-import", daemon=True).start()
        started.over.wait(PATIENCE_SECONDS)
        st.rerun()
    for kind, text in st.session_state.get("import-outcomes", []):
        getattr(st, kind)(literal(text))


def _is_busy(user: User) -> bool:
    return user.id in _imports or bool(user.transfer.learning().waiting)


def _progress(user: User, busy: bool) -> None:
    @st.fragment(run_every=POLL_SECONDS if busy else None)
    def draw() -> None:
        with attempt():
            running = _imports.get(user.id)
            if (running and running.over.is_set()) or (busy and not _is_busy(user)):
                st.rerun(scope="app")
            if running:
                st.progress(running.share, literal(running.label))
            else:
                _backlog(user)

    draw()


def _backlog(user: User) -> None:
    learning = user.transfer.learning()
    if not learning.waiting:
        return
    with st.container(border=True):
        st.progress(learning.done / learning.total, literal(str(learning)))
        if (problem := work_problem()) and not learning.paused:
            st.warning(literal(problem))
        st.caption(
            "The messages can be recalled already. KAIRO learns from them while you are not chatting, "
            "and carries on after a restart."
        )
        if learning.paused:
            st.button("Resume", icon=":material/play_arrow:", on_click=callback(user.transfer.resume))
        else:
            st.button("Pause", icon=":material/pause:", on_click=callback(user.transfer.pause))


def _export(user: User) -> None:
    def contents(suffix: str) -> bytes:
        user.transfer.export(file := io.BytesIO(), markdown=suffix == "md")
        return file.getvalue()

    st.subheader("Take it out")
    st.caption(
        "The JSON file holds everything, and importing it restores everything, on any computer and under any "
        "name. The Markdown file is for reading. Neither is encrypted."
    )
    name = f"kairo-{datetime.now().astimezone():%Y-%m-%d}"
    with st.container(horizontal=True):
        for label, suffix, mime in _EXPORTS:
            st.download_button(
                f"Export as {label}",
                partial(contents, suffix),
                f"{name}.{suffix}",
                mime,
                icon=":material/download:",
                on_click="ignore",
            )


def _erase(user: User) -> None:
    st.subheader("Erase everything")
    st.caption(
        f"Removes {literal(user.name)} from this computer, with every memory, conversation, case and "
        "dispute. It cannot be undone. Other users are not touched."
    )
    with st.form("erase", border=False, enter_to_submit=False):
        typed = st.text_input(f"To confirm, type {literal(user.name)}", key="erase-name", autocomplete="off")
        asked = st.form_submit_button("Erase for good", icon=":material/delete_forever:")
    if not asked:
        return
    with attempt():
        account = kairo().accounts.find(typed) if typed.strip() else None
        if account is None or account.id != user.id:
            st.error("That is not this user's name. Nothing was erased.")
            return
        kairo().erase(user.name)
        _imports.pop(user.id, None)
        sign_out()
        st.rerun()
