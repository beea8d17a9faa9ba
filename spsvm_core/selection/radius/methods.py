"""The radius-margin SVMs and RMM as methods of the dashboard and the command."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.selection.axis import COST, LAMBDA
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.method import Method
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Shape, Step
from spsvm_core.selection.radius.fitter import RadiusFit, RadiusFitter, SoftBall, check_radius
from spsvm_core.selection.radius.kernels import ProximityMap, check_kernel
from spsvm_core.selection.retraining import row_weights

_ONE_TWO_FIVE = np.array([float(f"{digit}e{power}") for power in range(-2, 4) for digit in (1, 2, 5)])
# With more columns than this, a large λ makes R-SVM⁺μ spread μ over hundreds of them: slow, and no selection.
_MANY_COLUMNS = 200
_MAX_RMM_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class RadiusStep(Step):
    soft_balls: tuple[SoftBall, ...] = ()  # one for two classes, and otherwise one for each


def _between(low: float, high: float) -> np.ndarray:
    return _ONE_TWO_FIVE[(low <= _ONE_TWO_FIVE) & (high >= _ONE_TWO_FIVE)]


def _rmm_grid(model: ModelSettings, shape: Shape) -> np.ndarray:
    _check(model, shape, selects=False)
    if shape.rows * min(shape.rows, shape.columns) > _MAX_RMM_CELLS:
        raise InputError(
            f"RMM is too slow on {shape.rows:,} rows by {shape.columns:,} columns. Use fewer rows."
        )
    return _between(0.01, 100)[::3]


def _grid(model: ModelSettings, shape: Shape) -> np.ndarray:
    if model.kernel is not None and model.method == "r-svm":
        raise InputError("R-SVM has no kernel form. Use no kernel, or R-SVM⁺μ or R-SVM⁺.")
    _check(model, shape, selects=model.method != "r-svm-plus")
    spreads = model.method == "r-svm-plus-mu" and model.radius == "pairwise" and model.kernel is None
    return _between(0.01, 5) if spreads and shape.columns > _MANY_COLUMNS else _between(0.1, 1000)


def _check(model: ModelSettings, shape: Shape, selects: bool) -> None:
    check_radius(model.radius, model.outlier_fraction)
    if model.kernel is not None:
        check_kernel(model.kernel, model.kernel_degree, model.kernel_gamma, shape.rows)
    elif shape.always_kept and selects:
        raise InputError(
            "This model cannot be made to keep a column. Free the columns that are always kept, "
            "or use R-SVM⁺, which keeps them all."
        )


def _path(model: ModelSettings, design: DesignMatrix, positions: np.ndarray) -> Iterator[Step]:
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


def _step(fit: RadiusFit, feature_map: ProximityMap | None, design: DesignMatrix) -> Step:
    predictor = replace(FittedModel.from_dense(fit.coef, fit.intercept), feature_map=feature_map)
    values = {"objective": fit.objective} | ({} if fit.r is None else {"r": float(fit.r.mean())})
    mu = None if fit.mu is None else fit.mu.mean(axis=0)
    step = RadiusStep(
        predictor, np.arange(len(design.groups)), fit.gap, mu=mu, values=values, soft_balls=fit.soft_balls
    )
    if feature_map is not None:
        return step
    weights = np.abs(fit.coef).sum(axis=0).tolist()
    sizes = np.array([[sum(weights[column] for column in members) for members in design.groups.values()]])
    return replace(step, selected=np.flatnonzero(sizes), sizes=sizes, chosen=sizes > 0)


def _radius_sum(name: str, title: str, summary: str) -> Method:
    def sentence(model: ModelSettings) -> str:
        radius = "the exact enclosing ball"
        if model.radius == "pairwise":
            radius = "half the largest pairwise distance as the radius"
        elif model.outlier_fraction:
            radius = f"an enclosing ball that may leave out {100 * model.outlier_fraction:g}% of the rows"
        return f"The classifier is {title} {{cite}} with C = {model.C:g} and {radius}."

    return Method(
        name=name,
        title=title,
        summary=summary,
        sentence=sentence,
        references=(_DO_2013,),
        reads=("C", "radius", "outlier_fraction", *_KERNEL_SETTINGS),
        axis=LAMBDA,
        grid=_grid,
        path=_path,
        settle=lambda model, _: replace(model, C=1.0 if model.C is None else model.C),
    )


_KERNEL_SETTINGS = ("kernel", "kernel_degree", "kernel_gamma")
_DO_2013 = (
    "H. Do and A. Kalousis. Convex formulations of radius-margin based support vector machines. Proceedings"
    " of the 30th International Conference on Machine Learning, JMLR W&CP 28, 2013."
)
_DO_2009 = (
    "H. Do, A. Kalousis and M. Hilario. Feature weighting using margin and radius based error bound "
    "optimization in SVMs. European Conference on Machine Learning, 2009."
)
_SHIVASWAMY = (
    "P. K. Shivaswamy and T. Jebara. Maximum relative margin and data-dependent regularization. Journal of "
    "Machine Learning Research 11, 2010."
)
RADIUS_METHODS = (
    Method(
        name="r-svm",
        title="R-SVM",
        summary="Reweights the columns to shrink the box around the rows, which drops some.",
        sentence="The classifier is the radius-margin SVM R-SVM {cite}.",
        references=(_DO_2009, _DO_2013),
        axis=COST,
        grid=_grid,
        path=_path,
    ),
    _radius_sum(
        "r-svm-plus-mu",
        "R-SVM⁺μ",
        "Reweights the columns to shrink the ball around the rows, which drops some.",
    ),
    _radius_sum("r-svm-plus", "R-SVM⁺", "Trades a wide margin against a small ball. It keeps every column."),
    Method(
        name="rmm",
        title="RMM",
        summary="The relative margin machine: an SVM whose scores are bounded. It keeps every column.",
        sentence="The classifier is the relative margin machine {cite} with B = {model.output_bound:g}.",
        references=(_SHIVASWAMY,),
        reads=("output_bound", *_KERNEL_SETTINGS),
        axis=COST,
        grid=_rmm_grid,
        path=_path,
    ),
)
