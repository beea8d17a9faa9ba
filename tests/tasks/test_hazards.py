import numpy as np
import pytest
from scipy.optimize import minimize
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.metrics import brier_score, concordance_index_censored
from sksurv.nonparametric import kaplan_meier_estimator

from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.rivals.smooth_lasso import lasso_path
from spsvm_core.selection.sp_fitter import SPFitter
from spsvm_core.tasks.hazards import (
    Baseline,
    CoxLoss,
    brier_by_row,
    kaplan_meier,
    survival_label,
    trend_of_effect,
)
from spsvm_core.tasks.survival import DISCORDANCE, Survival, SurvivalEvaluation
from tests.support.printed_model import optimum, sp_svm
from tests.support.samples import survival_sample


def design_of(X, y):
    return DesignMatrix(X, y, {f"x{i}": [i] for i in range(X.shape[1])}, task=Survival())


def c_index(y, scores):
    return concordance_index_censored(y["event"], y["time"], scores)[0]


@pytest.mark.parametrize("n", [60, 900])
def test_the_c_index_of_any_resample_is_harrells_with_ties(n):
    X, y = survival_sample(n, decimals=1)
    scores = X[:, 0].round(1)
    evaluation = SurvivalEvaluation(y, scores[None, :, None])
    assert evaluation.figures()["c_index"].value == pytest.approx(c_index(y, scores))
    assert Survival().losses(y, scores[:, None]).mean() == pytest.approx(1 - c_index(y, scores))
    counts = np.random.default_rng(0).poisson(size=(2, n))
    expected = [1 - c_index(y.repeat(own), scores.repeat(own)) for own in counts]
    assert evaluation.resampled(DISCORDANCE, counts.astype(float)) == pytest.approx(expected)


def test_the_c_index_has_an_interval_that_holds_the_truth():
    X, y = survival_sample(12_000)
    truth = SurvivalEvaluation(y, X[None, :, :1]).error().value
    parts = [
        SurvivalEvaluation(y[rows], X[None, rows, :1]).error() for rows in np.arange(len(y)).reshape(200, -1)
    ]
    assert 0.91 < np.mean([low <= truth <= high for _, low, high in parts]) < 0.99


def test_the_loss_has_coxs_minimum_with_tied_and_zero_times():
    X, y = survival_sample(150, 3, decimals=0)
    assert (y["time"] == 0).any()
    loss, terms = CoxLoss(y, np.ones(len(y))), np.column_stack([X, np.ones(len(y))])

    def at(coef):
        slopes = loss.at((terms @ coef)[None])
        return slopes.value, slopes.gradient[0] @ terms

    found = minimize(at, np.zeros(4), jac=True, tol=1e-9).x
    assert found[:3] == pytest.approx(CoxPHSurvivalAnalysis(ties="breslow").fit(X, y).coef_, abs=1e-5)


def test_the_hessian_and_the_rows_gradients_give_the_spread_of_the_weights():
    X, y = survival_sample(300, 2, decimals=1)
    loss, terms = CoxLoss(y, np.ones(len(y))), np.column_stack([X, np.ones(len(y))])
    scores = (terms @ [1, -0.5, 0.1])[None]
    slopes = loss.at(scores)
    hessian = np.array([loss.hessian_times(slopes, term[None])[0] @ terms for term in terms.T])
    moved = np.array([loss.at(scores + 1e-6 * term).gradient[0] @ terms for term in terms.T])
    assert hessian == pytest.approx((moved - slopes.gradient @ terms) / 1e-6, rel=1e-3, abs=1e-2)

    # A row's part of the gradient says how the fit moves when the row counts for more.
    def fitted(weights):
        own = CoxLoss(y, weights)

        def at(coef):
            found = own.at((terms @ coef)[None])
            return found.value, found.gradient[0] @ terms

        return minimize(at, np.zeros(3), jac=True, tol=1e-10).x

    best = fitted(np.ones(len(y)))
    slopes = loss.at((terms @ best)[None])
    hessian = np.array([loss.hessian_times(slopes, term[None])[0] @ terms for term in terms.T])
    pulls = loss.gradients_by_row(slopes, terms) @ np.linalg.inv(hessian)
    for row in (0, 1, 2):
        moved = fitted(1 + 0.05 * (np.arange(len(y)) == row))
        assert (best - moved)[:2] / 0.05 == pytest.approx(pulls[row, :2], rel=0.02, abs=1e-5)


def test_a_rows_weight_counts_as_repeating_it():
    X, y = survival_sample(40, decimals=0)
    counts = np.arange(40) % 3
    weighted = CoxLoss(y, counts.astype(float))
    repeated = CoxLoss(y.repeat(counts), np.ones(counts.sum())).at(X[:, 0].repeat(counts)[None])
    assert weighted.at(X[None, :, 0]).value == pytest.approx(repeated.value)


def test_the_lasso_is_coxnets():
    X, y = survival_sample(120, 8, decimals=1)
    path = lasso_path(ModelSettings(), design_of(X, y))
    ranking = [next(path) for _ in range(8)][-1]
    referee = CoxnetSurvivalAnalysis(l1_ratio=1, alphas=[ranking.values["lambda1"] / len(y)], tol=1e-10)
    assert ranking.sizes == pytest.approx(np.abs(referee.fit(X, y).coef_[:, 0]), abs=5e-3)


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("shape", [(70, 6), (20, 40)])
def test_the_proposal_is_the_optimum_of_the_censored_problem(shape, norm):
    X, y = survival_sample(*shape, decimals=1)
    fit = SPFitter(design_of(X, y), np.full(len(y), 20 / len(y)), C_prime=3, norm=norm).at_count(2)
    logs = np.log(np.maximum(y["time"], y["time"][y["time"] > 0].min() / 2))
    printed = sp_svm(
        X,
        (logs - logs.mean()) / logs.std(),
        censored=~y["event"],
        nu=2 / shape[1],
        C=20,
        C_prime=3,
        norm=norm,
    )
    assert fit.solution.gap <= 1e-6
    assert fit.solution.objective == pytest.approx(optimum(printed), rel=1e-5)
    assert c_index(y, X @ fit.full_coef[0]) > 0.6  # a higher score is a sooner event


def test_kaplan_meier_and_briers_score_are_the_usual_ones():
    X, y = survival_sample(200)
    times, surviving = kaplan_meier_estimator(y["event"], y["time"])
    assert kaplan_meier(y).at(times) == pytest.approx(1 - surviving)
    risks = 1 / (1 + np.exp(-X[:, 0]))
    assert brier_by_row(y, risks, 1.5).mean() == pytest.approx(brier_score(y, y, 1 - risks, 1.5)[1][0])


def test_scores_of_noise_give_everyone_the_overall_risk():
    X, y = survival_sample(300)
    risks = Baseline.fit(y, X[:, -1]).risks(X[:, -1], 2.0)
    assert risks == pytest.approx(kaplan_meier(y).at(2.0), abs=0.03)


def test_an_effect_that_fades_is_told_from_one_that_lasts():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 300))
    waits = rng.exponential(size=x.shape) / np.exp(x)
    lasting = [trend_of_effect(survival_label(True, t), own, own) for t, own in zip(waits, x, strict=True)]
    assert abs(np.mean(lasting)) < 0.5 and 0.7 < np.std(lasting) < 1.3
    fading = survival_label(True, np.where(waits[0] < 0.4, waits[0], 0.4 + rng.exponential(size=300)))
    assert trend_of_effect(fading, x[0] / 2, x[0]) < -4
