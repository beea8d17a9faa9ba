"""An upload that outlives a page switch, which Streamlit's own does not."""

from typing import NamedTuple

import streamlit as st

from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace


class KeptUpload(NamedTuple):
    name: str
    data: bytes


def kept_upload(workspace: Workspace, key: str, label: str, help: str) -> KeptUpload | None:
    """Asks for a file, or shows the one that was given with a way to change it."""

    def keep() -> None:
        if (file := st.session_state[key]) is not None:
            workspace.state[key] = KeptUpload(file.name, file.getvalue())

    if (upload := workspace.state.get(key)) is None:
        st.file_uploader(label, key=key, help=help, on_change=keep)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{label}: **{literal(upload.name)}**", width="content")
        st.button("Change", key=f"{key}-change", help=help, on_click=workspace.state.pop, args=(key, None))
    return upload
