from pathlib import Path

from streamlit.testing.v1 import AppTest

from pages.parts.data.state import DataState
from pages.parts.workspace.files import Upload
from pages.parts.workspace.state import Workspace
from spsvm_core.reading import read_table

MARKERS = Path(__file__).parents[1] / "reading" / "inputs" / "markers.csv"


def controls():
    import streamlit as st

    from pages.parts.data import classes, preprocessing, reading
    from pages.parts.data.state import DataState

    state = DataState.of(st.session_state["workspace"])
    classes.show_label(state, None)
    classes.show_classes(state)
    reading.show_reading(state)
    preprocessing.show_preprocessing(state.workspace)


def test_the_controls_reach_the_data():
    workspace = Workspace(read_table(b"a,b\n1,x\n2,y\n"))
    app = AppTest.from_function(controls, default_timeout=120)
    DataState.of(workspace).upload(Upload("markers.csv", MARKERS.read_bytes()))
    app.session_state["workspace"] = workspace
    app.run()

    def change(kind, key, value):
        next(widget for widget in app.get(kind) if widget.key.startswith(f"{key} ")).set_value(value).run()
        assert not app.exception

    change("selectbox", "data-label", "region")
    change("selectbox", "data-class-NA", "EU")
    assert workspace.dataset().classes == ("APAC", "EU")
    change("selectbox", "data-label", "IL6")
    assert workspace.dataset().classes == ()
    change("button_group", "data-task", "cut")
    assert workspace.dataset().y.sum() == 24
    change("number_input", "data-threshold", 11.0)
    change("text_input", "data-missing", "9.622")
    assert workspace.dataset().classes == ("IL6 < 11", "IL6 ≥ 11")
    assert workspace.dataset().X["TP53"].isna().sum() == 1
    change("selectbox", "setting-scaling", "robust")
    change("selectbox", "data-log", "some")
    change("text_input", "data-log-of", "A*")
    settings = workspace.analysis.preprocessing
    assert (settings.scaling, settings.log) == ("robust", ("APOE", "ALB"))
