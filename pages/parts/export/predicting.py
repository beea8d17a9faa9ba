"""The Predict tab: a model, a new file, and what the one makes of the other."""

from typing import Any

import streamlit as st

from pages.parts.export.downloads import preview
from pages.parts.export.state import ExportState
from pages.parts.widgets.charts import chart
from pages.parts.widgets.controls import bound, bound_field, bound_setting, one_of
from pages.parts.widgets.downloads import download
from pages.parts.widgets.horizon import horizon_input
from pages.parts.widgets.sections import show_blocks, show_sections
from pages.parts.widgets.text import literal
from pages.parts.workspace.files import Upload
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.result import Result
from spsvm_core.errors import InputError
from spsvm_core.files.files import file_stem
from spsvm_core.files.model import model_bytes
from spsvm_core.files.predictions import PredictedTable
from spsvm_core.files.saved_model import SavedModel, load_model
from spsvm_core.files.spreadsheets import csv_bytes
from spsvm_core.summary.charts.contributions import contributions_figure
from spsvm_core.summary.task import summary_of
from spsvm_core.tables import AmbiguousInput
from spsvm_core.wording import counted, listed

MODELS = {"current": "The current model", "file": "A model file"}


def show(workspace: Workspace, result: Result | None) -> None:
    state = ExportState.of(workspace)
    options = state.reading_options
    left, right = st.columns(2)
    with left:
        model = _chosen_model(state, result)
    with right:
        upload = _kept_upload(
            state, "new_rows", "New rows", "Any file that the Data page reads. Labels are optional."
        )
    if model is None:
        return
    try:
        saved = workspace.memo("saved model", lambda: load_model(model), model)
        with right:
            horizon = _horizon(workspace, state, saved)
        if upload is None:
            needs = f"It needs only these columns, in any order: {listed(saved.feature_names_in_, 12)}."
            left.caption(literal(step.needs if (step := saved.record.normalisation) else needs))
            return
        with st.spinner("Predicting"):
            predictions = workspace.memo(
                "predictions",
                lambda: saved.predict_table(upload.data, horizon, **options),
                (model, upload, horizon, dict(options)),
            )
    except AmbiguousInput as doubt:
        _ask(options, doubt)
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
    else:
        _show_predictions(predictions, upload)


def _horizon(workspace: Workspace, state: ExportState, saved: SavedModel) -> float | None:
    """The current model's is the analysis's own, so that the workbook and the model file have it too."""
    if (longest := saved.rule.longest_horizon) is None:
        return None
    if state.predict_with == "current":
        horizon_input(
            saved.record.label.name, longest, **bound_setting(workspace, "horizon", saved.rule.horizon)
        )
        return None
    horizon = min(state.horizon or saved.rule.horizon, longest)
    binding = bound("predict-horizon", horizon, lambda moved: setattr(state, "horizon", moved))
    horizon_input(saved.record.label.name, longest, **binding)
    return horizon


def _chosen_model(state: ExportState, result: Result | None) -> bytes | None:
    """The current model goes through its file too, so that the page and the command cannot differ."""
    one_of(
        "Predict with",
        MODELS,
        help="Nothing is refitted: the new rows are prepared just as the training rows were.",
        **bound_field("predict-with", state, "predict_with"),
    )
    if state.predict_with == "file":
        upload = _kept_upload(state, "model_file", "Model file", "A JSON file from Export or `spsvm fit`.")
        return None if upload is None else upload.data
    if result is None:
        st.caption("The current model is not fitted yet.")
    return None if result is None else model_bytes(result)


def _kept_upload(state: ExportState, name: str, label: str, help: str) -> Upload | None:
    """Asks for the file in a field of `state`, or shows the one that was given with a way to change it."""
    key = f"predict-{name}"

    def keep() -> None:
        if (file := st.session_state[key]) is not None:
            setattr(state, name, Upload(file.name, file.getvalue()))
            if name == "new_rows":
                state.reading_options = {}
            else:
                state.horizon = None

    if (upload := getattr(state, name)) is None:
        st.file_uploader(label, key=key, help=help, on_change=keep)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{label}: **{literal(upload.name)}**", width="content")
        st.button("Change", key=f"{key}-change", help=help, on_click=setattr, args=(state, name, None))
    return upload


def _ask(options: dict[str, Any], doubt: AmbiguousInput) -> None:
    st.warning(literal(doubt.question), icon=":material/help:")
    with st.container(horizontal=True):
        for value, meaning in doubt.choices.items():
            st.button(literal(meaning), on_click=options.update, args=({doubt.option: value},))


def _show_predictions(predictions: PredictedTable, upload: Upload) -> None:
    frame = predictions.frame
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Download the predictions",
            lambda: csv_bytes(frame),
            f"{file_stem(upload.name)}-predictions.csv",
            help="One row for each row of the file, in its order.",
        )
        st.markdown(literal(predictions.summary), width="content")
    if predictions.about:
        st.caption(literal(predictions.about))
    for note in predictions.record.rule.notes:
        st.info(note)
    if predictions.warnings:
        st.warning("  \n".join(map(literal, predictions.warnings)), icon=":material/warning:")
    rows, reasons = st.columns(2)
    with rows:
        preview(frame, height=min(330, 38 + 35 * len(frame)))
    with reasons:
        _show_contributions(predictions)
    if predictions.labelled is not None:
        _show_error(predictions)
    if notes := predictions.samples.notes:
        with st.expander(f"How the file was read ({counted(len(notes), 'note')})"):
            st.markdown("\n".join(f"- {literal(note)}" for note in notes))


def _show_contributions(predictions: PredictedTable) -> None:
    name = st.text_input(
        "What each feature contributed for",
        placeholder=f"{predictions.ids[0]} (type another ID or row number)",
        key="predict-row",
        help="Each bar is what a feature adds for this row. With the baseline, they sum to the score.",
    )
    try:
        row = predictions.row_named(name) if name.strip() else 0
    except InputError as error:
        st.info(literal(error))
        return
    chart(contributions_figure(predictions.contributions(row), *predictions.sides(row)), "contributions")
    caption = predictions.row_sentence(row)
    if predictions.record.kernel is not None:
        caption += " A kernel mixes the features, so each bar is what the score loses without that one alone."
    st.caption(literal(caption))


def _show_error(predictions: PredictedTable) -> None:
    labelled, confusion = predictions.labelled, predictions.confusion
    assert labelled is not None
    st.subheader(f"Against the labels of {counted(len(labelled.y), 'row')}", anchor=False)
    st.caption("These figures are fair only if the model never saw these rows.")
    words, prevalence = summary_of(predictions.task), predictions.analysis.choice.prevalence
    figures, *others = words.performance(labelled, predictions.measure, prevalence)
    show_blocks(figures.blocks)
    if confusion is not None:
        st.markdown("**Confusion matrix**")
        st.dataframe(confusion.rename_axis("True ↓ Predicted →"))
    show_sections(others)
