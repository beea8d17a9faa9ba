"""What the estimators that tune themselves share: their input, their folds and their curve."""

from collections.abc import Iterable, Iterator
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, _safe_indexing, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from spsvm_core.errors import InputError
from spsvm_core.estimators.linear import warn_if_uncertified
from spsvm_core.preprocessing.preprocessor import Preprocessor
from spsvm_core.runtime.plan import Plan, execute
from spsvm_core.selection.model import Step
from spsvm_core.tables.study_design import StudyDesign
from spsvm_core.tasks.classification import Classification
from spsvm_core.validation.curve import Curve
from spsvm_core.validation.folds import Split, make_splits
from spsvm_core.validation.scoring import Scored, score_path


def splits_of(cv: Any, X: Any, y: np.ndarray, subjects: Any, classifier: bool) -> list[Split]:
    """The row numbers that `cv` gives, as scikit-learn takes it. No subject may be on both sides."""
    rows, splitter = np.arange(len(y)), check_cv(cv, y, classifier=classifier)
    splits = [Split(rows[train], rows[test]) for train, test in splitter.split(X, y, subjects)]
    if subjects is not None:
        subjects = np.asarray(subjects).astype(str)
        if any(np.isin(subjects[test], subjects[train]).any() for train, test in splits):
            raise InputError(
                "cv puts a subject on both sides of a split. Give a number, or a group splitter."
            )
    return splits


class CrossValidatedClassifier(ClassifierMixin, BaseEstimator):
    """Has ``cv``, ``preprocessor`` and ``n_jobs``, and predicts by ``best_estimator_``."""

    _names_columns = False  # whether a data frame must reach the inner estimator as it is

    def _steps(
        self, preprocessor: Any, X: Any, y: np.ndarray, classes: np.ndarray, grid: Any
    ) -> Iterable[Step]:
        """The fits on one fold's encoded training rows."""
        raise NotImplementedError

    def _read(self, X: Any, y: Any, subjects: Any) -> tuple[Any, np.ndarray]:
        if self.preprocessor is None:
            checked, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
            X = X if self._names_columns and hasattr(self, "feature_names_in_") else checked
        else:
            validate_data(self, X, y, skip_check_array=True)
            X, y = indexable(X)[0], column_or_1d(y, warn=True)
        check_consistent_length(X, y, subjects)
        check_classification_targets(y)
        return X, y

    def _splits(self, X: Any, y: np.ndarray, subjects: Any, seed: int | None) -> list[Split]:
        """A number of folds is shuffled by `seed`; with none, it is as scikit-learn takes it."""
        subjects = None if subjects is None else np.asarray(subjects).astype(str)
        if isinstance(self.cv, Integral) and seed is not None:
            if int(self.cv) < 2:
                raise InputError(f"cv must be at least 2; it is {self.cv}.")
            classes, indices = np.unique(y, return_inverse=True)
            return make_splits(
                indices, classes.tolist(), folds=int(self.cv), seed=seed, study=StudyDesign(subjects)
            )
        splits = splits_of(self.cv, X, y, subjects, classifier=True)
        if len(splits) < (2 if getattr(self, "rule", None) == "one-se" else 1):
            raise InputError("cv gives too few splits. One is needed, and two for the one-se rule.")
        return splits

    def _curve(self, X: Any, y: np.ndarray, splits: list[Split], grid: Any, tol: float) -> Curve:
        twin = type(self)(**self.get_params(deep=False) | {"cv": None})  # a generator cannot be pickled
        tasks = [partial(twin._score, X, y, split, grid) for split in splits]
        curve = execute(Plan(tasks, Curve, total=len(tasks)), n_jobs=self.n_jobs)
        warn_if_uncertified(curve.gaps.max(), tol)
        return curve

    def _score(self, X: Any, y: np.ndarray, split: Split, grid: Any) -> Iterator[Scored]:
        classes, indices = np.unique(y, return_inverse=True)
        preprocessor, train = self._fit_preprocessor(_safe_indexing(X, split.train), y[split.train])
        test = _safe_indexing(X, split.test)
        test = test if preprocessor is None else preprocessor.transform(test)
        steps = self._steps(preprocessor, train, y[split.train], classes, grid)
        return score_path(steps, test, indices[split.test], Classification(classes.tolist()))

    def _fit_preprocessor(self, X: Any, y: np.ndarray) -> tuple[Any, Any]:
        """A copy fitted on these rows, and its output."""
        if self.preprocessor is None:
            return None, X
        preprocessor = clone(self.preprocessor)
        if sparse.issparse(X) and isinstance(preprocessor, Preprocessor):
            preprocessor.set_output(transform="default")  # `sklearn.set_config` may ask for a dense frame
        return preprocessor, preprocessor.fit_transform(X, y)

    def _encoded(self, X: Any) -> Any:
        check_is_fitted(self, "best_estimator_")
        if self.preprocessor_ is not None:
            return self.preprocessor_.transform(X)
        return X if self._names_columns else validate_data(self, X, accept_sparse="csr", reset=False)

    def decision_function(self, X: Any) -> np.ndarray:
        encoded = self._encoded(X)
        return self.best_estimator_.decision_function(encoded)

    def predict(self, X: Any) -> np.ndarray:
        encoded = self._encoded(X)
        return self.best_estimator_.predict(encoded)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        if self.preprocessor is not None:
            tags.input_tags = get_tags(self.preprocessor).input_tags
        return tags
