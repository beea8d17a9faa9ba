"""ν-SP-SVM with ν, C, C′ and the norm chosen by cross-validation."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from itertools import product
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from spsvm_core.arguments import check_choice, check_number
from spsvm_core.errors import InputError
from spsvm_core.estimators.cross_validated import CrossValidatedClassifier
from spsvm_core.estimators.nu_sp import NuSPSVC
from spsvm_core.groups import GroupSet
from spsvm_core.preprocessing.preprocessor import Preprocessor
from spsvm_core.selection.axis import budget_grid
from spsvm_core.selection.cut_off import count_of
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import Step
from spsvm_core.tasks.classification import Classification, predicted_classes
from spsvm_core.validation.grid_search import Surface
from spsvm_core.validation.scoring import step_of

_PASSED_ON = (
    "groups",
    "group_weights",
    "always_keep",
    "multiclass",
    "class_weight",
    "fill",
    "refit",
    "solver",
    "tol",
)
_ADOPTED = ("classes_", "coef_", "intercept_", "support_", "selected_groups_", "epsilon_", "duality_gap_")


@dataclass(repr=False, eq=False)
class NuSPSVCCV(TransformerMixin, CrossValidatedClassifier):
    """``NuSPSVC`` with ν, C, C′ and the norm chosen by cross-validation.

    Each ν takes its best norm, C and C′, and then ``rule`` picks ν. The error of the winner flatters it: for
    a fair one, cross-validate this estimator as a whole.

    Parameters
    ----------
    nus : sequence of float, optional
        The default is that of ``nu_path``. Folds line up by the count νG, where G can differ among them.
    Cs, C_prime_ratios, norms : sequences
        Every combination is tried, with C′ = ratio × C. Of two that tie, the earlier wins.
    rule : "min" or "one-se"
        The lowest error, or the smallest ν within one standard error of it.
    at_most : int, optional
        The largest budget to try.
    measure : "error" or "balanced"
    cv : int, a scikit-learn splitter, or (train, test) pairs
        A number gives stratified, shuffled folds that keep each of ``fit``'s ``subjects`` together.
    random_state : int, RandomState or None
        Shuffles those folds.
    n_jobs : int, optional
        Processes for the folds, as in joblib.
    preprocessor : transformer, optional
        Refitted in each fold. With a ``Preprocessor``, ``groups`` (a mapping or what ``read_groups`` returns)
        and ``always_keep`` name columns of the table, and a categorical column is one unit. With any other,
        they refer to its output.
    groups, group_weights, always_keep, multiclass, class_weight, fill, refit, solver, tol
        As in ``NuSPSVC``. Without ``fill`` and ``refit`` the pruned model is tuned, as in the paper.

    Attributes
    ----------
    nu_, C_, C_prime_, norm_ : the winner, which ``best_params_`` holds too
    best_estimator_ : NuSPSVC
        Fitted on all the rows, as ``preprocessor_`` encodes them.
    coef_, intercept_, support_, selected_groups_, epsilon_, duality_gap_, classes_
        That estimator's. They, ``get_support`` and ``transform`` are over the encoded columns.
    cv_error_ : float
        The winner's, by ``measure``.
    cv_results_ : dict of arrays
        ``norm``, ``C``, ``C_prime``, ``nu``, ``error`` and the mean ``n_selected``, for every combination.
    """

    _names_columns = True

    nus: Any = None
    _: KW_ONLY
    Cs: Any = (10.0, 1.0, 100.0)
    C_prime_ratios: Any = (0.1, 1.0)
    norms: Any = (2, 1)
    rule: str = "min"
    at_most: int | None = None
    measure: str = "error"
    cv: Any = 5
    random_state: Any = 0
    n_jobs: int | None = None
    preprocessor: Any = None
    groups: Any = None
    group_weights: Any = None
    always_keep: Any = None
    multiclass: str = "joint"
    class_weight: Any = None
    fill: bool = False
    refit: bool = False
    solver: str = "auto"
    tol: float = 1e-6

    def fit(self, X: Any, y: Any, subjects: Any = None) -> Self:
        """``subjects`` names each row's subject, whose rows are then never on both sides of a fold."""
        check_choice("rule", self.rule, ("min", "one-se"))
        check_choice("measure", self.measure, ("error", "balanced"))
        settings = self._settings()
        X, y = self._read(X, y, subjects)
        preprocessor, encoded = self._fit_preprocessor(X, y)
        model, seed = self._model(preprocessor), self.random_state
        n_units = model._prepare(encoded, y, None, self.fill)[0].n_units
        if isinstance(self.cv, Integral) and not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        counts = self._counts(n_units)
        curve = self._curve(X, y, self._splits(X, y, subjects, seed), (settings, counts), self.tol)
        surface = Surface(curve, len(counts), Classification.measures[self.measure])
        pick, nus = surface.pick(self.rule), counts / max(n_units, 1)  # type: ignore[arg-type]
        self.best_params_ = {"nu": float(nus[pick.step]), **settings[pick.model]}
        self.preprocessor_ = preprocessor
        self.best_estimator_ = model.set_params(**self.best_params_).fit(encoded, y)
        self.nu_, self.norm_, self.C_, self.C_prime_ = model.nu, model.norm, model.C, model.C_prime
        for name in _ADOPTED:
            setattr(self, name, getattr(model, name))
        self.cv_error_ = float(surface.error[pick])
        self.cv_results_ = {
            **{name: np.repeat([setting[name] for setting in settings], len(nus)) for name in settings[0]},
            "nu": np.tile(nus, len(settings)),
            "error": surface.error.ravel(),
            "n_selected": curve.counts,
        }
        return self

    def _settings(self) -> list[dict[str, Any]]:
        norms, Cs = _values("norms", self.norms), _values("Cs", self.Cs)
        ratios = _values("C_prime_ratios", self.C_prime_ratios, zero=True)
        for norm in norms:
            check_choice("Each of norms", norm, (1, 2))
        return [
            {"norm": int(norm), "C": C, "C_prime": C * ratio} for norm, C, ratio in product(norms, Cs, ratios)
        ]

    def _counts(self, n_units: int) -> np.ndarray:
        if self.nus is None:
            counts = budget_grid(n_units).astype(float)
        else:
            counts = np.unique([count_of(nu, n_units) for nu in _values("nus", self.nus, zero=True, most=1)])
        if self.at_most is None:
            return counts
        check_number("at_most", self.at_most)
        if not (allowed := np.floor(counts) <= self.at_most).any():
            raise InputError(
                f"Every ν allows more than at_most = {self.at_most}. Raise it, or add a smaller ν."
            )
        return counts[allowed]

    def _model(self, preprocessor: Any) -> NuSPSVC:
        """Unfitted, with groups that suit the fitted preprocessor's output."""
        arguments = {name: getattr(self, name) for name in _PASSED_ON}
        if isinstance(preprocessor, Preprocessor):
            arguments |= preprocessor.group_arguments(self._group_set(preprocessor))
            if self.group_weights is not None:
                arguments["group_weights"] = self.group_weights
        return NuSPSVC(**arguments)

    def _group_set(self, preprocessor: Preprocessor) -> GroupSet:
        groups = {} if self.groups is None else self.groups
        if not isinstance(groups, Mapping | GroupSet):
            raise InputError(
                "With a Preprocessor, groups must map each group's name to columns of the table."
            )
        named = GroupSet.from_mapping(groups) if isinstance(groups, Mapping) else GroupSet()
        kept = GroupSet(always_keep=() if self.always_keep is None else self.always_keep).always_keep
        if lacking := sorted({*named.mentioned(), *kept}.difference(preprocessor.inputs_)):
            raise InputError(f"groups or always_keep names the column {lacking[0]!r}, which X does not have.")
        group_set = groups if isinstance(groups, GroupSet) else named
        return replace(group_set, always_keep=(*group_set.always_keep, *kept))

    def _steps(
        self, preprocessor: Any, X: Any, y: np.ndarray, classes: np.ndarray, grid: Any
    ) -> Iterator[Step]:
        def predict(predictor: FittedModel, rows: Any) -> np.ndarray:
            return model.classes_[predicted_classes(predictor.scores(check_array(rows, accept_sparse="csr")))]

        model, (settings, counts) = self._model(preprocessor), grid
        for setting in settings:
            fitter, _ = model.set_params(**setting)._prepare(X, y, None, self.fill)
            for count in counts:
                step = fitter.at_count(min(count, fitter.n_units)).step
                yield step_of(partial(predict, step.predictor), classes, step.selected, step.gap or 0.0)

    def transform(self, X: Any) -> Any:
        """The selected columns, after any preprocessing."""
        encoded = self._encoded(X)
        return self.best_estimator_.transform(encoded)

    def get_support(self, indices: bool = False) -> np.ndarray:
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_.get_support(indices)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self, "best_estimator_")
        if self.preprocessor_ is None:
            return self.best_estimator_.get_feature_names_out(input_features)
        return self.preprocessor_.get_feature_names_out(input_features)[self.get_support()]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it may drop a column that a toy problem needs
        return tags


def _values(name: str, values: Any, **limits: Any) -> list[float]:
    found = np.atleast_1d(np.asarray(values, dtype=object)).tolist()
    if not found:
        raise InputError(f"{name} is empty. Give at least one value.")
    for value in found:
        check_number(f"Each of {name}", value, **limits)
    return [float(value) for value in found]
