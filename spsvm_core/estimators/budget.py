"""The dashboard's model as a scikit-learn estimator: X and y become a table, which is run as any other."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import KFold
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from spsvm_core.analysis.exploration import GAP_TOLERANCE
from spsvm_core.analysis.planner import Planner
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import set_up
from spsvm_core.errors import InputError
from spsvm_core.estimators.cross_validated import splits_of
from spsvm_core.estimators.linear import sample_weights, warn_if_uncertified
from spsvm_core.estimators.named_groups import Columns, index_groups
from spsvm_core.files.model import record_of
from spsvm_core.files.saved_model import SavedModel
from spsvm_core.frames import as_pandas, dense
from spsvm_core.groups import GroupSet
from spsvm_core.groups.layout import unused_name
from spsvm_core.runtime.plan import execute
from spsvm_core.solvers.matrices import distinct_rows
from spsvm_core.tables import Dataset, Table
from spsvm_core.tables.roles import Roles, complete_roles
from spsvm_core.validation.folds import Split

_MOST_REPEATS = 10  # the mean of whole-number sample weights that are taken for counts
_PASSED_ON = ("keep", "spend", "effects", "log", "at_most")


@dataclass(repr=False, eq=False)
class BudgetModel(SelectorMixin, BaseEstimator):
    """All that does not depend on the kind of label. A subclass says how y is read, and predicts."""

    keep: int | None = None
    _: KW_ONLY
    groups: Any = None
    always_keep: Any = None
    prices: Any = None
    spend: float | None = None
    effects: str = "auto"
    log: Any = ()
    at_most: int | None = None
    cv: Any = 5
    random_state: int = 0
    n_jobs: int | None = None

    def _label_columns(self, y: Any) -> dict[str, Any]:
        """y, checked, as a table's columns of floats or categories. Each is under the name of its role."""
        raise NotImplementedError

    def _task_settings(self, labels: dict[str, Any]) -> dict[str, Any]:
        """The keywords of an `Analysis` that are the task's own, given the label columns to be fitted."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, subjects: Any = None, sample_weight: Any = None) -> Self:
        """Rows with the same value in `subjects` stay in one fold.

        A `sample_weight` of small whole numbers repeats each row that often. Any other is relative.
        """
        by_role = self._label_columns(y)
        X = self._checked(X, reset=True)
        check_consistent_length(X, by_role["label"], subjects)
        rows, weights = _rows_and_weights(sample_weight, X.shape[0])
        if not isinstance(self.cv, Integral) and not isinstance(X, pd.DataFrame):
            # The folds are given, so the rows' order should not show even in the rounding.
            order = np.argsort(distinct_rows(X.astype(float), np.zeros(X.shape[0]))[1][rows], kind="stable")
            rows, weights = rows[order], None if weights is None else weights[order]
        columns = {role: column[rows] for role, column in by_role.items()}
        settings = self._task_settings(columns)
        if subjects is not None:
            columns["subject"] = pd.Categorical(np.asarray(subjects).astype(str)[rows])
        table, roles = self._table(X, rows, columns, getattr(y, "name", None))
        analysis = self._analysis(roles, settings)
        dataset = analysis.dataset(table)
        dataset = replace(dataset, study=replace(dataset.study, frequencies=weights))
        splits = self._own_splits(dataset, X, np.asarray(by_role["label"]), subjects, rows)
        planner = Planner(dataset, set_up(dataset, analysis, splits), analysis)
        found = planner.results(lambda _, plan: execute(plan, n_jobs=self.n_jobs), whole=False)
        self._adopt(Result(table, **found or {}))
        return self

    def _table(self, X: Any, rows: np.ndarray, by_role: dict[str, Any], title: Any) -> tuple[Table, Roles]:
        """Some rows of X, beside the columns that have roles. The label is called `title` if that is text."""
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(X.shape[1])])
        if sparse.issparse(X):
            matrix = sparse.csr_matrix(X[rows], dtype=float)
            table = Table("X", pd.DataFrame(index=range(len(rows))), matrix, tuple(names))
        else:
            table = Table.from_frame(
                pd.DataFrame(X).iloc[rows].reset_index(drop=True).set_axis(names, axis=1), "X"
            )
        self._columns = table.columns
        titles = {role: role for role in by_role} | ({"label": title} if isinstance(title, str) else {})
        titles = {role: unused_name(name, self._columns) for role, name in titles.items()}
        added = pd.DataFrame({titles[role]: column for role, column in by_role.items()})
        table = replace(table, frame=pd.concat([table.frame, added], axis=1))
        roles = Roles(titles["label"], subject=titles.get("subject"), event=titles.get("event") or False)
        if not hasattr(self, "feature_names_in_"):  # with no names to go by, every column is a feature
            return table, replace(roles, features=self._columns, order=False)
        guessed = complete_roles(table, roles)  # X's rows are all for training, and each is one sample
        return table, replace(roles, features=tuple(filter(None, (guessed.split, guessed.frequency))))

    def _analysis(self, roles: Roles, task_settings: dict[str, Any]) -> Analysis:
        names, groups = self._columns, self.groups
        given = Columns(len(names), getattr(self, "feature_names_in_", names))
        kept = [] if self.always_keep is None else given.find(self.always_keep, "always_keep")
        if not isinstance(groups, GroupSet):
            found = {} if groups is None else index_groups(groups, None, given)[0]
            members = {str(name): [names[i] for i in own] for name, own in found.items()}
            groups = GroupSet.from_mapping({name: own for name, own in members.items() if own != [name]})
        settings = {name: getattr(self, name) for name in _PASSED_ON} | task_settings
        settings |= {} if self.prices is None else {"prices": self.prices}
        settings |= {"folds": self.cv} if isinstance(self.cv, Integral) else {}
        always_keep = (*groups.always_keep, *(names[i] for i in kept))
        return Analysis(
            roles=roles, groups=groups, always_keep=always_keep, seed=self.random_state or 0, **settings
        )

    def _own_splits(
        self, dataset: Dataset, X: Any, y: np.ndarray, subjects: Any, rows: np.ndarray
    ) -> list[Split] | None:
        """None for the folds of `run`. The dataset holds these `rows` of X."""
        codes, classes = dataset.task.fold_strata(dataset.y)
        splitter = self.cv
        if isinstance(splitter, Integral):
            if not classes or np.bincount(codes).min() > 1 or subjects is not None:
                return None
            splitter = KFold(min(int(splitter), len(y)), shuffle=True, random_state=self.random_state or 0)
        splits = []
        for train, test in splits_of(splitter, X, y, subjects, is_classifier(self)):
            is_training = np.isin(rows, train)
            if classes:  # every fold must learn every class, though it may then test none of it
                is_training |= ~np.isin(codes, codes[is_training])
            splits.append(
                Split(np.flatnonzero(is_training), np.flatnonzero(np.isin(rows, test) & ~is_training))
            )
        return _testing_rows_once(splits)

    def _adopt(self, result: Result) -> None:
        """Keep the model alone: a fitted estimator is often pickled, and must not carry the training rows."""
        warn_if_uncertified(result.exploration.gaps.max(), GAP_TOLERANCE)
        is_priced = bool(result.exploration.setup.shape.prices)
        self.model_ = SavedModel(record_of(result))
        self.selected_, self.equation_ = result.selected, result.equation
        self.notes_ = [*result.dataset.notes, *result.exploration.setup.notes]
        self.keep_ = len(result.selected) if is_priced else int(result.position)
        self.spend_: float | None = result.position if is_priced else None
        self.price_: float | None = result.price if is_priced else None
        self.support_ = pd.Index(self._columns).isin(self.model_.feature_names_in_)
        self.feature_importances_ = _importances(result).reindex(self._columns, fill_value=0.0).to_numpy()

    def transform(self, X: Any) -> Any:
        """The columns of `support_`, as they came."""
        check_is_fitted(self)
        checked = self._checked(X, reset=False)
        return _safe_indexing(X if isinstance(checked, pd.DataFrame) else checked, self.support_, axis=1)

    def _rows(self, X: Any) -> pd.DataFrame:
        """X as `model_` takes it. A table needs a column, even for a model that reads none."""
        check_is_fitted(self)
        places = np.flatnonzero(self.support_) if self.support_.any() else [0]
        needed = pd.DataFrame(dense(_safe_indexing(self._checked(X, reset=False), places, axis=1)))
        return needed.reset_index(drop=True).set_axis([self._columns[i] for i in places], axis=1)

    def _checked(self, X: Any, reset: bool) -> Any:
        X = as_pandas(X)
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return validate_data(self, X, reset=reset, accept_sparse="csr", ensure_all_finite="allow-nan")

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags


def _rows_and_weights(sample_weight: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray | None]:
    """The rows to fit, and their weights if those differ. A weight of 0 leaves its row out."""
    weights = sample_weights(sample_weight, n_rows)
    if not (weights % 1).any() and weights.mean() <= _MOST_REPEATS:
        return np.repeat(np.arange(n_rows), weights.astype(int)), None
    rows = np.flatnonzero(weights)
    weights = weights[rows] / weights.max()
    # They add up to Kish's effective number of rows, as unequal weights carry less evidence.
    return rows, weights * weights.sum() / (weights @ weights) if np.ptp(weights) else None


def _testing_rows_once(splits: list[Split]) -> list[Split]:
    """Calibration takes one unseen score for each row, so a row counts in its first test alone."""
    tested, kept = np.empty(0, int), []
    for train, test in splits:
        if len(fresh := np.setdiff1d(test, tested)):
            kept.append(Split(train, fresh))
            tested = np.append(tested, fresh)
    if len(kept) < 2:
        raise InputError("cv needs two splits or more that test different rows. Give a number of folds.")
    return kept


def _importances(result: Result) -> pd.Series:
    """Each feature's share of the standard deviations of the scores' parts. A pair's is halved."""
    raw = result.raw_model
    rows = result.exploration.setup.training_rows(result.dataset)[:, result.model.columns]
    spreads = pd.Series({name: raw.part(name, rows).std(axis=0).sum() for name in raw.features}, dtype=float)
    for pair in raw.model.pairs:
        spreads[[raw.feature_of(pair.first), raw.feature_of(pair.second)]] += (
            pair.at(rows).std(axis=0).sum() / 2
        )
    return spreads / (spreads.sum() or 1.0)


@dataclass(repr=False, eq=False)
class BudgetClassifier(ClassifierMixin, BudgetModel):
    """Encode a table, select at most `keep` of its columns by ν-SP-SVM, refine the list and fit it.

    It is the model of ``run(table)``. A pandas or polars frame may hold text, categories and blanks; a column
    is one unit of the budget, however many levels it has, and one that looks like an ID is left out.

    Parameters
    ----------
    keep : int, optional
        The budget, in columns or groups. Without it, the evidence picks the length.
    groups : mapping, sequence or what `read_groups` returns, optional
        From each group's name to its columns, by name or position; or one label a column. Groups may overlap.
    always_keep : sequence of str or int, optional
        Columns that are in the model, outside the budget.
    prices : mapping, optional
        From each group's or column's name to its price. The budget is then `spend`, and not `keep`.
    spend : float, optional
        The most that the selection may cost.
    effects : "auto", "curved" or "straight"
        Whether the model may have curves and pairs, curves alone, or neither.
    class_weight : "auto", "balanced", None or a mapping from class to the cost of missing it
        "auto" balances two classes when the smaller has under a fifth of the rows. The weights move the
        decision, and leave the probabilities true to the rows.
    log : "all" or sequence of str
        Numeric columns to replace by their logarithm.
    at_most : int, optional
        The largest budget that may be picked.
    cv : int, a scikit-learn splitter, or (train, test) pairs
        The folds that calibrate the probabilities. A splitter gets `subjects` as its groups.
    random_state : int
        The seed of a number of folds.
    n_jobs : int, optional
        Processes for the folds. The result does not depend on it.

    Attributes
    ----------
    selected_ : list of str
        The selected columns or groups, sorted. An array's columns are called x0, x1 and so on.
    support_ : ndarray of bool, shape (n_features_in_,)
        The columns that the model reads, the always kept included. `transform` keeps these.
    feature_importances_ : ndarray, shape (n_features_in_,)
        Each column's share in how much the training rows' scores vary.
    keep_ : int
        The budget that was given or picked; with prices, how many were selected.
    spend_, price_ : float or None
        With prices, the budget that was given or picked, and what the selection costs.
    equation_ : str
        The model in the columns' own units.
    notes_ : list of str
        What was guessed or left out.
    model_ : what `load_model` returns
        It is what `save_model` writes.
    classes_ : ndarray
    """

    _: KW_ONLY
    class_weight: Any = "auto"

    def decision_function(self, X: Any) -> np.ndarray:
        """Log-odds less the threshold: shape (N,), positive for ``classes_[1]``, or else (N, K)."""
        rows = self._rows(X)
        return self.model_.decision_function(rows)

    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.classes_[np.searchsorted(self.model_.classes_, self.model_.predict(rows))]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated on the folds, with one column for each of `classes_`."""
        rows = self._rows(X)
        return self.model_.predict_proba(rows)

    def _label_columns(self, y: Any) -> dict[str, Any]:
        y = validate_data(self, y=y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        return {"label": _label_column(y)}

    def _task_settings(self, labels: dict[str, Any]) -> dict[str, Any]:
        found = np.unique(np.asarray(labels["label"]))  # a class whose rows all weigh 0 is gone
        self.classes_ = self.classes_[np.isin(_label_column(self.classes_), found)]
        if len(found) < 2:
            raise InputError("The rows hold only one class. A classifier needs at least two classes.")
        settings = {"task": "classification", "merge_spellings": False}
        if not isinstance(self.class_weight, Mapping):
            return settings | {"class_weight": self.class_weight or "none"}
        costs = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_)
        names = [str(name if isinstance(name, str) else int(name)) for name in found]
        return settings | {
            "class_weight": "none",
            "miss_costs": dict(zip(names, costs.tolist(), strict=True)),
        }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_limited = (self.keep, self.spend) != (None, None)
        tags.classifier_tags.poor_score = is_limited  # a toy problem may need every column
        return tags


def _label_column(y: np.ndarray) -> Any:
    """Numbers stay numbers, so that a saved model predicts them as such. Text is never taken for a blank."""
    return y.astype(float) if y.dtype.kind in "iuf" else pd.Categorical(y.astype(str))
