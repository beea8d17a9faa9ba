"""The dashboard's model as a scikit-learn estimator over raw columns."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from spsvm_core.analysis.exploration import plan_exploration
from spsvm_core.analysis.fitting import FitSettings, encode, fit_path, settle
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import set_up
from spsvm_core.errors import InputError
from spsvm_core.estimators.named_groups import Columns, index_groups
from spsvm_core.groups import GroupSet
from spsvm_core.runtime.plan import execute
from spsvm_core.selection.axis import BUDGET
from spsvm_core.selection.model import ModelSettings, Step
from spsvm_core.tables import Dataset
from spsvm_core.tables.study_design import StudyDesign
from spsvm_core.tasks import Task
from spsvm_core.tasks.classification import Classification, predicted_classes


class BudgetModel(SelectorMixin, BaseEstimator):
    """All that does not depend on the kind of label."""

    keep: int | None
    groups: Any
    always_keep: Any
    prices: Any
    cv: int
    random_state: int
    n_jobs: int | None
    class_weight: Any = None

    def _labels(self, y: Any) -> tuple[np.ndarray, Task]:
        """As a dataset holds them, and their task."""
        raise NotImplementedError

    def _weighted(self, model: ModelSettings) -> ModelSettings:
        return model

    def fit(self, X: Any, y: Any, subjects: Any = None) -> Self:
        """Rows with the same value in `subjects` stay in one fold."""
        dataset = self._dataset(X, y, subjects)
        analysis = self._analysis(dataset.columns)
        fit_settings = FitSettings(analysis.preprocessing, analysis.groups, analysis.model)
        encoded = encode(dataset, np.arange(len(dataset.y)), fit_settings)
        shape = encoded.design.shape
        axis = BUDGET.over(shape.groups, "column" if self.groups is None else "group", shape.prices)
        if (budget := axis.position(analysis.choice)) is None:
            budget, step = self._cross_validated(dataset, analysis)
        else:
            (step,) = fit_path(
                self._weighted(settle(analysis.model, encoded.design)), encoded.design, [budget]
            )
        self.keep_ = len(step.selected) if shape.prices else int(budget)
        self.spend_: float | None = budget if shape.prices else None
        self.price_: float | None = axis.spent(step.selected) if shape.prices else None
        names, columns = list(encoded.design.groups), step.predictor.columns
        self.selected_ = sorted(names[group] for group in step.selected)
        self._preprocessor, self._model = encoded.preprocessor.restricted(columns), step.predictor.alone()
        self.support_ = pd.Index(dataset.columns).isin(self._preprocessor.inputs_)
        return self

    def transform(self, X: Any) -> Any:
        """The columns of `support_`, as they came."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        return X.iloc[:, self.support_] if isinstance(X, pd.DataFrame) else X[:, self.support_]

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        if not self.support_.any():
            return self._model.scores(np.empty((X.shape[0], 0)))
        named = X.set_axis(self._names(), axis=1) if isinstance(X, pd.DataFrame) else X
        return self._model.scores(self._preprocessor.transform(named))

    def _checked(self, X: Any, reset: bool) -> Any:
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return validate_data(self, X, reset=reset, accept_sparse="csr", ensure_all_finite="allow-nan")

    def _names(self) -> np.ndarray:
        unnamed = [f"x{index}" for index in range(self.n_features_in_)]
        return np.array(getattr(self, "feature_names_in_", unnamed), dtype=object)

    def _dataset(self, X: Any, y: Any, subjects: Any) -> Dataset:
        y, task = self._labels(y)
        X = self._checked(X, reset=True)
        check_consistent_length(X, y, subjects)
        names, rows = self._names(), np.arange(len(y))
        X = (
            sparse.csr_matrix(X, dtype=float)
            if sparse.issparse(X)
            else pd.DataFrame(X).set_axis(names, axis=1)
        )
        study = StudyDesign(None if subjects is None else np.asarray(subjects))
        return Dataset(X, tuple(names), y, task, "y", rows.astype(str), study, rows < 0)

    def _analysis(self, names: tuple[str, ...]) -> Analysis:
        columns, groups = Columns(len(names), names), self.groups
        kept = [] if self.always_keep is None else columns.find(self.always_keep, "always_keep")
        if not isinstance(groups, GroupSet):
            found = {} if groups is None else index_groups(groups, None, columns)[0]
            members = {str(name): [names[i] for i in own] for name, own in found.items()}
            groups = GroupSet.from_mapping({name: own for name, own in members.items() if own != [name]})
        settings: dict[str, Any] = {
            "groups": replace(groups, always_keep=(*groups.always_keep, *(names[i] for i in kept))),
            "class_weight": self.class_weight if isinstance(self.class_weight, str) else "none",
            "seed": self.random_state or 0,
            "folds": self.cv,
        }
        settings |= {name: getattr(self, name) for name in ("keep", "spend", "effects", "log", "at_most")}
        settings |= {} if self.prices is None else {"prices": self.prices}
        return Analysis(**settings)

    def _cross_validated(self, dataset: Dataset, analysis: Analysis) -> tuple[float, Step]:
        setup = set_up(dataset, analysis)
        grid = setup.grid[: setup.axis.steps_within(setup.grid, analysis.choice.at_most)]
        setup = replace(
            setup, grid=grid, fit_settings=replace(setup.fit_settings, model=self._weighted(setup.model))
        )
        exploration = execute(plan_exploration(dataset, setup, radii=False), n_jobs=self.n_jobs)
        index = exploration.index_of(analysis.choice)
        return float(setup.grid[index]), exploration.points[index].step

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


class BudgetClassifier(ClassifierMixin, BudgetModel):
    """Encode a table, select at most `keep` of its columns by ν-SP-SVM, refine the list and fit it.

    It is the model of ``run(table)``. A data frame may hold text, categories and
    blanks; a column is one unit of the budget, however many levels it has.

    Parameters
    ----------
    keep : int, optional
        The budget, in columns or groups. With it no folds are run. Without it, cross-validation picks the
        smallest budget within one standard error of the lowest error.
    groups : mapping, sequence or what `read_groups` returns, optional
        From each group's name to its columns, by name or position; or one label a column. Groups may overlap.
    always_keep : sequence of str or int, optional
        Columns that are in the model, outside the budget.
    prices : mapping, optional
        From each group's or column's name to its price. The budget is then `spend`, and not `keep`.
    spend : float, optional
        The most that the selection may cost. With it no folds are run.
    effects : "auto" or "straight"
        Whether a column's effect may be curved.
    class_weight : "auto", "balanced", None or a mapping from class to weight
        "auto" balances two classes when the smaller has under a fifth of the rows.
    log : "all" or sequence of str
        Numeric columns to replace by their logarithm.
    at_most : int, optional
        The largest budget that cross-validation may pick.
    cv, random_state : int
        The number of folds, and their seed.
    n_jobs : int, optional
        Processes for the folds. The result does not depend on it.

    Attributes
    ----------
    selected_ : list of str
        The selected columns or groups, sorted. An array's columns are called x0, x1 and so on.
    support_ : ndarray of bool, shape (n_features_in_,)
        The columns that the model reads, the always kept included. `transform` keeps these.
    keep_ : int
        The budget that was given or picked; with prices, how many were selected.
    spend_, price_ : float or None
        With prices, the budget that was given or picked, and what the selection costs.
    classes_ : ndarray
    """

    def __init__(
        self,
        keep: int | None = None,
        *,
        groups: Any = None,
        always_keep: Any = None,
        prices: Any = None,
        spend: float | None = None,
        effects: str = "auto",
        class_weight: Any = "auto",
        log: Any = (),
        at_most: int | None = None,
        cv: int = 5,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.keep = keep
        self.groups = groups
        self.always_keep = always_keep
        self.prices = prices
        self.spend = spend
        self.effects = effects
        self.class_weight = class_weight
        self.log = log
        self.at_most = at_most
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs

    def decision_function(self, X: Any) -> np.ndarray:
        """Log-odds: shape (N,), positive for ``classes_[1]``, or (N, K) for more than two classes."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        indices = predicted_classes(self._scores(X))
        return self.classes_[indices]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The logistic model's own. Under balanced class weights they assume classes of equal size."""
        scores = self._scores(X)
        return softmax(np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores, axis=1)

    def _labels(self, y: Any) -> tuple[np.ndarray, Task]:
        y = validate_data(self, y=y)
        check_classification_targets(y)
        self.classes_, indices = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The rows hold only one class. A classifier needs at least two classes.")
        return indices, Classification(tuple(map(str, self.classes_)), label="y")

    def _weighted(self, model: ModelSettings) -> ModelSettings:
        """An `Analysis` knows no weights by class, so they go in once it is settled."""
        if not isinstance(self.class_weight, Mapping):
            return model
        weights: Any = tuple(compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_))
        if not all(0 < weight < np.inf for weight in weights):
            raise InputError("class_weight must hold finite numbers above zero.")
        return replace(model, class_weight=weights)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_limited = (self.keep, self.spend) != (None, None)
        tags.classifier_tags.poor_score = is_limited  # a toy problem may need every column
        return tags
