"""The radius-margin SVMs of Do and Kalousis (2013), and the relative margin machine."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from spsvm_core.estimators.linear import LinearClassifier, SelectingClassifier, warn_if_uncertified
from spsvm_core.selection.radius.fitter import RadiusFit, RadiusFitter
from spsvm_core.selection.radius.kernels import ProximityMap
from spsvm_core.solvers.radius.problem import Kind


class SpreadClassifier(LinearClassifier):
    """Linear in the columns or, with a kernel, in the kernel values against the training rows."""

    mu_: np.ndarray
    r_: float | np.ndarray
    support_: np.ndarray

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit_with(self._fitter(X, y))

    def _fitter(self, X: Any, y: Any) -> RadiusFitter:
        rows = self._read(X, y, None, self.class_weight)
        kernel = getattr(self, "kernel", None)
        feature_map = None if kernel is None else ProximityMap.of(rows.X, kernel, self.degree, self.gamma)
        return RadiusFitter(rows.X, rows.y, rows.weights, feature_map, self.tol)

    def _solve(self, fitter: RadiusFitter) -> RadiusFit:
        raise NotImplementedError

    def _fit_with(self, fitter: RadiusFitter) -> Self:
        fit = self._solve(fitter)
        self.feature_map_ = fitter.feature_map
        self.coef_, self.intercept_ = fit.coef, fit.intercept
        self.objective_, self.duality_gap_ = fit.objective, fit.gap
        if fit.mu is not None:
            self.mu_ = fit.mu[0] if len(fit.mu) == 1 else fit.mu
        if fit.r is not None:
            self.r_ = float(fit.r[0]) if len(fit.r) == 1 else fit.r
        if isinstance(self, SelectingClassifier):
            linear = fitter.feature_map is None
            self.support_ = np.abs(fit.coef).sum(axis=0) > 0 if linear else np.ones(self.n_features_in_, bool)
        warn_if_uncertified(fit.gap, self.tol)
        return self

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "coef_")
        if self.feature_map_ is None:
            return super()._scores(X)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return self.feature_map_.transform(X) @ self.coef_.T + self.intercept_


@dataclass(repr=False, eq=False)
class RSVC(SpreadClassifier, SelectingClassifier):
    """R-SVM: minimises ½ Σ w_i²/μ_i + C Σ ξ² / Σ μ_i R_i² with μ on the simplex, which selects columns.

    R_i is half the range of column i. Otherwise like ``RSVCPlusMu``, but with no ``r_``.
    """

    C: float = 1.0
    _: KW_ONLY
    class_weight: Any = None
    tol: float = 1e-6

    def _solve(self, fitter: RadiusFitter) -> RadiusFit:
        return fitter.radius_margin("r-svm", self.C)


@dataclass(repr=False, eq=False)
class RadiusSumClassifier(SpreadClassifier):
    """The models that add λ r to an SVM's objective."""

    _kind: ClassVar[Kind]

    C: float = 1.0
    lam: float = 1.0
    _: KW_ONLY
    radius: str = "pairwise"
    outlier_fraction: float = 0.0
    kernel: str | None = None
    degree: int = 2
    gamma: float | None = None
    class_weight: Any = None
    tol: float = 1e-6

    def _solve(self, fitter: RadiusFitter) -> RadiusFit:
        return fitter.radius_margin(self._kind, self.C, self.lam, self.radius, self.outlier_fraction)


class RSVCPlusMu(RadiusSumClassifier, SelectingClassifier):
    """R-SVM⁺μ: minimises ½ Σ w_i²/μ_i + λ r + C Σ ξ with μ on the simplex, which selects columns.

    More than two classes go one against the rest. Nothing is scaled: standardise the columns first.

    Parameters
    ----------
    C : float
        The cost of each unit of hinge loss.
    lam : float
        λ, the cost of r.
    radius : {"pairwise", "exact"}
        What r is, for the rows scaled by √μ: half the largest squared distance between two of them, or
        the squared radius of the smallest ball around them.
    outlier_fraction : float in [0, 1)
        At most this fraction of the rows may lie outside the ball. It needs ``radius="exact"``.
    kernel : {"linear", "poly", "rbf"}, optional
        Replace the columns by the kernel values against the training rows, of which there may be 1,000.
    degree, gamma : int, float
        Of (γ x·z + 1)^degree and exp(−γ ‖x − z‖²). γ is by default 1 over the columns' total variance.
    class_weight : dict or "balanced", optional
    tol : float
        The relative duality gap to reach. A fit that misses it warns.

    Attributes
    ----------
    coef_ : ndarray of shape (1, d), or (K, d) for more than two classes
        With a kernel, d is the number of training rows.
    intercept_ : ndarray of shape (1,) or (K,)
    mu_ : ndarray of shape (d,) or (K, d)
    r_ : float, or ndarray of shape (K,)
    objective_ : float
        Summed over the classes, if there are more than two.
    duality_gap_ : float
        Relative, and computed from every row, pair and column.
    """

    _kind = "plus-mu"


class RSVCPlus(RadiusSumClassifier):
    """R-SVM⁺: minimises ½ ‖w‖² + λ r + C Σ ξ, where r measures the rows scaled by w. It selects nothing.

    Parameters and attributes are as in ``RSVCPlusMu``, with ``mu_`` = w². At ``lam=0`` it is the linear SVM.
    """

    _kind = "plus"


@dataclass(repr=False, eq=False)
class RMMClassifier(SpreadClassifier):
    """The relative margin machine: minimises ½ ‖w‖² + C Σ ξ with every training score between −B and B.

    With a kernel, ‖w‖ is measured in the kernel's own space, as in an SVM. The other parameters, and
    ``coef_``, ``intercept_``, ``objective_`` and ``duality_gap_``, are as in ``RSVCPlusMu``.
    """

    C: float = 1.0
    B: float = 10.0
    _: KW_ONLY
    kernel: str | None = None
    degree: int = 2
    gamma: float | None = None
    class_weight: Any = None
    tol: float = 1e-6

    def _solve(self, fitter: RadiusFitter) -> RadiusFit:
        return fitter.relative_margin(self.C, self.B)
