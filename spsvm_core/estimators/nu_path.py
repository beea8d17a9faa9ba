"""ν-SP-SVM at many values of ν, each solved from the last."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from spsvm_core.arguments import check_number
from spsvm_core.errors import InputError
from spsvm_core.estimators.linear import warn_if_uncertified
from spsvm_core.estimators.nu_sp import NuSPSVC
from spsvm_core.estimators.nu_sp_regression import NuSPSVR
from spsvm_core.selection.axis import budget_grid
from spsvm_core.selection.cut_off import count_of


@dataclass(frozen=True, eq=False)
class NuPath:
    """The estimator's fitted attributes, with ν as the first axis."""

    nus: np.ndarray
    full_coefs: np.ndarray
    full_intercepts: np.ndarray
    supports: np.ndarray
    objectives: np.ndarray
    coefs: np.ndarray
    intercepts: np.ndarray
    epsilons: np.ndarray
    duality_gaps: np.ndarray


_ATTRIBUTES = (
    "full_coef_",
    "full_intercept_",
    "support_",
    "objective_",
    "coef_",
    "intercept_",
    "epsilon_",
    "duality_gap_",
)


def nu_path(
    estimator: NuSPSVC | NuSPSVR, X: Any, y: Any, nus: Any = None, *, sample_weight: Any = None
) -> NuPath:
    """Fit a copy of ``estimator`` at each of ``nus``, which keep their order.

    The default is ν = i/G for every count i up to 64 groups. Beyond that it is the first 20 counts, and then
    25 logarithmic steps up to G.
    """
    if not isinstance(estimator, NuSPSVC | NuSPSVR):
        raise InputError(f"nu_path needs a NuSPSVC or a NuSPSVR, not a {type(estimator).__name__}.")
    model = clone(estimator)
    fitter, names = model._prepare(X, y, sample_weight, model.fill)
    nus = (
        budget_grid(fitter.n_units) / max(fitter.n_units, 1) if nus is None else np.array(nus, float, ndmin=1)
    )
    if nus.ndim != 1 or not len(nus):
        raise InputError("nus must be a list of one or more values between 0 and 1.")
    for nu in nus.tolist():
        check_number("nu", nu, zero=True, most=1)
    fitted = {}
    for place in np.argsort(nus):
        model._keep(fitter.at_count(count_of(nus[place], fitter.n_units)), names)
        fitted[place] = [getattr(model, name) for name in _ATTRIBUTES]
    path = NuPath(nus, *map(np.array, zip(*(fitted[place] for place in range(len(nus))), strict=True)))
    warn_if_uncertified(path.duality_gaps.max(), model.tol)
    return path
