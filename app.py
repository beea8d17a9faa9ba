"""The dashboard's pages. Start it with `spsvm` or `streamlit run app.py`."""

import streamlit as st

from pages.parts.server.application import app_arguments, pool
from pages.parts.tab_setup import set_up_tab
from pages.parts.workspace.landing import prepare_landing

DRAWING_SECONDS = 2  # for which the browser has the cores to itself


def main() -> None:
    set_up_tab()
    with st.spinner("Starting…"):
        prepare_landing()
    # Imported here, so that the browser can load its scripts while the server loads the solvers.
    from pages.parts import shell

    # No icons: Streamlit would fetch the open page's icon from a font service, for the tab.
    pages = {
        "Analyse": [
            st.Page("pages/data.py", title="Data"),
            st.Page("pages/groups.py", title="Groups"),
            st.Page("pages/explore.py", title="Explore", default=True),
            st.Page("pages/validate.py", title="Validate"),
            st.Page("pages/compare.py", title="Compare"),
            st.Page("pages/export.py", title="Export"),
        ],
        "Understand": [
            st.Page("pages/learn.py", title="Learn"),
            st.Page("pages/radius.py", title="Radius"),
            st.Page("pages/papers.py", title="Papers"),
        ],
    }
    try:
        shell.show(pages)
    finally:
        pool().expect_work(after=DRAWING_SECONDS)


app = st.App(main, **app_arguments(prepare_landing))
