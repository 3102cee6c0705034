"""The Model tab: which chat model answers, and switching to another."""

import streamlit as st

from kairo.errors import KairoError
from kairo.models.ollama import DEFAULT_MODEL, FALLBACK_MODEL
from kairo.ui import status
from kairo.ui.escaping import literal
from kairo.ui.session import POLL_SECONDS, kairo, perform


def render() -> None:
    server, compatible = kairo().server, bool(kairo().settings.openai_url)
    state = server.state()
    st.subheader("Chat model", anchor=False)
    waiting = "orange-badge[Getting ready]" if state.running else "red-badge[Not available]"
    badge = "green-badge[Ready]" if state.ready else waiting
    st.markdown(f"**{literal(state.model or 'No model')}** :{badge}")
    st.caption(
        "It runs on the OpenAI-compatible server that `KAIRO_OPENAI_URL` names."
        if compatible
        else "It runs on Ollama. For llama.cpp, LM Studio or vLLM, start KAIRO with `KAIRO_OPENAI_URL` set."
    )
    status.privacy_note()
    status.setup_panel()
    try:
        installed = server.models()
    except KairoError as error:
        installed = []
        if str(error) != state.error:
            st.caption(f"The installed models could not be listed. {literal(str(error))}")
    with st.form("model"):
        chosen = st.selectbox(
            "Switch to",
            installed if compatible else list(dict.fromkeys([*installed, DEFAULT_MODEL, FALLBACK_MODEL])),
            index=None,
            format_func=lambda name: name if name in installed else f"{name} (to download)",
            placeholder="Choose a model",
        )
        name = chosen if compatible else _typed_name() or chosen
        st.caption("The choice applies to everyone who uses this KAIRO. Your memories stay as they are.")
        if st.form_submit_button("Switch model", type="primary"):
            if name:
                perform(lambda: server.choose(name), f"Switching to {literal(name)}.")
            else:
                st.error("Choose a model first.")
    if fixed := kairo().settings.model:
        st.caption(f"`KAIRO_MODEL` is set, so the next start goes back to {literal(fixed)}.")

    @st.fragment(run_every=POLL_SECONDS)
    def watch() -> None:
        now = server.state()
        if (now.ready, now.running, now.model) != (state.ready, state.running, state.model):
            st.rerun(scope="app")

    watch()


def _typed_name() -> str:
    typed = st.text_input(
        "Or type a name", help="A name from Ollama's library, or `hf:<owner>/<repo>` for one on Hugging Face."
    )
    st.caption("A model that is not installed is downloaded once, which can take several gigabytes.")
    return typed.strip()
