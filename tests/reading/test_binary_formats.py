"""SPSS, Stata, SAS, R and AnnData files, written here by their own libraries."""

import struct
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import python_calamine
import rdata
from rdata.parser._parser import Parser as RParser
from scipy import sparse

from spsvm_core import InputError
from spsvm_core.reading import read_table
from spsvm_core.tables import Table, limits, make_dataset

pytestmark = pytest.mark.filterwarnings("ignore:The 'future.infer_string'")

INPUTS = Path(__file__).parent / "inputs"
X = np.random.default_rng(0).integers(1, 99, (12, 3)) / 8
IDS, GENES = [f"s{i}" for i in range(12)], ["a", "b", "c"]
CODED = pd.DataFrame(X, columns=GENES).assign(label=[1, 2] * 6)
NAMED = CODED.assign(label=pd.Categorical(["case", "control"] * 6))


def written(write, path, *content, **settings):
    write(*content, str(path), **settings)
    return path.read_bytes()


def r_file(path, content, write=rdata.write_rds, **settings):
    write(path, content, **settings)
    return path.read_bytes()


def h5ad(path, matrix=X):
    def index(names):
        return pd.Index(names, dtype=object)

    label = pd.Categorical.from_codes([0, 1] * 6, index(["case", "control"]))
    with pd.option_context("future.infer_string", False):
        obs = pd.DataFrame({"label": label, "depth": X.sum(axis=1)}, index(IDS))
        layers = {} if matrix is None else {"twice": 2 * matrix}
        anndata.AnnData(matrix, obs, pd.DataFrame(index=index(GENES)), layers=layers).write_h5ad(path)
    return path.read_bytes()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / "file"
    meanings = {"variable_value_labels": {"label": {1: "case", 2: "control"}}}
    return {
        "SPSS": written(pyreadstat.write_sav, path, CODED, compress=True, **meanings),
        "Stata": written(pyreadstat.write_dta, path, CODED, **meanings),
        "old Stata": written(pyreadstat.write_dta, path, CODED, version=11, **meanings),
        "SAS": written(pyreadstat.write_xport, path, NAMED.astype({"label": object})),
        "rds": r_file(path, NAMED),
        "RData": r_file(path, {"study": NAMED, "other": NAMED[:2]}, rdata.write_rda),
        "ascii rds": r_file(path, NAMED, file_format="ascii"),
        "ascii RData": r_file(path, {"study": NAMED}, rdata.write_rda, file_format="ascii"),
        "Parquet": NAMED.to_parquet(),
        "h5ad": h5ad(path),
    }


def test_each_format_gives_the_table(files):
    expected = make_dataset(Table.from_frame(NAMED))
    for name, data in files.items():
        dataset = make_dataset(read_table(data))
        assert dataset.X.equals(expected.X), name
        assert (dataset.classes, dataset.y.tolist()) == (expected.classes, expected.y.tolist()), name


def test_limits_and_damage(files, monkeypatch):
    for data in files.values():
        with pytest.raises(InputError, match="cut short"):
            read_table(data[: len(data) // 3])
    monkeypatch.setattr(limits, "ROWS", 11)
    for data in files.values():
        with pytest.raises(InputError, match="12 rows and the limit is 11"):
            read_table(data)


@pytest.mark.parametrize("fault", [MemoryError, DeprecationWarning])
def test_only_damage_is_called_damage(files, monkeypatch, fault):
    def fail(*arguments, **settings):
        raise fault

    readers = [(pq, "ParquetFile"), (RParser, "parse_all"), (pyreadstat, "read_sav"), (h5py, "File")]
    for library, name in readers:
        monkeypatch.setattr(library, name, fail)
    monkeypatch.setattr(python_calamine, "CalamineWorkbook", SimpleNamespace(from_filelike=fail))
    for source in (*map(files.get, ("Parquet", "rds", "SPSS", "h5ad")), INPUTS / "second_sheet.xlsx"):
        with pytest.raises(fault):
            read_table(source)


def test_small_files_that_stand_for_too_much_text_are_refused(tmp_path, monkeypatch):
    repeated = pa.DictionaryArray.from_arrays(np.zeros(120_000, np.int32), ["x" * 10_000])
    pq.write_table(pa.table({"text": repeated}), tmp_path / "f", compression="zstd", store_schema=False)
    with pytest.raises(InputError, match="over the limit of 1 GB"):
        read_table(tmp_path / "f")
    monkeypatch.setattr(limits, "R_STRINGS", 11)
    with pytest.raises(InputError, match="12 cells of text and the limit is 11"):
        read_table(R_HEAD + r_vector(16, IDS))


def test_a_variable_may_be_named_self(tmp_path):
    meanings = {"self": {1: "case", 2: "control"}}
    frame = CODED.rename(columns={"label": "self"})
    data = written(pyreadstat.write_sav, tmp_path / "f", frame, variable_value_labels=meanings)
    assert read_table(data).frame["self"].tolist() == NAMED["label"].tolist()


def test_missing_codes_and_partly_labelled_scales(tmp_path):
    frame = CODED.assign(pain=[0, 4, 10, 99] * 3)
    ends = {"pain": {0: "none", 10: "worst", 99: "refused"}}
    data = written(
        pyreadstat.write_sav, tmp_path / "f", frame, missing_ranges={"pain": [99]}, variable_value_labels=ends
    )
    table = read_table(data)
    np.testing.assert_array_equal(table.frame["pain"][:4], [0, 4, 10, np.nan])
    assert "declares missing as such in 'pain'" in table.notes[0]


def r_vector(kind, values, attributes=b""):
    """In R's serialisation: 13 is integer, 14 real, 16 text and 19 a list."""
    if kind == 16:
        values = [struct.pack(">ii", 0x40009, len(value)) + value.encode() for value in values]
    elif kind != 19:
        values = [struct.pack(">i" if kind == 13 else ">d", value) for value in values]
    return struct.pack(">ii", kind | 0x200 * bool(attributes), len(values)) + b"".join(values) + attributes


def r_symbol(name):
    return struct.pack(">i", 1) + r_vector(16, [name])[8:]


R_HEAD, R_NIL = b"X\n" + struct.pack(">iii", 2, 0x40000, 0x20300), struct.pack(">i", 254)


def test_an_r_matrix_with_a_gene_in_each_row():
    names = r_vector(19, [r_vector(16, GENES), r_vector(16, IDS)])
    pairs = {"dim": r_vector(13, [3, 12]), "dimnames": names}
    attributes = b"".join(struct.pack(">i", 0x402) + r_symbol(key) + value for key, value in pairs.items())
    table = read_table(
        R_HEAD + r_vector(14, X.ravel(), attributes + R_NIL), labels=NAMED[["label"]].assign(id=IDS)
    )
    assert make_dataset(table).X.equals(CODED[GENES])


def test_other_r_objects_are_refused():
    with pytest.raises(InputError, match="no data frame or matrix"):
        read_table(R_HEAD + r_vector(14, [1, 2]))
    about = (r_symbol("compact_intseq"), r_symbol("base"), r_vector(13, [13]))
    sequence = b"".join(struct.pack(">i", 2) + part for part in about) + R_NIL + r_vector(14, [2e9, 1, 1])
    with pytest.raises(InputError, match="2,000,000,000 rows"):
        read_table(R_HEAD + struct.pack(">i", 238) + sequence + R_NIL)


def test_h5ad_layers_sparse_data_and_what_it_lacks(tmp_path, monkeypatch):
    path = tmp_path / "f"
    data = h5ad(path, sparse.csc_matrix(X))
    dataset = make_dataset(read_table(data, sheet="twice"))
    np.testing.assert_array_equal(dataset.X.toarray(), 2 * X)
    assert (dataset.columns, dataset.ids.tolist()) == (tuple(GENES), IDS)
    with pytest.raises(InputError, match="no matrix X"):
        read_table(h5ad(path, None))
    with h5py.File(path, "a") as file:
        file.create_dataset("X", (10**6, 10**5), "f4", chunks=True)
    with pytest.raises(InputError, match="cells and the limit"):
        read_table(path)
    monkeypatch.setitem(sys.modules, "anndata.io", None)
    with pytest.raises(InputError, match=r"spsvm-explorer\[anndata\]"):
        read_table(data)


def test_reading_text_imports_no_other_format_and_no_solver():
    heavy = {"sklearn", "pyreadstat", "rdata", "anndata", "h5py", "python_calamine", "spsvm_core.solvers"}
    code = "import sys, spsvm_core.reading as t; t.read_table(b'x,label\\n1,a\\n2,b'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "pandas" in loaded.split() and heavy.isdisjoint(loaded.split())


@pytest.mark.parametrize(
    "file", ["addNA.rds", "scaled_column.rds", "with_function.RData", "with_glm.RData", "int64.rds"]
)
def test_sound_files_that_r_wrote(file):
    frame = read_table(INPUTS / "r" / file).frame
    assert (len(frame), list(frame)[:3]) == (20, ["age", "crp", "label"])
    assert frame["label"].cat.categories.tolist() == ["a", "b"]
    assert frame["label"].isna().sum() == (file == "addNA.rds")
    assert file != "int64.rds" or frame["big"][:2].tolist() == [1000, 2000]


def test_an_r_frame_keeps_both_columns_of_one_name():
    assert read_table(INPUTS / "r" / "dupnames.rds").columns == ("TP53", "TP53 (2)", "label")
