"""Put the samples on one scale. Each row is treated alone, so nothing is learnt from any other."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.frames import SparseMatrix
from spsvm_core.tables import limits
from spsvm_core.tables.names import words
from spsvm_core.tables.table import Table
from spsvm_core.wording import listed

Normalise = Literal["none", "cpm", "median", "clr"]
WAYS = {"cpm": "counts per million", "median": "ratios to the sample's median", "clr": "centred log-ratios"}
_COVARIATE = re.compile(r"age( .*)?|sex|gender|bmi|weight|height|stage|grade|rin|pmi")
_CLINICAL = re.compile(
    r"\b(age|sex|bmi|weight|height|[sd]?bp|systolic|diastolic|pulse|heart rate|glucose|cholesterol|[hl]dl|crp"
    r"|triglycerides?|sodium|potassium|creatinine|albumin|ferritin|platelets?|wbc|ha?emoglobin|alt|ast|income)\b"
)


def are_clinical(features: Sequence[str]) -> bool:
    """Whether many are named as a clinic's measurements, whose units differ and whose total means nothing."""
    return len(features) < 200 and sum(bool(_CLINICAL.search(words(name))) for name in features) >= max(
        5, len(features) / 5
    )


def measurements(table: Table, features: Sequence[str]) -> list[str]:
    """What is normalised by default: not the columns of a labels file, nor the likes of age."""
    names = pd.Index(features, dtype="str")
    suspects = names[names.str.match(r"(?i)age|sex|gender|bmi|weight|height|stage|grade|rin|pmi")]
    others = {*table.joined, *(name for name in suspects if _COVARIATE.fullmatch(words(name)))}
    return [name for name in features if table.kinds[name] == "number" and name not in others]


def normalised(
    X: pd.DataFrame | SparseMatrix, columns: Sequence[str], chosen: Sequence[str], how: str
) -> pd.DataFrame | SparseMatrix:
    """`X`, whose columns are `columns`, with the `chosen` ones normalised together."""
    places = pd.Index(columns).get_indexer(pd.Index(chosen))
    if not isinstance(X, pd.DataFrame) and how == "cpm":
        part = X[:, places]
        _refuse_negative(chosen, np.unique(part.indices[part.data < 0]))
        rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
        inside, X = np.isin(X.indices, places) & (X.data > 0), X.copy()
        X.data[inside] *= 1e6 / np.bincount(rows[inside], X.data[inside])[rows[inside]]
        return X
    if not isinstance(X, pd.DataFrame):
        limits.check_shape(*X.shape)
        X = pd.DataFrame(X.toarray(), columns=list(columns))
    values = X.take(places, axis=1).to_numpy(dtype=float)
    _refuse_negative(chosen, np.flatnonzero((values < 0).any(axis=0)))
    changed = pd.DataFrame(_by_row(values, how), index=X.index, columns=X.columns[places])
    return pd.concat([X.drop(columns=list(chosen)), changed], axis=1)[list(columns)]


def _refuse_negative(names: Sequence[str], negative: np.ndarray) -> None:
    if len(negative):
        raise InputError(
            f"Normalising needs counts or intensities, and there are negative values in "
            f"{listed(names[place] for place in negative)}. They may be logarithms already: choose other "
            "columns to normalise, or switch it off."
        )


def _by_row(values: np.ndarray, how: str) -> np.ndarray:
    """Missing cells take no part. A sample with nothing above zero becomes missing."""
    result = np.full(values.shape, np.nan)
    usable = (values > 0).any(axis=1)
    values = values[usable]
    positive = np.where(values > 0, values, np.nan)
    if how == "cpm":
        result[usable] = 1e6 * values / np.nansum(values, axis=1, keepdims=True)
    elif how == "median":
        result[usable] = values / np.nanmedian(positive, axis=1, keepdims=True)
    else:
        logs = np.log(np.where(values == 0, np.nanmin(positive, axis=1, keepdims=True) / 2, values))
        result[usable] = logs - np.nanmean(logs, axis=1, keepdims=True)
    return result
