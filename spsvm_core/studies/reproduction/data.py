"""The papers' data sets: which are bundled, where the others come from, and their splits."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file

from spsvm_core.errors import InputError
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.validation.folds import Split, make_splits
from spsvm_core.wording import quoted

_UCI = "https://archive.ics.uci.edu/dataset/"
_RAETSCH = "Rätsch's benchmarks, https://doi.org/10.5281/zenodo.18110"
_MICROARRAYS = "https://github.com/ramhiser/datamicroarray"
_UNREADABLE = (OSError, ValueError, KeyError, EOFError, BadZipFile)


@dataclass(frozen=True)
class Source:
    rows: int  # for a file of splits, those of the table that it splits
    features: int = 0
    origin: str = ""  # empty if it is bundled
    has_split: bool = False


SOURCES = {
    "abalone.csv": Source(4177, 8),
    "adult.csv": Source(48842, 14, has_split=True),
    "ionosphere.csv": Source(351, 34),
    "optdigits.csv": Source(5620, 64, has_split=True),
    "spambase.csv": Source(4601, 57),
    "wdbc.csv": Source(569, 30),
    "credit.csv": Source(690, 15, f"{_UCI}27"),
    "image.csv": Source(2310, 18, _RAETSCH),
    "pima.csv": Source(768, 8, "https://www.openml.org/d/37"),
    "segmentation.csv": Source(2310, 19, f"{_UCI}50", has_split=True),
    "waveform40.csv": Source(5000, 40, f"{_UCI}108"),
    "dexter_train.svm": Source(300, 20000, f"{_UCI}168"),
    "dexter_valid.svm": Source(300, 20000, f"{_UCI}168"),
    "west_breast.csv": Source(49, 7129, "Westbc in the R package TH.data"),
    "colon.csv": Source(62, 2000, f"alon in {_MICROARRAYS}"),
    "golub_leukemia.csv": Source(72, 7129, f"golub in {_MICROARRAYS}"),
    "breast_cancer.csv": Source(277, 9, _RAETSCH),
    "breast_cancer_splits.npz": Source(277, origin=_RAETSCH),
    "heart.csv": Source(270, 13, f"{_UCI}145"),
    "thyroid.csv": Source(215, 5, _RAETSCH),
    "titanic.csv": Source(2201, 3, _RAETSCH),
    "titanic_splits.npz": Source(2201, origin=_RAETSCH),
}


@dataclass(frozen=True, eq=False)
class Data:
    X: Any  # a data frame or a sparse matrix
    y: np.ndarray
    is_test: np.ndarray | None = None  # the source's own split

    def take(self, rows: np.ndarray) -> "Data":
        X = self.X.iloc[rows] if isinstance(self.X, pd.DataFrame) else self.X[rows]
        return Data(X, self.y[rows], None if self.is_test is None else self.is_test[rows])

    def folds(self, count: int, seed: int) -> list[Split]:
        classes, y = np.unique(self.y, return_inverse=True)
        return make_splits(y, classes.tolist(), folds=count, seed=seed)

    def own_split(self) -> tuple["Data", "Data"]:
        assert self.is_test is not None
        return self.take(np.flatnonzero(~self.is_test)), self.take(np.flatnonzero(self.is_test))


def find(file: str, folder: Path | None) -> Path | None:
    """The file, plain or gzipped."""
    place = folder if SOURCES[file].origin else DATASETS_DIR
    paths = [] if place is None else [place / file, place / f"{file}.gz"]
    return next((path for path in paths if path.is_file()), None)


def how_to_get(file: str) -> str:
    """Where a data set that is not bundled comes from, and the form that its `file` must have."""
    source = SOURCES[file]
    split = ", a column 'split' of train and test" * source.has_split
    form = {
        ".csv": f"a header, {source.rows:,} rows, {source.features:,} features{split} and a column 'label'",
        ".svm": f"{source.rows} labelled rows in svmlight format, with features counted from 1",
        ".npz": "NumPy arrays 'train' and 'test' of row numbers from 0, one row for each split",
    }[Path(file).suffix]
    return f"Get it from {source.origin or 'a new installation'}, and save it as {file} ({form})."


def _unfit(file: str, path: Path, cause: str) -> InputError:
    return InputError(f"{quoted(path, 200)} is not the data set that is needed: {cause}. {how_to_get(file)}")


def _located(file: str, folder: Path | None) -> Path:
    if (path := find(file, folder)) is None:
        raise InputError(f"{file} is not in the --data folder. {how_to_get(file)}")
    return path


@lru_cache(maxsize=8)
def load(file: str, folder: Path | None) -> Data:
    source, path = SOURCES[file], _located(file, folder)
    try:
        if file.endswith(".svm"):
            data = Data(*load_svmlight_file(path, n_features=source.features, zero_based=False))
        else:
            frame = pd.read_csv(path)
            is_test = (frame["split"] == "test").to_numpy() if source.has_split else None
            X = frame.drop(columns=["label", "split"], errors="ignore")
            data = Data(X, frame["label"].to_numpy(str), is_test)
    except _UNREADABLE:
        raise _unfit(file, path, "it does not have that form") from None
    if data.X.shape != (source.rows, source.features):
        raise _unfit(file, path, f"it has {data.X.shape[0]:,} rows and {data.X.shape[1]:,} features")
    if not 2 <= len(np.unique(data.y)) <= 10:
        raise _unfit(file, path, "its labels are not classes")
    if data.is_test is not None and data.is_test.all() == data.is_test.any():
        raise _unfit(file, path, "its column 'split' does not have both train and test")
    return data


def load_splits(file: str, folder: Path | None) -> list[tuple[np.ndarray, np.ndarray]]:
    path, rows = _located(file, folder), np.arange(SOURCES[file].rows)
    try:
        with np.load(path) as arrays:
            splits = list(zip(arrays["train"].astype(int), arrays["test"].astype(int), strict=True))
    except (*_UNREADABLE, TypeError):
        raise _unfit(file, path, "it does not have that form") from None
    if not all(np.array_equal(np.sort(np.append(*split)), rows) for split in splits):
        raise _unfit(file, path, "a split does not hold each row once")
    return splits
