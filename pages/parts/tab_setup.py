"""What a tab does once, before any page. It needs no library that the server may still be loading."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from pages.parts.server.routes import PLOTLY_PATH


@cache
def _script() -> Any:
    files = (Path(__file__).parent / name for name in ("widgets/plotly.js", "tab_setup.js"))
    # Not passed as data, for which Streamlit would import pandas.
    parts = [f'const PLOTLY_PATH = "{PLOTLY_PATH}";', *(file.read_text("utf-8") for file in files)]
    return st.components.v2.component("spsvm_tab", js="\n".join(parts))


def set_up_tab() -> None:
    with st.container(key="unseen"):
        _script()()
