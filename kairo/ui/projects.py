"""The Projects page."""

import streamlit as st

from kairo.language.display import count
from kairo.limits import MAX_INSTRUCTIONS, MAX_PROJECT_NAME
from kairo.memory.curating.browsing import Filter
from kairo.paths import PAGES_DIR
from kairo.projects import Project
from kairo.ui import files
from kairo.ui.chat import sidebar
from kairo.ui.escaping import literal
from kairo.ui.session import current_user, perform, show_notice
from kairo.user import User

_SEALED = "It knows nothing from outside, not even your name or allergies, and nothing said in it gets out."


def render() -> None:
    user = current_user()
    show_notice()
    st.title("Projects", anchor=False)
    st.caption(
        "A project keeps its chats, files and memories to itself. Only facts about you that hold everywhere,"
        " such as your name or an allergy, are shared, unless it is sealed."
    )
    projects = user.projects.all()
    for project in projects:
        with st.container(border=True, key=f"project-{project.id}"):
            _card(user, project)
    with st.expander("New project", icon=":material/add:", expanded=not projects, key=f"new-{len(projects)}"):
        _form(user, None, f"new-project-{len(projects)}")


def _card(user: User, project: Project) -> None:
    own = user.files.of_project(project.id)
    held = {
        "chat": len(user.projects.conversations(project.id)),
        "memory": user.memory.find(Filter(project=project.id), limit=0).total,
        "file": len(own),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        seal = " :gray-badge[:material/lock: Sealed]" * project.sealed
        sizes = " · ".join(count(number, what) for what, number in held.items())
        st.markdown(f"**{literal(project.name)}**{seal}  \n:small[:gray[{sizes}]]", width="stretch")
        if st.button("New chat", key=f"enter-{project.id}", icon=":material/chat_bubble:"):
            sidebar.enter(user, project.id)
            st.switch_page(PAGES_DIR / "chat.py")
    with st.expander("Files", key=f"files-{project.id}", type="compact"):
        for file in own:
            files.show(user, file)
        _upload(user, project)
    with st.expander("Instructions and settings", key=f"settings-{project.id}", type="compact"):
        _form(user, project, f"change-{project.id}")
        st.divider()
        contents = st.checkbox("Delete its chats, memories and reminders too", key=f"contents-{project.id}")
        st.caption("Its files go. The rest moves outside, unless you delete it too. This cannot be undone.")
        if st.button("Delete this project", key=f"delete-{project.id}", icon=":material/delete:"):
            perform(lambda: user.projects.delete(project.id, contents=contents), "Deleted.")


def _form(user: User, project: Project | None, key: str) -> None:
    shown = project or Project("", "")
    with st.form(key, border=False):
        name = st.text_input("Name", shown.name, max_chars=MAX_PROJECT_NAME)
        instructions = st.text_area(
            "Instructions",
            shown.instructions,
            max_chars=MAX_INSTRUCTIONS,
            placeholder="For every reply in it",
        )
        sealed = st.checkbox("Sealed", shown.sealed)
        st.caption(_SEALED)
        submitted = st.form_submit_button("Save" if project else "Create", type="primary")
    if submitted and project:
        perform(
            lambda: user.projects.update(shown.id, name=name, instructions=instructions, sealed=sealed),
            "Saved.",
        )
    elif submitted:
        perform(lambda: user.projects.create(name, instructions, sealed=sealed), "Created.")


def _upload(user: User, project: Project) -> None:
    turn = st.session_state.get("uploads", 0)  # A new key empties the box.
    file = st.file_uploader(
        "Add a file for all of its chats",
        key=f"upload-{project.id}-{turn}",
        max_upload_size=files.MAX_MEGABYTES,
    )

    def add() -> None:
        with files.indexing() as progress:
            if file:
                document = user.files.read(file.getvalue(), file.name)
                st.session_state["uploads"] = turn + 1
                user.files.add(document, project=project.id, progress=progress)

    if file:
        perform(add, "Added.")
