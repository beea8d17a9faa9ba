"""ν-SP-SVM as a method of the dashboard and the command."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spsvm_core.methods.method import Design, Method, ModelSettings, Shape, Step
from spsvm_core.methods.retraining import Retrainer, row_weights
from spsvm_core.methods.sp_fitter import SPFitter, budget_layers

_ALL_COUNTS_UP_TO = 64
_FIRST_COUNTS = 20
_LATER_COUNTS = 25
# With fewer rows the two norms select about as well, and with more (or more classes) the LP is slow.
_ONE_NORM_ROWS = range(1000, 10_001)


def budget_grid(total: int) -> np.ndarray:
    """Every count up to a small ``total``; for a large one the first counts, and then logarithmic steps."""
    if total <= _ALL_COUNTS_UP_TO:
        return np.arange(min(total, 1), total + 1)
    later = np.geomspace(_FIRST_COUNTS, total, _LATER_COUNTS + 1).round().astype(int)
    return np.union1d(np.arange(1, _FIRST_COUNTS), later)


def _grid(model: ModelSettings, design: Design) -> np.ndarray:
    return budget_grid(len(design.groups) * budget_layers(int(design.y.max()) + 1, model.multiclass))


def _path(model: ModelSettings, design: Design, budgets: np.ndarray) -> Iterator[Step]:
    assert model.norm is not None and model.C is not None and model.C_prime is not None
    weights = row_weights(design.y, model.class_weight)
    fitter = SPFitter(
        design,
        model.C / len(weights) * weights,
        C_prime=model.C_prime,
        norm=model.norm,
        multiclass=model.multiclass,
        fill=model.fill,
        retrainer=Retrainer(design.X, design.y, weights, solver=model.solver) if model.refit else None,
        solver=model.solver,
    )
    shape = (fitter.n_layers, fitter.n_groups)
    for budget in budgets:
        count = min(float(budget), fitter.n_units)
        fit = fitter.at_count(count)
        selection = fit.selection
        yield Step(
            predictor=fit.predictor,
            selected=fit.selected,
            gap=fit.gap,
            pruned=fit.pruned,
            sizes=selection.sizes.reshape(shape),
            chosen=selection.chosen.reshape(shape),
            tied=selection.tied.reshape(shape),
            values={
                "epsilon": selection.epsilon,
                "objective": fit.solution.objective,
                "nu": count / max(fitter.n_units, 1),
                "above": int(selection.above.sum()),
            },
        )


def _settle(model: ModelSettings, shape: Shape) -> ModelSettings:
    """The defaults that docs/performance.md measures."""
    is_wide = shape.columns > shape.rows
    norm = model.norm or (1 if is_wide or (shape.classes == 2 and shape.rows in _ONE_NORM_ROWS) else 2)
    # A column enters when its pull beats a threshold, and the pull of noise falls as 1/√N. So does the
    # threshold here: it is 1/C under the 1-norm, and C′/(CG) under the 2-norm.
    root = shape.rows**0.5
    # The strongest of d noise columns pulls √(log d) times as hard, and a wide table is mostly noise.
    sparse_cost = (2 if is_wide else 3) * root / max(math.log(shape.columns), 1) ** 0.5
    C = (_two_figures(sparse_cost) if norm == 1 else 3.0) if model.C is None else model.C
    # Few groups carry little signal in all, and a threshold that suits many would leave none of them.
    ratio = min(1, 24 / root) * min(1, shape.groups / 30) ** 2
    C_prime = (1.0 if norm == 1 else _two_figures(C * ratio)) if model.C_prime is None else model.C_prime
    return replace(model, norm=norm, C=C, C_prime=C_prime)


def _two_figures(value: float) -> float:
    return float(f"{value:.2g}")


NU_SP_SVM = Method("nu-sp-svm", "ν-SP-SVM", "budget", _grid, _path, _settle)
