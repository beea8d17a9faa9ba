"""What the three parts of the Validate page share."""

from pathlib import Path
from typing import Any

import streamlit as st

from pages.parts.widgets.controls import bound
from pages.parts.widgets.text import page_heading
from pages.parts.workspace.state import Workspace

_STYLE = f"<style>{(Path(__file__).parent / 'validate.css').read_text(encoding='utf-8')}</style>"


def show_heading(workspace: Workspace) -> None:
    st.html(_STYLE + page_heading("Validate", workspace.title, roomy=True))


def setting(workspace: Workspace, name: str, value: Any) -> dict[str, Any]:
    """Arguments that bind a widget to one of the analysis's settings."""
    return bound(f"validate-{name}", value, lambda new: workspace.update(**{name: new}))
