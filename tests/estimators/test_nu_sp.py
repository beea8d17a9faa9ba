import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.svm import SVC

from spsvm_core import L1SVC, SPSVC, DrSVC, InputError, NuSPSVC, nu_path
from tests.support.printed_model import optimum, sp_svm
from tests.support.samples import sample, wdbc

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
norms = pytest.mark.parametrize("norm", [1, 2])

DISJOINT = [[0, 1, 2], [3], [4, 5], [6, 7]]
OVERLAPPING = [[0, 1, 2], [2, 3, 4], [0, 4, 5], [6, 7]]
# The estimator's arguments, and the referee's.
FORMS = {
    "columns": ({}, {}),
    "groups": ({"groups": [0, 0, 0, 1, 2, 2, 3, 3]}, {"groups": DISJOINT}),
    "weighted": (
        {"groups": dict(enumerate(DISJOINT)), "group_weights": {0: 0.4, 2: 3.0}},
        {"groups": DISJOINT, "scales": [0.4, 1, 3, 1]},
    ),
    "weighted columns": ({"group_weights": np.linspace(0.5, 2, 8)}, {"scales": np.linspace(0.5, 2, 8)}),
    "overlapping": ({"groups": dict(enumerate(OVERLAPPING))}, {"groups": OVERLAPPING}),
    "always kept": ({"always_keep": [1, 6]}, {"kept": [1, 6]}),
    "per class": (
        {"multiclass": "per_class", "groups": dict(enumerate(DISJOINT))},
        {"per_class": True, "groups": DISJOINT},
    ),
}


@norms
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("form", FORMS)
def test_objective_agrees_with_cvxpy(form, n_classes, norm):
    X, y = sample(n_classes=n_classes)
    ours, theirs = FORMS[form]
    for estimator, knob in ((NuSPSVC, {"nu": 0.4}), (SPSVC, {"epsilon": 0.15})):
        settings = {"C": 20.0, "C_prime": 8.0, "norm": norm, **knob}
        model = estimator(**settings, **ours).fit(X, y)
        assert model.full_coef_.any()
        assert model.objective_ == pytest.approx(optimum(sp_svm(X, y, **settings, **theirs)), rel=1e-5)


@norms
@pytest.mark.parametrize("shape", [(25, 150, 2), (24, 60, 4), (700, 5, 2), (400, 4, 3)])
def test_wide_tall_and_sparse_input_agree_with_cvxpy(shape, norm):
    X, y = sample(*shape)
    X[np.abs(X) < 0.5] = 0
    expected = optimum(sp_svm(X, y, nu=0.3, C=50, C_prime=10, norm=norm))
    for matrix in (X, sparse.csr_array(X)):
        model = NuSPSVC(0.3, C=50, C_prime=10, norm=norm).fit(matrix, y)
        assert model.objective_ == pytest.approx(expected, rel=1e-5)


@norms
def test_class_and_sample_weights_agree_with_cvxpy(norm):
    X, y = sample(n_classes=3)
    weights = np.random.default_rng(1).uniform(0.2, 3, len(y))
    model = NuSPSVC(norm=norm, class_weight={0: 3.0}).fit(X, y, sample_weight=weights)
    omega = weights / weights.mean() * np.where(y == 0, 3, 1)
    assert model.objective_ == pytest.approx(
        optimum(sp_svm(X, y, nu=0.5, norm=norm, weights=omega)), rel=1e-5
    )


def test_a_case_solvable_by_hand():
    # The margin needs 2 w₁ + w₂ = 1. With λ = 1 on the larger weight they tie, at 1/3.
    X, y = np.array([[2.0, 1.0], [-2.0, -1.0]]), [1, 0]
    model = NuSPSVC(0.5, C=100, C_prime=2).fit(X, y)
    assert_allclose(model.full_coef_, [[1 / 3, 1 / 3]], atol=1e-7)
    assert model.epsilon_ == pytest.approx(1 / 3)
    assert model.selected_groups_ == []
    assert model.set_params(fill=True).fit(X, y).selected_groups_ == [0]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_at_nu_1_the_models_are_the_elastic_net_and_1_norm_svms(n_classes):
    X, y = sample(n_classes=n_classes)
    C, C_prime = 30.0, 6.0
    c, lam = C / len(y), C_prime / X.shape[1]
    two, net = NuSPSVC(1, C=C, C_prime=C_prime).fit(X, y), DrSVC(lam / c, 2 / c).fit(X, y)
    assert two.objective_ == pytest.approx(c * net.objective_, rel=1e-6)
    assert_allclose(two.coef_, net.coef_, atol=1e-4)
    one, lasso = NuSPSVC(1, C=C, C_prime=C_prime, norm=1).fit(X, y), L1SVC(C / (1 + lam)).fit(X, y)
    assert one.objective_ == pytest.approx((1 + lam) * lasso.objective_, rel=1e-6)
    assert one.epsilon_ == two.epsilon_ == 0


@norms
@pytest.mark.parametrize("C_prime", [0, 1, 60])
def test_the_count_never_exceeds_the_budget(norm, C_prime):
    X, y = sample(n_columns=11)
    nus = np.linspace(0, 1, 34)
    budgets = np.arange(34) // 3
    bare, filled = (
        nu_path(NuSPSVC(C=60, C_prime=C_prime, norm=norm, fill=fill), X, y, nus) for fill in (False, True)
    )
    assert (bare.supports <= filled.supports).all()
    assert (filled.supports.sum(axis=1) <= budgets).all()
    binding = filled.epsilons > 0
    assert_array_equal(filled.supports.sum(axis=1)[binding], budgets[binding])


def test_per_class_budget_counts_pairs():
    X, y = sample(n_classes=3)
    model = NuSPSVC(4 / 24, multiclass="per_class").fit(X, y)
    above = np.abs(model.full_coef_) > model.epsilon_ + 1e-6
    assert 0 < above.sum() <= 4
    assert_array_equal(model.get_support(), above.any(axis=0))


def test_nu_of_i_over_g_gives_i_despite_rounding():
    X, y = sample(n_columns=49)
    assert 1 / 49 * 49 < 1
    assert NuSPSVC(1 / 49, fill=True).fit(X, y).get_support().sum() == 1


def test_ties_leave_the_papers_rule_empty_and_fill_spends_the_budget():
    X, y = wdbc()
    model = NuSPSVC(5 / 30, C=len(y), C_prime=len(y))
    assert model.fit(X, y).selected_groups_ == []
    assert len(model.set_params(fill=True).fit(X, y).selected_groups_) == 5
    assert_allclose(np.abs(model.coef_[:, model.support_]), model.epsilon_, rtol=1e-6)


@norms
def test_reordering_columns_changes_nothing(norm):
    X, y = sample()
    frame = pd.DataFrame(X, columns=list("abcdefgh")).assign(twin=X[:, 0])
    shuffled = frame[frame.columns[np.random.default_rng(0).permutation(9)]]
    model = NuSPSVC(0.3, C_prime=10, norm=norm, fill=True, groups={"pair": ["g", "c"]})
    results = []
    for table in (frame, shuffled):
        model.fit(table, y)
        results.append((model.selected_groups_, dict(zip(table, model.full_coef_[0], strict=True))))
    assert results[0][0] == results[1][0]
    assert results[0][1] == pytest.approx(results[1][1], abs=1e-9)


def test_pruning_zeroes_the_dropped_weights_and_keeps_the_intercept():
    X, y = sample()
    model = NuSPSVC(0.25, always_keep=[7]).fit(X, y)
    assert model.full_coef_.all()
    assert model.get_support().sum() == 2  # ⌊0.25 × 7⌋, and the kept one
    assert model.get_support()[7]
    assert_array_equal(model.coef_, model.full_coef_ * model.get_support())
    assert_array_equal(model.intercept_, model.full_intercept_)
    assert_array_equal(model.transform(X), X[:, model.get_support()])


def test_a_shared_column_keeps_only_the_selected_groups_copy():
    X, y = sample()
    model = NuSPSVC(0.5, C_prime=0.01, groups={"strong": [0, 1, 2, 3, 4, 5], "weak": [0, 6, 7]}).fit(X, y)
    assert model.selected_groups_ == ["strong"]
    assert_array_equal(np.flatnonzero(model.coef_), range(6))
    assert 0 < model.coef_[0, 0] / model.full_coef_[0, 0] < 0.9


@pytest.mark.parametrize(("C_refit", "svc_cost"), [(None, 0.3), (240.0, 2.0)])
def test_refit_is_a_standard_svm_on_the_selected_columns(C_refit, svc_cost):
    X, y = sample()
    model = NuSPSVC(0.4, refit=True, C_refit=C_refit).fit(X, y)
    peer = SVC(kernel="linear", C=svc_cost, tol=1e-9).fit(model.transform(X), y)
    assert_allclose(model.decision_function(X), peer.decision_function(model.transform(X)), atol=1e-4)


@norms
def test_always_kept_columns_that_separate_the_classes(norm):
    X, y = sample()
    X[:, 3] = y + 0.1 * X[:, 3]
    assert NuSPSVC(0, C=1e4, norm=norm, always_keep=[3]).fit(X, y).score(X, y) == 1
    assert NuSPSVC(C=1e4, norm=norm, always_keep=range(8)).fit(X, y).get_support().all()


def test_groups_are_named_and_an_ungrouped_column_is_its_own():
    X, y = sample(n_columns=4)
    frame = pd.DataFrame(X, columns=list("dcba"))
    model = NuSPSVC(1, C_prime=0.01, groups={"both": ["d", "a"]}).fit(frame, y)
    assert model.selected_groups_ == ["b", "both", "c"]
    assert model.set_params(groups=["x", None, "x", "w"]).fit(frame, y).selected_groups_ == ["c", "w", "x"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"nu": 1.5}, "nu must be"),
        ({"C": 0}, "C must be"),
        ({"C_prime": float("nan")}, "C_prime must be"),
        ({"norm": 3}, "norm must be 1 or 2"),
        ({"multiclass": "ovr"}, "'joint' or 'per_class'"),
        ({"solver": "nonesuch"}, "not installed"),
        ({"groups": {"g": ["a"]}}, "no column names"),
        ({"groups": {"g": [8]}}, "not a column"),
        ({"groups": {"g": []}}, "has no columns"),
        ({"groups": [0, 1]}, "one label for each"),
        ({"group_weights": {"g": 1}}, "not a group"),
        ({"group_weights": {0: -1}}, "positive number"),
        ({"always_keep": ["a"]}, "no column names"),
    ],
)
def test_bad_settings_name_the_cause(settings, words):
    with pytest.raises(InputError, match=words):
        NuSPSVC(**settings).fit(*sample())
