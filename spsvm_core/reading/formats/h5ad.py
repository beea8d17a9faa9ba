"""AnnData's .h5ad → a table of X, with the columns of obs. Sparse X stays sparse."""

import io
import math
import warnings
from dataclasses import replace
from typing import Any

import pandas as pd
import scipy

from spsvm_core.errors import InputError
from spsvm_core.frames import is_sparse
from spsvm_core.reading.formats.columnar import damage_reported
from spsvm_core.tables import limits
from spsvm_core.tables.guesses import FACT
from spsvm_core.tables.names import ROW_NAME, distinct_names
from spsvm_core.tables.options import ReadOptions
from spsvm_core.tables.table import Table
from spsvm_core.wording import listed, quoted, unknown


def is_h5ad(data: bytes) -> bool:
    return data.startswith(b"\x89HDF")


def read_h5ad(data: bytes, name: str, options: ReadOptions, notes: list[str]) -> Table:
    """Its layers are its sheets."""
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        raise InputError(
            "An .h5ad file needs the anndata package. Install it with: pip install 'spsvm-explorer[anndata]'"
        ) from None
    damage = damage_reported(".h5ad file", OSError, KeyError, ValueError)
    with damage, h5py.File(io.BytesIO(data)) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about files of older versions
        if "obs" not in file or "var" not in file:
            raise InputError(
                "This HDF5 file lacks the obs and var of AnnData. Save it as .h5ad, CSV or Parquet."
            )
        paths = {"X": "X"} if "X" in file else {}
        paths |= {layer: f"layers/{layer}" for layer in file.get("layers", ())}
        if not paths:
            raise InputError(
                "The .h5ad file has no matrix X and no layers, so no measurements. Save it with X."
            )
        if (sheet := options.sheet or next(iter(paths))) not in paths:
            raise unknown("layer", sheet, list(paths))
        parts = [file[paths[sheet]], file["obs"], file["var"]]
        stored = parts[0]
        is_dense = isinstance(stored, h5py.Dataset)
        limits.check_shape(*map(int, stored.shape if is_dense else stored.attrs["shape"]), dense=is_dense)
        limits.check_unpacked(sum(map(_size, parts)))
        X, obs, var = map(read_elem, parts)
        if len(paths) > 1:
            notes.append(f"Read {quoted(sheet)}, of the matrices {listed(paths)}.")
        table = _table(X, obs, list(map(str, var.index)), name, options, notes)
    return replace(table, sheets=tuple(paths), options=replace(options, sheet=sheet, samples_in="rows"))


def _size(part: Any) -> int:
    if not hasattr(part, "dtype"):
        return sum(map(_size, part.values()))
    if part.external or part.is_virtual:
        raise InputError("The .h5ad file keeps its data in other files. Save it whole.")
    return math.prod(part.shape) * max(8, part.dtype.itemsize)


def _table(
    X: Any, obs: pd.DataFrame, genes: list[str], name: str, options: ReadOptions, notes: list[str]
) -> Table:
    facts = Table.from_frame(obs.set_axis(obs.index.astype("str").rename(ROW_NAME)), name, options=options)
    notes += facts.notes
    raw = [*facts.columns, *genes]
    genes = distinct_names(raw, range(len(raw)), notes)[len(facts.columns) :]
    facts = replace(facts, notes=tuple(notes), unused=dict.fromkeys(facts.columns[1:], FACT))
    if X.shape != (len(obs), len(genes)):
        raise ValueError("X does not match obs and var")
    if is_sparse(X):
        X.check_format()
        matrix = scipy.sparse.csr_matrix(X, dtype=float)
        matrix.sum_duplicates()
        return replace(facts, matrix=matrix, matrix_columns=tuple(genes))
    values = pd.DataFrame(X.astype(float), columns=genes)
    return replace(facts, frame=pd.concat([facts.frame.iloc[:, :1], values, facts.frame.iloc[:, 1:]], axis=1))
