import csv
import io

import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, load_model, read_table, run, save_tables
from spsvm_core.files.model import model_bytes
from spsvm_core.files.spreadsheets import csv_bytes
from spsvm_core.files.tables import out_of_fold_table, path_table, reduced_table, selected_table


def test_original_weights_give_the_scores_from_the_raw_columns(result, frame):
    frame, table = frame.dropna(), selected_table(result).set_index("term")
    raw = pd.get_dummies(frame, columns=["colour"], prefix_sep="=", dtype=float)
    raw = raw.assign(marker=np.log2(frame.marker), **{"(intercept)": 1}).reindex(
        columns=table.index, fill_value=0
    )
    scores = load_model(model_bytes(result)).predict_table(frame).frame.score
    np.testing.assert_allclose(raw @ table["original weight"], scores)
    assert table.per[["dose", "marker", "colour=red"]].tolist() == ["unit", "doubling", "level present"]


def test_groups_and_stability_stand_beside_each_feature(study):
    groups = {"groups": [{"name": "pair", "members": ["dose", "noise 1"]}], "always_keep": ["age"]}
    result = run(study, Analysis(label="status", keep=4, groups=groups, resamples=6, folds=3))
    table = selected_table(result).set_index("term")
    assert table.group[["dose", "noise 1", "age"]].tolist() == ["pair", "pair", "(always kept)"]
    assert table.groupby("group")["share of resamples"].max()[result.selected].to_dict() == (
        result.selection_frequencies
    )


def test_out_of_fold_predictions_give_the_cross_validated_error(frame):
    frame["split"] = np.where(frame.index % 5, "train", "test")
    result = run(frame, Analysis(label="status", keep=2, folds=3, repeats=2))
    table = out_of_fold_table(result)
    folded, held_out = table[table.fold != "held out"], table[table.fold == "held out"]
    assert folded["sample"].tolist() == frame["sample"][frame.split == "train"].tolist() * 2
    assert held_out["sample"].tolist() == frame["sample"][frame.split == "test"].tolist()
    assert (folded.actual != folded.prediction).mean() == pytest.approx(result.cv_error)
    second = folded[(folded["repeat"] == 2) & (folded.fold == 1)]
    assert set(second["sample"]) == set(result.dataset.ids[result.exploration.setup.splits[3].test])


def test_the_path_is_whole_although_the_budget_was_fixed(study, tmp_path):
    result = run(study, Analysis(label="status", keep=2, folds=3))
    save_tables(result, tmp_path / "tables")
    path = pd.read_csv(tmp_path / "tables" / "path.csv")
    (chosen,) = path[path.chosen == "yes"].to_dict("records")
    assert path.budget.tolist() == [1, 2, 3, 4, 5, 6] and (path.radius > 0).all()
    assert (chosen["cv error"], chosen["selected"].split("; ")) == (
        pytest.approx(result.cv_error),
        result.selected,
    )


def test_the_reduced_data_are_the_selected_columns_as_they_were_read(result, study):
    again = read_table(csv_bytes(reduced_table(result)))
    assert again.columns == ("sample", "dose", "marker", "colour", "status")
    pd.testing.assert_frame_equal(again.frame, study.frame[list(again.columns)])
    assert path_table(result).selected[result.index] == "colour; dose; marker"


def test_formulas_become_text_and_negative_numbers_stay_numbers():
    texts = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1", "+", "-1.5e-3", "a=b", "été"]
    frame = pd.DataFrame({"=name": pd.Categorical(texts), "value": -0.1 - np.arange(len(texts))})
    data = csv_bytes(frame)
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert data.startswith(b"\xef\xbb\xbf") and header == ["'=name", "value"]
    assert [row[0] for row in rows] == [f"'{text}" for text in texts[:6]] + texts[6:]
    assert [float(row[1]) for row in rows] == frame.value.tolist()
