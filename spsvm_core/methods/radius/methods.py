"""The radius-margin SVMs and RMM as methods of the dashboard and the command."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.methods.method import Design, LinearModel, Method, ModelSettings, Shape, Step
from spsvm_core.methods.radius.fitter import RadiusFit, RadiusFitter, check_radius
from spsvm_core.methods.radius.kernels import ProximityMap, check_kernel
from spsvm_core.methods.retraining import row_weights

_ONE_TWO_FIVE = np.array([float(f"{digit}e{power}") for power in range(-2, 4) for digit in (1, 2, 5)])
# With more columns than this, a large λ makes R-SVM⁺μ spread μ over hundreds of them: slow, and no selection.
_MANY_COLUMNS = 200
_MAX_RMM_CELLS = 1_000_000


def _between(low: float, high: float) -> np.ndarray:
    return _ONE_TWO_FIVE[(low <= _ONE_TWO_FIVE) & (high >= _ONE_TWO_FIVE)]


def _grid(model: ModelSettings, design: Design) -> np.ndarray:
    n_rows, n_columns = design.X.shape
    check_radius(model.radius, model.outlier_fraction)
    if model.kernel is not None:
        if model.method == "r-svm":
            raise InputError("R-SVM has no kernel form. Use no kernel, or R-SVM⁺μ or R-SVM⁺.")
        check_kernel(model.kernel, model.kernel_degree, model.kernel_gamma, n_rows)
    elif len(design.always_keep) and model.method in ("r-svm", "r-svm-plus-mu"):
        raise InputError(
            "This model cannot be made to keep a column. Free the columns that are always kept, "
            "or use R-SVM⁺, which keeps them all."
        )
    if model.method == "rmm":
        if n_rows * min(n_rows, n_columns) > _MAX_RMM_CELLS:
            raise InputError(f"RMM is too slow on {n_rows:,} rows by {n_columns:,} columns. Use fewer rows.")
        return _between(0.01, 100)[::3]
    if model.method == "r-svm":
        return _between(0.1, 1000)
    spreads = model.method == "r-svm-plus-mu" and model.radius == "pairwise" and model.kernel is None
    return _between(0.01, 5) if spreads and n_columns > _MANY_COLUMNS else _between(0.1, 1000)


def _path(model: ModelSettings, design: Design, positions: np.ndarray) -> Iterator[Step]:
    feature_map = None
    if model.kernel is not None:
        feature_map = ProximityMap.of(design.X, model.kernel, model.kernel_degree, model.kernel_gamma)
    fitter = RadiusFitter(design.X, design.y, row_weights(design.y, model.class_weight), feature_map)
    for position in map(float, positions):
        if model.method == "rmm":
            fit = fitter.relative_margin(position, model.output_bound)
        elif model.method == "r-svm":
            fit = fitter.radius_margin("r-svm", position)
        else:
            assert model.C is not None
            settings = model.C, position, model.radius, model.outlier_fraction
            fit = fitter.radius_margin("plus" if model.method == "r-svm-plus" else "plus-mu", *settings)
        yield _step(fit, feature_map, design)


def _step(fit: RadiusFit, feature_map: ProximityMap | None, design: Design) -> Step:
    predictor = replace(LinearModel.from_dense(fit.coef, fit.intercept), feature_map=feature_map)
    values = {"objective": fit.objective} | ({} if fit.r is None else {"r": float(fit.r.mean())})
    mu = None if fit.mu is None else fit.mu.mean(axis=0)
    if feature_map is not None:
        return Step(predictor, np.arange(len(design.groups)), fit.gap, mu=mu, values=values)
    weights = np.abs(fit.coef).sum(axis=0).tolist()
    sizes = np.array([[sum(weights[column] for column in members) for members in design.groups.values()]])
    return Step(
        predictor, np.flatnonzero(sizes), fit.gap, sizes=sizes, chosen=sizes > 0, mu=mu, values=values
    )


def _settle(model: ModelSettings, shape: Shape) -> ModelSettings:
    return replace(model, C=1.0 if model.C is None else model.C)


def _as_given(model: ModelSettings, shape: Shape) -> ModelSettings:
    return model


RADIUS_METHODS = (
    Method("r-svm", "R-SVM", "C", _grid, _path, _as_given),
    Method("r-svm-plus-mu", "R-SVM⁺μ", "lam", _grid, _path, _settle),
    Method("r-svm-plus", "R-SVM⁺", "lam", _grid, _path, _settle),
    Method("rmm", "RMM", "C", _grid, _path, _as_given),
)
