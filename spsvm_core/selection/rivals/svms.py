"""The standard SVMs as methods: the 2-norm one, the 1-norm one and Dr-SVM, all with certificates."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from spsvm_core.selection.axis import COST
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.method import Method
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Shape, Step
from spsvm_core.selection.nu_sp import slow_linear_programs
from spsvm_core.selection.retraining import Retrainer, row_weights
from spsvm_core.selection.rivals.ranking import (
    UNTIL_FULL,
    Ranking,
    budget_method,
    falling_penalties,
    first_to_fill,
)
from spsvm_core.solvers.loss import merged_loss
from spsvm_core.solvers.penalty import Grouping, Penalty
from spsvm_core.solvers.problem import Problem
from spsvm_core.solvers.routes import Solver

_DR_SVM_COST = 20.0


def _costs(model: ModelSettings, shape: Shape) -> np.ndarray:
    """Powers of ten, until a row costs about 1."""
    if model.C is not None:
        return np.array([model.C])
    return 10.0 ** np.arange(-1, np.ceil(np.log10(shape.rows)) + 1)


def _plain_path(model: ModelSettings, design: DesignMatrix, costs: np.ndarray) -> Iterator[Step]:
    members, weights = Membership(design), row_weights(design.y, model.class_weight)
    everyone = np.arange(members.n_groups)
    for cost in costs:
        trainer = Retrainer(
            design.X,
            design.y,
            weights,
            task=design.task,
            cost_per_row=cost / len(weights),
            solver=model.solver,
        )
        rule, gap = trainer.fit(np.arange(design.X.shape[1]))
        yield Step(rule, everyone, gap, sizes=members.lengths(rule.coef)[None])


def _sparse_fits(model: ModelSettings, design: DesignMatrix, norm: int) -> Iterator[Ranking]:
    """Σ ω ξ + λ₁ ‖w‖₁ as λ₁ falls; with `norm` 2, plus (N/C) ‖w‖². Always-kept columns escape λ₁."""
    members, weights = Membership(design), row_weights(design.y, model.class_weight)
    X, targets = design.X.astype(float, copy=False), design.task.targets(design.y)
    penalised = np.ones((design.task.n_scores(design.y), X.shape[1]), bool)
    penalised[:, list(design.always_keep)] = False
    n_weights = int(penalised.sum())
    group_of = np.where(penalised.ravel(), np.cumsum(penalised) - 1, -1)
    grouping = Grouping(group_of, np.ones(n_weights))
    row_cost = (model.C or _DR_SVM_COST) / len(weights)
    loss, solver = merged_loss(X, targets, row_cost * weights), Solver(model.solver)
    # The hinge is twice as steep as the logistic loss is at 0.
    for lambda1 in 2 * falling_penalties(design, weights):
        if norm == 1:
            problem = Problem(merged_loss(X, targets, weights / lambda1), Penalty(1, grouping))
            found = Solver(model.solver).solve(problem)
        else:
            found = solver.solve(Problem(loss, Penalty(2, grouping, row_cost * lambda1, n_weights)))
        own = FittedModel.from_dense(found.coef, found.intercept)
        yield Ranking(members.lengths(found.coef), own, found.gap, {"lambda1": float(lambda1)})


def _rank(model: ModelSettings, design: DesignMatrix, budgets: list[float], norm: int) -> Iterator[Ranking]:
    return first_to_fill(_sparse_fits(model, design, norm), design, budgets)


_ZHU = (
    "J. Zhu, S. Rosset, T. Hastie and R. Tibshirani. 1-norm support vector machines. Advances in Neural "
    "Information Processing Systems 16, 49-56, 2004."
)
_WANG = (
    "L. Wang, J. Zhu and H. Zou. The doubly regularized support vector machine. Statistica Sinica 16, "
    "589-615, 2006."
)
L2_SVM = Method(
    name="l2-svm",
    title="2-norm SVM",
    summary="The plain SVM. It keeps every column.",
    sentence="The classifier is a linear SVM on all the features (hinge loss, 2-norm penalty).",
    reads=("C", "solver"),
    axis=COST,
    grid=_costs,
    path=_plain_path,
    settle=lambda model, _: replace(model, norm=2, C_prime=None),
)
L1_SVM = budget_method(
    partial(_rank, norm=1),
    name="l1-svm",
    title="1-norm SVM",
    summary="An SVM whose penalty sets weak weights to zero.",
    sentence=f"Selection was by the 1-norm SVM {{cite}}, {UNTIL_FULL}.",
    references=(_ZHU,),
    too_slow=lambda _, shape: slow_linear_programs(shape),
)
DR_SVM = budget_method(
    partial(_rank, norm=2),
    lambda _: _DR_SVM_COST,
    name="dr-svm",
    title="Dr-SVM",
    summary="The elastic-net SVM: it sets weak weights to zero, and keeps related columns together.",
    sentence=f"Selection was by the doubly regularised SVM {{cite}} with C = {{model.C:g}}, {UNTIL_FULL}.",
    references=(_WANG,),
)
