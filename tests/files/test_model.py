import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline

from spsvm_core import Analysis, InputError, load_model, run, save_model
from spsvm_core.files.model import model_bytes
from spsvm_core.files.project import project_bytes
from spsvm_core.selection.registry import METHODS
from spsvm_core.tables import Table
from spsvm_core.tasks.classification import Classification

SETTINGS = [
    *(
        {"method": name}
        for name, method in METHODS.items()
        if not method.compared_only and method.suits(Classification)
    ),
    {"refine": True},
    {"refine": True, "method": "f-test", "degree": 2},
    *({"method": "r-svm-plus", "kernel": kernel} for kernel in ("linear", "poly")),
    {"method": "r-svm-plus-mu", "kernel": "rbf"},
    {"degree": 2, "scaling": "robust", "log": ("marker",), "impute": "mean"},
    {"encoding": "binary", "refit": False, "norm": 1},
    {"groups": {"groups": [{"name": "a", "members": ["dose", "age"]}, {"name": "b", "members": ["dose"]}]}},
    {"groups": {"always_keep": ["noise 1"]}, "score_threshold": 0.7},
    {"label": "colour", "multiclass": "per_class"},
    {"label": "colour", "method": "r-svm-plus", "kernel": "rbf"},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_saved_model_scores_held_out_rows_as_the_analysis_did(frame, settings):
    frame = frame.dropna(subset="colour").assign(split=lambda f: np.where(f.index % 4, "train", "test"))
    has_budget = METHODS[settings.get("method", "nu-sp-svm")].is_finished
    position = {"keep": 3} if has_budget else {"at": 0.1}
    result = run(frame, Analysis(**{"label": "status", "folds": 2, **position, **settings}))
    model, held_out = load_model(model_bytes(result)), frame[frame.split == "test"]

    expected = result.assessment.equation.scores(result.exploration.points[result.index].held_out_scores)
    predictions = model.predict_table(held_out[model.feature_names_in_[::-1]])
    assert np.ptp(result.exploration.points[result.index].held_out_scores) > 0
    np.testing.assert_allclose(predictions.scores, expected, atol=1e-10)
    wrong = model.predict(held_out) != held_out[result.dataset.label]
    assert wrong.mean() == pytest.approx(result.assessment.held_out.error().value)
    lead = np.sort(predictions.scores[2])[::-1]
    assert predictions.contributions(2).sum() == pytest.approx(lead[0] - lead[1:2].sum())


def test_a_model_of_sparse_data_takes_a_matrix_or_a_shorter_svmlight_file():
    X = sparse.random(60, 30, 0.3, random_state=0, format="csr")
    y = np.where((X[:, 1] + X[:, 2]).toarray().ravel() > 0.1, 1, -1)
    result = run(Table.from_sparse(X, y), Analysis(keep=2, folds=2))
    model = load_model(model_bytes(result))
    assert (model.feature_names_in_.tolist(), model.classes_.tolist()) == (["x2", "x3"], [-1, 1])
    assert model.score(X, y) > 0.9
    assert model.predict(b"1 2:0.9\n-1 1:0.5\n-1 1:0.1\n").tolist() == [1, -1, -1]


def test_a_model_that_selected_nothing_needs_no_column(frame):
    result = run(frame, Analysis(label="status", keep=1, norm=1, C=1e-3, folds=2, refine=False))
    model = load_model(model_bytes(result))
    assert (result.selected, model.n_features_in_) == ([], 0)
    assert model.predict(frame[["noise 1"]]).tolist() == [frame.status.mode()[0]] * len(frame)


def test_it_is_a_scikit_learn_estimator_that_is_never_refitted(result, frame, tmp_path):
    save_model(result, tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    predicted = model.predict(frame)
    assert is_classifier(model) and sorted(model.feature_names_in_) == result.selected
    # The positive class, "case", sorts first: a score that ignored that would give an area near 0.
    assert model.classes_.tolist() == ["case", "control"]
    assert get_scorer("roc_auc")(model, frame, frame.status) > 0.85
    assert (model.classes_[(model.decision_function(frame) > 0).astype(int)] == predicted).all()
    refitted = clone(make_pipeline(model)).fit(frame, frame.status[::-1])
    assert (refitted.predict(frame) == predicted).all()
    assert (model.predict(frame[model.feature_names_in_].to_numpy()) == predicted).all()
    with pytest.raises(InputError, match="exactly the model's 3 columns"):
        model.predict(np.zeros((2, 6)))


@pytest.mark.parametrize("name", ["model_v1", "kernel_model_v1"])
def test_version_1_predicts_what_it_did_when_it_was_saved(samples, name):
    predictions = load_model(samples / f"{name}.json").predict_table(samples / "study.csv").frame
    expected = pd.read_csv(samples / f"{name}.csv", dtype={"sample": str})
    pd.testing.assert_frame_equal(predictions[expected.columns], expected, check_dtype=False, atol=1e-9)


@pytest.mark.parametrize(
    "name", ["refined_model_v2", "regression_model_v2", "paired_model_v3", "regression_model_v3"]
)
def test_later_versions_predict_what_they_did_when_they_were_saved(samples, name):
    rows = samples / f"{name}.csv"
    found, then = load_model(samples / f"{name}.json").predict_table(rows).frame, pd.read_csv(rows)
    stored = then.columns.intersection(["prediction", "score", "probability", "lower", "upper"])
    assert len(stored)
    pd.testing.assert_frame_equal(found[stored], then[stored], check_dtype=False, rtol=1e-9)


def test_a_file_of_another_kind_or_version_is_called_that(result, samples):
    whole = model_bytes(result)
    cases = {
        whole[:-40]: "damaged: it is cut short",
        whole.replace(b'"threshold": 0.0', b'"threshold": NaN'): "damaged",
        b"": "damaged: it is empty",
        whole.replace(b'"version": 3', b'"version": 4', 1): "newer SP-SVM Explorer",
        project_bytes(result.table, result.analysis): "a project file, not a model file",
        result.analysis.to_json().encode(): "a settings file, not a model file",
        pickle.dumps({"format": "spsvm-model"}): "pickle",
        (samples / "study.csv").read_bytes(): "not a model file",
        b"[1, 2]": "not a model file",
    }
    for data, message in cases.items():
        with pytest.raises(InputError, match=message):
            load_model(data)


def places(value, path=()):
    entries = (
        value.items() if isinstance(value, dict) else enumerate(value[:1]) if type(value) is list else ()
    )
    for key, entry in entries:
        yield (*path, key)
        if (*path, key) not in {("settings",), ("training",)}:
            yield from places(entry, (*path, key))


@pytest.mark.parametrize("name", ["model_v1", "kernel_model_v1"])
def test_damage_to_any_field_is_refused_on_loading_or_changes_no_score(samples, study, name):
    text = (samples / f"{name}.json").read_text(encoding="utf-8")
    expected, refused = load_model(text.encode()).predict_table(study).scores, 0
    for *path, key in places(json.loads(text)):
        for damage in ("lost", "text", [[]]):
            stored = part = json.loads(text)
            for step in path:
                part = part[step]
            part.pop(key) if damage == "lost" else part.__setitem__(key, damage)
            try:
                model = load_model(json.dumps(stored).encode())
            except InputError:
                refused += 1
            else:
                assert (model.predict_table(study).scores == expected).all(), (path, key, damage)
    assert refused > 100


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda stored: stored["pairs"][0]["values"][0].pop(), "a pair's values do not match"),
        (lambda stored: stored["pairs"][0]["first"].update(terms=["nothing"]), "do not fit together"),
        (lambda stored: stored["interval"].pop("low"), "damaged.*low"),
        (lambda stored: stored.update(classes=["a", "b"]), "damaged.*classes"),
        (lambda stored: stored.update(task="ranking"), "no task called 'ranking'"),
    ],
)
def test_damage_to_a_pair_or_to_the_tasks_fields_is_named(samples, damage, said):
    stored = json.loads((samples / "regression_model_v3.json").read_text(encoding="utf-8"))
    damage(stored)
    with pytest.raises(InputError, match=said):
        load_model(json.dumps(stored).encode())


def test_a_model_file_of_version_1_says_that_it_has_no_probabilities(samples):
    model = load_model(samples / "model_v1.json")
    predictions = model.predict_table(samples / "study.csv")
    assert "probability" not in predictions.frame and "no probabilities" in predictions.notes[-1]
    with pytest.raises(InputError, match="no probabilities"):
        model.predict_proba(samples / "study.csv")
