"""ν-SP-SVM as a method of the dashboard and the command."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from spsvm_core.selection.axis import budgets
from spsvm_core.selection.method import Method, Variant
from spsvm_core.selection.model import COST_RANGE, DesignMatrix, ModelSettings, Shape, Step
from spsvm_core.selection.retraining import row_weights
from spsvm_core.selection.sp_fitter import SPFitter, budget_layers

# With fewer rows the two norms select about as well, and with more (or more classes) the LP is slow.
_ONE_NORM_ROWS = range(1000, 10_001)
# Rows times wrong classes. Above this, a path of linear programs on every fold takes many minutes.
MAX_LP_MARGINS = 10_000
# Pairs of C and C′/C, from the defaults of those two and the number of rows. The defaults come first.
SEARCH_GRIDS: dict[str, Callable[[float, float, int], Iterable[tuple[float, float]]]] = {
    "quick": lambda C, ratio, n: product((C, C / 5, C * 5), [ratio]),
    "wide": lambda C, ratio, n: product((C, C / 5, C * 5, C * 25), (ratio, ratio / 10, ratio * 10)),
    "paper": lambda C, ratio, n: product(n * 10.0 ** np.arange(-2, 7, 2), (0.01, 0.1, 1, 10, 100)),
}


def _path(model: ModelSettings, design: DesignMatrix, grid: np.ndarray) -> Iterator[Step]:
    assert model.norm is not None and model.C is not None and model.C_prime is not None
    weights = row_weights(design.y, model.class_weight)
    if design.frequencies is not None:
        weights = weights * design.frequencies / design.frequencies.mean()
    fitter = SPFitter(
        design,
        model.C / len(weights) * weights,
        C_prime=model.C_prime,
        norm=model.norm,
        multiclass=model.multiclass,
        fill=model.fill,
        solver=model.solver,
    )
    if design.prices is not None:
        return (fitter.at_spend(float(budget)).step for budget in grid)
    return (fitter.at_count(min(float(budget), fitter.n_units)).step for budget in grid)


def _settle(model: ModelSettings, shape: Shape) -> ModelSettings:
    """The default norm and costs, as docs/methods.md gives them."""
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
    # The default costs are ours, so it is for us to see that they do not waste the budget.
    by_default = model.fill and model.refit and model.C is None and model.C_prime is None
    return replace(
        model,
        norm=norm,
        C=C,
        C_prime=C_prime,
        top_up=not model.refine and (by_default if model.top_up is None else model.top_up),
        multiclass="joint" if model.refine or shape.prices else model.multiclass,
    )


def _two_figures(value: float) -> float:
    return float(f"{value:.2g}")


def _search(model: ModelSettings, shape: Shape, grid: str, norms: Sequence[int]) -> list[ModelSettings]:
    base = replace(model, C=None, C_prime=None)
    if grid == "paper":
        base = replace(base, fill=False, refit=False)

    def usual(norm: Any) -> ModelSettings:
        return _settle(replace(base, norm=norm), shape)

    def tidy(cost: float) -> float:
        return min(float(f"{cost:.12g}"), COST_RANGE[1])

    models = []
    for start in map(usual, sorted(norms, key=lambda norm: norm != usual(None).norm)):
        assert start.C is not None and start.C_prime is not None
        pairs = SEARCH_GRIDS[grid](start.C, start.C_prime / start.C, shape.rows)
        models += [replace(start, C=tidy(C), C_prime=tidy(C * ratio), top_up=False) for C, ratio in pairs]
    return models


def slow_linear_programs(shape: Shape) -> str | None:
    if shape.rows * (shape.classes - 1) <= MAX_LP_MARGINS:
        return None
    of_many = f" of {shape.classes} classes" * (shape.classes > 2)
    return (
        f"Its linear programs are too slow for {shape.rows:,} rows{of_many}. "
        f"Compare on at most {MAX_LP_MARGINS // (shape.classes - 1):,} rows."
    )


_GOMEZ_VERDEJO = (
    "V. Gómez-Verdejo, M. Martínez-Ramón, J. Arenas-García, M. Lázaro-Gredilla and H. Molina-Bulla. Support"
    " vector machines with constraints for sparsity in the primal parameters. IEEE Transactions on Neural "
    "Networks, 2011. doi:10.1109/TNN.2011.2148727."
)
REFINED = "nu-sp-svm-refined"
_REFINED_SUMMARY = "ν-SP-SVM's list, improved by swaps and fitted by a ridge-penalised regression."
NU_SP_SVM = Method(
    name="nu-sp-svm",
    title="ν-SP-SVM",
    summary="An SVM that may use at most a given number of columns.",
    sentence="Selection was by the {model.norm}-norm ν-SP-SVM {cite} with C = {model.C:g} and "
    "C′ = {model.C_prime:g}.",
    references=(_GOMEZ_VERDEJO,),
    reads=("norm", "C", "C_prime", "multiclass", "fill", "refit", "solver"),
    grid=lambda model, shape: budgets(shape, budget_layers(shape.classes, model.multiclass)),
    path=_path,
    tasks=None,
    settle=_settle,
    too_slow=lambda model, shape: slow_linear_programs(shape) if model.norm == 1 else None,
    search=_search,
    variants={REFINED: Variant("Refined ν-SP-SVM", _REFINED_SUMMARY, {"refine": True})}
    | {
        f"nu-sp-svm-{norm}": Variant(f"ν-SP-SVM ({norm}-norm)", f"The paper's method, {how}.", {"norm": norm})
        for norm, how in (
            (2, "sharing the weight among related columns"),
            (1, "leaning on a few strong columns"),
        )
    },
)
