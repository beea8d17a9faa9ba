"""The scikit-learn transformer that learns the preprocessing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_array, check_is_fitted

from spsvm_core.errors import InputError
from spsvm_core.frames import as_pandas
from spsvm_core.groups.group_set import GroupSet
from spsvm_core.groups.layout import resolve, standing, unused_name
from spsvm_core.preprocessing.categorical import CategoryCode, fit_category
from spsvm_core.preprocessing.encoding import Encoding, Products, require_room
from spsvm_core.preprocessing.inputs import Inputs, float_columns, own_names, require_distinct
from spsvm_core.preprocessing.numeric import NO_LIMITS, BelowLimit, centre_and_spread, fit_numeric, fit_sparse
from spsvm_core.preprocessing.settings import Preprocessing
from spsvm_core.wording import listed, quoted

MAX_PRODUCTS = 200_000
MAX_CENTRED_INDICATORS = 25_000_000  # cells
CHOICES: dict[str, tuple[object, ...]] = {
    "impute": ("median", "mean", "zero"),
    "scaling": ("standard", "robust", "none"),
    "encoding": ("onehot", "binary"),
    "degree": (1, 2),
}


class Preprocessor(TransformerMixin, BaseEstimator):
    """Turn a table into numbers that an SVM can use, remembering where each encoded column came from.

    Parameters
    ----------
    impute : "median", "mean" or "zero"
        What stands in for a missing number. In sparse input it is always zero.
    log : "all" or sequence of str
        Numeric columns to replace by their base-2 logarithm. Zero counts as half the column's least
        positive training value; sparse input takes log2(1 + x). Names that are absent are passed over.
    scaling : "standard", "robust" or "none"
        By mean and standard deviation, or by median and quartiles. Sparse input is never centred.
    encoding : "onehot" or "binary"
        One indicator a level, with the block scaled to total variance 1; or ⌈log₂ levels⌉ bits.
    rare_below : int
        Levels with fewer training rows than this are pooled.
    missing_level : bool
        Whether an empty categorical cell is a level of its own, or the most frequent one.
    degree : 1 or 2
        With 2, add the squares and products of the scaled numeric columns.
    column_names : sequence of str, optional
        Names for the columns of an array or sparse matrix. A data frame is read by its own names.
    sort_by_name : bool
        Whether the output is in order of name, rather than in the order of the input.

    Attributes
    ----------
    sources_ : ndarray of str, shape (n_encoded,)
        The feature behind each encoded column. It serves as an estimator's ``groups``.
    offset_, scale_ : ndarray, shape (n_encoded,)
        An encoded column is (value − offset) / scale, the value being taken after any logarithm.
    inputs_ : tuple of str
        The table columns that `transform` needs.
    """

    def __init__(
        self,
        *,
        impute: str = "median",
        log: str | Sequence[str] = (),
        scaling: str = "standard",
        encoding: str = "onehot",
        rare_below: int = 3,
        missing_level: bool = True,
        degree: int = 1,
        column_names: Sequence[str] | None = None,
        sort_by_name: bool = False,
    ) -> None:
        self.impute = impute
        self.log = log
        self.scaling = scaling
        self.encoding = encoding
        self.rare_below = rare_below
        self.missing_level = missing_level
        self.degree = degree
        self.column_names = column_names
        self.sort_by_name = sort_by_name

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = self.degree == 1
        return tags

    def fit(self, X: Any, y: Any = None) -> "Preprocessor":
        return self._learn(X)

    @classmethod
    def for_analysis(
        cls,
        X: Any,
        settings: Preprocessing,
        column_names: Sequence[str] | None = None,
        *,
        refining: bool = False,
        lows: Mapping[str, float] | None = None,
        below_limit: str = "half",
    ) -> "Preprocessor":
        """One fitted on the training rows `X`. It gives arrays, in whatever order the columns come.

        Indicators that would fill the memory are left uncentred, and so sparse. With `refining`, the last
        columns mark empty numeric cells, and no rare level has a column. `lows` are the values that mark
        "<LOD" in some columns, and `below_limit` is the rule by which the reader made them.
        """
        unfitted = cls(**asdict(settings), column_names=column_names, sort_by_name=True)
        unfitted.set_output(transform="default")
        return unfitted._learn(X, compact=True, refining=refining, lows=lows, below_limit=below_limit)

    def _learn(
        self,
        X: Any,
        compact: bool = False,
        refining: bool = False,
        lows: Mapping[str, float] | None = None,
        below_limit: str = "half",
    ) -> "Preprocessor":
        for setting, options in CHOICES.items():
            if (value := getattr(self, setting)) not in options:
                raise InputError(f"{setting} must be one of {', '.join(map(str, options))}, not {value!r}.")
        X = _checked(X)
        names, named = self._names_of(X)
        position = {name: index for index, name in enumerate(names)}
        arranged = sorted(names) if self.sort_by_name and named else names
        textual = _textual_columns(X, names)
        numeric_names = [name for name in arranged if name not in textual]
        categories = [
            self._fit_category(name, X.iloc[:, position[name]], refining)
            for name in arranged
            if name in textual
        ]
        n_levels = sum(len(code.names) for code in categories if not code.binary)
        is_sparse = compact and X.shape[0] * n_levels > MAX_CENTRED_INDICATORS and n_levels > 20 * len(names)
        if is_sparse:
            categories = [replace(code, offset=np.zeros(len(code.names))) for code in categories]
        self._require_room(X, len(numeric_names), [] if is_sparse else categories)

        numbers = float_columns(X, [position[name] for name in numeric_names], numeric_names)
        limits = NO_LIMITS
        if lows and not sparse.issparse(numbers):
            limits = BelowLimit.learn(numbers, numeric_names, lows, below_limit)
            numbers = limits.applied(numbers, numeric_names)
        logged = self._logged(numbers, numeric_names)
        if sparse.issparse(X):
            numeric = fit_sparse(numbers, logged, self.scaling)
        else:
            numeric = fit_numeric(numbers, logged, self.impute, self.scaling)
        scaled = numeric.apply(numbers) if self.degree == 2 else np.empty((1, 0))
        products = _fit_products(scaled, numeric_names, set(names), self.scaling)

        rank = {name: index for index, name in enumerate(arranged)}
        ranks = [rank[name] for name in numeric_names]
        ranks += [rank[code.source] for code in categories for _ in code.names]
        blanks = self._often_blank(numbers) if refining and not sparse.issparse(X) else np.zeros(0, int)
        order = np.argsort(ranks + [len(rank)] * (len(products.names) + len(blanks)), kind="stable")
        inputs = Inputs(position, len(names), named, sparse.issparse(X))
        encoding = Encoding(
            inputs, numeric_names, numeric, categories, products, blanks, order, is_sparse, limits
        )

        self.__dict__.pop("feature_names_in_", None)
        if named and isinstance(X, pd.DataFrame):
            self.feature_names_in_ = np.array(names, dtype=object)
        return self._adopt(encoding)

    def _adopt(self, encoding: Encoding) -> "Preprocessor":
        self.encoding_ = encoding
        self.inputs_, self.n_features_in_ = tuple(encoding.inputs.positions), encoding.inputs.width
        self.sources_ = encoding.sources
        self.blanks_ = encoding.indicators()  # from an encoded column to the one that marks its empty cells
        self.offset_, self.scale_ = encoding.per_column("offset"), encoding.per_column("scale")
        return self

    def transform(self, X: Any) -> np.ndarray | sparse.csr_matrix:
        """Encode rows. A data frame is read by name, so it may hold other columns, in any order."""
        check_is_fitted(self)
        return self.encoding_.transform(_checked(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names such as "age", "colour=red", "age²" and "age × dose"."""
        check_is_fitted(self)
        if input_features is not None:
            if len(input_features) != self.n_features_in_:
                raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
            if not np.array_equal(input_features, getattr(self, "feature_names_in_", input_features)):
                raise ValueError("input_features is not equal to feature_names_in_.")
            inputs = self.encoding_.inputs
            if not inputs.named and self.degree == 1 and not self.encoding_.categories:
                return np.array([input_features[inputs.positions[s]] for s in self.sources_], dtype=object)
        return self.encoding_.names()

    def inputs_of(self, source: str) -> tuple[str, ...]:
        """The table columns that a feature is made from."""
        return self.encoding_.factors.get(source, (source,))

    def group_arguments(self, groups: GroupSet | Mapping[str, Iterable[str]] | None = None) -> dict[str, Any]:
        """An estimator's ``groups``, ``group_weights`` and ``always_keep``, from groups of table columns."""
        check_is_fitted(self)
        group_set = groups if isinstance(groups, GroupSet) else GroupSet.from_mapping(groups or {})
        if isinstance(groups, Mapping) and (unknown := group_set.memberships().keys() - set(self.inputs_)):
            raise InputError(f"The groups name columns that the table lacks: {listed(sorted(unknown))}.")
        if left_out := standing(group_set, self.inputs_).left_out:
            raise InputError(
                f"These groups leave out {listed(sorted(left_out))}. Drop those columns before fitting."
            )
        layout = resolve(group_set, list(self.sources_), self.inputs_of)
        kept = layout.always_keep or None
        return {"groups": layout.groups, "group_weights": layout.weights, "always_keep": kept}

    def restricted(self, encoded_columns: Sequence[int] | np.ndarray) -> "Preprocessor":
        """A fitted copy that yields just these encoded columns, and needs only their inputs."""
        check_is_fitted(self)
        encoding = self.encoding_.take(np.asarray(encoded_columns, dtype=int))
        return clone(self).set_params(column_names=None)._adopt(encoding)

    def _names_of(self, X: Any) -> tuple[list[str], bool]:
        names = own_names(X) or self.column_names
        if names is None:
            return [f"x{index}" for index in range(X.shape[1])], False
        if len(names) != X.shape[1]:
            raise InputError(f"There are {len(names):,} column names for {X.shape[1]:,} columns.")
        require_distinct(names)
        return [str(name) for name in names], True

    def _fit_category(self, name: str, column: pd.Series, refining: bool) -> CategoryCode:
        return fit_category(
            name,
            column,
            binary=self.encoding == "binary",
            rare_below=self.rare_below,
            missing_level=self.missing_level,
            scaled=self.scaling != "none",
            average_rare=refining,
        )

    def _often_blank(self, numbers: Any) -> np.ndarray:
        empty = np.isnan(numbers).sum(axis=0)
        return np.flatnonzero(np.minimum(empty, len(numbers) - empty) >= max(self.rare_below, 1))

    def _require_room(self, X: Any, n_numeric: int, categories: list[CategoryCode]) -> None:
        n_products = n_numeric * (n_numeric + 1) // 2 if self.degree == 2 else 0
        remedy = "Leave out some columns or rows."
        if sparse.issparse(X):
            if n_products:
                raise InputError("Squares and products are not offered for sparse data. Switch them off.")
            return
        if n_products > MAX_PRODUCTS:
            raise InputError(
                f"{n_numeric:,} numeric columns have {n_products:,} squares and products, which is over the "
                f"limit of {MAX_PRODUCTS:,}. Switch them off, or leave out some columns."
            )
        n_levels = sum(len(code.names) for code in categories)
        if n_products > n_levels:
            remedy = "Switch off squares and products, or leave out some columns."
        elif n_levels > n_numeric:
            widest = max(categories, key=lambda code: len(code.names))
            remedy = (
                f"{quoted(widest.source)} alone gives {len(widest.names):,}. "
                "Leave it out, pool more rare levels, or use the binary code."
            )
        require_room(X.shape[0], n_numeric + n_levels + n_products, remedy)

    def _logged(self, numbers: Any, names: list[str]) -> np.ndarray:
        if isinstance(self.log, str) and self.log != "all":
            raise InputError(f'log must be "all" or a list of column names, not {self.log!r}.')
        chosen = set(names if isinstance(self.log, str) else self.log)
        logged = np.array([name in chosen for name in names], dtype=bool)
        if logged.any() and len(negative := np.flatnonzero(logged & np.ravel((numbers < 0).sum(axis=0) > 0))):
            raise InputError(
                "Negative values have no logarithm, and there are some in "
                f"{listed(names[i] for i in negative)}. "
                "They may be on a log scale already: take those columns out of the log transform."
            )
        return logged


def _checked(X: Any) -> Any:
    X = as_pandas(X)
    if not isinstance(X, pd.DataFrame):
        X = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False)
        return sparse.csr_matrix(X) if sparse.issparse(X) else X
    if not len(X):
        raise InputError("The table has no rows.")
    return X


def _textual_columns(X: Any, names: list[str]) -> set[str]:
    if not isinstance(X, pd.DataFrame):
        return set()
    kinds = dict(zip(names, (dtype.kind for dtype in X.dtypes), strict=True))
    if unusable := [name for name, kind in kinds.items() if kind in "Mmc"]:
        raise InputError(f"{listed(unusable)} must be turned into real numbers or text, or left out.")
    return {name for name, kind in kinds.items() if kind not in "biuf"}


def _fit_products(scaled: np.ndarray, names: list[str], taken: set[str], scaling: str) -> Products:
    left, right = np.triu_indices(scaled.shape[1])
    labels = []
    for i, j in zip(left, right, strict=True):
        labels.append(
            unused_name(f"{names[i]}²" if i == j else " × ".join(sorted((names[i], names[j]))), taken)
        )
        taken.add(labels[-1])
    return Products(labels, left, right, *centre_and_spread(scaled[:, left] * scaled[:, right], scaling))
