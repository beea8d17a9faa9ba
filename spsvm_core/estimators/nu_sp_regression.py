"""ν-SP-SVM for a numeric label, as a scikit-learn estimator."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from spsvm_core.arguments import check_number
from spsvm_core.estimators.linear import SelectingRegressor, warn_if_uncertified
from spsvm_core.estimators.nu_sp import SparsePrimal
from spsvm_core.selection.cut_off import count_of
from spsvm_core.selection.sp_fitter import SPFit, SPFitter


@dataclass(repr=False, eq=False)
class NuSPSVR(SparsePrimal, SelectingRegressor):
    """A linear support vector regression that keeps at most a fraction ν of its G groups of columns.

    It is ``NuSPSVC`` with the slack ξ = (|y - w·x - b| - tube)₊ in place of the hinge. It scales neither X
    nor y, and its defaults suit a deviation of 1 in both: standardise them first. Adding a constant to y
    moves only the intercept.

    Parameters
    ----------
    tube : float, 0 or more
        An error up to this size, in y's units, costs nothing.
    refit : bool
        Predict with a standard support vector regression, with the same tube, on the selected columns.
    C_refit : float
        Its cost, on the same scale as C. The default is 0.6 N, which is ``SVR(C=0.3, epsilon=tube)``.
    nu, C, C_prime, norm, groups, group_weights, prices, always_keep, fill, solver, tol
        As in ``NuSPSVC``.

    Attributes
    ----------
    coef_, intercept_ : shapes (d,) and (1,)
        What ``predict`` uses.
    full_coef_, full_intercept_ : the same shapes
        The optimum, before anything is dropped.
    selected_groups_, support_, epsilon_, objective_, duality_gap_, route_
        As in ``NuSPSVC``. ε is the level of the groups' sizes, and not the tube.
    """

    nu: float = 0.5
    _: KW_ONLY
    tube: float = 0.1
    prices: Any = None
    fill: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_number("nu", self.nu, zero=True, most=1)
        fitter, names = self._prepare(X, y, sample_weight, self.fill)
        self._keep(fitter.at_count(count_of(self.nu, fitter.n_units)), names)
        warn_if_uncertified(self.duality_gap_, self.tol)
        return self

    def _prepare(self, X: Any, y: Any, sample_weight: Any, fill: bool) -> tuple[SPFitter, list[Any]]:
        check_number("tube", self.tube, zero=True)
        rows = self._read(X, y, sample_weight)
        if (span := np.ptp(rows.y)) <= 2 * self.tube:
            warnings.warn(
                f"y spans only {span:.3g}, so it all fits within tube = {self.tube:g} and the model is a "
                "constant. Standardise y, or narrow the tube.",
                stacklevel=3,
            )
        return self._fitter(rows, fill, tube=self.tube)

    def _keep(self, fit: SPFit, names: list[Any]) -> None:
        super()._keep(fit, names)
        self.coef_, self.full_coef_ = self.coef_[0], self.full_coef_[0]
