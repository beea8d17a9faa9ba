import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from spsvm_core import Analysis, InputError, load_model, read_table, run
from spsvm_core.files.model import model_bytes


@pytest.fixture(scope="module")
def model(result):
    return load_model(model_bytes(result))


def test_rows_keep_their_order_and_ids_and_do_not_affect_each_other(model, frame):
    whole = model.predict_table(frame).frame.set_index("sample")
    text = frame.iloc[[7, 2, 30]][["marker", "colour", "sample", "dose"]].to_csv(
        index=False, sep=";", decimal=","
    )
    part = model.predict_table(text.encode())
    assert part.frame["sample"].tolist() == ["008", "003", "031"]
    np.testing.assert_allclose(part.frame.score, whole.score[["008", "003", "031"]])
    assert part.error is None and "actual" not in part.frame


def test_a_missing_column_is_named(model, frame):
    with pytest.raises(InputError, match=r"lacks: 'marker'.*Did you mean 'markers'"):
        model.predict_table(frame.rename(columns={"marker": "markers"}))


def test_values_unlike_any_in_training_are_reported_by_column_and_by_row(model):
    rows = b"dose,marker,colour\n5,2,red\n5000,2,red\n5,2,mauve\n,2,red\n5,-1,red\n"
    predictions = model.predict_table(rows)
    assert predictions.frame.warning.tolist() == [
        "",
        "far-out value in dose",
        "unseen level in colour",
        "missing value in dose",
        "far-out value in marker",
    ]
    notes = " ".join(predictions.notes)
    assert "'dose' in 1 row ('2'): 5000 is far outside" in notes and "'mauve' did not occur" in notes


def test_a_value_just_beyond_the_training_range_is_flagged_without_alarm(model, frame):
    most = frame.dose.max()
    predictions = model.predict_table(
        pd.DataFrame({"dose": [most, most + 0.1], "marker": 2.0, "colour": "red"})
    )
    assert predictions.frame.warning.tolist() == ["", "value beyond the training range in dose"]
    assert predictions.warnings == [] and "extrapolates" in predictions.notes[-1]


def test_a_pair_contributes_under_both_its_names(samples):
    predictions = load_model(samples / "paired_model_v3.json").predict_table(samples / "paired_model_v3.csv")
    parts = predictions.contributions(3)
    assert any(" × " in name and part for name, part in parts.items())
    assert parts["(baseline)"] == pytest.approx(predictions.record.intercepts[0])


def test_labels_are_read_as_in_training_and_strange_ones_are_left_out(model, frame):
    known = frame.iloc[2:]
    expected = confusion_matrix(known.status, model.predict(known), labels=["control", "case"])
    frame["status"] = ["unsure", None, *known.status.str.upper()]
    predictions = model.predict_table(frame)
    assert (predictions.confusion.to_numpy() == expected).all()
    assert predictions.error == pytest.approx(1 - expected.trace() / len(known))
    assert "The model has no class 'unsure', so the error leaves out 1 row." in predictions.notes


@pytest.mark.parametrize(
    "roles", [{"label": "dose", "threshold": 5.0}, {"label": "colour", "merged": (("blue", "red"),)}]
)
def test_cut_and_merged_labels_are_applied_to_the_new_file(study, roles):
    result = run(study, Analysis(keep=2, folds=2, **roles))
    predictions = load_model(model_bytes(result)).predict_table(study)
    assert predictions.confusion.sum(axis=1).to_dict() == result.to_dict()["classes"]


def test_the_markers_and_limits_of_training_carry_over(frame):
    frame = frame.astype({"marker": object})
    frame.loc[frame.index[:2], "marker"] = ["<LOD", "-1"]
    table = read_table(frame.to_csv(index=False).encode(), missing=["-1"])
    model = load_model(model_bytes(run(table, Analysis(label="status", keep=6, folds=2))))
    new = model.predict_table(frame.head(4).to_csv(index=False).encode())
    np.testing.assert_allclose(new.scores, model.predict_table(table).scores[:4])


def test_a_contribution_is_what_the_score_loses_when_that_feature_is_average(model, frame):
    rows = pd.concat([frame.iloc[[4]]] * 2)
    rows["dose"] = [rows.dose.iloc[0], frame.dose.fillna(frame.dose.median()).mean()]
    predictions = model.predict_table(rows)
    parts = predictions.contributions(0)
    assert parts["dose"] == pytest.approx(predictions.frame.score[0] - predictions.frame.score[1])
    assert parts.index[-1] == "(baseline)" and parts.iloc[-1] == pytest.approx(model.record.intercepts[0])


def test_columns_with_no_names_must_not_shift_unnoticed(frame):
    def unnamed(columns):
        return frame[columns].to_csv(index=False, header=False).encode()

    training = unnamed(["age", "noise 1", "marker", "status"])
    model = load_model(model_bytes(run(read_table(training), Analysis(keep=1, folds=2))))
    assert model.predict_table(training).warnings == []
    assert "matched by position" in str(
        model.predict_table(unnamed(["noise 1", "marker", "noise 2"])).warnings
    )


def workbook(frame):
    frame.to_excel(stream := io.BytesIO(), index=False)
    return stream.getvalue()


@pytest.mark.parametrize("blank", [[0], [3, 4], [2, 7]])
@pytest.mark.parametrize(
    "write",
    [
        lambda frame: frame.to_csv(index=False).encode(),
        lambda frame: frame.to_csv(index=False, sep="\t").encode(),
        lambda frame: f"A title,,\n,,\n{frame.to_csv(index=False)}\n".encode(),
        lambda frame: frame.to_parquet(),
        lambda frame: workbook(frame.assign(other=[*[None] * 7, "last"])),
    ],
)
def test_a_blank_row_keeps_its_place_and_is_flagged(model, frame, write, blank):
    rows = frame.loc[:7, model.feature_names_in_].dropna(how="all")
    rows.iloc[blank] = None
    found = model.predict_table(write(rows))
    np.testing.assert_allclose(found.frame.score, model.predict_table(rows).frame.score)
    assert found.frame.iloc[:, 0].tolist() == [*"12345678"] and "Every value" in found.warnings[0]
    assert np.flatnonzero(found.frame.warning == "every value is missing").tolist() == blank


def test_with_one_column_an_empty_line_is_a_row_and_ids_outlast_a_blank_row(frame):
    model = load_model(model_bytes(run(frame[["dose", "status"]], Analysis(label="status", folds=2))))
    assert model.predict_table(b"dose\n1\n\n2\n3\n\n").frame.warning.str.contains("every").tolist() == [
        0,
        1,
        0,
        0,
    ]
    assert model.predict_table(b"id,dose\np1,1\n,\np3,2\np4,3\n").ids.tolist() == ["p1", "row 2", "p3", "p4"]
