"""KAIRO's Streamlit app. `kairo` serves it, and so does `streamlit run app.py`."""

import streamlit as st

from kairo.ui.server import lifespan, middleware, routes
from kairo.ui.shell import render

app = st.App(render, lifespan=lifespan, routes=routes(), middleware=middleware())
