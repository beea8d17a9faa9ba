"""`sklearn.set_config(transform_output="pandas")` changes what `transform` returns, and no result."""

import inspect
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import ClassifierMixin, clone
from sklearn.pipeline import make_pipeline

import spsvm_core as sp
from tests.release.record import INPUTS, RECORDED, spsvm
from tests.support.samples import sample

SMALL_GRIDS = {
    "NuSPSVCCV": {"nus": [0.25, 0.5], "Cs": [10], "norms": [2], "cv": 2},
    "RSVCPlusCV": {"Cs": [1], "lams": [0.1, 1], "cv": 2},
}
CLASSIFIERS = [
    name
    for name in sp.__all__
    if inspect.isclass(found := getattr(sp, name)) and issubclass(found, ClassifierMixin)
]


def fitted_both_ways(model, X, y):
    expected = clone(model).fit(X, y).decision_function(X)
    with config_context(transform_output="pandas"):
        np.testing.assert_allclose(model.fit(X, y).decision_function(X), expected, atol=1e-4)
    return model


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_an_estimator_gives_the_same_scores(name):
    X, y = sample(40, 4)
    frame = pd.DataFrame(X, columns=list("dcba"), index=np.arange(40) + 100)
    model = getattr(sp, name)(**SMALL_GRIDS.get(name, {}))
    pipeline = fitted_both_ways(make_pipeline(sp.Preprocessor(), model), frame, y)
    if hasattr(model, "transform"):
        with config_context(transform_output="pandas"):
            selected = pipeline.transform(frame)
        assert list(selected) == list(pipeline.get_feature_names_out()) and selected.index.equals(frame.index)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("name", SMALL_GRIDS)
def test_a_search_with_its_own_preprocessor_gives_the_same_scores(name, form):
    X, y = sample(40, 4)
    fitted_both_ways(getattr(sp, name)(preprocessor=sp.Preprocessor(), **SMALL_GRIDS[name]), form(X), y)


@pytest.mark.parametrize(
    "command",
    [
        "fit study.csv --always-keep dose --keep 2 --nested --json",
        "predict kernel.json three.csv",
        "compare visits.csv --keep 2 --method dr-svm --method l1-logistic --json",
    ],
)
def test_the_command_gives_the_same_results(command, tmp_path, monkeypatch):
    shutil.copytree(INPUTS, tmp_path, dirs_exist_ok=True)
    shutil.copy(RECORDED / "3653c0c" / "kernel.json", tmp_path)
    monkeypatch.chdir(tmp_path)

    def printed():
        return re.sub(r'"seconds": [^,]+', "", spsvm(command))

    expected = printed()
    with config_context(transform_output="pandas"):
        assert printed() == expected


def test_a_sparse_table_is_run_and_predicted(tmp_path):
    X, y = sample(40, 4)
    rows = [
        f"{label} " + " ".join(f"{i}:{x:.3f}" for i, x in enumerate(row, 1))
        for row, label in zip(X, y, strict=True)
    ]
    table = sp.read_table("\n".join(rows).encode())

    def scores():
        sp.save_model(sp.run(table, sp.Analysis(keep=2)), tmp_path / "model.json")
        return sp.load_model(tmp_path / "model.json").decision_function("\n".join(rows).encode())

    expected = scores()
    with config_context(transform_output="pandas"):
        np.testing.assert_array_equal(scores(), expected)
