"""The standard linear SVMs that ν-SP-SVM is compared with. Each is its problem at ν = 1."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from spsvm_core.arguments import check_number
from spsvm_core.errors import InputError
from spsvm_core.estimators.linear import LinearClassifier, SelectingClassifier, Training, warn_if_uncertified
from spsvm_core.estimators.named_groups import index_groups
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.sp_fitter import SPFit, SPFitter, budget_layers


def _solve(model: LinearClassifier, rows: Training, cost: float, l1: float, l2: float) -> SPFit:
    """Minimise cost Σ ω ξ + l1 ‖w‖₁ + l2 ‖w‖², and set what every standard model reports."""
    check_number("tol", model.tol)
    groups, _ = index_groups(None, None, rows.columns)
    n_weights = len(groups) * budget_layers(len(model.classes_), "per_class")
    unit = l2 or l1
    fitter = SPFitter(
        DesignMatrix(rows.X, rows.y, groups),
        cost / unit * rows.weights,
        C_prime=n_weights * l1 / l2 if l2 else 0.0,
        norm=2 if l2 else 1,
        multiclass="per_class",
        solver=model.solver,
        tol=model.tol,
    )
    fit = fitter.at_count(n_weights)
    model.coef_, model.intercept_ = fit.full_coef, fit.solution.intercept
    model.objective_, model.duality_gap_, model.route_ = (
        unit * fit.solution.objective,
        fit.solution.gap,
        fit.solution.route,
    )
    if isinstance(model, SelectingClassifier):
        model.support_ = np.isin(np.arange(model.n_features_in_), fit.columns)
        model.coef_ = model.coef_ * model.support_
    return fit


@dataclass(repr=False, eq=False)
class L2SVC(LinearClassifier):
    """Minimises ‖w‖₂² + (C/N) Σ ω ξ. For two classes ``L2SVC(2 * N * c)`` is ``SVC(C=c, kernel="linear")``.

    See ``NuSPSVC`` for the other parameters, and ``coef_``, ``intercept_``, ``objective_``, ``duality_gap_``.
    """

    C: float = 10.0
    _: KW_ONLY
    class_weight: Any = None
    solver: str = "auto"
    tol: float = 1e-6

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_number("C", self.C)
        rows = self._read(X, y, sample_weight, self.class_weight)
        warn_if_uncertified(_solve(self, rows, self.C / rows.total, l1=0.0, l2=1.0).solution.gap, self.tol)
        return self


@dataclass(repr=False, eq=False)
class L1SVC(SelectingClassifier):
    """Minimises ‖w‖₁ + (C/N) Σ ω ξ, and selects the columns with a non-zero weight.

    Otherwise like ``L2SVC``.
    """

    C: float = 10.0
    _: KW_ONLY
    class_weight: Any = None
    solver: str = "auto"
    tol: float = 1e-6

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_number("C", self.C)
        rows = self._read(X, y, sample_weight, self.class_weight)
        warn_if_uncertified(_solve(self, rows, self.C / rows.total, l1=1.0, l2=0.0).solution.gap, self.tol)
        return self


@dataclass(repr=False, eq=False)
class DrSVC(SelectingClassifier):
    """The doubly regularised (elastic net) SVM: minimises Σ ω ξ + λ₁ ‖w‖₁ + (λ₂/2) ‖w‖₂².

    Otherwise like ``L1SVC``.
    """

    lambda1: float = 1.0
    lambda2: float = 1.0
    _: KW_ONLY
    class_weight: Any = None
    solver: str = "auto"
    tol: float = 1e-6

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_number("lambda1", self.lambda1, zero=True)
        check_number("lambda2", self.lambda2, zero=True)
        if self.lambda1 == self.lambda2 == 0:
            raise InputError("lambda1 and lambda2 are both 0. At least one must be above 0.")
        rows = self._read(X, y, sample_weight, self.class_weight)
        warn_if_uncertified(
            _solve(self, rows, 1.0, l1=self.lambda1, l2=self.lambda2 / 2).solution.gap, self.tol
        )
        return self
