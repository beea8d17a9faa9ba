import csv
import io
import random

import numpy as np
import pytest

from spsvm_core import InputError
from spsvm_core.reading import read_table
from spsvm_core.reading.formats import delimited
from spsvm_core.tables import AmbiguousInput, ReadOptions

NAN = np.nan
ROWS = "".join(f"s{i},{i}.5,{i * 7 % 5}.25,{'ab'[i % 2]}\n" for i in range(10))
HEADER = "id,x,z,label\n"


def read(text, **options):
    return read_table(text.encode(), **options)


def column(cells, name="v", other="7", delimiter="\t", **options):
    text = f"{name}{delimiter}w{delimiter}label\n"
    rows = (f"{cell}{delimiter}{other}{delimiter}{'ab'[i % 2]}\n" for i, cell in enumerate(cells))
    return read(text + "".join(rows), **options).frame[name]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2,25", "1,234"], [1.5, 2.25, 1.234]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "1.234.567"], [1234.5, 1234, 1234567]),
        (["1 234,5", "1\u00a0234", "1'234'567"], [1234.5, 1234, 1234567]),
        (["1.234", "2.345", "12"], [1.234, 2.345, 12]),
        (["1.5", "2,5", "3.125"], [1.5, 2.5, 3.125]),
        (["12%", "7.5 %", "-3%"], [12, 7.5, -3]),
        (["$1,200.50", "($30.00)", "-$5", "$-6"], [1200.5, -30, -5, -6]),
        (["12,50 €", "1.200,00 €", "3 EUR"], [12.5, 1200, 3]),
        (["+1", "−2", "1e-3", ".5", "5.", "１２"], [1, -2, 0.001, 0.5, 5, 12]),
        (["1.5", "?", "N/A", "-", "#DIV/0!", "", "none"], [1.5, *[NAN] * 6]),
        (["4", "<2", "<LOD", "BLQ", "8"], [4, 1, 1, 1, 8]),
        (["-4", "<LOD", "<-5", "8"], [-4, -5, -5, 8]),
        (["4.5", ">100", "8.5"], [4.5, 100, 8.5]),
        (["1.5", "2.5", "3.5", "4.5", "clotted"], [1.5, 2.5, 3.5, 4.5, NAN]),
        (["1.25-", "2.5", "1,200.75-"], [-1.25, 2.5, -1200.75]),
        (["3", "-999", "5"], [3, NAN, 5]),
        (["-3", "-999", "5"], [-3, -999, 5]),
    ],
)
def test_spellings_of_numbers(cells, values):
    np.testing.assert_allclose(column(cells), values, rtol=1e-15)  # '<LOD' lies just under the lowest


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "3+", "1", "2", "1", "2", "1"],
        ["1", "2", ">2", "1", "2", "1"],
        ["<30", "30-40", ">40"],
        ["<=50", ">50"],
        ["1", "2-", "2", "1", "2-", "2"],
        ["007", "12", "0123"],
        ["12345678901234567", "12345678901234568"],
        ["None", "mild", "-", "unknown"],
        ["EU", "NA", "APAC"],
        ["1.2.3", "1.2.4"],
        ["=1+1", "<b>x</b>", "![a](b)"],
    ],
)
def test_what_only_looks_like_numbers_or_markers_stays_text(cells):
    assert column(cells).tolist() == cells


def test_markers_are_decided_column_by_column_and_can_be_overridden():
    assert column(["red", "NA", "?"]).isna().tolist() == [False, True, True]
    assert column(["AA", "AG", "NA"]).isna().tolist() == [False, False, True]
    assert column(["red", "NA"], not_missing=["NA"]).tolist() == ["red", "NA"]
    assert column(["EU", "NA"], missing="NA").isna().tolist() == [False, True]
    np.testing.assert_array_equal(
        column(["1", "-1", "-999"], missing="-1", not_missing="-999"), [1, NAN, -999]
    )
    np.testing.assert_allclose(column(["4", "<2", "<LOD"], below_limit="limit"), [4, 2, 2], rtol=1e-15)
    np.testing.assert_array_equal(column(["4", "<2", "<LOD"], below_limit="missing"), [4, NAN, NAN])


def test_a_doubtful_number_follows_the_file_or_is_asked_about():
    cells = ["1,234", "12,500", "980"]
    assert column(cells, other="0.5").tolist() == [1234, 12500, 980]
    assert column(cells, other="0,5").tolist() == [1.234, 12.5, 980]
    assert column(cells, decimal="point").tolist() == [1234, 12500, 980]
    assert column(cells, decimal="comma").tolist() == [1.234, 12.5, 980]
    with pytest.raises(AmbiguousInput, match=r"'1,234' in the column 'v' 1\.234 or 1234\? .*decimal='point'"):
        column(cells)
    with pytest.raises(AmbiguousInput):
        column(["1.234", "980"], delimiter=";")
    counts = ["1.024", *map(str, range(970, 990))]
    with pytest.raises(AmbiguousInput, match=r"1\.024 or 1024"):
        column(counts)
    assert column(counts, decimal="comma")[0] == 1024
    assert column([*counts, "1.5"])[0] == column([*counts, "1200"])[0] == 1.024
    with pytest.raises(AmbiguousInput):
        column(["9.622", "8,773", "1.5"])
    with pytest.raises(AmbiguousInput):
        column(["9.622", "8.773", "7.125", "6.333", "5.444", "1,5"])


@pytest.mark.parametrize(
    "text",
    [
        "Title\n\n" + HEADER + ROWS,
        "Exported, by, a, program, on, Monday\n" + HEADER + ROWS,
        "Study,Plasma,Site,North\n\n" + HEADER + ROWS,
        "Rows:,10\nOperator:,nobody\n" + HEADER + ROWS,
        ",Markers,Markers,Outcome\n" + HEADER + ROWS,
        "# one\n# two, three\n" + HEADER + ROWS + "# end\n",
        "# " + HEADER + ROWS,
        ("# " + HEADER + ROWS).replace(",", " "),
        "# one, two, three, four\n" + HEADER + ROWS,
        "sep=,\n" + HEADER + ROWS,
        HEADER + ",mg/L,%,\n" + ROWS,
        HEADER + ROWS + "\nSource: simulated\n",
        HEADER + ROWS + "Made up for a test,,,\n",
        HEADER + ROWS.replace("s5", HEADER + "s5"),
        HEADER + ROWS.replace("s5", "\n,,,\n   \ns5"),
        HEADER + ROWS.replace("\n", ",\n"),
        (HEADER + ROWS).replace("\n", ",,\n").replace(",,\n", "\n", 3),
        (HEADER + ROWS).replace(",", " , "),
        (HEADER + ROWS).replace(",", "    ").replace("\n", "  \n  "),
        "```\n" + HEADER + ROWS + "```\n",
        HEADER + ROWS + "\x1a",
    ],
)
def test_clutter_around_the_table(text):
    assert read(text).frame.equals(read(HEADER + ROWS).frame)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (ROWS, ("column_1", "column_2", "column_3", "column_4")),
        ("s9,,?,a\n" + ROWS, ("column_1", "column_2", "column_3", "column_4")),
        ("red,big,yes\nblue,big,no\n" * 5, ("column_1", "column_2", "column_3")),
        ("1,5,0\n2.5,7,1\n3,4,0\n", ("column_1", "column_2", "column_3")),
        ("colour,size,ok\n" + "red,big,yes\nblue,big,no\n" * 5, ("colour", "size", "ok")),
        ("id,400.5,402.1,label\n" + ROWS, ("id", "400.5", "402.1", "label")),
        ("400,402,404,y\n" + "0.1,0.2,0.4,1\n0.3,0.5,0.6,0\n" * 5, ("400", "402", "404", "y")),
        ("0,1,2,3,4\n" + "0.1,0.2,0.4,3,1\n0.3,0.5,0.6,2,0\n" * 5, ("0", "1", "2", "3", "4")),
        (",x,z,label\n" + ROWS, ("row_name", "x", "z", "label")),
        ("id,,z,label\n" + ROWS, ("id", "column_2", "z", "label")),
        ('id,"x\n(mg)",NA,label\n' + ROWS, ("id", "x (mg)", "NA", "label")),
        ("a,a,a (2),a\n" + ROWS, ("a", "a (3)", "a (2)", "a (4)")),
    ],
)
def test_headers(text, columns):
    table = read(text)
    assert table.columns == columns
    assert table.n_rows == len(text.splitlines()) - (columns[0] != "column_1") - text.count('"') // 2


def test_overriding_the_layout():
    assert read(HEADER + ROWS, header=False).n_rows == 11
    assert read(ROWS, header=True).columns == ("s0", "0.5", "0.25", "a")
    assert read("a,b,c,d\n" + HEADER + ROWS, skip_rows=1).columns == ("id", "x", "z", "label")
    assert read((HEADER + ROWS).replace(",", "~"), delimiter="~").columns == ("id", "x", "z", "label")
    with pytest.raises(InputError, match="'point', 'comma'"):
        read(ROWS, decimal=",")


def test_quotes():
    assert column(['"a, ""b"""', '"c\nd"', '5" pipe'], delimiter=",").tolist() == [
        'a, "b"',
        "c\nd",
        '5" pipe',
    ]
    assert column([r'"say \"hi\" twice"', "b"], delimiter=",").tolist() == ['say "hi" twice', "b"]
    assert column(["a;b;c", "d;e;f"] * 3, delimiter=",").tolist() == ["a;b;c", "d;e;f"] * 3
    assert column(["a, b, c", "d, e, f"] * 3).tolist() == ["a, b, c", "d, e, f"] * 3


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ("Größe", "température °C", "µg")),
        ("cp1252", ("año de nacimiento", "presión", "superficie m²")),
        pytest.param(
            "cp1252",
            ("âge", "poids à jeun", "fièvre"),
            marks=pytest.mark.xfail(reason="chardet takes a lone à for a Russian word"),
        ),
        ("cp1253", ("ηλικία", "βάρος", "πίεση")),
        ("cp1251", ("возраст", "давление крови", "температура тела")),
        ("cp932", ("年齢の値", "血圧の値", "体温の記録")),
        ("cp932", ("年齢", "血圧", "体温")),
        ("gb18030", ("年龄", "血压", "体温")),
        ("utf-16", ("α", "β", "γ")),
        ("utf-32", ("α", "β", "γ")),
    ],
)
def test_encodings(encoding, names):
    table = read_table(f"id,{','.join(names)}\n{ROWS}".encode(encoding))
    assert table.columns[1:] == names
    assert table.notes[0].startswith(f"Read the text as {table.options.encoding}.")


def test_a_late_accent_and_a_name_that_starts_like_a_binary_format():
    assert read("MZ," + HEADER[3:] + ROWS).columns[0] == "MZ"
    assert "é" in read(HEADER + ROWS * 2000 + "s,1,2,é\n").frame["label"].cat.categories


def test_an_encoding_can_be_named():
    assert read_table(f"id,wiek,płeć,label\n{ROWS}".encode("cp1250"), encoding="cp1250").columns[2] == "płeć"
    assert read_table(f"α,β,γ,δ\n{ROWS}".encode("utf-16-le"), encoding="utf-16-le").columns[1] == "β"
    with pytest.raises(InputError, match="no text encoding"):
        read(ROWS, encoding="klingon")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        (HEADER, "no rows"),
        (HEADER + ROWS + "s10,1.", "Line 12 has 2 fields, but the table has 4"),
        (HEADER + ROWS + "s1", "Line 12 has 1 field"),
        (HEADER + "s,1\n" + ROWS, "Line 2 has 2 fields"),
        ("s,1,2\n" + ROWS, "Line 1 has 3 fields"),
        ("Title\n\n" + HEADER + ROWS.replace("s3,", "s3,9,"), "Line 7 has 5 fields"),
        ("id,x,z,w,v,label\n" + ROWS, "Line 1 has 6 fields|Line 2 has 4 fields"),
        ("id,x\n" + ROWS, "Line 1 has 2 fields"),
        (HEADER + ROWS.replace("s3", '"s3'), "Line 5 opens a quotation mark"),
        (HEADER + ROWS + 's10,1,2,"a', "Line 12 opens a quotation mark"),
        (HEADER + ROWS + "\x00", "Line 12 holds binary"),
        ('[{"a": 1}]', "JSON"),
        ("[1, 2, 3]", "JSON"),
        ('["a", "b"]', "JSON"),
        pytest.param("1," * 300_000, "columns and the limit", id="one endless line"),
        ("<!DOCTYPE html><html>", "web page"),
    ],
)
def test_broken_files_are_refused_with_the_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_trimmed_tabs_are_missing_cells_but_a_shifted_or_cut_line_is_refused():
    whole = "id\tlabel\tx\tz\n" + "s0\ta\t1.5\ns1\tb\t2.5\t7\ns2\ta\ns3\tb\t3.5\n"
    table = read(whole)
    np.testing.assert_array_equal(table.frame[["x", "z"]].T, [[1.5, 2.5, NAN, 3.5], [NAN, 7, NAN, NAN]])
    assert "end of 3 lines as missing" in table.notes[0]
    tabbed = (HEADER + ROWS).replace(",", "\t")
    for text, line in ((tabbed.replace("s3\t3.5", "s3"), 5), (tabbed[:-3], 11)):
        with pytest.raises(InputError, match=f"Line {line} has 3 fields, but the table has 4"):
            read(text)


def test_a_missing_code_is_a_value_in_any_spelling_and_never_erases_a_class():
    np.testing.assert_array_equal(
        column(["0", "0.0", "0.5", "-9.00"], missing=["0", "-9"]), [NAN, NAN, 0.5, NAN]
    )
    text = "x,label\n" + "0,0\n1.5,1\n2.5,9\n-1,1\n" * 3
    frame = read(text, missing=["0", "9"]).frame
    np.testing.assert_array_equal(frame[:4].T, [[NAN, 1.5, 2.5, -1], [0, 1, NAN, 1]])
    assert read("x,y\n" + "-1,-1\n2.5,1\n" * 3, missing="-1").frame.isna().sum().tolist() == [3, 0]


def test_plain_text_is_split_as_the_csv_module_would():
    chance, n_plain = random.Random(0), 0
    pieces = ["a", "1.5", "é", " ", ",", ",", "\n", "\r\n", "\r", '"', ',"b",', '\n"",']
    for _ in range(200):
        text = "".join(chance.choices(pieces, k=8))
        if delimited._is_plain(text.encode(), ","):
            n_plain += 1
            grid = delimited._split(text.encode(), ",", 0, ReadOptions())
            rows = enumerate(csv.reader(io.StringIO(text, newline="")), 1)
            expected = [(line, [cell.strip() for cell in row]) for line, row in rows if row]
            assert [(line, grid.row(row)) for row, line in enumerate(grid.lines)] == expected, text
    assert 50 < n_plain < 200


def test_a_wide_messy_table_gets_few_notes():
    names = ",".join(f"g{i % 1000}" for i in range(2000))
    rows = [",".join([cell] * 2000) for cell in ("1.5", "?", "<LOD", "2.5", "3%")]
    table = read("\n".join([names, *rows]))
    assert table.is_number.all()
    assert len(table.notes) == 4 and max(map(len, table.notes)) < 300


def test_dollars_have_thousands_in_a_file_of_decimal_commas():
    table = read_table(b"weight;income;label\n1,5;$1,200;a\n2,25;$45,500;b\n")
    assert table.frame[["weight", "income"]].to_numpy().tolist() == [[1.5, 1200], [2.25, 45500]]
