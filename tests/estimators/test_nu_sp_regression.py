import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from spsvm_core import InputError, NuSPSVR, nu_path
from tests.support.printed_model import optimum, sp_svm
from tests.support.samples import numeric_sample

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("shape", [(150, 8), (20, 40)])
@pytest.mark.parametrize(("form", "tube"), [(np.asarray, 0.3), (sparse.csr_matrix, 0)])
def test_a_path_has_cvxpys_objectives(form, tube, shape, norm):
    X, y = numeric_sample(*shape)
    rng, groups = np.random.default_rng(0), [[0, 1], [1, 2, 3], *([i] for i in range(5, shape[1]))]
    weights, prices = rng.uniform(0.2, 3, len(y)), rng.uniform(1, 9, len(groups))
    shared = {"C": 20, "C_prime": 6, "norm": norm, "tube": tube, "prices": prices}
    model = NuSPSVR(groups=dict(enumerate(groups)), always_keep=[4], **shared)
    path = nu_path(model, form(X), y, [0.1, 0.6], sample_weight=weights)
    for nu, objective in zip(path.nus, path.objectives, strict=True):
        problem = sp_svm(X, y, nu=nu, groups=groups, kept=[4], weights=weights / weights.mean(), **shared)
        assert objective == pytest.approx(optimum(problem), rel=1e-5)
    assert path.supports[:, 4].all()


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("refit", [False, True])
def test_shifting_the_label_moves_only_the_intercept(refit, norm):
    X, y = numeric_sample()
    near, far = (nu_path(NuSPSVR(norm=norm, fill=True, refit=refit), X, y + shift) for shift in (0, -1e7))
    assert_array_equal(near.supports, far.supports)
    assert_allclose(near.coefs, far.coefs, atol=1e-6)
    assert_allclose(near.intercepts, far.intercepts + 1e7, atol=1e-6)


def test_the_retrained_model_is_scikit_learns_on_the_strongest_columns():
    X, y = numeric_sample(200)
    model = NuSPSVR(3 / 8, tube=0.2, fill=True, refit=True).fit(X, y)
    assert model.selected_groups_ == [0, 1, 2]
    peer = SVR(kernel="linear", C=0.3, epsilon=0.2, tol=1e-8).fit(X[:, :3], y)
    assert_allclose(model.predict(X), peer.predict(model.transform(X)), atol=1e-4)


def test_whole_numbers_are_a_quantity_and_no_columns_predict_the_median():
    X, y = numeric_sample(61)
    counts = np.round(100 * y).astype(int) - 400
    model = NuSPSVR(0, tube=0, refit=True).fit(X, counts)
    assert_allclose(model.predict(X), np.median(counts))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [NuSPSVR(), NuSPSVR(norm=1, fill=True, refit=True)], ids=repr)
def test_scikit_learns_estimator_checks(model):
    results = check_estimator(model, on_fail=None)
    assert len(results) > 50
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([2.5] * 4, "constant: every row has 2.5"),
        ([1, 2, -np.inf, 4], "infinite value at position 2"),
        ([1, None, 3, np.nan], "missing value at position 1, the first of 2"),
        (pd.Series([1, 2, 3, pd.NA], dtype="Int64"), "missing value at position 3"),
        (pd.Series([1.5, "<0.1", 3, 4]), "the text '<0.1' at position 1"),
        (["1", "2", "high", "4"], "the text 'high' at position 2"),
        (pd.date_range("2020", periods=4), "dates"),
    ],
)
def test_a_bad_label_is_named(y, message):
    with pytest.raises(InputError, match=message):
        NuSPSVR().fit(np.eye(4), y)


def test_a_tube_that_holds_every_label_is_warned_of_and_a_negative_one_refused():
    X, y = numeric_sample()
    with pytest.warns(UserWarning, match="narrow the tube"):
        model = NuSPSVR().fit(X, y / 1000)
    assert not model.support_.any() and model.duality_gap_ == 0
    with pytest.raises(InputError, match="tube must be"):
        NuSPSVR(tube=-1).fit(X, y)
