"""A button that makes its file only when it is pressed."""

import threading
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import add_script_run_ctx, get_script_run_ctx

MIME_TYPES = {"html": "text/html", "json": "application/json", "csv": "text/csv", "py": "text/x-python"}


def download(label: str, make: Callable[[], bytes], name: str, *, help: str, **more: Any) -> None:
    mime = MIME_TYPES.get(name.rpartition(".")[2], "application/octet-stream")
    context = get_script_run_ctx()

    def make_and_hold() -> bytes:
        # Streamlit counts such a file as nobody's, and drops it once any tabs have run twice, which can be
        # before the browser asks for it. A thread with this tab's context makes it this tab's.
        data, files = make(), runtime.get_instance().media_file_mgr
        holder = threading.Thread(target=files.add, args=(data, mime, f"download {name}", name, True))
        add_script_run_ctx(holder, context).start()
        holder.join()
        return data

    look: dict[str, Any] = {"icon": ":material/download:", "type": "primary"} | more
    st.download_button(label, make_and_hold, name, mime, help=help, on_click="ignore", **look)
