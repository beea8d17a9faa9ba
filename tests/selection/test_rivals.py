from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

from spsvm_core import L1SVC, DrSVC
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.registry import METHODS
from spsvm_core.selection.rivals import RIVALS
from spsvm_core.tasks.classification import Classification, predicted_classes

SELECTING = [method.name for method in RIVALS if method.is_finished and method.suits(Classification)]


def simulated(n_classes=2, n_columns=12):
    """Columns 1, 4 and 7 carry the classes."""
    rng = np.random.default_rng(0)
    y = np.arange(120) % n_classes
    X = rng.normal(size=(120, n_columns))
    X[:, [1, 4, 7]] += np.array([[0, 0, 0], [1.8, 1.5, -1.3], [-1.8, 1.5, 1.3]])[y]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    return DesignMatrix(X, y, {f"x{i:03}": [i] for i in range(n_columns)})


def steps(name, design, knob, **settings):
    method = METHODS[name]
    model = method.settle(ModelSettings(name, class_weight="none", **settings), design.shape)
    return list(method.fit(model, design, np.array(knob)))


@pytest.mark.parametrize("name", SELECTING)
@pytest.mark.parametrize(("n_classes", "n_columns"), [(2, 12), (3, 12), (2, 150)])
def test_the_true_columns_are_found_within_the_budget(name, n_classes, n_columns):
    design = simulated(n_classes, n_columns)
    path = steps(name, design, [1, 3, 5])
    assert [len(step.selected) for step in path] == [1, 3, 5]
    assert path[1].selected.tolist() == [1, 4, 7]
    assert np.mean(predicted_classes(path[1].predictor.scores(design.X)) != design.y) < 0.15
    assert all(step.gap <= 1e-6 for step in path)


@pytest.mark.parametrize("name", SELECTING)
def test_groups_enter_whole_and_kept_columns_are_outside_the_budget(name):
    groups = {"noise": [2, 3], "other": [5, 6, 8, 9, 10, 11], "signal": [1, 2, 4]}
    dense = replace(simulated(), groups=groups, always_keep=[0, 7])
    for design in (dense, replace(dense, X=sparse.csr_matrix(dense.X))):
        (step,) = steps(name, design, [1])
        assert step.selected.tolist() == [2]
        assert step.predictor.columns.tolist() == [0, 1, 2, 4, 7]


@pytest.mark.parametrize("name", SELECTING)
def test_a_budget_gives_the_same_model_alone_as_on_a_path(name):
    alone, on_path = steps(name, simulated(), [6])[0], steps(name, simulated(), range(1, 7))[-1]
    assert alone.selected.tolist() == on_path.selected.tolist()


@pytest.mark.parametrize(
    ("name", "referee"),
    [("svm-rfe", RFE(LinearSVC(C=0.3), n_features_to_select=6)), ("f-test", SelectKBest(k=6))],
)
def test_the_selection_is_scikit_learns_and_is_retrained_as_a_standard_svm(name, referee):
    design = simulated()
    (step,) = steps(name, design, [6])
    assert step.selected.tolist() == referee.fit(design.X, design.y).get_support(indices=True).tolist()
    svm = SVC(C=0.3, kernel="linear", tol=1e-7).fit(design.X[:, step.selected], design.y)
    np.testing.assert_allclose(step.predictor.coef, svm.coef_, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "referee"),
    [
        ("l1-svm", lambda lambda1: L1SVC(120 / lambda1)),
        ("dr-svm", lambda lambda1: DrSVC(lambda1, 2 * 120 / 20)),
        ("l1-logistic", lambda lambda1: LogisticRegression(C=1 / lambda1, l1_ratio=1, solver="saga")),
    ],
)
def test_without_retraining_the_model_is_the_estimators_own(name, referee):
    design = simulated()
    (step,) = steps(name, design, [5], refit=False)
    own = referee(step.values["lambda1"]).fit(design.X, design.y).coef_
    np.testing.assert_allclose(step.predictor.coef, own[:, step.predictor.columns], atol=5e-3)


def test_the_plain_svm_keeps_every_column():
    design = simulated()
    (step,) = steps("l2-svm", design, [24.0])
    svm = SVC(C=0.1, kernel="linear", tol=1e-7).fit(design.X, design.y)
    np.testing.assert_allclose(step.predictor.coef, svm.coef_, atol=1e-3)


def test_the_f_test_takes_a_perfect_column_first_and_a_constant_one_never():
    design = simulated()
    design.X[:, 0], design.X[:, 2] = 0, design.y
    first, everything = steps("f-test", design, [1, 12])
    assert first.selected.tolist() == [2]
    assert 0 not in everything.selected


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("name", SELECTING)
def test_a_rival_passes_on_no_deprecation_of_scikit_learn(name):
    assert len(list(steps(name, simulated(), [2]))) == 1
