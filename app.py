"""The dashboard's pages. Start it with `spsvm` or `streamlit run app.py`."""

import streamlit as st

from pages.parts import server, shell


def main() -> None:
    # No icons: Streamlit would fetch the open page's icon from a font service, for the tab.
    shell.show(
        {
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
    )


app = st.App(main, **server.app_arguments())
