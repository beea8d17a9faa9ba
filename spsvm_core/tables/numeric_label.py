"""A label column → the numbers that a regression predicts."""

import numpy as np
import pandas as pd
import scipy

from spsvm_core.errors import InputError
from spsvm_core.frames import Matrix
from spsvm_core.tables.classes import is_too_varied, ordered_answers
from spsvm_core.tables.names import names_classes
from spsvm_core.tables.roles import Roles
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, listed, quoted

_SKEWED_FROM = 2.0
_RESTATES_FROM = 0.995  # the correlation with the label, or with its logarithm
_FEWEST_FOR_A_LEAK = 12
_FEWEST_FOR_A_SLIP = 20
_MOST_SLIPS = 3
_SLIP_WIDTHS = 4  # of the other labels' range
_MOST_CODES = 10  # the digits
_SHORTEST_SCALE = 6


def is_amount(table: Table, roles: Roles) -> bool:
    """Whether the label holds numbers that are too varied to be classes."""
    if roles.label is None or roles.threshold is not None or roles.label in roles.categories:
        return False
    column = table.column(roles.label)
    if column.dtype.kind == "f" and column.nunique() == 1:
        return bool(column.max() % 1)  # to be refused as a number, unless it looks like a class's code
    if table.kinds[roles.label] in ("number", "quantity", "mixed") or roles.label in roles.numbers:
        about_classes = roles.merged or roles.dropped or roles.positive is not None
        return is_too_varied(column) or (not about_classes and _is_score(roles.label, column))
    return is_too_varied(column) and _are_numbers(column).mean() > 0.5


def _is_score(name: str, column: pd.Series) -> bool:
    """Whether a few dozen numbers are a score or a count. Codes of classes are named so, or evenly filled."""
    counts = column.value_counts()
    if names_classes(name) or len(counts) < _SHORTEST_SCALE:
        return False
    if len(counts) <= _MOST_CODES:
        return bool(counts.min() == 1)  # no class could be learnt from that
    return bool(counts.min() < max(5, 0.75 * counts.max()))


def _are_numbers(column: pd.Series) -> np.ndarray:
    """For each different text of a column."""
    return np.asarray(column.cat.categories.str.fullmatch(r"[-+−]?[\d.,]+([eE][-+]?\d+)?"), bool)


def make_numbers(table: Table, roles: Roles, notes: list[str]) -> np.ndarray:
    """Each row's label, or its base-2 logarithm if the roles say so; NaN to leave the row out."""
    assert roles.label is not None
    name, column = quoted(roles.label), table.column(roles.label)
    if roles.threshold is not None or roles.positive is not None or roles.merged or roles.dropped:
        raise InputError(
            f"The label {name} is predicted as a number, so it has no classes to cut, merge, drop or call "
            "positive. Leave that setting out, or cut the label at a threshold and do not ask for regression."
        )
    is_text = table.kinds[roles.label] in ("category", "pair") and roles.label not in roles.numbers
    if is_text and not ordered_answers(table, roles.label):
        _refuse_text(name, column)
    y = np.array(table.as_number(roles.label, notes), float)
    if len(rows := np.flatnonzero(np.isinf(y))):
        raise InputError(
            f"The label {name} is infinite in {counted(len(rows), 'row')}, first in row {rows[0] + 1:,}. "
            "Correct those cells, or empty them to leave the rows out."
        )
    if roles.task == "auto":
        notes.append(
            f"{name} holds {column.nunique():,} different numbers, so it is predicted as a number "
            "(regression). It can be cut at a threshold instead."
        )
    if unlabelled := int(np.isnan(y).sum()):
        notes.append(f"Left out {counted(unlabelled, 'row')} with no label.")
    if roles.log_label:
        y = _logged(name, y, notes)
    elif is_skewed(known := y[~np.isnan(y)]) and not len(far_out(known)):
        notes.append(
            f"{name} is skewed, so its few largest values decide the fit. Its logarithm may be predicted "
            "better (--log-label)."
        )
    return y


def _refuse_text(name: str, column: pd.Series) -> None:
    if (are_numbers := _are_numbers(column)).all():
        return
    texts = column.cat.categories[~are_numbers]
    if not are_numbers.any():
        raise InputError(
            f"The label {name} holds text such as {listed(texts[:2])}, and regression needs numbers. "
            "Choose another column, or classification."
        )
    raise InputError(
        f"The label {name} has text among its numbers: {listed(texts, 3)}, first in row "
        f"{int(np.argmax(column.isin(texts))) + 1:,}. Correct those cells, or set the column's type to "
        "number (--as-number) to leave their rows out."
    )


def _logged(name: str, y: np.ndarray, notes: list[str]) -> np.ndarray:
    if count := int((y <= 0).sum()):
        raise InputError(
            f"The label {name} is zero or negative in {counted(count, 'row')}, which has no logarithm. "
            "Predict it as it is."
        )
    notes.append(f"The model predicts the base-2 logarithm of {name}, so an error of 1 is a factor of 2.")
    return np.log2(y)


def is_skewed(y: np.ndarray) -> bool:
    """With a long tail upwards that a logarithm could take away."""
    known = y[np.isfinite(y)]
    if len(np.unique(known)) < 3 or known.min() <= 0:
        return False
    shares = (known - known.min()) / np.ptp(known)
    return bool(scipy.stats.skew(shares) > _SKEWED_FROM)


def far_out(y: np.ndarray) -> np.ndarray:
    """The few rows that lie far beyond all others and hold most of the variance, unlike a long tail."""
    if len(y) < _FEWEST_FOR_A_SLIP:
        return np.empty(0, int)
    farthest = np.argsort(-np.abs(y - np.median(y)), kind="stable")
    for count in range(_MOST_SLIPS, 0, -1):
        far, rest = y[farthest[:count]], y[farthest[count:]]
        gap = np.maximum(rest.min() - far, far - rest.max()).min()
        if gap > _SLIP_WIDTHS * np.ptp(rest) > 0 and y.var() > 2 * rest.var() and not is_skewed(rest):
            return np.sort(farthest[:count])
    return np.empty(0, int)


def restating(values: Matrix, is_category: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The numeric columns that are all but the label itself, in other units or on another scale."""
    if len(y) < _FEWEST_FOR_A_LEAK:
        return np.empty(0, int)
    with np.errstate(all="ignore"):
        scales = np.array([y, np.log(y), np.exp2(y)])
        scales = (scales - scales.mean(axis=1, keepdims=True)) / scales.std(axis=1, keepdims=True)
        scales = scales[np.isfinite(scales).all(axis=1)]
        if isinstance(values, np.ndarray):
            X = np.nan_to_num(
                values - np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0), copy=False
            )
            variances = np.einsum("ij,ij->j", X, X) / len(y)
        else:
            X = values
            variances = np.ravel(X.power(2).mean(axis=0)) - np.ravel(X.mean(axis=0)) ** 2
        correlations = np.abs(scales @ X) / len(y) / np.sqrt(np.where(variances > 0, variances, np.inf))
    return np.flatnonzero((correlations > _RESTATES_FROM).any(axis=0) & ~is_category)
