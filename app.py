"""The dashboard's pages. Start it with `spsvm` or `streamlit run app.py`."""

import streamlit as st

from pages.parts import shell
from pages.parts.server.application import app_arguments, pool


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


def solve_landing_page() -> None:
    # Imported here, so that the server listens while the solvers load.
    from pages.parts.workspace.session import starting_workspace

    pool().request(starting_workspace().stages().exploration(), owner="server")


app = st.App(main, **app_arguments(solve_landing_page))
