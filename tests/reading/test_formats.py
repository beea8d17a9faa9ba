import bz2
import gzip
import io
import lzma
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from spsvm_core import InputError
from spsvm_core.reading import read_table
from spsvm_core.tables import AmbiguousInput, Roles, Table, limits, make_dataset
from spsvm_core.tables.roles import complete_roles

FRAME = pd.DataFrame(
    {
        "id": [f"s{i}" for i in range(12)],
        "x": np.arange(12) * 1.001 + 1.111,
        "z": [7.0, 3, 9, 4, 8, 1, 6, 12, 5, 11, 2, 10],
        "label": ["a", "b"] * 6,
    }
).round(3)
CSV = FRAME.to_csv(index=False).encode()
MATRIX = FRAME.set_index("id")[["x", "z"]].T.rename_axis("gene")
LABELS = FRAME[["id", "label"]][::-1]
ARFF = """% a comment
@RELATION r
@attribute 'body mass' NUMERIC
@attribute n integer
@attribute grade {1, 2, 'very, high'}
@attribute outcome {no,yes}
@data
"""


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def workbook(engine="openpyxl", **sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine=engine) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=frame.index.name is not None)
    return buffer.getvalue()


def csv(frame, **options):
    return frame.to_csv(index=frame.index.name is not None, **options).encode()


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, bz2.compress, lzma.compress, lambda data: zipped(t=data)]
)
def test_every_format_in_every_wrapping(pack):
    forms = [
        CSV,
        workbook(t=FRAME),
        workbook("odf", t=FRAME),
        FRAME.to_parquet(),
        FRAME.set_index("id").to_parquet(),
    ]
    for data in forms:
        assert (
            read_table(pack(data), name="misleading.svm").fingerprint == Table.from_frame(FRAME).fingerprint
        )


def test_choosing_a_sheet_or_a_zipped_file():
    other = FRAME.head(5)
    for data in (workbook(small=other, big=FRAME), zipped(small=csv(other), big=CSV)):
        table = read_table(data)
        assert (table.n_rows, table.sheets, table.options.sheet) == (12, ("small", "big"), "big")
        assert read_table(data, sheet="small").n_rows == 5
        with pytest.raises(InputError, match="Did you mean 'small'"):
            read_table(data, sheet="smal")


def test_typed_cells_of_a_workbook():
    frame = FRAME.assign(
        day=pd.date_range("2024-01-01", periods=12), ok=[True, False] * 6, text=["1,5", "2,25"] * 6
    )
    table = read_table(workbook(t=frame))
    assert [table.kinds[name] for name in ("day", "ok", "text")] == ["date", "yes/no", "number"]
    assert table.frame["x"].tolist() == FRAME["x"].tolist()  # the commas beside it make no thousands of 1.111


def test_parquet_types():
    frame = FRAME.assign(
        a=pd.Categorical(["1", "2"] * 6), b=pd.Categorical(["3", None] * 6), nested=[[1]] * 12
    )
    table = read_table(frame.to_parquet(row_group_size=5))
    assert table.frame.equals(Table.from_frame(frame.drop(columns="nested")).frame)
    assert "Skipped 'nested'" in table.notes[0]


def test_dense_arff():
    table = read_table((ARFF + "1.234,3,'very, high',yes\n% more\n?, 4, 1, no\n").encode())
    assert table.frame["grade"].tolist() == ["very, high", "1"]
    np.testing.assert_array_equal(table.frame["body mass"], [1.234, np.nan])
    with pytest.raises(InputError, match="Line 9 has 3 values"):
        read_table((ARFF + "1,3,1,yes\n1,2,1").encode())


def test_arff_comments_and_weights():
    table = read_table((ARFF + "1,3,'5% off',yes % checked, twice\n2,4,1,no%late\n").encode())
    assert table.frame[["grade", "outcome"]].to_numpy().tolist() == [["5% off", "yes"], ["1", "no"]]
    for row in ("1,3,1,yes,{2.5}", "{0 1, 3 yes}, {2}"):
        with pytest.raises(InputError, match="Line 8 ends in an instance weight"):
            read_table((ARFF + row).encode())


def test_sparse_arff():
    table = read_table((ARFF + "{0 1.5, 2 'very, high', 3 yes}\n{1 4}\n{}\n").encode())
    assert table.matrix.toarray().tolist() == [[1.5, 0], [0, 4], [0, 0]]
    assert table.frame.to_dict("list") == {"grade": ["very, high", "1", "1"], "outcome": ["yes", "no", "no"]}
    assert sparse.issparse(make_dataset(table, Roles(ignored=("grade",))).X)
    assert make_dataset(table).X["grade"].dtype == "category"
    with pytest.raises(InputError, match="Line 9 is not a sparse row"):
        read_table((ARFF + "{1 4}\n{0 1.5, 2").encode())


def test_svmlight_stays_sparse_and_lines_up_with_its_test_file():
    table = read_table(b"# made up\n+1 1:0.5 3:2\n-1 2:1 # why\n-1\n", test=b"1 0:7 5:1\n")
    dataset = make_dataset(table)
    assert sparse.issparse(dataset.X)
    frame = pd.DataFrame(dataset.X.toarray(), columns=dataset.columns)
    assert frame[["x0", "x1", "x3", "x5"]].to_numpy().tolist() == [
        [0, 0.5, 2, 0],
        [0] * 4,
        [0] * 4,
        [7, 0, 0, 1],
    ]
    assert (dataset.classes, dataset.y.tolist(), dataset.is_test.tolist()) == (
        ("-1", "1"),
        [1, 0, 0, 1],
        [0, 0, 0, 1],
    )
    with pytest.raises(InputError, match="Line 3 is not in svmlight"):
        read_table(b"1 1:1\n-1 2:1\n1 2:\n-1 1:1\n")


def test_data_frames():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None], "Int64"),
            "t": ["1,5", "n/a"],
            "c": pd.Categorical([2.0, 10.0]),
            "b": [True, False],
        },
        index=["p", "q"],
    )
    table = read_table(frame)
    assert table.kinds == {
        "row_name": "category",
        "0": "number",
        "t": "number",
        "c": "category",
        "b": "yes/no",
    }
    assert table.frame["c"].tolist() == ["2", "10"]
    assert pickle.loads(pickle.dumps(table)).fingerprint == table.fingerprint


def test_features_in_rows():
    expected = FRAME.drop(columns="id")
    described = MATRIX.assign(about=["first gene", "second gene"])[["about", *MATRIX]]
    tables = [
        read_table(csv(MATRIX), labels=csv(LABELS)),
        read_table(csv(MATRIX).removeprefix(b"gene,"), labels=csv(LABELS)),
        read_table(b"#1.2\n2\t12\n" + csv(described, sep="\t"), labels=LABELS),
        read_table(MATRIX.to_parquet(), labels=workbook(t=LABELS)),
        read_table(workbook(values=MATRIX, patients=LABELS)),
        read_table(workbook(values=MATRIX, patients=LABELS), sheet="values", labels_sheet="patients"),
        read_table(csv(FRAME.set_index("id").T.rename_axis("name"))),
    ]
    for table in tables:
        assert table.frame[expected.columns].to_dict("list") == expected.to_dict("list")
        assert (complete_roles(table).id, complete_roles(table).label) == ("sample", "label")


def test_which_way_round_is_asked_when_nothing_tells():
    data = csv(MATRIX.rename_axis("name"))
    with pytest.raises(AmbiguousInput) as caught:
        read_table(data)
    assert pickle.loads(pickle.dumps(caught.value)).choices.keys() == {"rows", "columns"}
    assert read_table(data, samples_in="rows").n_rows == 2
    assert read_table(data, samples_in="columns").n_rows == read_table(data, expect=["z"]).n_rows == 12


def test_labels_are_joined_by_id_as_text():
    data = b"id,x\n007,1\n7,2\n1.10,3\nTCGA.01,4\nlost,5\n"
    table = read_table(data, labels=b"patient,age,label\n7,40,b\n1.1,50,b\ntcga-01,60,b\n007,30,a\n")
    np.testing.assert_array_equal(table.frame["age"], [30, 40, np.nan, 60, np.nan])
    assert "In the table but not in the labels file: '1.10', 'lost'." in table.notes
    assert "In the labels file but not in the table: '1.1'." in table.notes
    dataset = make_dataset(table)
    assert (dataset.columns, dataset.ids.tolist()) == (("x", "age"), ["007", "7", "TCGA.01"])
    assert "Left out 2 rows with no label." in dataset.notes


def test_a_labels_file_needs_no_header():
    dataset = make_dataset(read_table(csv(MATRIX), labels=csv(LABELS, header=False)))
    assert [dataset.classes[k] for k in dataset.y] == FRAME["label"].tolist()


def test_row_numbers_never_join():
    features, labels = FRAME.drop(columns="label"), LABELS.reset_index(drop=True)
    joined = read_table(features.to_csv().encode(), labels=labels.to_csv().encode())
    assert joined.frame["label"].tolist() == FRAME["label"].tolist()
    with pytest.raises(InputError, match="No sample ID is in both"):
        read_table(features.to_csv().encode(), labels=labels.assign(id=labels["id"] + "x").to_csv().encode())
    with pytest.raises(InputError, match="never by position"):
        read_table(csv(features), labels=csv(FRAME[["label"]]))
    with pytest.raises(InputError, match="different rows for 's0'"):
        read_table(csv(features), labels=csv(LABELS) + b"s0,b\n")


def test_a_test_file_takes_the_types_of_the_table():
    train = b"x,grade,label\n" + b"4,1,a\n6,2+,b\n<LOD,1,b\n"
    dataset = make_dataset(read_table(train, test=b"|remark\nlabel;grade;x\na.;1;<LOD\nb.;3;9,5\n"))
    assert dataset.X.to_dict("list") == {"x": [4, 6, 2, 2, 9.5], "grade": ["1", "2+", "1", "1", "3"]}
    assert (dataset.y.tolist(), dataset.is_test.tolist()) == ([0, 1, 1, 0, 1], [0, 0, 0, 1, 1])
    with pytest.raises(InputError, match="lacks the column 'x'"):
        read_table(train, test=b"grade,label\n1,a\n")
    with pytest.raises(InputError, match="In the test file: Line 3"):
        read_table(train, test=b"x,grade,label\n1,1,a\n2,1\n3,1,b\n")


def test_origin_repeats_the_call(tmp_path):
    (tmp_path / "a.csv").write_bytes(CSV)
    assert read_table(tmp_path / "a.csv", missing="9").origin == {"source": "a.csv", "missing": ["9"]}
    assert read_table(FRAME).origin == {}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pickle.dumps(FRAME), "pickle"),
        (b"%PDF-1.7", "PDF"),
        (b"1,3 1:0.5 2:1\n2 1:1\n", "multilabel"),
        (bytes(range(256)), "binary"),
        (gzip.compress(CSV)[:-20], "cut short"),
        (zipped(t=CSV)[:-30], "cut short"),
        (zipped(), "empty"),
        (FRAME.to_parquet()[:-20], "cut short"),
        (CSV.decode().encode("utf-16")[:-1], "cut short"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "workbook is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("FILE_BYTES", 20, "over the limit"),
        ("UNPACKED_BYTES", 100, "Unpacked"),
        ("ROWS", 11, "12 rows"),
        ("COLUMNS", 3, "4 columns"),
        ("CELLS", 47, "cells and the limit is 47"),
    ],
)
def test_limits(monkeypatch, limit, value, message):
    forms = [gzip.compress(CSV), zipped(t=CSV), workbook(t=FRAME), FRAME.to_parquet()]
    monkeypatch.setattr(limits, limit, value)
    for data in forms:
        with pytest.raises(InputError, match=message):
            read_table(data)


@pytest.mark.parametrize(
    ("down", "message"), [(1_000_000, "row 1,000,002 and column 51"), (9**9, "limit is")]
)
def test_one_far_cell_in_an_ods_sheet_is_refused(down, message):
    with zipfile.ZipFile(io.BytesIO(workbook("odf", t=FRAME[:0]))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    far = (
        f'<table:table-row table:number-rows-repeated="{down}"><table:table-cell/></table:table-row>'
        '<table:table-row><table:table-cell table:number-columns-repeated="50"/>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
    )
    files["content.xml"] = files["content.xml"].replace(b"</table:table>", far.encode())
    with pytest.raises(InputError, match=message):
        read_table(zipped(**files))


def test_a_small_file_that_stands_for_a_huge_table_is_refused():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(buffer)
    for data, unit in [
        (buffer.getvalue(), "cells"),
        (b"1 999999999:1\n", "columns"),
        (b"1,2\n" * 2_100_000, "rows"),
    ]:
        with pytest.raises(InputError, match=f"{unit} and the limit is"):
            read_table(data)
