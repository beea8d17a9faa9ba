"""The sparse primal SVMs of Gómez-Verdejo et al. (2011), as scikit-learn estimators."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from spsvm_core.arguments import check_choice, check_number
from spsvm_core.estimators.linear import LinearEstimator, SelectingClassifier, Training, warn_if_uncertified
from spsvm_core.estimators.named_groups import index_groups, prices_by_name, weights_by_name
from spsvm_core.selection.cut_off import count_of
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.retraining import COST_PER_ROW, Retrainer
from spsvm_core.selection.sp_fitter import SPFit, SPFitter
from spsvm_core.tasks.targets import TUBE


@dataclass(repr=False, eq=False, kw_only=True)
class SparsePrimal(LinearEstimator):
    """What the classifiers share with the regressor."""

    C: float = 10.0
    C_prime: float = 1.0
    norm: int = 2
    groups: Any = None
    group_weights: Any = None
    always_keep: Any = None
    refit: bool = False
    C_refit: float | None = None
    solver: str = "auto"
    tol: float = 1e-6

    def _fitter(
        self, rows: Training, fill: bool, *, multiclass: str = "joint", tube: float = TUBE
    ) -> tuple[SPFitter, list[Any]]:
        """The fitter for these settings and rows, and the names of its groups."""
        check_number("C", self.C)
        check_number("C_prime", self.C_prime, zero=True)
        check_number("tol", self.tol)
        if self.C_refit is not None:
            check_number("C_refit", self.C_refit)
        check_choice("norm", self.norm, (1, 2))
        check_choice("fill", fill, (False, True))
        check_choice("refit", self.refit, (False, True))
        groups, kept = index_groups(self.groups, self.always_keep, rows.columns)
        retrainer = None
        if self.refit:
            cost = COST_PER_ROW if self.C_refit is None else self.C_refit / rows.total
            retrainer = Retrainer(
                rows.X,
                rows.y,
                rows.weights,
                task=rows.task,
                cost_per_row=cost,
                tube=tube,
                solver=self.solver,
                tol=self.tol,
            )
        prices = prices_by_name(getattr(self, "prices", None), groups, rows.columns, self.groups)
        fitter = SPFitter(
            DesignMatrix(
                rows.X,
                rows.y,
                groups,
                weights_by_name(self.group_weights, groups),
                kept,
                prices=prices,
                task=rows.task,
            ),
            self.C / rows.total * rows.weights,
            C_prime=self.C_prime,
            norm=self.norm,
            multiclass=multiclass,
            tube=tube,
            fill=fill,
            retrainer=retrainer,
            solver=self.solver,
            tol=self.tol,
        )
        return fitter, list(groups)

    def _keep(self, fit: SPFit, names: list[Any]) -> None:
        self.full_coef_, self.full_intercept_ = fit.full_coef, fit.solution.intercept
        self.coef_, self.intercept_ = np.zeros_like(fit.full_coef), fit.predictor.intercept.copy()
        self.coef_[:, fit.predictor.columns] = fit.predictor.coef
        self.support_ = np.zeros(self.n_features_in_, bool)
        self.support_[fit.columns] = True
        self.selected_groups_ = [names[group] for group in fit.step.selected]
        self.epsilon_, self.objective_ = fit.selection.epsilon, fit.solution.objective
        self.duality_gap_, self.route_ = fit.step.gap or 0.0, fit.solution.route


@dataclass(repr=False, eq=False, kw_only=True)
class _SparsePrimalSVC(SparsePrimal, SelectingClassifier):
    multiclass: str = "joint"
    class_weight: Any = None

    def _prepare(self, X: Any, y: Any, sample_weight: Any, fill: bool) -> tuple[SPFitter, list[Any]]:
        check_choice("multiclass", self.multiclass, ("joint", "per_class"))
        return self._fitter(
            self._read(X, y, sample_weight, self.class_weight), fill, multiclass=self.multiclass
        )


@dataclass(repr=False, eq=False)
class NuSPSVC(_SparsePrimalSVC):
    """A linear SVM that keeps at most a fraction ν of its G groups of columns.

    It minimises Ω(w) + (C/N) Σ ω ξ + C′ (ν ε + Σ γ / G), where each group's size, a Σ|w|, is at most ε + γ,
    and then drops the groups that do not exceed ε. It scales nothing: standardise the columns first.

    Parameters
    ----------
    nu : float from 0 to 1
        The budget is ⌊νG⌋ groups, or with ``prices`` this share of their total price.
    C, C_prime : float
        The cost of the mean hinge loss, and of the groups' sizes.
    norm : 1 or 2
        Ω is ‖w‖₁ or ‖w‖₂².
    groups : one label a column, or {name: columns}
        Groups may overlap. A column in no group is its own, under its name or position. Columns are
        positions, or names if X is a data frame.
    group_weights : {name: a}, or one weight a group in order of name
        Evens out the groups' sizes. It is not a priority.
    prices : {name: price}, or a list
        What each group costs, in any currency; 0 is free, and every group needs one. A list has one price
        a column, in X's order, or with ``groups`` one a group in order of name. A group's size is then held
        to p ε + γ, where p is its price over the mean price. Under "per_class" each pair pays the price.
    always_keep : columns
        Never dropped, and not counted in G.
    multiclass : "joint" or "per_class"
        Whether the budget counts groups, or (class, group) pairs.
    class_weight : None, "balanced" or {class: weight}
    fill : bool
        Spend what is left of the budget on the groups that are tied at ε.
    refit : bool
        Predict with a standard SVM retrained on the selected columns.
    C_refit : float
        That SVM's cost, on the same scale as C. The default is 0.6 N, which is ``SVC(C=0.3)``.
    solver : "auto" or an installed qpsolvers back end
        Tried first. If its answer is not certified, the automatic routes follow.
    tol : float
        The relative duality gap to reach. A fit that does not reach it raises a ``ConvergenceWarning``.

    Attributes
    ----------
    coef_, intercept_ : shapes (1, d) and (1,), or (K, d) and (K,) for more than two classes
        What ``predict`` uses.
    full_coef_, full_intercept_ : the same shapes
        The optimum, before anything is dropped.
    selected_groups_ : list
        Names, in order.
    support_ : shape (d,)
        The columns of the selected groups, and the always kept.
    epsilon_, objective_ : float
    duality_gap_ : float
        Relative; with ``refit``, the larger of the two fits'.
    route_ : str
        The route and back end that gave the optimum.
    """

    nu: float = 0.5
    _: KW_ONLY
    prices: Any = None
    fill: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_number("nu", self.nu, zero=True, most=1)
        fitter, names = self._prepare(X, y, sample_weight, self.fill)
        self._keep(fitter.at_count(count_of(self.nu, fitter.n_units)), names)
        warn_if_uncertified(self.duality_gap_, self.tol)
        return self


@dataclass(repr=False, eq=False)
class SPSVC(_SparsePrimalSVC):
    """``NuSPSVC`` with the level ε given, in place of ν. It keeps every group whose size exceeds ε.

    There is no budget, and so no ``fill`` or ``prices``. The rest is the same.
    """

    epsilon: float = 0.1

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_number("epsilon", self.epsilon, zero=True)
        fitter, names = self._prepare(X, y, sample_weight, fill=False)
        self._keep(fitter.at_level(self.epsilon), names)
        warn_if_uncertified(self.duality_gap_, self.tol)
        return self
