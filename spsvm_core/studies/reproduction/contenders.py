"""The methods of the papers' tables, each as a way to fit along the last setting of its grid."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import SVC

from spsvm_core.estimators.nu_path import nu_path
from spsvm_core.estimators.nu_sp import NuSPSVC
from spsvm_core.estimators.radius import RSVC, RMMClassifier, RSVCPlus, RSVCPlusMu
from spsvm_core.estimators.radius_cv import lam_path
from spsvm_core.estimators.standard import L1SVC, L2SVC, DrSVC
from spsvm_core.selection.radius.kernels import ProximityMap
from spsvm_core.tasks.classification import predicted_classes


class Rows(NamedTuple):
    """Encoded rows, and the feature behind each encoded column."""

    X: Any
    y: np.ndarray
    sources: np.ndarray


class PaperFit(NamedTuple):
    predict: Callable[[Any], np.ndarray]
    support: np.ndarray  # over the encoded columns
    gap: float


# Of the training rows, the other settings, the last setting's values and the tolerance.
Fitting = Callable[[Rows, Mapping[str, float], Sequence[float], float], Iterable[PaperFit]]


@dataclass(frozen=True)
class PaperMethod:
    title: str
    fit: Fitting
    is_stepwise: bool = False  # each value's model depends on the values before it


def _fit_of(model: Any, rows: Rows) -> PaperFit:
    is_linear = getattr(model, "feature_map_", None) is None
    support = model.coef_.any(axis=0) if is_linear else np.ones(len(rows.sources), bool)
    return PaperFit(model.predict, support, model.duality_gap_)


def _linear_fit(
    rows: Rows, coef: np.ndarray, intercept: np.ndarray, support: np.ndarray, gap: float
) -> PaperFit:
    classes = np.unique(rows.y)
    return PaperFit(lambda X: classes[predicted_classes(np.asarray(X @ coef.T) + intercept)], support, gap)


def _each(title: str, build: Callable[[int, Mapping[str, float], float], Any]) -> PaperMethod:
    """`build` makes the estimator from the number of rows, the other settings and the last."""

    def fit(
        rows: Rows, fixed: Mapping[str, float], values: Sequence[float], tol: float
    ) -> Iterator[PaperFit]:
        for value in values:
            model = build(len(rows.y), fixed, value).set_params(tol=tol)
            yield _fit_of(model.fit(rows.X, rows.y), rows)

    return PaperMethod(title, fit)


def _nu_sp(
    rows: Rows, fixed: Mapping[str, float], budgets: Sequence[float], tol: float, **form: Any
) -> Iterator[PaperFit]:
    C, n_groups = fixed["C/N"] * len(rows.y), len(set(rows.sources))
    groups = rows.sources if n_groups < len(rows.sources) else None
    model = NuSPSVC(C=C, C_prime=C * fixed["C′/C"], groups=groups, tol=tol, **form)
    path = nu_path(model, rows.X, rows.y, np.divide(budgets, n_groups))
    for parts in zip(path.coefs, path.intercepts, path.supports, path.duality_gaps, strict=True):
        yield _linear_fit(rows, *parts)


def svm_on(rows: Rows, support: np.ndarray, cost_per_row: float, tol: float) -> tuple[PaperFit, np.ndarray]:
    """The 2-norm SVM on some columns, and its weights. With no columns it guesses the largest class."""
    if not support.any():
        classes, counts = np.unique(rows.y, return_counts=True)
        return PaperFit(lambda X: np.full(X.shape[0], classes[counts.argmax()]), support, 0.0), np.zeros(
            (1, 0)
        )
    model = L2SVC(cost_per_row * len(rows.y), tol=tol).fit(rows.X[:, support], rows.y)
    return PaperFit(lambda X: model.predict(X[:, support]), support, model.duality_gap_), model.coef_


def _rfe(rows: Rows, fixed: Mapping[str, float], sizes: Sequence[float], tol: float) -> Iterator[PaperFit]:
    """`sizes` fall from the number of columns. Each step drops the smallest weights of the step before."""
    cost = fixed["C/N"] if "C/N" in fixed else 2 * fixed["C"]
    ranked = np.arange(len(rows.sources))
    for size in sizes:
        columns = np.sort(ranked[: int(size)])
        fit, coef = svm_on(rows, np.isin(np.arange(len(rows.sources)), columns), cost, tol)
        ranked = columns[np.argsort(-(coef**2).sum(axis=0), kind="stable")]
        yield fit


def _radius_sum(title: str, kind: type[RSVCPlus | RSVCPlusMu], **form: Any) -> PaperMethod:
    def fit(rows: Rows, fixed: Mapping[str, float], lams: Sequence[float], tol: float) -> list[PaperFit]:
        models = lam_path(kind(fixed["C"], tol=tol, **form), rows.X, rows.y, lams)
        return [_fit_of(model, rows) for model in models]

    return PaperMethod(title, fit)


def _kernel_svm(
    rows: Rows, _: Mapping[str, float], costs: Sequence[float], tol: float, **kernel: Any
) -> Iterator[PaperFit]:
    """By libsvm, which gives no duality gap."""
    space = ProximityMap.of(rows.X, **kernel)
    gram = space.transform(rows.X)

    def fit(C: float) -> PaperFit:
        model = SVC(C=C, kernel="precomputed", tol=tol).fit(gram, rows.y)
        return PaperFit(lambda X: model.predict(space.transform(X)), np.ones(len(rows.sources), bool), 0.0)

    return map(fit, costs)


# On the scale of Gómez-Verdejo et al., where C multiplies the mean loss.
SPARSE_PRIMAL = {
    "l2-svm": _each("2-norm SVM", lambda n, _, cost: L2SVC(cost * n)),
    "l1-svm": _each("1-norm SVM", lambda n, _, cost: L1SVC(cost * n)),
    "dr-svm": _each("Dr-SVM", lambda _, fixed, lambda2: DrSVC(fixed["λ₁"], lambda2)),
    "svm-rfe": PaperMethod("RFE", _rfe, is_stepwise=True),
    **{
        f"nu-sp-svm-{norm}{suffix}": PaperMethod(
            f"{norm}-norm ν-SP-SVM{remark}", partial(_nu_sp, norm=norm, multiclass=form)
        )
        for suffix, remark, form in (("", "", "per_class"), ("-joint", ", joint", "joint"))
        for norm in (2, 1)
    },
}

# On the scale of Do and Kalousis, where C multiplies the summed loss, beside ½‖w‖².
RADIUS_SELECTORS = {
    "l2-svm": _each("SVM", lambda n, _, C: L2SVC(2 * n * C)),
    "l1-svm": _each("1-norm SVM", lambda n, _, C: L1SVC(n * C)),
    "dr-svm": _each("Elastic-net SVM", lambda _, fixed, lam: DrSVC(lam / fixed["C"], 1 / fixed["C"])),
    "svm-rfe": PaperMethod("SVM-RFE", _rfe, is_stepwise=True),
    "r-svm": _each("R-SVM", lambda n, _, C: RSVC(C)),
    "r-svm-plus-mu": _radius_sum("R-SVM⁺μ", RSVCPlusMu),
}


def kernel_classifiers(**kernel: Any) -> dict[str, PaperMethod]:
    return {
        "l2-svm": PaperMethod("SVM", partial(_kernel_svm, **kernel)),
        "rmm": _each("RMM", lambda _, fixed, B: RMMClassifier(fixed["C"], B, **kernel)),
        "r-svm-plus-mu": _radius_sum("R-SVM⁺μ", RSVCPlusMu, **kernel),
        "r-svm-plus": _radius_sum("R-SVM⁺", RSVCPlus, **kernel),
        "r-svm-plus-exact": _radius_sum("R-SVM⁺, exact radius", RSVCPlus, radius="exact", **kernel),
    }
